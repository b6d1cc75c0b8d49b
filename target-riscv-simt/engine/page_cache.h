/* The permissions of recently used pages. It serves as a TLB for accesses whose lanes lie in
 * several regions, which an operation's one window cannot cover. */
#pragma once

#include "emu/base/types.h"

enum { PAGE_CACHE_BITS = 10, CACHED_PAGE_SIZE = 4096 };

/* An entry is a page's address plus the permissions that all of the page has. */
typedef struct {
    GuestAddr entries[1 << PAGE_CACHE_BITS];
} PageCache;

static inline GuestAddr cached_page_of(GuestAddr address)
{
    return address & -(GuestAddr)CACHED_PAGE_SIZE;
}

static inline GuestAddr *page_cache_slot(PageCache *cache, GuestAddr page)
{
    return &cache->entries[page * 0x9e3779b97f4a7c15 >> (64 - PAGE_CACHE_BITS)];
}
