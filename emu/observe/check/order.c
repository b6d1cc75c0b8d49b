#include "emu/observe/check/order.h"

#include "emu/machine/machine.h"

enum { MAX_RELEASES = 1 << 18 };

/* The releases on one word by one thread, or on behalf of one block. */
typedef struct {
    Time first;
    Time covers; /* it orders the releaser's accesses before this time */
} Release;

struct SyncWord {
    GHashTable *releases; /* by thread_key or block_key */
    Clock known;          /* what its releasers had acquired */
};

static gpointer thread_key(uint32_t thread)
{
    return GSIZE_TO_POINTER((size_t)thread * 2);
}

static gpointer block_key(uint32_t block)
{
    return GSIZE_TO_POINTER((size_t)block * 2 + 1);
}

static void word_free(void *word)
{
    g_hash_table_unref(((SyncWord *)word)->releases);
    g_free(word);
}

void order_init(Order *order)
{
    order->words = g_hash_table_new_full(NULL, NULL, NULL, word_free);
    order->warps = g_ptr_array_new_with_free_func(g_free);
}

void order_clear(Order *order)
{
    g_hash_table_unref(order->words);
    g_ptr_array_unref(order->warps);
}

static Time tick(Order *order)
{
    return order->now += order->now < UINT32_MAX;
}

WarpOrder *order_of(Order *order, const Machine *machine, const Warp *warp)
{
    if (order->launch != machine->launch.count) {
        g_hash_table_remove_all(order->words);
        *order = (Order){machine->launch.count, 1, order->words, 0, order->warps};
    }
    guint index = (guint)(warp - machine->residency.warps);
    while (order->warps->len <= index)
        g_ptr_array_add(order->warps, g_new0(WarpOrder, 1));
    WarpOrder *own = order->warps->pdata[index];
    if (own->launch != order->launch || own->number != warp_number(warp)) {
        memset(own, 0, offsetof(WarpOrder, lanes));
        own->launch = order->launch;
        own->number = warp_number(warp);
        own->first_thread = (uint32_t)warp_global_id(warp, 0);
        own->block = warp->block->id;
        own->block_size = warp->block->kernel->block_size;
        own->block_first_thread = own->block * own->block_size;
        own->width = machine->config.lanes;
    }
    return own;
}

/* A block's last warp may be short. */
static unsigned thread_count(const WarpOrder *warp)
{
    return MIN(warp->width, warp->block_first_thread + warp->block_size - warp->first_thread);
}

static LaneState *inform(WarpOrder *warp, unsigned lane)
{
    if (!(warp->informed & lane_bit(lane)))
        memset(&warp->lanes[lane], 0, offsetof(LaneState, members));
    warp->informed |= lane_bit(lane);
    return &warp->lanes[lane];
}

/* ---- Clock ---- */

static void learn(Clock *known, const SyncWord *word, Time time)
{
    unsigned slot = 0, oldest = 0;
    for (; slot < known->count && known->acquired[slot].word != word; slot++)
        oldest = known->acquired[slot].time < known->acquired[oldest].time ? slot : oldest;
    if (slot < known->count) {
        time = MAX(time, known->acquired[slot].time);
    } else if (slot < KNOWN_WORDS) {
        known->count++;
    } else {
        slot = oldest;
        known->floor = MAX(known->floor, known->acquired[oldest].time);
    }
    known->acquired[slot].word = word;
    known->acquired[slot].time = time;
}

static void learn_all(Clock *known, const Clock *more)
{
    known->floor = MAX(known->floor, more->floor);
    for (unsigned i = 0; i < more->count; i++)
        learn(known, more->acquired[i].word, more->acquired[i].time);
}

static bool was_released(const SyncWord *word, gpointer key, Time accessed, Time acquired)
{
    const Release *release = g_hash_table_lookup(word->releases, key);
    return release && accessed < release->covers && release->first <= acquired;
}

bool order_knows(const WarpOrder *warp, unsigned lane, const Record *record)
{
    const LaneState *own = &warp->lanes[lane];
    uint32_t sibling = record->thread - warp->first_thread,
             block = record->thread / warp->block_size;
    if (record->time < own->known.floor ||
        (block == warp->block && sibling < warp->width && record->time < own->lane_clock[sibling]))
        return true;
    for (unsigned i = 0; i < own->known.count; i++) {
        const SyncWord *word = own->known.acquired[i].word;
        Time time = own->known.acquired[i].time;
        if (record->time < time &&
            (record->time < word->known.floor ||
             was_released(word, thread_key(record->thread), record->time, time) ||
             was_released(word, block_key(block), record->time, time)))
            return true;
    }
    return false;
}

/* ---- Barriers and collectives ---- */

static void join_clocks(const WarpOrder *warp, LaneMask lanes, Clock *pool)
{
    FOR_EACH_LANE (lane, lanes & warp->informed)
        learn_all(pool, &warp->lanes[lane].known);
}

static void share_clocks(WarpOrder *warp, LaneMask lanes, const Clock *pool)
{
    FOR_EACH_LANE (lane, pool->count || pool->floor ? lanes : 0)
        inform(warp, lane)->known = *pool;
}

