/* Blurs a picture of bytes along rows into 16-bit sums, and those along columns back into bytes. */
#include "spmd.h"

enum { SIDE = 1024, PIXELS = SIDE * SIDE, PASSES = 24 };

static _Alignas(4) u8 picture[PIXELS + 4];
static u16 sums[PIXELS + 2 * SIDE];

static void init(unsigned tid)
{
    picture[tid] = (u8)mix32(tid);
}

static void along_rows(unsigned tid)
{
    sums[tid + SIDE] = (u16)(picture[tid] + 2 * picture[tid + 1] + picture[tid + 2]);
}

static void along_columns(unsigned tid)
{
    picture[tid] = (u8)((sums[tid] + 2 * sums[tid + SIDE] + sums[tid + 2 * SIDE]) / 16 + tid);
}

unsigned workload(void)
{
    spmd(init, PIXELS);
    for (u32 pass = 0; pass < PASSES; pass++) {
        spmd(along_rows, PIXELS);
        spmd(along_columns, PIXELS);
    }
    return checksum(picture, PIXELS);
}
