/* The handlers' questions about the memory map, whose header they do not include. */
#include "target-riscv-simt/engine/engine.h"

G_STATIC_ASSERT((int)MAY_READ == ACCESS_READ && (int)MAY_WRITE == ACCESS_WRITE);

/* The window leaves out the bases that reach the region only by wrapping around. */
void engine_move_window(const Engine *engine, Op *op, GuestAddr address, unsigned permissions)
{
    const Region *region = memory_region_at(engine->memory, address);
    if (!region || (permissions & ~region->permissions))
        return;
    int64_t first = MAX((int64_t)region->start - op->immediate, 0);
    int64_t last = (int64_t)region->end - op->size - op->immediate;
    if (first <= last)
        op->window = (Window){first, last - first + 1, engine->memory->flat + op->immediate};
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
