cmake_minimum_required(VERSION 3.21)
project(lookup C)

find_package(wasm_gather REQUIRED)

add_executable(lookup lookup.c)
target_link_libraries(lookup PRIVATE wasm_gather::wasm_gather)
