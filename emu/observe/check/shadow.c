#include "emu/observe/check/shadow.h"

static void page_free(void *data)
{
    ShadowPage *page = data;
    for (size_t i = 0; page->pointers && i < POINTERS_PER_PAGE; i++)
        g_free(page->pointers[i]);
    g_free(page->pointers);
    g_free(page->cells);
    g_free(page->marks[MARK_POISON]);
    g_free(page->marks[MARK_UNSET]);
    g_free(page);
}

void shadow_init(Shadow *shadow)
{
    shadow->pages = g_hash_table_new_full(NULL, NULL, NULL, page_free);
}

void shadow_clear(Shadow *shadow)
{
    g_hash_table_unref(shadow->pages);
    groups_reset(&shadow->groups);
}

void shadow_begin_era(Shadow *shadow, uint64_t era)
{
    if (era != shadow->era)
        groups_reset(&shadow->groups);
    shadow->era = era;
}

ShadowPage *shadow_find_page(Shadow *shadow, GuestAddr number)
{
    return shadow->recent[number % RECENT_PAGES] =
               g_hash_table_lookup(shadow->pages, GSIZE_TO_POINTER(number));
}

ShadowPage *shadow_add_page(Shadow *shadow, GuestAddr number)
{
    ShadowPage *page =
        g_memdup2(&(ShadowPage){.number = number, .shift = CELL_SHIFT}, sizeof *page);
    g_hash_table_insert(shadow->pages, GSIZE_TO_POINTER(number), page);
    return page;
}

void shadow_drop_accesses(GroupPool *groups, Cell *cell)
{
    if (cell->reads | cell->atomic_reads | cell->atomic_writes) {
        groups_drop(groups, &cell->reads);
        groups_drop(groups, &cell->atomic_reads);
        groups_drop(groups, &cell->atomic_writes);
    }
    *cell = (Cell){0};
}

static Cell copy_cell(GroupPool *groups, const Cell *cell)
{
    return (Cell){cell->write, cell->read, groups_copy(groups, cell->reads),
                  groups_copy(groups, cell->atomic_reads),
                  groups_copy(groups, cell->atomic_writes)};
}

void shadow_prepare(Shadow *shadow, ShadowPage *page, unsigned shift)
{
    size_t count = GUEST_PAGE_SIZE >> page->shift;
    if (!page->cells) {
        page->cells = g_new0(Cell, count);
    } else if (page->era != shadow->era) {
        memset(page->cells, 0, count * sizeof(Cell));
        page->has_releases = false;
    }
    page->era = shadow->era;
    if (shift >= page->shift)
        return;
    size_t finer = GUEST_PAGE_SIZE >> shift, parts = finer / count;
    page->cells = g_renew(Cell, page->cells, finer);
    for (size_t i = finer; i-- > 0;)
        page->cells[i] = i % parts ? copy_cell(&shadow->groups, &page->cells[i / parts])
                                   : page->cells[i / parts];
    page->shift = shift;
}

/* ---- Ranges ---- */

static void mark_piece(ShadowPage *page, size_t first, size_t end, Mark mark, bool on)
{
    if (!on && end - first == GUEST_PAGE_SIZE)
        g_clear_pointer(&page->marks[mark], g_free);
    if (on && !page->marks[mark])
        page->marks[mark] = g_malloc0(GUEST_PAGE_SIZE / 8);
    uint8_t *bits = page->marks[mark];
    for (size_t bit = first; bits && bit < end; bit++) {
        size_t whole = bit % 8 ? 0 : (end - bit) / 8;
        if (whole) {
            memset(bits + bit / 8, on ? UINT8_MAX : 0, whole);
            bit += 8 * whole - 1;
        } else {
            bits[bit / 8] = (uint8_t)((bits[bit / 8] & ~(1U << bit % 8)) | (unsigned)on << bit % 8);
        }
    }
}

typedef struct {
    Shadow *shadow;
    GuestAddr start, end;
    Mark mark;
    bool on, renews;
} Change;

static void change_page(void *number G_GNUC_UNUSED, void *data, void *context)
{
    ShadowPage *page = data;
    const Change *change = context;
    GuestAddr base = page->number * GUEST_PAGE_SIZE;
    if (base >= change->end || base + GUEST_PAGE_SIZE <= change->start)
        return;
    size_t first = MAX(change->start, base) - base, end = MIN(change->end - base, GUEST_PAGE_SIZE);
    mark_piece(page, first, end, change->mark, change->on);
    if (!change->renews)
        return;
    mark_piece(page, first, end, MARK_POISON, false);
    for (size_t i = first >> page->shift;
         page->cells && page->era == change->shadow->era && i << page->shift < end; i++)
        shadow_drop_accesses(&change->shadow->groups, &page->cells[i]);
}

