#include "emu/observe/check/order.h"

#include "emu/machine/machine.h"

enum { MAX_CLOCK_NODES = 1 << 23, FEWEST_TO_TIDY = 1 << 14 };

/* A clock has a time for threads, and for warps and blocks, which go by their first threads. */
typedef enum { OF_THREAD, OF_WARP, OF_BLOCK } Scope;

static uint64_t key_of(Scope scope, uint32_t thread)
{
    return (uint64_t)scope << 32 | thread;
}

void order_init(Order *order)
{
    order->words = g_hash_table_new(NULL, NULL);
    order->releasers = g_hash_table_new(NULL, NULL);
    order->launches = g_array_new(FALSE, FALSE, sizeof(PastLaunch));
    order->concurrent = g_array_new(FALSE, FALSE, sizeof(LaunchRange));
}

static gboolean drop_word(void *address G_GNUC_UNUSED, void *clock, void *order)
{
    clock_drop(&((Order *)order)->pool, &(Clock *){clock});
    return TRUE;
}

static void drop_releases(Order *order)
{
    g_hash_table_foreach_remove(order->words, drop_word, order);
    g_hash_table_remove_all(order->releasers);
}

void order_clear(Order *order)
{
    drop_releases(order);
    g_hash_table_unref(order->words);
    g_hash_table_unref(order->releasers);
    g_array_unref(order->launches);
    g_array_unref(order->concurrent);
}

static Time tick(Order *order)
{
    if (order->now < UINT32_MAX - 1)
        return ++order->now;
    order->has_forgotten = true;
    return order->floor = UINT32_MAX;
}

bool order_is_full(const Order *order)
{
    return order->pool.nodes > MAX_CLOCK_NODES;
}

void order_forget(Order *order)
{
    drop_releases(order);
    order->floor = tick(order);
    order->untidy_at = FEWEST_TO_TIDY;
    order->has_forgotten = true;
}

/* ---- Tidying ---- */

enum { BITS_PER_WORD = 64, CELLS_PER_NODE = 8 };

Tidying order_begin_tidying(Order *order, const Kernel *kernel)
{
    return (Tidying){order, kernel, order_launch_at(order, order->now)->began,
                     g_new0(uint64_t, order->first_live_thread / BITS_PER_WORD + 1)};
}

void order_keep(Tidying *tidying, const Record *record)
{
    if (record->thread < tidying->order->first_live_thread && record->time >= tidying->began)
        tidying->kept[record->thread / BITS_PER_WORD] |= (uint64_t)1
                                                         << record->thread % BITS_PER_WORD;
}

static bool keeps_key(void *context, uint64_t key)
{
    const Tidying *tidying = context;
    Scope scope = key >> 32;
    uint64_t first = (uint32_t)key, live = tidying->order->first_live_thread;
    uint64_t count = scope == OF_BLOCK  ? tidying->kernel->block_size
                     : scope == OF_WARP ? tidying->kernel->warp_size
                                        : 1;
    for (uint64_t thread = first; thread < first + count; thread++) {
        if (thread >= live || tidying->kept[thread / BITS_PER_WORD] >> thread % BITS_PER_WORD & 1)
            return true;
    }
    return false;
}

static gboolean is_needless_block(void *first_thread, void *value G_GNUC_UNUSED, void *tidying)
{
    return !keeps_key(tidying, key_of(OF_BLOCK, GPOINTER_TO_UINT(first_thread)));
}

