/* The memory of an STM32F405, which shows its flash at address 0 when it boots from it. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 1M
  RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 128K
}

ENTRY(board_reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM))  /* The core reads its first stack pointer here. */
    KEEP(*(.handlers))
    *(.text*)
    *(.rodata*)
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : ALIGN(8) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(8) { bss_start = .; *(.bss*) . = ALIGN(8); bss_end = .; } > RAM
}
