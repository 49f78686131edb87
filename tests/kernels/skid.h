// What the programs that check the allowance for skid share.
typedef unsigned u32;

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif
// Stops the compiler from turning a branch into a select.
#define KEEP_BRANCH __asm__ volatile("")

enum { NEAR_WORDS = 256, FAR_WORDS = 1 << 19 };
u32 near[NEAR_WORDS];
u32 far[FAR_WORDS];
volatile long sink;

FUNCTION const u32* fresh_values(void) {
  static unsigned long state = 1;
  for (int i = 0; i < NEAR_WORDS; ++i) {
    state = state * 6364136223846793005ul + 1442695040888963407ul;
    near[i] = state >> 32;
  }
  return near;
}
