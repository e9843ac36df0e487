# The programs that run under the sanitizers: the C tests and the fuzzers.

# A program whose name starts with cli_ links the command's parsers as well as the library. The rest
# of the command needs WASI.
add_library(cli STATIC EXCLUDE_FROM_ALL src/cli/buffer.c src/cli/decimal.c src/cli/id_text.c
            src/cli/line_text.c src/cli/options.c src/cli/real.c src/cli/vector_text.c)
target_link_libraries(cli PUBLIC wasm_gather)
# A row of options leaves out the fields that it does not need.
target_compile_options(cli PUBLIC -Wno-missing-field-initializers)

function(add_sanitized_program name)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE wasm_gather)
  if(name MATCHES "^cli_")
    target_link_libraries(${name} PRIVATE cli)
  endif()
endfunction()

if(WG_FUZZ)
  add_subdirectory(tests/fuzz)
else()
  enable_testing()
  add_subdirectory(tests/c)
endif()
