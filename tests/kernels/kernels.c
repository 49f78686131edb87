// Varied kernels, for the tests of functions and of pasted loops. The comment above each one gives
// its name and its --args. None includes a header, so any compiler for AArch64 will do.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;

// Streams.

// call: copy mem,mem,100
void copy(long *restrict to, const long *restrict from, long n) {
  for (long i = 0; i < n; i++) to[i] = from[i];
}

// call: clear mem,300
void clear(int *to, long n) {
  for (long i = 0; i < n; i++) to[i] = 0;
}

// call: shift_down mem,100
void shift_down(int *a, long n) {
  for (long i = 0; i < n; i++) a[i] = a[i + 1];
}

// call: scale mem,2.5,100
void scale(double *a, double factor, long n) {
  for (long i = 0; i < n; i++) a[i] *= factor;
}

// call: triad mem,mem,mem,100
void triad(double *restrict a, const double *b, const double *c, int n) {
  for (int i = 0; i < n; i++) a[i] = b[i] + 3.14159 * c[i];
}

// call: saxpy mem,mem,1.5f,100
void saxpy(float *restrict y, const float *restrict x, float a, int n) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}

// call: clamp_to_bytes mem,mem,100
void clamp_to_bytes(u8 *restrict to, const short *restrict from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] < 0 ? 0 : from[i] > 255 ? 255 : from[i];
}

// call: rgb_to_grey mem,mem,100
void rgb_to_grey(u8 *restrict grey, const u8 *restrict rgb, long n) {
  for (long i = 0; i < n; i++) {
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
  }
}

// call: reverse mem,101
void reverse(u32 *a, long n) {
  for (long low = 0, high = n - 1; low < high; low++, high--) {
    u32 kept = a[low];
    a[low] = a[high];
    a[high] = kept;
  }
}

// Stencils and matrices.

// call: smooth mem,mem,100
void smooth(float *restrict to, const float *restrict from, int n) {
  for (int i = 1; i < n - 1; i++) to[i] = 0.3f * from[i - 1] + 0.4f * from[i] + 0.3f * from[i + 1];
}

// call: jacobi mem,mem,12,12
void jacobi(double *restrict to, const double *restrict from, long rows, long columns) {
  for (long y = 1; y < rows - 1; y++) {
    for (long x = 1; x < columns - 1; x++) {
      long at = y * columns + x;
      to[at] = 0.25 * (from[at - 1] + from[at + 1] + from[at - columns] + from[at + columns]);
    }
  }
}

// call: fir mem,mem,40
void fir(int *restrict to, const short *restrict from, int n) {
  static const short taps[8] = {3, -11, 29, 107, 107, 29, -11, 3};
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int tap = 0; tap < 8; tap++) sum += taps[tap] * from[i + tap];
    to[i] = sum >> 8;
  }
}

// call: multiply_matrices mem,mem,mem,6
void multiply_matrices(float *restrict c, const float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

// call: transpose mem,mem,10
void transpose(int *restrict to, const int *restrict from, long n) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) to[j * n + i] = from[i * n + j];
  }
}

// Reductions.

// call: sum mem,100
long sum(const int *a, long n) {
  long total = 0;
  for (long i = 0; i < n; i++) total += a[i];
  return total;
}

// call: dot mem,mem,100
double dot(const double *a, const double *b, long n) {
  double total = 0;
  for (long i = 0; i < n; i++) total += a[i] * b[i];
  return total;
}

// call: index_of_largest mem,100
long index_of_largest(const float *a, long n) {
  long best = 0;
  for (long i = 1; i < n; i++) {
    if (a[i] > a[best]) best = i;
  }
  return best;
}

// call: count_bits mem,100
long count_bits(const u64 *a, long n) {
  long total = 0;
  for (long i = 0; i < n; i++) total += __builtin_popcountl(a[i]);
  return total;
}

// call: prefix_sum mem,100
void prefix_sum(u64 *a, long n) {
  for (long i = 1; i < n; i++) a[i] += a[i - 1];
}

