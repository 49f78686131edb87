// Loops with the harder kinds of addressing, to be compiled, cut out and pasted.

void gauss_seidel(long n, long m, double a[n][m]) {
  for (long j = 1; j < n - 1; j++)
    for (long i = 1; i < m - 1; i++)
      a[j][i] = 0.25 * (a[j][i - 1] + a[j][i + 1] + a[j - 1][i] + a[j + 1][i]);
}

#define ROW(k, j) (a[k][j][i - 1] + a[k][j][i] + a[k][j][i + 1])
#define PLANE(k) (ROW(k, j - 1) + ROW(k, j) + ROW(k, j + 1))
void jacobi27(int n, double b[restrict n][n][n], double a[restrict n][n][n]) {
  for (int k = 1; k < n - 1; k++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) b[k][j][i] = 0.03 * (PLANE(k - 1) + PLANE(k) + PLANE(k + 1));
}

// More streams than registers, so that pointers are spilled.
#define FOUR(k) (p[k][i] + p[k + 1][i] + p[k + 2][i] + p[k + 3][i])
#define SIXTEEN(k) (FOUR(k) + FOUR(k + 4) + FOUR(k + 8) + FOUR(k + 12))
void many_streams(double *restrict out, double **restrict p, long n) {
  for (long i = 0; i < n; i++) out[i] = SIXTEEN(0) + SIXTEEN(16) + FOUR(32);
}

double pi(int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += 4 / (1 + (i + 0.5) / n * (i + 0.5) / n);
  return sum / n;
}

double column(const double *a, long rows, long stride) {
  double sum = 0;
  for (long i = 0; i < rows; i++) sum += a[i * stride];
  return sum;
}

float wide_column(float a[][4000], long rows) {
  float sum = 0;
  for (long i = 0; i < rows; i++) sum += a[i][7];
  return sum;
}

void backwards(int *a, const int *b, unsigned n) {
  for (unsigned i = n; i != 5; i -= 3) a[i] = b[i - 1] + b[n - i];
}

long diagonal(long **rows, long n) {
  long sum = 0;
  for (long i = 0; i < n; i++) sum += rows[i][i];
  return sum;
}

struct node {
  long key;
  struct node *left, *right;
  char *name;
};

long walk(const struct node *at) {
  long sum = 0;
  for (; at; at = at->right) sum += at->key + at->name[2];
  return sum;
}

const struct node *descend(const struct node *at, long key) {
  while (at && at->key != key) at = key < at->key ? at->left : at->right;
  return at;
}

struct buffer {
  char *bytes;
  unsigned long used;
};

void append(struct buffer *to, const char *from, long n) {
  for (long i = 0; i < n; i++) to->bytes[to->used++] = from[i];
}

extern double weights[], *target;
extern volatile long progress;
void globals(const int *index, long n) {
  for (long i = 0; i < n; i++) target[i] = weights[index[i]], progress = i;
}

void ring(int *a, unsigned long size, unsigned long mask, long n) {
  for (long i = 0; i < n; i++) a[i % size] += a[i & mask] + a[i * 2654435761u >> 12 & 0xffff];
}

void bitmap(unsigned long *bits, long n) {
  for (long i = 0; i < n; i += 3) bits[i >> 6] |= 1ul << (i & 63);
}

void transpose(int n, float *restrict b, const float *restrict a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) b[j * n + i] = a[i * n + j];
}