static void change_range(Change change)
{
    GHashTable *pages = change.shadow->pages;
    if ((change.end - change.start) / GUEST_PAGE_SIZE > g_hash_table_size(pages)) {
        g_hash_table_foreach(pages, change_page, &change);
        return;
    }
    for (GuestAddr at = change.start; at < change.end; at = (at | (GUEST_PAGE_SIZE - 1)) + 1) {
        ShadowPage *page = shadow_page(change.shadow, at);
        if (page)
            change_page(NULL, page, &change);
    }
}

void shadow_mark(Shadow *shadow, GuestAddr start, uint64_t size, Mark mark, bool on)
{
    change_range((Change){shadow, start, start + size, mark, on, false});
}

void shadow_renew(Shadow *shadow, GuestAddr start, uint64_t size, bool is_unset)
{
    change_range((Change){shadow, start, start + size, MARK_UNSET, is_unset, true});
}

void shadow_drop_pages(Shadow *shadow, GuestAddr start, uint64_t size)
{
    shadow_renew(shadow, start, size, false);
    for (GuestAddr number = start / GUEST_PAGE_SIZE; number < (start + size) / GUEST_PAGE_SIZE;
         number++) {
        shadow->recent[number % RECENT_PAGES] = NULL;
        g_hash_table_remove(shadow->pages, GSIZE_TO_POINTER(number));
    }
}

static void move_page(Shadow *shadow, GuestAddr from, GuestAddr to)
{
    ShadowPage *page = shadow_find_page(shadow, from);
    if (!page)
        return;
    shadow->recent[from % RECENT_PAGES] = NULL;
    g_hash_table_steal(shadow->pages, GSIZE_TO_POINTER(from));
    page->number = to;
    g_hash_table_insert(shadow->pages, GSIZE_TO_POINTER(to), page);
}

/* A bank that is put aside lies far above the guest's addresses. */
void shadow_switch_bank(Shadow *shadow, GuestAddr start, uint64_t size, unsigned from, unsigned to)
{
    const GuestAddr spacing = (GuestAddr)1 << 40;
    for (GuestAddr number = start / GUEST_PAGE_SIZE; number < (start + size) / GUEST_PAGE_SIZE;
         number++) {
        move_page(shadow, number, number + (from + 1) * spacing);
        move_page(shadow, number + (to + 1) * spacing, number);
    }
}

/* ---- Visiting ---- */

static void visit_group(const Group *group, Deed deed, RecordVisitor *visit, void *context)
{
    FOR_EACH_LANE (lane, group->lanes)
        visit(context,
              &(Record){group->warp.thread + (uint32_t)lane, group->warp.time, group->warp.site},
              deed);
}

void shadow_visit_cell(const Shadow *shadow, const Cell *cell, RecordVisitor *visit, void *context)
{
    const GroupList lists[] = {[PLAIN_READ] = cell->reads,
                               [ATOMIC_READ] = cell->atomic_reads,
                               [ATOMIC_WRITE] = cell->atomic_writes};
    if (cell->write.time)
        visit(context, &cell->write, PLAIN_WRITE);
    visit_group(&cell->read, PLAIN_READ, visit, context);
    for (Deed deed = 0; deed < G_N_ELEMENTS(lists); deed++) {
        for (GroupList list = lists[deed]; list; list = shadow->groups.nodes[list].next)
            visit_group(&shadow->groups.nodes[list].group, deed, visit, context);
    }
}

size_t shadow_visit_all(const Shadow *shadow, RecordVisitor *visit, void *context)
{
    GHashTableIter pages;
    size_t count = 0;
    g_hash_table_iter_init(&pages, shadow->pages);
    for (void *data; g_hash_table_iter_next(&pages, NULL, &data);) {
        const ShadowPage *page = data;
        size_t cells = page->cells && page->era == shadow->era ? GUEST_PAGE_SIZE >> page->shift : 0;
        for (size_t i = 0; i < cells; i++)
            shadow_visit_cell(shadow, &page->cells[i], visit, context);
        count += cells;
    }
    return count;
}