static void complete_collective(Order *order, WarpOrder *warp, LaneMask group)
{
    Clock pool = {0};
    join_clocks(warp, group, &pool);
    share_clocks(warp, group, &pool);
    if (group == lanes_below(thread_count(warp))) {
        warp->together = tick(order);
        return;
    }
    Time lane_clock[MAX_LANES] = {0}, now = tick(order);
    FOR_EACH_LANE (lane, group) {
        const LaneState *own = inform(warp, lane);
        for (unsigned other = 0; other < warp->width; other++)
            lane_clock[other] =
                other == lane ? now : MAX(lane_clock[other], own->lane_clock[other]);
    }
    FOR_EACH_LANE (lane, group)
        memcpy(warp->lanes[lane].lane_clock, lane_clock, sizeof lane_clock);
}

void order_collect(WarpOrder *warp, unsigned lane, LaneMask members)
{
    warp->collecting |= lane_bit(lane);
    warp->lanes[lane].members = members;
}

void order_resume(Order *order, WarpOrder *warp, LaneMask lanes, LaneMask live)
{
    while (warp->collecting & lanes) {
        unsigned first = lanes_first(warp->collecting & lanes);
        LaneMask members = warp->lanes[first].members, group = lane_bit(first);
        FOR_EACH_LANE (lane, warp->collecting & members)
            group |= (LaneMask) !((warp->lanes[lane].members ^ members) & live) << lane;
        warp->collecting &= ~group;
        complete_collective(order, warp, group);
    }
}

void order_pass_barrier(Order *order, const Machine *machine, const Block *block)
{
    Clock pool = {0};
    for (unsigned i = 0; i < block->warp_count; i++) {
        WarpOrder *warp = order_of(order, machine, &block->warps[i]);
        warp->collecting = 0;
        join_clocks(warp, ~(LaneMask)0, &pool);
    }
    Time now = tick(order);
    for (unsigned i = 0; i < block->warp_count; i++) {
        WarpOrder *warp = order_of(order, machine, &block->warps[i]);
        share_clocks(warp, block->warps[i].live, &pool);
        warp->barrier = now;
    }
}

/* ---- Acquire and release ---- */

void order_fence(Order *order, WarpOrder *warp, LaneMask lanes, bool acquires, bool releases)
{
    Time now = tick(order);
    FOR_EACH_LANE (lane, lanes) {
        LaneState *own = inform(warp, lane);
        if (acquires) {
            learn_all(&own->known, &own->pending);
            own->pending.count = 0;
        }
        own->fenced = releases ? now : own->fenced;
    }
}

static gpointer word_key(GuestAddr address)
{
    return GSIZE_TO_POINTER(address / sizeof(uint32_t));
}

void order_read(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once)
{
    const SyncWord *word = g_hash_table_lookup(order->words, word_key(address));
    if (!word)
        return;
    LaneState *own = inform(warp, lane);
    Clock *known = at_once ? &own->known : &own->pending;
    learn_all(known, &word->known);
    learn(known, word, order->now);
}

static void note_release(Order *order, SyncWord *word, gpointer key, Time covers)
{
    Release *release = g_hash_table_lookup(word->releases, key);
    if (!release && covers) {
        g_hash_table_insert(word->releases, key,
                            g_memdup2(&(Release){order->now, covers}, sizeof *release));
        order->releases++;
    } else if (release) {
        release->covers = MAX(release->covers, covers);
    }
}

static void forget_releases(gpointer key G_GNUC_UNUSED, gpointer value, gpointer order)
{
    SyncWord *word = value;
    g_hash_table_remove_all(word->releases);
    word->known.floor = ((const Order *)order)->now;
}

static SyncWord *word_at(Order *order, GuestAddr address)
{
    if (order->releases > MAX_RELEASES + (size_t)4 * g_hash_table_size(order->words)) {
        g_hash_table_foreach(order->words, forget_releases, order);
        order->releases = 0;
    }
    SyncWord *word = g_hash_table_lookup(order->words, word_key(address));
    if (!word) {
        word = g_new0(SyncWord, 1);
        word->releases = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(order->words, word_key(address), word);
    }
    return word;
}

/* A release passes on what barriers and collectives have ordered before it, too. */
void order_write(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once)
{
    if (!at_once && !((warp->informed & lane_bit(lane)) && warp->lanes[lane].fenced))
        return;
    const LaneState *own = inform(warp, lane);
    SyncWord *word = word_at(order, address);
    Time now = tick(order), covers = at_once ? now : own->fenced;
    learn_all(&word->known, &own->known);
    note_release(order, word, thread_key(warp->first_thread + lane), covers);
    note_release(order, word, block_key(warp->block), warp->barrier);
    for (unsigned sibling = 0; sibling < thread_count(warp); sibling++) {
        Time lane_clock = MAX(warp->together, own->lane_clock[sibling]);
        if (lane_clock > warp->barrier)
            note_release(order, word, thread_key(warp->first_thread + sibling), lane_clock);
    }
}
