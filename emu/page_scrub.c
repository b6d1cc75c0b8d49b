#include "emu/page_scrub.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

enum { BATCH = 2048 };

/* The bits of an entry in Linux's page map for a page that is in memory or swapped out. */
#define PAGE_EXISTS ((uint64_t)3 << 62)

static void scrub_batch(int page_map, uint8_t *page, size_t count, size_t page_size)
{
    uint64_t entries[BATCH];
    size_t wanted = count * sizeof *entries;
    off_t offset = (off_t)((uintptr_t)page / page_size * sizeof *entries);
    bool known = pread(page_map, entries, wanted, offset) == (ssize_t)wanted;
    for (size_t i = 0; i < count; i++, page += page_size) {
        if (known && !(entries[i] & PAGE_EXISTS))
            continue;
        if (page[0] || memcmp(page, page + 1, page_size - 1) != 0)
            memset(page, 0, page_size);
    }
}

void page_scrub(uint8_t *pages, size_t size)
{
    size_t page_size = (size_t)getpagesize(), count = size / page_size;
    int page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    for (size_t done = 0; done < count; done += BATCH)
        scrub_batch(page_map, pages + done * page_size, MIN(count - done, BATCH), page_size);
    if (page_map >= 0)
        close(page_map);
}