// call: strided_sum mem,9,50
long strided_sum(const long *a, long stride, long n) {
  long total = 0;
  for (long i = 0; i < n; i++) total += a[i * stride];
  return total;
}

// call: horner mem,0.5,30
double horner(const double *coefficients, double x, int n) {
  double value = 0;
  for (int i = n - 1; i >= 0; i--) value = value * x + coefficients[i];
  return value;
}

// Table look-ups, and data of the file's own.

const u32 crc_table[16] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
                           0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                           0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};

// call: crc32 mem,60
u32 crc32(const u8 *bytes, long n) {
  u32 crc = ~0u;
  for (long i = 0; i < n; i++) {
    crc = crc_table[(crc ^ bytes[i]) & 15] ^ crc >> 4;
    crc = crc_table[(crc ^ bytes[i] >> 4) & 15] ^ crc >> 4;
  }
  return ~crc;
}

u32 bins[256];

// call: histogram mem,100
void histogram(const u8 *bytes, long n) {
  for (long i = 0; i < n; i++) bins[bytes[i]]++;
}

// call: gather mem,mem,mem,100
void gather(float *restrict to, const float *table, const u16 *indexes, long n) {
  for (long i = 0; i < n; i++) to[i] = table[indexes[i]];
}

// call: to_hex mem,mem,50
void to_hex(char *restrict text, const u8 *bytes, long n) {
  for (long i = 0; i < n; i++) {
    text[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
    text[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
  }
}

// call: lower_bound mem,4000,7
long lower_bound(const int *sorted, long n, int wanted) {
  long low = 0;
  while (low < n) {
    long middle = low + (n - low) / 2;
    if (sorted[middle] < wanted) {
      low = middle + 1;
    } else {
      n = middle;
    }
  }
  return low;
}

// call: interpret 50
long interpret(long n) {
  long value = 1;
  for (long i = 0; i < n; i++) {
    switch (i % 9) {
      case 0: value += 3; break;
      case 1: value *= 7; break;
      case 2: value ^= i; break;
      case 3: value >>= 1; break;
      case 4: value -= n; break;
      case 5: value = -value; break;
      case 6: value |= 64; break;
      case 7: value /= 5; break;
      default: value <<= 2;
    }
  }
  return value;
}

static u64 random_state = 88172645463325252;

__attribute__((noinline)) static u64 next_random(void) {
  random_state ^= random_state << 13;
  random_state ^= random_state >> 7;
  return random_state ^= random_state << 17;
}

// call: fill_random mem,30
void fill_random(u64 *to, long n) {
  for (long i = 0; i < n; i++) to[i] = next_random();
}

static long twice(long x) { return 2 * x; }
static long square(long x) { return x * x; }
long (*steps[2])(long) = {twice, square};

// call: dispatch 30
long dispatch(long n) {
  long value = 3;
  for (long i = 0; i < n; i++) value = steps[i & 1](value);
  return value;
}

// String scans.

// call: find_byte mem,10,100
long find_byte(const char *text, char wanted, long n) {
  for (long i = 0; i < n; i++) {
    if (text[i] == wanted) return i;
  }
  return -1;
}

// call: common_prefix mem,mem,100
long common_prefix(const char *a, const char *b, long n) {
  long i = 0;
  while (i < n && a[i] == b[i]) i++;
  return i;
}

// call: to_upper mem,100
void to_upper(char *text, long n) {
  for (long i = 0; i < n; i++) {
    if (text[i] >= 'a' && text[i] <= 'z') text[i] -= 32;
  }
}

const char *sentence = "the quick brown fox jumps over the lazy dog, and then does it again";

// call: count_words
int count_words(void) {
  int words = 0;
  for (const char *at = sentence; *at; at++) words += *at != ' ' && (at[1] == ' ' || !at[1]);
  return words;
}

// call: fnv_hash mem,100
u64 fnv_hash(const u8 *bytes, long n) {
  u64 hash = 0xcbf29ce484222325;
  for (long i = 0; i < n; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
}
