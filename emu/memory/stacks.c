#include "emu/memory/stacks.h"

/* Keeps the tops of neighbouring warps' stacks out of the same cache sets. */
enum { WARP_SKEW = 9 * 64 };

void stacks_lay_out(Stacks *stacks, uint8_t *rows)
{
    stacks->warp_bytes = stacks->size / stacks->word_size * stacks->row_size + WARP_SKEW;
    stacks->warp_bytes += -stacks->warp_bytes % 64;
    stacks->rows = rows;
}

uint8_t *stacks_locate(const Stacks *stacks, GuestAddr address, uint64_t *run)
{
    if (!stacks_span(stacks, address))
        return NULL;
    /* All stacks together span less than 4 GiB, and 32-bit division is much the faster. */
    uint32_t distance = (uint32_t)(address - stacks->base);
    uint32_t thread = distance / (uint32_t)stacks->stride;
    uint32_t offset = distance % (uint32_t)stacks->stride;
    if (offset >= stacks->size)
        return NULL;

    size_t row = offset / stacks->word_size;
    size_t byte = offset % stacks->word_size;
    size_t lane = thread % stacks->lanes;
    *run = stacks->word_size - byte;
    return stacks_rows(stacks, thread / stacks->lanes) + row * stacks->row_size +
           lane * stacks->word_size + byte;
}
