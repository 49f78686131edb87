// Ten functions whose branches and loads are hard to predict, and a program that runs them.
#include "skid.h"

FUNCTION long count_odd(const u32* values, int n) {
  long count = 0;
  for (int i = 0; i < n; ++i) {
    if (values[i] & 1) {
      KEEP_BRANCH;
      count += values[i] >> 3;
    }
  }
  return count;
}

FUNCTION int search(u32 key) {
  int low = 0, high = 1024;
  while (low < high) {
    int middle = (low + high) / 2;
    if ((u32)middle << 22 < key) {
      KEEP_BRANCH;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

FUNCTION void insertion_sort(u32* to, const u32* from, int n) {
  for (int i = 0; i < n; ++i) {
    u32 value = from[i];
    int j = i;
    for (; j > 0 && to[j - 1] > value; --j) to[j] = to[j - 1];
    to[j] = value;
  }
}

FUNCTION long interpret(const u32* program, int n) {
  long a = 1, b = 2;
  for (int i = 0; i < n; ++i) {
    switch (program[i] % 12) {
      case 0: a += b; break;
      case 1: a ^= b << 3; break;
      case 2: b = a * 7 + i; break;
      case 3: a = (a >> 2) + (b << 1); b ^= a; break;
      case 4: b -= a; __attribute__((fallthrough));
      case 5: a += 11; break;
      case 6: sink = a; break;
      case 7: b = b * b + a; break;
      case 8: a = ~a; break;
      case 9: b += sink; break;
      case 10: a = a * 3 - b; break;
      default: b >>= 1;
    }
  }
  return a + b;
}

FUNCTION long gather(const u32* indexes, int n) {
  long sum = 0;
  for (int i = 0; i < n; ++i) sum += far[indexes[i] % FAR_WORDS] * 3 + near[i];
  return sum;
}

// It ends in a branch that cannot be predicted, so its samples arrive in whatever runs next.
FUNCTION long coin(u32 value, long sum) {
  if (value & 16) {
    KEEP_BRANCH;
    sum += 5;
  }
  return sum;
}

FUNCTION long mix(long x) {
  for (int i = 0; i < 3; ++i) x = (x ^ x >> 7) * 0x9e3779b1 + (x << 9 ^ x >> 3);
  return x;
}

FUNCTION long coin_then_mix(const u32* values, int n) {
  long sum = 0;
  for (int i = 0; i < n; ++i) sum = mix(coin(values[i], sum));
  return sum;
}

FUNCTION long probe(long key) {
  u32 slot = (u32)(key * 2654435761u) % FAR_WORDS;
  long found = far[slot];
  if (near[slot % NEAR_WORDS] & 4) return mix(found + key);
  return found + key + 1;
}

long (*volatile steps[2])(long) = {mix, probe};

FUNCTION long dispatch(const u32* values, int n) {
  long sum = 0;
  for (int i = 0; i < n; ++i) sum += steps[values[i] >> 9 & 1](values[i] + sum);
  return sum;
}

void run(void) {
  static u32 sorted[32];
  const u32* values = fresh_values();
  sink = count_odd(values, 256);
  for (int i = 0; i < 24; ++i) sink = search(values[i]);
  insertion_sort(sorted, values, 32);
  sink = interpret(values, 128);
  sink = gather(values, 200);
  sink = coin_then_mix(values, 100);
  sink = dispatch(values, 80);
}
