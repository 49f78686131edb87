// Ten more functions, which had no part in choosing the method or its constants.
#include "skid.h"

FUNCTION void merge(u32* to, const u32* a, const u32* b, int n) {
  int i = 0, j = 0;
  while (i < n && j < n) {
    if ((a[i] ^ j * 0x9e3779b9u) < b[j]) {
      KEEP_BRANCH;
      *to++ = a[i++];
    } else {
      *to++ = b[j++];
    }
  }
}

FUNCTION int collatz(u32 x) {
  int steps = 0;
  for (; x > 1 && steps < 60; ++steps) {
    if (x & 1) {
      KEEP_BRANCH;
      x = 3 * x + 1;
    }
    x /= 2;
  }
  return steps;
}

FUNCTION int is_letter(int c) {
  if (c < 64) return 0;
  KEEP_BRANCH;
  return c % 32 < 26;
}

FUNCTION int count_words(const unsigned char* text, int n) {
  int words = 0, inside = 0;
  for (int i = 0; i < n; ++i) {
    if (is_letter(text[i] & 127)) {
      words += !inside;
      inside = 1;
    } else {
      sink = i;
      inside = 0;
    }
  }
  return words;
}

FUNCTION long walk_tree(u32 node, int depth) {
  if (depth == 0 || near[node % NEAR_WORDS] % 5 == 0) return far[node * 2654435761u % FAR_WORDS];
  long left = walk_tree(node * 3 + 1, depth - 1);
  return left ^ (walk_tree(node * 5 + 2, depth - 1) + depth);
}

FUNCTION void histogram(const u32* values, int n) {
  for (int i = 0; i < n; ++i) far[values[i] >> 13] += far[values[i] % 64] + 1;
}

FUNCTION long decode_lengths(const unsigned char* bytes, int n) {
  long sum = 0;
  for (int i = 0; i + 4 < n;) {
    switch (bytes[i] >> 5) {
      case 0: sum += bytes[i]; i += 1; break;
      case 1: sum ^= bytes[i + 1] << 8; i += 2; break;
      case 2: sum += bytes[i + 1] * bytes[i + 2]; i += 3; break;
      case 3: sum -= collatz(bytes[i] & 7); i += 1; break;
      case 4: sum = sum * 31 + bytes[i + 3]; i += 4; break;
      case 5: sink = sum; i += 2; break;
      case 6: sum >>= 1; i += 1; break;
      default: sum = -sum; i += 3;
    }
  }
  return sum;
}

FUNCTION int compare(const u32* a, const u32* b) {
  if (*a % 4 != *b % 4) return (int)(*a % 4) - (int)(*b % 4);
  KEEP_BRANCH;
  return *a < *b ? -1 : 1;
}

int (*volatile order)(const u32*, const u32*) = compare;

FUNCTION int partition(u32* values, int n) {
  int low = 0;
  for (int i = 1; i < n; ++i) {
    if (order(&values[i], &values[i - 1]) < 0) {
      u32 other = values[low];
      values[low++] = values[i];
      values[i] = other;
    }
  }
  return low;
}

FUNCTION double polynomial(const u32* values, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum = sum * 0.5 + values[i];
  return sum;
}

void run(void) {
  static u32 merged[NEAR_WORDS];
  const u32* values = fresh_values();
  merge(merged, values, values + 100, 100);
  for (int i = 0; i < 4; ++i) sink = collatz(values[i] >> 8);
  sink = count_words((const unsigned char*)values, 120);
  sink = walk_tree(values[0], 7);
  histogram(values, 200);
  sink = decode_lengths((const unsigned char*)values, 250);
  sink = partition(merged, 100);
  sink = polynomial(values, 256);
}
