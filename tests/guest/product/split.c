// A program for `profile`. It runs three instructions in `three` for each one in `one`, in turns
// that are far shorter than the period of a sample.

__attribute__((noipa)) void three(long turns) {
  for (long i = 0; i < 3 * turns; ++i) __asm__ volatile("");
}

__attribute__((noipa)) void one(long turns) {
  for (long i = 0; i < turns; ++i) __asm__ volatile("");
}

int main(void) {
  for (int i = 0; i < 40000; ++i) {
    three(1000);
    one(1000);
  }
}
