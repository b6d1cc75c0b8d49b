/* What is known of each byte that the guest touches: who has used it, and whether it may be used.
 */
#pragma once

#include "emu/observe/check/groups.h"
#include "emu/observe/check/origins.h"

/* The last plain write to some bytes, and the accesses since. */
typedef struct {
    Record write;
    Group read; /* most have only one, so the first needs no list */
    GroupList reads, atomic_reads, atomic_writes;
} Cell;

enum { CELL_SHIFT = 2, POINTERS_PER_PAGE = GUEST_PAGE_SIZE / sizeof(uint32_t) };

typedef enum {
    MARK_POISON, /* it lies outside every object */
    MARK_UNSET,  /* nothing has written it */
    MARKS,
} Mark;

typedef struct {
    GuestAddr number;
    uint64_t era; /* that the cells belong to; see Order */
    /* A cell covers 1 << shift bytes. That is a word, until some access is narrower. */
    unsigned shift;
    unsigned forbidden;     /* see Allocation */
    bool is_constant;       /* a program's, which nothing can write and so nothing can race on */
    bool has_releases;      /* on some word of it */
    Cell *cells;            /* NULL until a kernel comes */
    uint8_t *marks[MARKS];  /* a bit per byte, or NULL */
    KeptPointer **pointers; /* one or NULL per word; NULL until there is one */
} ShadowPage;

enum { RECENT_PAGES = 1024 };

typedef struct {
    GHashTable *pages;
    GroupPool groups;
    uint64_t era;
    ShadowPage *recent[RECENT_PAGES];
} Shadow;

void shadow_init(Shadow *shadow);
void shadow_clear(Shadow *shadow);
void shadow_begin_era(Shadow *shadow, uint64_t era);

/* NULL if it has none yet. */
ShadowPage *shadow_find_page(Shadow *shadow, GuestAddr number);
ShadowPage *shadow_add_page(Shadow *shadow, GuestAddr number);

static inline ShadowPage *shadow_page(Shadow *shadow, GuestAddr address)
{
    GuestAddr number = address / GUEST_PAGE_SIZE;
    ShadowPage *page = shadow->recent[number % RECENT_PAGES];
    return page && page->number == number ? page : shadow_find_page(shadow, number);
}

/* Gives the page cells for this era, of 1 << shift bytes or less. */
void shadow_prepare(Shadow *shadow, ShadowPage *page, unsigned shift);

/* The marks of up to 8 bytes that lie within an aligned 8. */
static inline unsigned shadow_marks(const ShadowPage *page, Mark mark, GuestAddr address,
                                    unsigned size)
{
    const uint8_t *bits = page->marks[mark];
    return bits ? bits[address % GUEST_PAGE_SIZE / 8] >> address % 8 & ((1U << size) - 1) : 0;
}

/* These two change only the pages that there are, so their time does not grow with the range. */
void shadow_mark(Shadow *shadow, GuestAddr start, uint64_t size, Mark mark, bool on);

/* Forgets the bytes' accesses and their poison. */
void shadow_renew(Shadow *shadow, GuestAddr start, uint64_t size, bool is_unset);

/* For whole pages that the guest no longer has. */
void shadow_drop_pages(Shadow *shadow, GuestAddr start, uint64_t size);

/* Puts what is known of these whole pages aside as bank `from`, and brings bank `to` back. */
void shadow_switch_bank(Shadow *shadow, GuestAddr start, uint64_t size, unsigned from, unsigned to);

void shadow_drop_accesses(GroupPool *groups, Cell *cell);

typedef enum { PLAIN_READ, PLAIN_WRITE, ATOMIC_READ, ATOMIC_WRITE } Deed;
typedef void RecordVisitor(void *context, const Record *record, Deed deed);

/* These go through the accesses that are remembered. The second returns the count of cells. */
void shadow_visit_cell(const Shadow *shadow, const Cell *cell, RecordVisitor *visit, void *context);
size_t shadow_visit_all(const Shadow *shadow, RecordVisitor *visit, void *context);
