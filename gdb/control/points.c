#include "gdb/control/points.h"

enum { MAX_POINTS = 1 << 14 };

static void point_clear(void *point)
{
    g_ptr_array_unref(((Point *)point)->conditions);
}

void points_init(Points *points)
{
    *points = (Points){.all = g_array_sized_new(FALSE, FALSE, sizeof(Point), 1)};
    points->own_conditions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_array_set_clear_func(points->all, point_clear);
}

void points_clear(Points *points)
{
    g_array_unref(points->all);
    g_hash_table_unref(points->own_conditions);
    g_clear_pointer(&points->doubt_spent, g_hash_table_unref);
}

/* A breakpoint's size is just its instruction's length, so it does not tell two apart. */
static Point *find(const Points *points, GdbPoint where)
{
    FOR_EACH_POINT (point, points) {
        if (point->where.kind == where.kind && point->where.address == where.address &&
            (point_is_break(point) || point->where.size == where.size))
            return point;
    }
    return NULL;
}

bool points_insert(Points *points, GdbPoint where, GPtrArray *conditions)
{
    Point *old = find(points, where), new = {where, conditions, false};
    bool wraps = where.address + where.size <= where.address;
    if ((!point_is_break(&new) && wraps) || (!old && points->all->len == MAX_POINTS))
        return false;
    g_ptr_array_ref(conditions);
    if (old) {
        point_clear(old);
        *old = new;
    } else {
        g_array_append_val(points->all, new);
    }
    return true;
}

bool points_lift(Points *points, GdbPoint where)
{
    Point *point = find(points, where);
    if (point)
        point->lifted = true;
    return point != NULL;
}

void points_add_own_condition(Points *points, GuestAddr pc, GBytes *code)
{
    GPtrArray *conditions = g_hash_table_lookup(points->own_conditions, GSIZE_TO_POINTER(pc));
    if (!conditions) {
        conditions = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_hash_table_insert(points->own_conditions, GSIZE_TO_POINTER(pc), conditions);
    }
    g_ptr_array_add(conditions, code);
}

bool points_drop_lifted(Points *points, const GuestAddr *pc, bool keep_watches)
{
    bool kept = false;
    for (guint i = points->all->len; i-- > 0;) {
        const Point *point = &g_array_index(points->all, Point, i);
        bool keep = point_is_break(point) ? pc && point->where.address == *pc : keep_watches;
        kept |= point->lifted && keep;
        if (point->lifted && !keep)
            g_array_remove_index(points->all, i);
    }
    return kept;
}

const Point *points_break_at(const Points *points, GuestAddr pc)
{
    FOR_EACH_POINT (point, points) {
        if (point_is_break(point) && point->where.address == pc)
            return point;
    }
    return NULL;
}

unsigned points_cover(const Points *points, GHashTable *addresses)
{
    static const unsigned classes_by_kind[] = {[GDB_POINT_WRITE] = PROBE_STORES,
                                               [GDB_POINT_READ] = PROBE_LOADS,
                                               [GDB_POINT_ACCESS] = PROBE_LOADS | PROBE_STORES};
    unsigned classes = points_break_at(points, NAN_ADDRESS) ? PROBE_NAN_SOURCES : 0;
    FOR_EACH_POINT (point, points) {
        classes |= classes_by_kind[point->where.kind];
        if (point_is_break(point))
            g_hash_table_add(addresses, GSIZE_TO_POINTER(point->where.address));
    }
    return classes;
}
