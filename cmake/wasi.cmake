# The toolchain for WASI. Emscripten's libc cannot open a preopened directory, so the command needs
# wasi-libc. Name one of:
#   -DWG_WASI_CC=zig
#   -DWG_WASI_CC=/opt/wasi-sdk/bin/clang
#   -DWG_WASI_CC=clang -DCMAKE_SYSROOT=/usr     with Debian's wasi-libc
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WG_WASI_CC)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

if(WG_WASI_CC MATCHES "zig(\\.exe)?$")
  set(CMAKE_C_COMPILER ${WG_WASI_CC} cc)
  # zig turns UBSan on where nothing is optimised, but the flag below leaves out its runtime.
  set(CMAKE_C_FLAGS_INIT "--target=wasm32-wasi -fno-sanitize=undefined")
  set(CMAKE_C_ARCHIVE_CREATE "<CMAKE_COMMAND> -E env \"${WG_WASI_CC}\" ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_C_ARCHIVE_FINISH "")
  set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
  # zig builds its libc as it links. clang would take this flag as a request to run wasm-opt.
  add_link_options(-Oz)
else()
  set(CMAKE_C_COMPILER ${WG_WASI_CC})
  # clang 14 crashes on errno without this, once bulk memory is on.
  set(CMAKE_C_FLAGS_INIT -ftls-model=local-exec)
  # wasi-sdk's clang already has its target, whose name differs between releases.
  if(CMAKE_SYSROOT)
    set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
  endif()
endif()
