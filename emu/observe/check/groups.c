#include "emu/observe/check/groups.h"

enum { LEAST_BETWEEN_PRUNINGS = 16, MAX_NODES = 1 << 26 };

void groups_reset(GroupPool *pool)
{
    g_free(pool->nodes);
    *pool = (GroupPool){.has_forgotten = pool->has_forgotten};
}

/* 0 if the pool is full. */
static GroupList new_node(GroupPool *pool)
{
    GroupList node = pool->unused;
    if (node) {
        pool->unused = pool->nodes[node].next;
        return node;
    }
    if (pool->count == MAX_NODES - 1) {
        pool->has_forgotten = true;
        return 0;
    }
    if (++pool->count >= pool->capacity)
        pool->nodes = g_renew(GroupNode, pool->nodes, pool->capacity = 2 * pool->count);
    return pool->count;
}

static void remove_first(GroupPool *pool, GroupList *list)
{
    GroupList node = *list;
    *list = pool->nodes[node].next;
    pool->nodes[node].next = pool->unused;
    pool->unused = node;
}

void groups_drop(GroupPool *pool, GroupList *list)
{
    while (*list)
        remove_first(pool, list);
}

GroupList groups_copy(GroupPool *pool, GroupList list)
{
    GroupList first = 0;
    for (GroupList last = 0, node; list && (node = new_node(pool)); list = pool->nodes[list].next) {
        pool->nodes[node] = pool->nodes[list];
        pool->nodes[node].next = 0;
        *(last ? &pool->nodes[last].next : &first) = node;
        last = node;
    }
    return first;
}

bool group_find_unordered(const Group *group, const WarpOrder *warp, unsigned lane, Record *found)
{
    FOR_EACH_LANE (other, order_precedes_warp(warp, &group->warp) ? 0 : group->lanes) {
        *found = (Record){group->warp.thread + other, group->warp.time, group->warp.site};
        if (!order_precedes(warp, lane, found))
            return true;
    }
    return false;
}

bool groups_find_unordered(const GroupPool *pool, GroupList list, const WarpOrder *warp,
                           unsigned lane, Record *found)
{
    for (; list; list = pool->nodes[list].next) {
        if (group_find_unordered(&pool->nodes[list].group, warp, lane, found))
            return true;
    }
    return false;
}

/* The list runs from new to old, and `lane` is making an access of the same kind. Returns how many
 * are left. */
static uint32_t prune(GroupPool *pool, const WarpOrder *warp, unsigned lane, GroupList *list)
{
    enum { REMEMBERED = 256 };
    struct {
        uint32_t thread;
        LaneMask lanes;
    } later[REMEMBERED] = {0};
    uint32_t count = 0;
    for (GroupList *link = list; *link;) {
        Group *group = &pool->nodes[*link].group;
        if (order_is_final(warp, &group->warp)) {
            pool->nodes[*list].group = *group;
            groups_drop(pool, &pool->nodes[*list].next);
            return 1;
        }
        size_t place = group->warp.thread / warp->width % REMEMBERED;
        if (later[place].thread != group->warp.thread || group->warp.time < warp->began)
            later[place].lanes = 0;
        later[place].thread = group->warp.thread;
        group->lanes &= ~later[place].lanes;
        later[place].lanes |= group->lanes;
        if (group_find_unordered(group, warp, lane, &(Record){0}) || link == list) {
            link = &pool->nodes[*link].next;
            count++;
        } else {
            remove_first(pool, link);
        }
    }
    return count;
}

void groups_push(GroupPool *pool, const WarpOrder *warp, GroupList *list, const Group *group)
{
    uint32_t room = *list ? pool->nodes[*list].until_pruning : LEAST_BETWEEN_PRUNINGS;
    GroupList node = new_node(pool);
    if (!node)
        return;
    pool->nodes[node] = (GroupNode){*group, *list, room - 1};
    *list = node;
    if (room == 1)
        pool->nodes[node].until_pruning =
            LEAST_BETWEEN_PRUNINGS + prune(pool, warp, lanes_first(group->lanes), list);
}
