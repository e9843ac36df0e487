# The WASI command. Its version is the package's.
file(CONFIGURE OUTPUT version.c CONTENT "const char cli_version[] = \"${package_version}\";\n")

file(GLOB sources CONFIGURE_DEPENDS *.c verbs/*.c)
add_executable(wasm-gather-cli ${sources} ${CMAKE_CURRENT_BINARY_DIR}/version.c)
target_link_libraries(wasm-gather-cli PRIVATE wasm_gather)
set_target_properties(wasm-gather-cli PROPERTIES SUFFIX .wasm
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
# A row of options leaves out the fields that it does not need.
target_compile_options(wasm-gather-cli PRIVATE -Wno-missing-field-initializers)
target_link_options(wasm-gather-cli PRIVATE -s -Wl,-z,stack-size=262144)
set_source_files_properties(buffer.c decimal.c id_text.c line_text.c print.c real.c result.c
                            vector_text.c
                            PROPERTIES COMPILE_OPTIONS -O2)
# See heap.c.
target_compile_definitions(wasm_gather PUBLIC malloc=cli_malloc calloc=cli_calloc realloc=cli_realloc)
