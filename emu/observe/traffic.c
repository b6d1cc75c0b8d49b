#include "emu/observe/traffic.h"

enum { SECTOR_SIZE = 32, BANKS = 32, BANK_WIDTH = 4 };

typedef struct {
    unsigned count;
    GuestAddr ascending[MAX_LANES];
} Addresses;

/* Lanes mostly come in order, which makes this sort the quickest. */
static void insert(Addresses *set, GuestAddr address)
{
    unsigned at = set->count++;
    for (; at > 0 && set->ascending[at - 1] > address; at--)
        set->ascending[at] = set->ascending[at - 1];
    set->ascending[at] = address;
}

/* How many aligned units the accesses touch. */
static inline uint64_t count_units(const Addresses *set, unsigned size, unsigned unit)
{
    uint64_t count = 0, counted_to = 0;
    for (unsigned i = 0; i < set->count; i++) {
        uint64_t first = set->ascending[i] / unit;
        uint64_t end = first + (set->ascending[i] % unit + size + unit - 1) / unit;
        count += end - MAX(first, counted_to);
        counted_to = end;
    }
    return count;
}

/* A bank serves one word in a pass, to all the lanes that want it. */
static uint64_t count_passes(const Addresses *set, unsigned size)
{
    unsigned words[BANKS] = {0}, most = 0;
    uint64_t word = 0;
    for (unsigned i = 0; i < set->count; i++) {
        GuestAddr address = set->ascending[i];
        for (word = MAX(word, address / BANK_WIDTH); word * BANK_WIDTH < address + size; word++) {
            words[word % BANKS]++;
            most = MAX(most, words[word % BANKS]);
        }
    }
    return most;
}

static void charge(Traffic *traffic, uint64_t cost, uint64_t ideal)
{
    traffic->accesses++;
    traffic->cost += cost;
    traffic->ideal += ideal;
}

void traffic_count(Traffic sums[TRAFFIC_KINDS], const Machine *machine, const ProbedAccess *access)
{
    const Stacks *stacks = &machine->memory->stacks;
    GuestAddr shared_start = memory_shared_start(machine->memory);
    Addresses global, shared, stack;
    global.count = shared.count = stack.count = 0;
    LaneMask lanes = access->lanes;
    unsigned size = access->size;
    /* In the two commonest shapes, the first lane can stand for all. */
    bool is_one_range = access->shape == ADDRESSES_CONTIGUOUS && lanes == lanes_first_run(lanes) &&
                        !stacks_span(stacks, access->addresses[lanes_first(lanes)]);
    if (is_one_range)
        size *= lanes_count(lanes);
    if (is_one_range || access->shape == ADDRESSES_UNIFORM)
        lanes &= -lanes;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr address = access->addresses[lane];
        if (stacks_span(stacks, address))
            insert(&stack, address - lane * stacks->stride);
        else if (address - shared_start < MEMORY_SHARED_SPAN)
            insert(&shared, address);
        else if (address - machine->launch.kernel.argument >= machine->launch.arguments_size)
            insert(&global, address);
    }

    bool loads = access->kind == PROBED_LOAD || access->kind == PROBED_LOAD_RESERVED;
    if (global.count)
        charge(&sums[loads ? GLOBAL_LOADS : GLOBAL_STORES], count_units(&global, size, SECTOR_SIZE),
               (count_units(&global, size, 1) + SECTOR_SIZE - 1) / SECTOR_SIZE);
    if (shared.count)
        charge(&sums[loads ? SHARED_LOADS : SHARED_STORES], count_passes(&shared, size),
               (count_units(&shared, size, BANK_WIDTH) + BANKS - 1) / BANKS);
    if (stack.count)
        charge(&sums[STACK_ACCESSES], count_units(&stack, 1, 1), 1);
}

void traffic_add(Traffic sums[TRAFFIC_KINDS], const Traffic more[TRAFFIC_KINDS])
{
    for (unsigned kind = 0; kind < TRAFFIC_KINDS; kind++) {
        sums[kind].accesses += more[kind].accesses;
        sums[kind].cost += more[kind].cost;
        sums[kind].ideal += more[kind].ideal;
    }
}
