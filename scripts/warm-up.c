typedef unsigned long size_t;
typedef struct { size_t rows, columns, pitch; double *data; } matrix;
enum side { LEFT = 1, RIGHT };
extern void fail(const char *reason, int line);

static inline double element(const matrix *m, size_t i, size_t j) { return m->data[i * m->pitch + j]; }

void product(int m, int n, int k, double alpha, const double *a, int lda, const double *b, int ldb, double *c, int ldc)
{
    int i, j, p;
    for (p = 0; p < k; p++)
        for (i = 0; i < m; i++) {
            const double scaled = alpha * a[i * lda + p];
            if (scaled != 0.0)
                for (j = 0; j < n; j++) c[i * ldc + j] += scaled * b[p * ldb + j];
        }
}

int triangle(enum side side, const matrix *t, float *x, int step)
{
    if (t->rows != t->columns) { fail("not square", 1); return -1; }
    for (size_t i = t->rows; i > 0 && i--;) {
        double sum = side == LEFT ? x[i * step] : -x[i * step];
        for (size_t j = 0; j < i; j++) sum += element(t, j, i) * x[j * step];
        x[i * step] = (float)sum;
    }
    return 0;
}
