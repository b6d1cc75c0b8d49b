#include "emu/host/heap/mappings.h"

guint mappings_search(const GArray *table, GuestAddr address)
{
    guint low = 0, high = table->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (mappings_at(table, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool mappings_next(const GArray *table, Range *rest, Mapping *piece)
{
    guint index = mappings_search(table, rest->start);
    if (index == table->len || MAX(mappings_at(table, index)->start, rest->start) >= rest->end)
        return false;
    *piece = *mappings_at(table, index);
    piece->start = MAX(piece->start, rest->start);
    rest->start = piece->end = MIN(piece->end, rest->end);
    return true;
}

bool mappings_overlap(const GArray *table, Range range)
{
    return mappings_next(table, &range, &(Mapping){0});
}

bool mappings_cover(const GArray *table, Range range)
{
    uint64_t missing = range.end - range.start;
    for (Mapping piece; mappings_next(table, &range, &piece);)
        missing -= mapping_size(&piece);
    return missing == 0;
}

GuestAddr mappings_find_room(const GArray *table, Range bounds, uint64_t size)
{
    guint index = mappings_search(table, bounds.end);
    GuestAddr end =
        MIN(bounds.end, index < table->len ? mappings_at(table, index)->start : UINT64_MAX);
    for (; end > bounds.start; index--) {
        GuestAddr start = MAX(index ? mappings_at(table, index - 1)->end : 0, bounds.start);
        if (end - start >= size)
            return end - size;
        end = index ? mappings_at(table, index - 1)->start : 0;
    }
    return 0;
}

/* Makes `address` a boundary, and returns the index of the first mapping at or above it. */
static guint split_at(GArray *table, GuestAddr address)
{
    guint index = mappings_search(table, address);
    if (index == table->len || mappings_at(table, index)->start >= address)
        return index;
    Mapping lower = *mappings_at(table, index);
    lower.end = mappings_at(table, index)->start = address;
    g_array_insert_val(table, index, lower);
    return index + 1;
}

static void join_with_previous(GArray *table, guint index)
{
    if (index == 0 || index >= table->len)
        return;
    Mapping *lower = mappings_at(table, index - 1), *upper = mappings_at(table, index);
    if (lower->end == upper->start && lower->permissions == upper->permissions &&
        lower->flags == upper->flags && lower->file == upper->file &&
        lower->owner == upper->owner && (!lower->file || lower->shift == upper->shift)) {
        lower->end = upper->end;
        g_array_remove_index(table, index);
    }
}

void mappings_remove(GArray *table, Range range)
{
    guint first = split_at(table, range.start);
    g_array_remove_range(table, first, split_at(table, range.end) - first);
}

void mappings_put(GArray *table, const Mapping *mapping)
{
    mappings_remove(table, mapping_range(mapping));
    guint index = mappings_search(table, mapping->start);
    g_array_insert_vals(table, index, mapping, 1);
    join_with_previous(table, index + 1);
    join_with_previous(table, index);
}