void order_tidy(Tidying *tidying, WarpOrder **warps, unsigned count, size_t effort)
{
    Order *order = tidying->order;
    guint word_count;
    g_autofree void **words = g_hash_table_get_keys_as_array(order->words, &word_count);
    g_autofree Clock **released = g_new(Clock *, word_count);
    g_autoptr(GPtrArray) clocks = g_ptr_array_new();
    for (guint i = 0; i < word_count; i++) {
        released[i] = g_hash_table_lookup(order->words, words[i]);
        g_ptr_array_add(clocks, &released[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        FOR_EACH_LANE (lane, warps[i]->informed) {
            for (unsigned kind = 0; kind < CLOCKS; kind++)
                g_ptr_array_add(clocks, &warps[i]->lanes[lane].clocks[kind]);
        }
    }
    clocks_filter(&order->pool, (Clock ***)clocks->pdata, clocks->len, keeps_key, tidying);
    for (guint i = 0; i < word_count; i++)
        g_hash_table_insert(order->words, words[i], released[i]);
    g_hash_table_foreach_remove(order->releasers, is_needless_block, tidying);
    g_clear_pointer(&tidying->kept, g_free);
    size_t growth =
        (effort + word_count + order->first_live_thread / BITS_PER_WORD) / CELLS_PER_NODE;
    order->untidy_at =
        MIN(2 * order->pool.nodes + MAX(growth, FEWEST_TO_TIDY), 2 * MAX_CLOCK_NODES);
}

/* ---- Launches and warps ---- */

void order_begin_launch(Order *order, const Machine *machine)
{
    const LaunchOrder *given = &machine->launch_order;
    drop_releases(order);
    g_array_set_size(order->concurrent, 0);
    if (given->concurrent)
        g_array_append_vals(order->concurrent, given->concurrent->data, given->concurrent->len);
    if (!order->concurrent->len || !order->launches->len) {
        g_array_set_size(order->launches, 0);
        order->now = order->floor = 0;
        order->era++;
    }
    order->first_live_thread = 0;
    order->untidy_at = FEWEST_TO_TIDY;
    PastLaunch launch = {tick(order), given->concurrent ? given->number : UINT64_MAX,
                         .caller = machine->launch.caller};
    memcpy(launch.grid, machine->launch.kernel.grid, sizeof launch.grid);
    memcpy(launch.block, machine->launch.kernel.block, sizeof launch.block);
    g_array_append_val(order->launches, launch);
}

const PastLaunch *order_launch_at(const Order *order, Time time)
{
    const PastLaunch *first = (PastLaunch *)order->launches->data;
    for (size_t count = order->launches->len; count > 1; count -= count / 2)
        first += first[count / 2].began <= time ? count / 2 : 0;
    return first;
}

bool launch_is_among(const PastLaunch *launch, const GArray *ranges)
{
    for (guint i = 0; i < ranges->len; i++) {
        LaunchRange range = g_array_index(ranges, LaunchRange, i);
        if (launch->number >= range.first && launch->number <= range.last)
            return true;
    }
    return false;
}

void order_begin_warp(const Order *order, WarpOrder *own, const Warp *warp)
{
    const Kernel *kernel = warp->block->kernel;
    memset(own, 0, offsetof(WarpOrder, lanes));
    own->order = order;
    own->first_thread = (uint32_t)warp_global_id(warp, 0);
    own->block_size = kernel->block_size;
    own->block_first_thread = warp->block->id * own->block_size;
    own->width = kernel->warp_size;
    own->thread_count = MIN(own->width, own->block_size - warp_thread_id(warp, 0));
    own->began = order_launch_at(order, order->now)->began;
}

void order_end_warp(Order *order, WarpOrder *warp)
{
    FOR_EACH_LANE (lane, warp->informed) {
        for (unsigned i = 0; i < CLOCKS; i++)
            clock_drop(&order->pool, &warp->lanes[lane].clocks[i]);
    }
    warp->informed = 0;
}

static LaneOrder *inform(WarpOrder *warp, unsigned lane)
{
    if (!(warp->informed & lane_bit(lane)))
        memset(warp->lanes[lane].lane_clock, 0, warp->width * sizeof(Time));
    warp->informed |= lane_bit(lane);
    return &warp->lanes[lane];
}

static bool covers(const Clock *clock, const WarpOrder *warp, const Record *record)
{
    uint32_t in_block = clock ? record->thread % warp->block_size : 0;
    return record->time < clock_get(clock, key_of(OF_THREAD, record->thread)) ||
           record->time < clock_get(clock, key_of(OF_BLOCK, record->thread - in_block)) ||
           record->time <
               clock_get(clock, key_of(OF_WARP, record->thread - in_block % warp->width));
}

bool order_knows(const WarpOrder *warp, unsigned lane, const Record *record)
{
    const Order *order = warp->order;
    if (record->time < order->floor)
        return true;
    if (record->time < warp->began)
        return !launch_is_among(order_launch_at(order, record->time), order->concurrent);
    if (!(warp->informed & lane_bit(lane)))
        return false;
    const LaneOrder *own = &warp->lanes[lane];
    uint32_t sibling = record->thread - warp->first_thread;
    if (sibling < warp->thread_count && record->time < own->lane_clock[sibling])
        return true;
    return covers(own->clocks[KNOWN], warp, record);
}

bool order_lacks_only_fence(const WarpOrder *warp, unsigned lane, const Record *record)
{
    return record->time >= warp->began && covers(warp->lanes[lane].clocks[PENDING], warp, record);
}

/* ---- Barriers and collectives. As on GPUs, one thread's fence serves all that meet. ---- */

static void gather(Order *order, const WarpOrder *warp, LaneMask lanes, Clock *pooled[CLOCKS])
{
    FOR_EACH_LANE (lane, lanes & warp->informed) {
        for (unsigned i = 0; i < CLOCKS; i++)
            clock_join(&order->pool, &pooled[i], warp->lanes[lane].clocks[i]);
    }
}

static void scatter(Order *order, WarpOrder *warp, LaneMask lanes, Clock *pooled[CLOCKS])
{
    for (unsigned i = 0; i < CLOCKS; i++) {
        FOR_EACH_LANE (lane, pooled[i] ? lanes : 0) {
            Clock **own = &inform(warp, lane)->clocks[i];
            clock_drop(&order->pool, own);
            clock_join(&order->pool, own, pooled[i]);
        }
    }
}

static void drop_all(Order *order, Clock *pooled[CLOCKS])
{
    for (unsigned i = 0; i < CLOCKS; i++)
        clock_drop(&order->pool, &pooled[i]);
}

void order_meet(Order *order, WarpOrder *warp, LaneMask group)
{
    Clock *pooled[CLOCKS] = {0};
    gather(order, warp, group, pooled);
    scatter(order, warp, group, pooled);
    drop_all(order, pooled);
    if (group == lanes_below(warp->thread_count)) {
        warp->together = tick(order);
        return;
    }
    Time lane_clock[MAX_LANES] = {0}, now = tick(order);
    FOR_EACH_LANE (lane, group) {
        const LaneOrder *own = inform(warp, lane);
        for (unsigned other = 0; other < warp->width; other++)
            lane_clock[other] =
                other == lane ? now : MAX(lane_clock[other], own->lane_clock[other]);
    }
    FOR_EACH_LANE (lane, group)
        memcpy(warp->lanes[lane].lane_clock, lane_clock, warp->width * sizeof(Time));
}

void order_pass_barrier(Order *order, WarpOrder **warps, unsigned count, unsigned unordered_spaces)
{
    Clock *pooled[CLOCKS] = {0};
    for (unsigned i = 0; i < count; i++)
        gather(order, warps[i], ~(LaneMask)0, pooled);
    Time now = tick(order);
    for (unsigned i = 0; i < count; i++) {
        if (!unordered_spaces) /* else its lanes' clocks still say more than the barrier */
            order_end_warp(order, warps[i]);
        scatter(order, warps[i], lanes_below(warps[i]->thread_count), pooled);
        for (unsigned space = 0; space < SPACES; space++) {
            if (!(unordered_spaces >> space & 1))
                warps[i]->barriers[space] = now;
        }
    }
    drop_all(order, pooled);
}

/* ---- Acquire and release ---- */

/* Adds all that is ordered before the lane's next step. */
static void release_into(Order *order, WarpOrder *warp, unsigned lane, Clock **clock)
{
    const LaneOrder *own = inform(warp, lane);
    ClockPool *pool = &order->pool;
    g_hash_table_add(order->releasers, GUINT_TO_POINTER(warp->block_first_thread));
    clock_join(pool, clock, own->clocks[KNOWN]);
    clock_raise(pool, clock, key_of(OF_THREAD, warp->first_thread + lane), tick(order));
    clock_raise(pool, clock, key_of(OF_BLOCK, warp->block_first_thread),
                warp->barriers[SPACE_GLOBAL]);
    clock_raise(pool, clock, key_of(OF_WARP, warp->first_thread), warp->together);
    for (unsigned sibling = 0; sibling < warp->thread_count; sibling++) {
        if (own->lane_clock[sibling] > warp->together)
            clock_raise(pool, clock, key_of(OF_THREAD, warp->first_thread + sibling),
                        own->lane_clock[sibling]);
    }
}

void order_fork(Order *order, WarpOrder *parent, unsigned lane, WarpOrder *child,
                unsigned childs_lane)
{
    release_into(order, parent, lane, &inform(child, childs_lane)->clocks[KNOWN]);
}

void order_fence(Order *order, WarpOrder *warp, LaneMask lanes, bool acquires, bool releases)
{
    FOR_EACH_LANE (lane, lanes) {
        Clock **clocks = inform(warp, lane)->clocks;
        if (acquires) {
            clock_join(&order->pool, &clocks[KNOWN], clocks[PENDING]);
            clock_drop(&order->pool, &clocks[PENDING]);
        }
        if (releases)
            release_into(order, warp, lane, &clocks[FENCED]);
    }
}

static gpointer word_key(GuestAddr address)
{
    return GSIZE_TO_POINTER(address / sizeof(uint32_t));
}

void order_read(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once)
{
    Clock *released = g_hash_table_lookup(order->words, word_key(address));
    if (released)
        clock_join(&order->pool, &inform(warp, lane)->clocks[at_once ? KNOWN : PENDING], released);
}

bool order_write(Order *order, WarpOrder *warp, unsigned lane, GuestAddr address, bool at_once,
                 bool replaces)
{
    if (!at_once && !order->pool.nodes)
        return false;
    Clock *released = g_hash_table_lookup(order->words, word_key(address));
    if (replaces)
        clock_drop(&order->pool, &released);
    if (warp->informed & lane_bit(lane))
        clock_join(&order->pool, &released, warp->lanes[lane].clocks[FENCED]);
    if (at_once)
        release_into(order, warp, lane, &released);
    if (released)
        g_hash_table_insert(order->words, word_key(address), released);
    else
        g_hash_table_remove(order->words, word_key(address));
    return released;
}
