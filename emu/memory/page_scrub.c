#include "emu/memory/page_scrub.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

enum { BATCH = 512 };

/* The bits of an entry in Linux's page map for a page that is in memory or swapped out. */
#define PAGE_EXISTS ((uint64_t)3 << 62)

typedef struct {
    uint8_t *pages;
    size_t count, page_size;
    size_t next;
    int page_map;
    bool known; /* whether `entries` are those of the batch that holds the last page */
    uint64_t entries[BATCH];
} Walk;

static void walk_begin(Walk *walk, uint8_t *pages, size_t size)
{
    walk->pages = pages;
    walk->page_size = (size_t)getpagesize();
    walk->count = size / walk->page_size;
    walk->next = 0;
    walk->page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

static void read_batch(Walk *walk, const uint8_t *page)
{
    size_t wanted = MIN(walk->count - walk->next, BATCH) * sizeof *walk->entries;
    off_t offset = (off_t)((uintptr_t)page / walk->page_size * sizeof *walk->entries);
    walk->known = pread(walk->page_map, walk->entries, wanted, offset) == (ssize_t)wanted;
}

/* The next page that holds something. NULL ends the walk. */
static uint8_t *walk_on(Walk *walk)
{
    while (walk->next < walk->count) {
        uint8_t *page = walk->pages + walk->next * walk->page_size;
        if (walk->next % BATCH == 0)
            read_batch(walk, page);
        size_t index = walk->next++ % BATCH;
        if (walk->known && !(walk->entries[index] & PAGE_EXISTS))
            continue;
        if (page[0] || memcmp(page, page + 1, walk->page_size - 1) != 0)
            return page;
    }
    if (walk->page_map >= 0)
        close(walk->page_map);
    return NULL;
}

void page_scrub(uint8_t *pages, size_t size)
{
    Walk walk;
    walk_begin(&walk, pages, size);
    for (uint8_t *page; (page = walk_on(&walk));)
        memset(page, 0, walk.page_size);
}

void page_copy_used(uint8_t *to, uint8_t *pages, size_t size)
{
    Walk walk;
    walk_begin(&walk, pages, size);
    for (const uint8_t *page; (page = walk_on(&walk));)
        memcpy(to + (page - pages), page, walk.page_size);
}

size_t page_used_bytes(uint8_t *pages, size_t size)
{
    Walk walk;
    size_t used = 0;
    for (walk_begin(&walk, pages, size); walk_on(&walk);)
        used += walk.page_size;
    return used;
}
