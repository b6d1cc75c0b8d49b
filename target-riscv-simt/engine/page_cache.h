/* The permissions of pages that were used lately, for accesses that no one region holds. */
#pragma once

#include "emu/memory/pages.h"

enum { PAGE_CACHE_BITS = 10 };

/* An entry is a page's address plus the permissions that all of the page has. */
typedef struct {
    GuestAddr entries[1 << PAGE_CACHE_BITS];
} PageCache;

/* False says nothing: the access may lie across two pages, or in a page of two regions. */
static inline bool page_cache_allows(PageCache *cache, const Memory *memory, GuestAddr address,
                                     unsigned size, unsigned permission)
{
    GuestAddr page = page_floor(address);
    GuestAddr *entry = &cache->entries[page * 0x9e3779b97f4a7c15 >> (64 - PAGE_CACHE_BITS)];
    if (page_floor(*entry) != page || !(*entry & permission)) {
        const Region *region = memory_region_at(memory, page);
        *entry = page | (region && region->end - page >= GUEST_PAGE_SIZE ? region->permissions : 0);
    }
    return (*entry & permission) && address - page + size <= GUEST_PAGE_SIZE;
}
