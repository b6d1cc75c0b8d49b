/* The accesses to one place that do not conflict with each other, such as all its reads since the
 * last write. A later access may be ordered after some and not others, so a list keeps each that no
 * later one stands for. */
#pragma once

#include "emu/observe/check/order.h"

/* One instruction's accesses by lanes of one warp. */
typedef struct __attribute__((packed, aligned(4))) {
    Record warp; /* its thread is the warp's first */
    LaneMask lanes;
} Group;

/* An index into the pool. 0 is the empty list. */
typedef uint32_t GroupList;

typedef struct {
    Group group;
    GroupList next;
    uint32_t until_pruning; /* how many more may be pushed */
} GroupNode;

typedef struct {
    GroupNode *nodes;
    uint32_t count, capacity;
    GroupList unused;
    bool has_forgotten;
} GroupPool;

/* Ends all lists. */
void groups_reset(GroupPool *pool);

void groups_push(GroupPool *pool, const WarpOrder *warp, GroupList *list, const Group *group);
void groups_drop(GroupPool *pool, GroupList *list);
GroupList groups_copy(GroupPool *pool, GroupList list);

/* Finds an access that does not happen before what the lane does now. */
bool group_find_unordered(const Group *group, const WarpOrder *warp, unsigned lane, Record *found);
bool groups_find_unordered(const GroupPool *pool, GroupList list, const WarpOrder *warp,
                           unsigned lane, Record *found);

/* Lets `last` stand for the new group too, if that loses nothing. */
static inline bool group_absorb(Group *last, const WarpOrder *warp, const Group *new)
{
    if (!last->lanes) {
        *last = *new;
        return true;
    }
    bool is_own = last->warp.thread == new->warp.thread && last->warp.time >= warp->began;
    if (is_own && last->warp.time == new->warp.time && last->warp.site == new->warp.site)
        last->lanes |= new->lanes;
    else if ((is_own && !(last->lanes & ~new->lanes)) || order_precedes_warp(warp, &last->warp))
        *last = *new;
    else
        return order_is_final(warp,
                              &last->warp); /* whatever races with the new one does with that */
    return true;
}

static inline void groups_add(GroupPool *pool, const WarpOrder *warp, GroupList *list,
                              const Group *group)
{
    if (!*list || !group_absorb(&pool->nodes[*list].group, warp, group))
        groups_push(pool, warp, list, group);
}
