# A module with no imports and no JS glue: one file serves browsers, Workers and wasmtime.
function(add_wasm_module name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE wasm_gather)
  set_target_properties(${name} PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_link_options(${name} PRIVATE -Oz --no-entry -sSTANDALONE_WASM -sPURE_WASI
                      -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB
                      -sINITIAL_MEMORY=256KB -sTOTAL_STACK=128KB -Wno-version-check)
  # Or a first build compiles libc++, OpenGL and more, only for the linker to drop them.
  target_link_options(${name} PRIVATE -sDEFAULT_TO_CXX=0 -sAUTO_NATIVE_LIBRARIES=0)
  # An engine optimises a small function sooner than a large one that has swallowed it.
  target_link_options(${name} PRIVATE -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=8,--converge)
  # core/memory.c decides how far memory grows.
  target_link_options(${name} PRIVATE -Wl,--wrap=emscripten_resize_heap)
endfunction()

file(GLOB core CONFIGURE_DEPENDS core/*.c)
file(GLOB files CONFIGURE_DEPENDS files/*.c search/*.c)
file(GLOB model CONFIGURE_DEPENDS model/*.c)

add_wasm_module(wasm-gather-core ${core})
add_wasm_module(wasm-gather ${core} ${files})
add_wasm_module(wasm-gather-fold core/errors.c core/handles.c core/memory.c core/tensors.c
                core/version.c ${model})
