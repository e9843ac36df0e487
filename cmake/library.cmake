# The library as other programs link it: what wasm_gather.h declares, and nothing else.
# docs/c-library.md is its manual.
if(MSVC OR (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12))
  message(FATAL_ERROR "wasm_gather needs the vector extensions of clang, or of GCC 12 or later")
endif()

option(WG_INSTALL "Install the library, its headers and its CMake package" ${PROJECT_IS_TOP_LEVEL})
set(WG_DTYPES "" CACHE STRING "The dtypes to decode, pool and search, such as int8;q4_0. Empty for all")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
list(FILTER sources EXCLUDE REGEX "^src/(abi|cli|graph)/")
add_library(wasm_gather STATIC ${sources})
add_library(wasm_gather::wasm_gather ALIAS wasm_gather)

# A consumer's flags reach these sources too. Its warnings are not theirs, and link-time inlining
# would put them under its rules for floats and aliasing.
target_compile_options(wasm_gather PRIVATE -w -fno-lto)
set_target_properties(wasm_gather PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)

# With a section for each function, --gc-sections drops those that a program does not call.
target_compile_options(wasm_gather PRIVATE -ffunction-sections -fdata-sections)
if(NOT EMSCRIPTEN AND NOT WIN32)
  target_link_libraries(wasm_gather PRIVATE m)
endif()

# A target that cannot load a shared library is taken to be bare metal.
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(EMSCRIPTEN OR CMAKE_SYSTEM_PROCESSOR MATCHES "^wasm")
  target_compile_options(wasm_gather PRIVATE $<$<CONFIG:>:-O2>)
elseif(has_shared_libraries)
  target_compile_options(wasm_gather PRIVATE $<$<CONFIG:>:-O2>)
  set_target_properties(wasm_gather PROPERTIES POSITION_INDEPENDENT_CODE ON)
else()
  # Vectors that are taken apart into scalars fill a small flash at -O0 and at -O3 alike.
  target_compile_options(wasm_gather PRIVATE -Os)
  target_compile_definitions(wasm_gather PRIVATE WG_BARE_METAL=1)
endif()

if(NOT "${WG_DTYPES}" STREQUAL "")
  file(STRINGS src/tensor/dtypes.def known REGEX "^WG_DTYPE")
  list(TRANSFORM known REPLACE "^[^\"]*\"([^\"]+)\".*" "\\1")
  set(bits 0)
  foreach(dtype ${WG_DTYPES})
    if(NOT dtype IN_LIST known)
      list(JOIN known ", " known)
      message(FATAL_ERROR "WG_DTYPES has \"${dtype}\", but takes a list of these, with semicolons "
                          "between them: ${known}")
    endif()
    string(TOUPPER ${dtype} dtype)
    string(APPEND bits "|1ULL<<WG_${dtype}")
  endforeach()
  target_compile_definitions(wasm_gather PRIVATE "WG_DTYPES=${bits}")
endif()

# Consumers reach the header through a folder of its own, so that they see no other in src/.
file(CONFIGURE OUTPUT include/wasm_gather.h
     CONTENT "#include \"${PROJECT_SOURCE_DIR}/src/wasm_gather.h\"\n")
target_include_directories(wasm_gather BEFORE PRIVATE src
                           INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

if(WG_INSTALL)
  include(CMakePackageConfigHelpers)
  include(GNUInstallDirs)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wasm_gather)
  set(version_file ${PROJECT_BINARY_DIR}/wasm_gather-config-version.cmake)
  write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
  install(TARGETS wasm_gather EXPORT wasm_gather-config
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES src/wasm_gather.h TYPE INCLUDE)
  install(DIRECTORY src/wasm_gather TYPE INCLUDE)
  install(EXPORT wasm_gather-config NAMESPACE wasm_gather:: DESTINATION ${package_folder})
  install(FILES ${version_file} DESTINATION ${package_folder})
endif()
