// check() traps unless its code, constants and data were all loaded and linked as they should be.
// The object reader's fuzzer starts from this file too.

typedef unsigned long size_t;
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
void *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
int printf(const char *, ...);
extern int absent(void) __attribute__((weak));

#define REQUIRE(condition) \
  if (!(condition)) __builtin_trap()

static const short primes[] = {2, 3, 5, 7, 11, 13};
const char *const colours[] = {"red", "green", "blue"};
volatile double half = 0.5;
long initialised = 41;
long *volatile pointer = &initialised;
int zeroed[5000];
_Alignas(4096) char aligned[3];
_Thread_local volatile int per_thread = 7;
_Thread_local volatile long per_thread_zero;
static volatile int constructed;
static int atomic;

__attribute__((constructor)) static void construct(void) { constructed = 9; }
__attribute__((noinline)) static long triple(long x) { return 3 * x; }
__attribute__((noinline)) long negate(long x) { return -x; }
long (*volatile operations[])(long) = {triple, negate};

__attribute__((noinline)) static int choose(int which, int x) {
  switch (which) {
    case 0: return x + 1;
    case 1: return x * 5;
    case 2: return x ^ 9;
    case 3: return x >> 1;
    case 4: return x - 8;
    case 5: return x * x;
    case 6: return x / 3;
    case 7: return x % 7;
    default: return 0;
  }
}

static void check_routines(size_t n) {
  char a[80], b[80];
  for (size_t i = 0; i < sizeof a; i++) a[i] = (char)(i + 1);
  REQUIRE(memset(b, 0, sizeof b - 2 + (n & 1)) == b && memcpy(b, a, n) == b);
  for (size_t i = 0; i <= n; i++) REQUIRE(b[i] == (i < n ? a[i] : 0));
  REQUIRE(strlen(b) == n && memcmp(a, b, n) == 0 && memcmp(a, b, n + 1) > 0);
  REQUIRE(memchr(b, 0, n + 1) == b + n && memchr(b, 0, n) == 0);
  memmove(b + 3, b, n);
  REQUIRE(memcmp(b + 3, a, n) == 0);
  memmove(b, b + 3, n);
  REQUIRE(memcmp(b, a, n) == 0);
  memset(a, 'x', n);
  for (size_t i = 0; i <= n; i++) REQUIRE(a[i] == (i < n ? 'x' : (char)(n + 1)));
}

// Its arguments are 1,63.
void check(int one, size_t bytes) {
  REQUIRE(primes[4 + one] == 13 && colours[one][2] == 'e' && half * 3.14159 == 1.570795);
  REQUIRE(*pointer == 41 && zeroed[4998 + one] == 0 && constructed == 9);
  char *volatile place = aligned;
  REQUIRE((size_t)place % 4096 == 0);
  zeroed[one]++;
  REQUIRE(zeroed[1] > 0 && per_thread == 7 && per_thread_zero == 0);
  REQUIRE(triple(one) == 3 && operations[0](2) == 6 && operations[one](2) == -2);
  REQUIRE(choose(4 + one, 6) == 36 && choose(one, 6) == 30);
  int before = __atomic_fetch_add(&atomic, 2, __ATOMIC_SEQ_CST) + 2;
  REQUIRE(__atomic_compare_exchange_n(&atomic, &before, 0, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED));
  REQUIRE(atomic == 0);
  if (absent) REQUIRE(absent() && 0);
  for (size_t n = 0; n <= bytes; n += 21) check_routines(n);
}

// Nothing above needs it, so what it calls does not matter.
int main(void) { return printf("%d\n", zeroed[1]); }
