/* Matrix multiply in tiles of 16 by 16 that a block stages in its shared memory: two barriers per
 * tile. */
#include "spmd.h"

enum { N = 512, TILE = 16, TILES = N / TILE };

static float a[N][N], b[N][N], c[N][N];

typedef struct {
    float a[TILE][TILE], b[TILE][TILE];
} Tiles;

static void init(unsigned tid)
{
    a[tid / N][tid % N] = unit_float(tid) - 0.5f;
    b[tid / N][tid % N] = unit_float(~tid) - 0.5f;
}

static void multiply(unsigned tid, unsigned phase, void *shared)
{
    Tiles *tiles = shared;
    u32 x = tid % TILE, y = tid / TILE % TILE, block = tid / BLOCK_SIZE, start = phase / 2 * TILE;
    u32 row = block / TILES * TILE + y, column = block % TILES * TILE + x;
    if (phase % 2 == 0) {
        tiles->a[y][x] = a[row][start + x];
        tiles->b[y][x] = b[start + y][column];
        return;
    }
    float sum = c[row][column];
    for (u32 k = 0; k < TILE; k++)
        sum += tiles->a[y][k] * tiles->b[k][x];
    c[row][column] = sum;
}

unsigned workload(void)
{
    spmd(init, N * N);
    spmd_in_phases(multiply, N * N, 2 * TILES);
    return checksum(c, sizeof c);
}
