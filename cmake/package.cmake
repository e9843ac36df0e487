# The project's own builds: the package's .wasm files, the unit tests and the fuzzers.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Werror -Wconversion -Wshadow)
add_compile_definitions(WG_COUNT_MEMORY)

if(WG_SANITIZE OR WG_FUZZ)
  set(sanitizers -fsanitize=address,undefined $<$<BOOL:${WG_FUZZ}>:-fsanitize=fuzzer-no-link>
                 -fno-sanitize-recover=all)
  add_compile_options(-O1 -g ${sanitizers})
  add_link_options(${sanitizers})
  add_compile_definitions($<$<BOOL:${WG_FUZZ}>:FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION>)
else()
  # Only the compiler is given -flto: the linker would rebuild Emscripten's libc for it.
  add_compile_options(-Oz $<$<BOOL:${EMSCRIPTEN}>:-flto>)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
list(FILTER sources EXCLUDE REGEX "^src/(abi|cli)/")
add_library(wasm_gather STATIC ${sources})
target_include_directories(wasm_gather PUBLIC src)

if(WG_SANITIZE OR WG_FUZZ)
  include(cmake/sanitized.cmake)
else()
  # What runs on every call is built for speed, with its loops as written, which -Os does as well as
  # -O2 in a tenth less code. Only copying gains from -O2.
  list(FILTER sources INCLUDE REGEX "^src/(kernels/|ops/execute/|ops/(run|indices)[.]c|fetch/(job|slices|lookup)[.]c|index/(checksum|postings|shortlist|space|stored_rows)[.]c)")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-Os;-fno-vectorize;-fno-slp-vectorize;-fno-unroll-loops;-fno-lto")
  set_property(SOURCE src/kernels/copy.c APPEND PROPERTY COMPILE_OPTIONS -O2)
  if(EMSCRIPTEN)
    add_subdirectory(src/abi)
  else()
    add_subdirectory(src/cli)
  endif()
endif()
