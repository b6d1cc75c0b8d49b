/* numerics multiply|stencil SIDE: OpenMP loops on doubles, as anybody would write them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double *new_grid(int side, int seed)
{
    double *grid = malloc(sizeof(double) * side * side);
#pragma omp parallel for
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++)
            grid[i * side + j] = (i * seed + j) % 17 / 7.0;
    }
    return grid;
}

static double trace_of(const double *grid, int side)
{
    double sum = 0;
    for (int i = 0; i < side; i++)
        sum += grid[i * side + i];
    return sum;
}

static double multiply(int side)
{
    double *a = new_grid(side, 3), *b = new_grid(side, 5), *c = new_grid(side, 0);
#pragma omp parallel for
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) {
            double sum = 0;
            for (int k = 0; k < side; k++)
                sum += a[i * side + k] * b[k * side + j];
            c[i * side + j] = sum;
        }
    }
    double result = trace_of(c, side);
    free(a);
    free(b);
    free(c);
    return result;
}

static double stencil(int side, int steps)
{
    double *old = new_grid(side, 3), *new = new_grid(side, 3);
    for (int step = 0; step < steps; step++) {
#pragma omp parallel for
        for (int i = 1; i < side - 1; i++) {
            for (int j = i * side + 1; j < (i + 1) * side - 1; j++)
                new[j] = 0.2 * (old[j] + old[j - 1] + old[j + 1] + old[j - side] + old[j + side]);
        }
        double *swapped = old;
        old = new;
        new = swapped;
    }
    double result = trace_of(old, side);
    free(old);
    free(new);
    return result;
}

int main(int argc, char **argv)
{
    int side = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (side < 3)
        return 2;
    printf("%.17g\n", strcmp(argv[1], "multiply") ? stencil(side, side / 8) : multiply(side));
    return 0;
}
