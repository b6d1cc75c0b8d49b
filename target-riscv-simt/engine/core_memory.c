/* The handlers' questions about the memory map, whose header they do not include. */
#include "target-riscv-simt/engine/engine.h"

G_STATIC_ASSERT((int)MAY_READ == ACCESS_READ && (int)MAY_WRITE == ACCESS_WRITE);

/* The window leaves out the bases that reach the region only by wrapping around. */
Window engine_window_at(const Engine *engine, const Op *op, GuestAddr address, unsigned permissions)
{
    const Region *region = memory_region_at(engine->memory, address);
    if (!region || (permissions & ~region->permissions))
        return (Window){0};
    int64_t first = MAX((int64_t)region->start - op->immediate, 0);
    int64_t last = (int64_t)region->end - op->size - op->immediate;
    return (Window){first, MAX(last - first + 1, 0), engine->memory->flat + op->immediate};
}

void engine_move_window(const Engine *engine, Op *op, GuestAddr address, unsigned permissions)
{
    Window window = engine_window_at(engine, op, address, permissions);
    if (window.size && !op->window.size)
        g_ptr_array_add(engine->aimed_ops, op);
    if (window.size)
        op->window = window;
}

void engine_forget_windows(Engine *engine)
{
    for (guint i = 0; i < engine->aimed_ops->len; i++)
        ((Op *)engine->aimed_ops->pdata[i])->window = (Window){0};
    g_ptr_array_set_size(engine->aimed_ops, 0);
    engine->core.pages = (PageCache){0};
}

GuestAddr engine_page_entry(const Engine *engine, GuestAddr page)
{
    const Region *region = memory_region_at(engine->memory, page);
    return page | (region && region->end - page >= CACHED_PAGE_SIZE ? region->permissions : 0);
}

uint8_t *engine_locate(const Engine *engine, GuestAddr address)
{
    return memory_locate(engine->memory, address);
}
