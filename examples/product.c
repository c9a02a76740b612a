/* C = A B, for matrices that may be parts of larger ones. */
void product(int m, int n, int k, const double *a, int lda, const double *b, int ldb, double *c, int ldc)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0.0;
            for (int p = 0; p < k; p++)
                sum += a[i * lda + p] * b[p * ldb + j];
            c[i * ldc + j] = sum;
        }
}

void progress(int column);

/* The call keeps the outer loop as it is. */
void column_sums(int m, int n, const double a[m][n], double *sums)
{
    for (int j = 0; j < n; j++) {
        progress(j);
        for (int i = 0; i < m; i++)
            sums[j] += a[i][j];
    }
}
