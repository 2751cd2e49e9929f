/* Stand-ins for the kernels of design.mlir: cc -shared -fPIC kernels.c -o kernels.so */
enum { TILE = 16 };

void fill(float *c, float value)
{
    for (int i = 0; i < TILE * TILE; i++)
        c[i] = value;
}

void matmul(const float *a, const float *b, float *c)
{
    for (int row = 0; row < TILE; row++)
        for (int k = 0; k < TILE; k++)
            for (int column = 0; column < TILE; column++)
                c[row * TILE + column] += a[row * TILE + k] * b[k * TILE + column];
}
