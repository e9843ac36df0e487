# Firmware as its author would build it: nothing here sets a flag for the library's sake.
cmake_minimum_required(VERSION 3.21)
project(firmware C)

set(root ${PROJECT_SOURCE_DIR}/../../..)
set(board ${root}/examples/microcontroller)
add_subdirectory(${root} wasm-gather)

# No _sbrk is linked, so a program that uses the heap does not build.
function(add_firmware name)
  add_executable(${name} ${ARGN} ${board}/board.c)
  target_include_directories(${name} PRIVATE ${board} ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE wasm_gather::wasm_gather)
  target_link_options(${name} PRIVATE -nostartfiles -T${board}/board.ld)
endfunction()

foreach(operation gather lookup bag search)
  add_firmware(${operation} footprint.c)
  target_compile_definitions(${operation} PRIVATE OPERATION=${operation})
endforeach()

# cases.mjs writes the list.
file(TOUCH ${PROJECT_BINARY_DIR}/case_list.c)
add_firmware(cases cases.c ${PROJECT_BINARY_DIR}/case_list.c)
set_target_properties(cases PROPERTIES EXCLUDE_FROM_ALL ON)

# Its printf needs system calls, which nosys.specs has as stubs.
add_executable(desktop_example ${root}/examples/c-library/lookup.c)
target_link_libraries(desktop_example PRIVATE wasm_gather::wasm_gather)
target_link_options(desktop_example PRIVATE --specs=nosys.specs)
