#pragma once

// These write to the console of the debugger, or of QEMU. newlib's printf would bring in a heap.
void board_print(const char *text);
void board_print_int(int value);
