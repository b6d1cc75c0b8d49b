/* What the files of memory calls share. */
#pragma once

#include "emu/env/calls/calls.h"
#include "emu/memory/pages.h"

static inline bool is_page_start(GuestAddr address)
{
    return address == page_floor(address);
}

/* The pages that hold `size` bytes from `start` on. False if they wrap around. */
static inline bool range_argument(GuestAddr start, uint64_t size, Range *range)
{
    *range = (Range){page_floor(start), size ? page_ceiling(start + size) : page_floor(start)};
    return start + size >= start && (size == 0 || range->end >= start + size);
}

/* For calls that do nothing to an empty range. */
static inline bool is_empty(Range range)
{
    return range.start == range.end;
}
