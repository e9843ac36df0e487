# A toolchain file for a Cortex-M4 with an FPU. For another core, set CPU_FLAGS.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(CPU_FLAGS "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16" CACHE STRING "The core")
set(CMAKE_C_FLAGS_INIT "${CPU_FLAGS} -mthumb --specs=nano.specs")
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--gc-sections)
