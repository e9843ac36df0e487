cmake_minimum_required(VERSION 3.21)
project(firmware C)

# Only the kernels for these dtypes are linked. Without this line, all are.
set(WG_DTYPES int8 CACHE STRING "The dtypes that wasm_gather decodes")
add_subdirectory(../.. wasm-gather)  # your clone of wasm-gather

add_executable(firmware main.c board.c)
target_link_libraries(firmware PRIVATE wasm_gather::wasm_gather)
target_link_options(firmware PRIVATE -nostartfiles -T${PROJECT_SOURCE_DIR}/board.ld)
