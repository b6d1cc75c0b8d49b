/* What is known of each byte that the guest touches: who last wrote and read it in this launch, and
 * whether it is a part of the heap that must not be used. */
#pragma once

#include "emu/memory/memory.h"

/* A count of the synchronising events in a launch. It starts at 1. */
typedef uint32_t Time;

typedef struct {
    uint32_t thread;
    Time time;     /* 0 if there has been no such access */
    uint32_t site; /* the PC, with 1 added for an atomic access */
} Record;

/* The last write to some bytes, and two of the reads since. Those two are the least likely to be
 * ordered with each other. */
typedef struct {
    Record write, reads[2];
} Cell;

enum { CELL_SHIFT = 2 };

typedef struct {
    GuestAddr number;
    uint64_t launch; /* that the cells belong to */
    /* A cell covers 1 << shift bytes. That is a word, until some access is narrower. */
    unsigned shift;
    Cell *cells;     /* NULL until a kernel comes */
    uint8_t *poison; /* a bit per byte, or NULL */
} ShadowPage;

enum { RECENT_PAGES = 1024 };

typedef struct {
    GHashTable *pages;
    ShadowPage *recent[RECENT_PAGES];
} Shadow;

void shadow_init(Shadow *shadow);
void shadow_clear(Shadow *shadow);

ShadowPage *shadow_find_page(Shadow *shadow, GuestAddr number);

static inline ShadowPage *shadow_page(Shadow *shadow, GuestAddr address)
{
    GuestAddr number = address / GUEST_PAGE_SIZE;
    ShadowPage *page = shadow->recent[number % RECENT_PAGES];
    return page && page->number == number ? page : shadow_find_page(shadow, number);
}

/* Gives the page cells for this launch, of 1 << shift bytes or less. */
void shadow_prepare(ShadowPage *page, uint64_t launch, unsigned shift);

static inline bool shadow_is_poisoned(const ShadowPage *page, GuestAddr address)
{
    return page->poison && (page->poison[address % GUEST_PAGE_SIZE / 8] >> address % 8 & 1);
}

/* Also forgets who has used the bytes. */
void shadow_set_poison(Shadow *shadow, GuestAddr start, uint64_t size, bool poisoned);
