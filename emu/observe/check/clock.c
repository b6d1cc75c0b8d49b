/* The tries are big-endian Patricia trees: Okasaki and Gill, "Fast Mergeable Integer Maps". */
#include "emu/observe/check/clock.h"

struct Clock {
    uint64_t prefix, bit; /* a leaf's prefix is its key, and its bit 0 */
    Clock *sides[2];
    uint32_t references;
    Time time;
};

static Clock *share(Clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

void clock_drop(ClockPool *pool, Clock **clock)
{
    Clock *node = g_steal_pointer(clock);
    if (!node || --node->references)
        return;
    clock_drop(pool, &node->sides[0]);
    clock_drop(pool, &node->sides[1]);
    pool->nodes--;
    g_free(node);
}

static Clock *new_node(ClockPool *pool, Clock node)
{
    pool->nodes++;
    node.references = 1;
    return g_memdup2(&node, sizeof node);
}

static uint64_t above(uint64_t key, uint64_t bit)
{
    return key & -(2 * bit);
}

Time clock_get(const Clock *clock, uint64_t key)
{
    while (clock && clock->bit)
        clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->prefix == key ? clock->time : 0;
}

/* Takes the two sides over. A node that has them already serves again, which keeps clocks alike. */
static Clock *branch(ClockPool *pool, Clock *a, Clock *b, Clock *sides[2])
{
    Clock *same = !memcmp(a->sides, sides, sizeof a->sides)   ? a
                  : !memcmp(b->sides, sides, sizeof b->sides) ? b
                                                              : NULL;
    if (!same)
        return new_node(pool, (Clock){a->prefix, a->bit, .sides = {sides[0], sides[1]}});
    clock_drop(pool, &sides[0]);
    clock_drop(pool, &sides[1]);
    return share(same);
}

static Clock *join(ClockPool *pool, Clock *a, Clock *b)
{
    if (a == b || !a || !b)
        return share(a ?: b);
    if (a->bit < b->bit)
        return join(pool, b, a);
    if (a->bit == b->bit && a->prefix == b->prefix) {
        if (!a->bit)
            return share(a->time >= b->time ? a : b);
        return branch(pool, a, b,
                      (Clock *[]){join(pool, a->sides[0], b->sides[0]),
                                  join(pool, a->sides[1], b->sides[1])});
    }
    if (a->bit > b->bit && above(b->prefix, a->bit) == a->prefix) {
        bool is_high = b->prefix & a->bit;
        return branch(pool, a, a,
                      (Clock *[]){join(pool, a->sides[0], is_high ? NULL : b),
                                  join(pool, a->sides[1], is_high ? b : NULL)});
    }
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->prefix ^ b->prefix));
    bool a_is_high = a->prefix & bit;
    return new_node(pool, (Clock){above(a->prefix, bit), bit,
                                  .sides = {share(a_is_high ? b : a), share(a_is_high ? a : b)}});
}

void clock_join(ClockPool *pool, Clock **clock, Clock *other)
{
    if (!other || other == *clock)
        return;
    Clock *joined = join(pool, other, *clock);
    clock_drop(pool, clock);
    *clock = joined;
}

void clock_raise(ClockPool *pool, Clock **clock, uint64_t key, Time time)
{
    if (clock_get(*clock, key) >= time)
        return;
    Clock *leaf = new_node(pool, (Clock){key, .time = time});
    clock_join(pool, clock, leaf);
    clock_drop(pool, &leaf);
}

typedef struct {
    ClockPool *pool;
    bool (*keeps)(void *context, uint64_t key);
    void *context;
    GHashTable *done; /* what has become of the nodes that several refer to */
} Filter;

static Clock *filtered(const Filter *filter, Clock *clock)
{
    void *done;
    if (!clock || !clock->bit)
        return clock && filter->keeps(filter->context, clock->prefix) ? share(clock) : NULL;
    if (g_hash_table_lookup_extended(filter->done, clock, NULL, &done))
        return share(done);
    bool is_shared = clock->references > 1;
    Clock *sides[] = {filtered(filter, clock->sides[0]), filtered(filter, clock->sides[1])};
    Clock *result =
        sides[0] && sides[1] ? branch(filter->pool, clock, clock, sides) : sides[0] ?: sides[1];
    if (is_shared)
        g_hash_table_insert(filter->done, clock, result);
    return result;
}

void clocks_filter(ClockPool *pool, Clock ***clocks, size_t count,
                   bool (*keeps)(void *context, uint64_t key), void *context)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    g_autofree Clock **results = g_new(Clock *, count);
    for (size_t i = 0; i < count; i++)
        results[i] = filtered(&(Filter){pool, keeps, context, done}, *clocks[i]);
    for (size_t i = 0; i < count; i++) {
        clock_drop(pool, clocks[i]);
        *clocks[i] = results[i];
    }
}
