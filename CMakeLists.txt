cmake_minimum_required(VERSION 3.21)

file(READ package.json package)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)
string(JSON package_version GET "${package}" version)
string(REGEX MATCH "^[0-9.]+" version ${package_version})
project(wasm_gather VERSION ${version} LANGUAGES C)

option(WG_SIMD "Use SIMD128 when building for WebAssembly" ON)
if(PROJECT_IS_TOP_LEVEL)
  option(WG_MODULES "Build the package's .wasm files" OFF)
  option(WG_SANITIZE "Build the unit tests, under AddressSanitizer and UBSan" OFF)
  option(WG_FUZZ "Build the fuzzers for this machine, under the same sanitizers" OFF)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)

# Decoding is bit-exact only while every product is rounded before it is added.
# Kernels read the low halves of 64-bit ids as 32-bit words, which strict aliasing forbids.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno -fno-strict-aliasing)
if(EMSCRIPTEN OR CMAKE_SYSTEM_PROCESSOR MATCHES "^wasm")
  add_compile_options(-mbulk-memory -mnontrapping-fptoint -msign-ext $<$<BOOL:${WG_SIMD}>:-msimd128>)
endif()

if(PROJECT_IS_TOP_LEVEL AND (WG_MODULES OR WG_SANITIZE OR WG_FUZZ))
  include(cmake/package.cmake)
else()
  include(cmake/library.cmake)
endif()
