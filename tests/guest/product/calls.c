// Compiled with debug information, for functions.sh.

#include <string.h>

// 5 + 2 * 10 instructions before its ret on the memory as it is given, and 5 once it has run.
void consume(long *done) {
  __asm__ volatile(
      "ldr x9, [%0]; mov x10, 10; str x10, [%0]; sub x9, x10, x9; cbz x9, 2f\n"
      "1: sub x9, x9, 1; cbnz x9, 1b; 2:"
      : : "r"(done) : "x9", "x10", "memory");
}

// 1 + 2x instructions before its ret.
void spin(float x) {
  __asm__ volatile("fcvtzs x9, %s0; 1: subs x9, x9, 1; b.ne 1b" : : "w"(x) : "x9", "cc");
}

long copy(char *to, const char *from, long n) {
  return strlen(memcpy(to, from, n));
}
