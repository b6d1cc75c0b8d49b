/* Rounding to guest pages. */
#pragma once

#include "emu/memory/memory.h"

static inline GuestAddr page_floor(GuestAddr address)
{
    return address & -(GuestAddr)GUEST_PAGE_SIZE;
}

/* Wraps to 0 within the last page of 64 bits. */
static inline GuestAddr page_ceiling(GuestAddr address)
{
    return page_floor(address + GUEST_PAGE_SIZE - 1);
}
