/* Multiplies two matrices on a 2-D grid. A block computes one tile of the product, and walks along
 * its inputs a tile at a time, so that it fetches each of their elements just once.
 *
 *     rvsimt-cc matmul.c -o matmul && rvsimt --stats matmul
 */
#include <simt.h>
#include <stdio.h>

enum { N = 128, TILE = 16 };

static float a[N][N], b[N][N], product[N][N];

typedef struct {
    float a[TILE][TILE], b[TILE][TILE];
} Tiles;

static void multiply(void *arg)
{
    (void)arg;
    Tiles *tiles = simt_shared();
    simt_dim3 local = simt_thread_id_3d(), global = simt_global_id_3d();
    float sum = 0;

    for (unsigned start = 0; start < N; start += TILE) {
        tiles->a[local.y][local.x] = a[global.y][start + local.x];
        tiles->b[local.y][local.x] = b[start + local.y][global.x];
        simt_barrier(); /* both tiles are whole */

        for (unsigned k = 0; k < TILE; k++)
            sum += tiles->a[local.y][k] * tiles->b[k][local.x];
        simt_barrier(); /* nobody still reads them */
    }
    product[global.y][global.x] = sum;
}

/* The inputs are small integers, so every sum is exact. */
static int count_errors(void)
{
    int errors = 0;

    for (int row = 0; row < N; row++) {
        for (int column = 0; column < N; column++) {
            float expected = 0;

            for (int k = 0; k < N; k++)
                expected += a[row][k] * b[k][column];
            errors += product[row][column] != expected;
        }
    }
    return errors;
}

int main(void)
{
    const simt_launch_config config = {
        .grid = {.x = N / TILE, .y = N / TILE},
        .block = {.x = TILE, .y = TILE},
        .shared_size = sizeof(Tiles),
    };

    for (int row = 0; row < N; row++) {
        for (int column = 0; column < N; column++) {
            a[row][column] = (3 * row + column) % 7;
            b[row][column] = (row + 5 * column) % 11 - 4;
        }
    }
    if (simt_launch_grid(multiply, NULL, &config) < 0)
        return 1;

    int errors = count_errors();
    printf("%d x %d product in %d x %d tiles: %s\n", N, N, TILE, TILE,
           errors ? "wrong" : "correct");
    return errors != 0;
}
