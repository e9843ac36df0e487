// Start-up and a console for any Cortex-M. A vendor's SDK has its own, which can replace this file.
#include "board.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int main(void);

extern char data_start[], data_end[], data_in_flash[], bss_start[], bss_end[];

// Arm's semihosting: at this breakpoint, the debugger carries out the operation in r0 on the
// argument in r1, which is where a call puts them.
enum { SYS_WRITE0 = 0x04, SYS_EXIT = 0x18, EXITED = 0x20026, FAILED = 0x20023 };

__attribute__((naked)) static void semihost(int operation __attribute__((unused)),
                                            uintptr_t argument __attribute__((unused))) {
  __asm__("bkpt 0xab; bx lr");
}

void board_print(const char *text) {
  semihost(SYS_WRITE0, (uintptr_t)text);
}

void board_print_int(int value) {
  if (value < 0) board_print("-");
  if (value / 10 != 0) board_print_int(abs(value / 10));
  board_print((char[]){(char)('0' + abs(value % 10)), '\0'});
}

void board_reset(void) {
#ifdef __ARM_FP
  *(volatile uint32_t *)0xe000ed88 |= 0xf << 20;  // CPACR turns the FPU on.
  __asm__ volatile("dsb; isb");
#endif
  memcpy(data_start, data_in_flash, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
  semihost(SYS_EXIT, main() == 0 ? EXITED : FAILED);
}

static void fault(void) {
  board_print("fault\n");
  semihost(SYS_EXIT, FAILED);
}

// The core finds its handlers of reset, NMI and hard fault here.
__attribute__((section(".handlers"), used)) static void (*const HANDLERS[])(void) = {board_reset,
                                                                                     fault, fault};
