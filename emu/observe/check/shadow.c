#include "emu/observe/check/shadow.h"

static void page_free(void *data)
{
    ShadowPage *page = data;
    g_free(page->cells);
    g_free(page->poison);
    g_free(page);
}

void shadow_init(Shadow *shadow)
{
    shadow->pages = g_hash_table_new_full(NULL, NULL, NULL, page_free);
}

void shadow_clear(Shadow *shadow)
{
    g_hash_table_unref(shadow->pages);
}

ShadowPage *shadow_find_page(Shadow *shadow, GuestAddr number)
{
    ShadowPage *page = g_hash_table_lookup(shadow->pages, GSIZE_TO_POINTER(number));
    if (!page) {
        page = g_memdup2(&(ShadowPage){.number = number, .shift = CELL_SHIFT}, sizeof *page);
        g_hash_table_insert(shadow->pages, GSIZE_TO_POINTER(number), page);
    }
    return shadow->recent[number % RECENT_PAGES] = page;
}

void shadow_prepare(ShadowPage *page, uint64_t launch, unsigned shift)
{
    size_t count = GUEST_PAGE_SIZE >> page->shift;
    if (!page->cells)
        page->cells = g_new0(Cell, count);
    else if (page->launch != launch)
        memset(page->cells, 0, count * sizeof(Cell));
    page->launch = launch;
    if (shift >= page->shift)
        return;
    size_t finer = GUEST_PAGE_SIZE >> shift;
    page->cells = g_renew(Cell, page->cells, finer);
    for (size_t i = finer; i-- > 0;)
        page->cells[i] = page->cells[i >> (page->shift - shift)];
    page->shift = shift;
}

static void set_bits(uint8_t *bits, size_t first, size_t end, bool on)
{
    for (size_t bit = first; bit < end; bit++) {
        if (bit % 8 == 0 && end - bit >= 8) {
            bits[bit / 8] = on ? UINT8_MAX : 0;
            bit += 7;
        } else {
            bits[bit / 8] = (uint8_t)((bits[bit / 8] & ~(1U << bit % 8)) | (unsigned)on << bit % 8);
        }
    }
}

void shadow_set_poison(Shadow *shadow, GuestAddr start, uint64_t size, bool poisoned)
{
    for (size_t piece; size; start += piece, size -= piece) {
        size_t first = start % GUEST_PAGE_SIZE;
        piece = MIN(size, GUEST_PAGE_SIZE - first);
        ShadowPage *page =
            poisoned
                ? shadow_page(shadow, start)
                : g_hash_table_lookup(shadow->pages, GSIZE_TO_POINTER(start / GUEST_PAGE_SIZE));
        if (poisoned && !page->poison)
            page->poison = g_malloc0(GUEST_PAGE_SIZE / 8);
        if (page && page->poison)
            set_bits(page->poison, first, first + piece, poisoned);
        if (page && page->cells)
            memset(page->cells + (first >> page->shift), 0, (piece >> page->shift) * sizeof(Cell));
    }
}
