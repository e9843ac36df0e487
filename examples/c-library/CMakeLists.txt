cmake_minimum_required(VERSION 3.21)
project(examples C)

find_package(wasm_gather REQUIRED)

foreach(name lookup search)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE wasm_gather::wasm_gather)
endforeach()
