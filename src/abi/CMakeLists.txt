# A module with no imports and no JS glue: one file serves browsers, Workers and wasmtime.
function(add_wasm_module name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE wasm_gather)
  set_target_properties(${name} PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_link_options(${name} PRIVATE -Oz --no-entry -sSTANDALONE_WASM -sPURE_WASI
                      -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
                      -sINITIAL_MEMORY=256KB -sTOTAL_STACK=64KB -Wno-version-check)
  # Or a first build compiles libc++, OpenGL and more, only for the linker to drop them.
  target_link_options(${name} PRIVATE -sDEFAULT_TO_CXX=0 -sAUTO_NATIVE_LIBRARIES=0)
  # A large function that is merged into its one caller compresses worse, and is optimised later.
  target_link_options(${name} PRIVATE -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=8)
  target_link_options(${name} PRIVATE -sMALLOC=none)
endfunction()

# Or the compiler could turn its calloc into a call of calloc.
set_source_files_properties(heap.c PROPERTIES COMPILE_OPTIONS "-fno-builtin-malloc;-fno-lto")

file(GLOB library CONFIGURE_DEPENDS *.c)
add_wasm_module(wasm-gather ${library})

file(GLOB folding CONFIGURE_DEPENDS fold/*.c)
add_wasm_module(wasm-gather-fold heap.c memory.c sort.c tensors.c ${folding})
