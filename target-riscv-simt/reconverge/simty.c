/* simty: the path list as Collange designed it. The path that uses the most stack runs, then the
 * one with the lowest PC; only the first two paths are compared for a merge. */
#include "target-riscv-simt/reconverge/path_list.h"

static void insert(const Cpu *cpu, PathList *list, Path path)
{
    int64_t most = 0;
    FOR_EACH_LANE (lane, path.lanes)
        most = MAX(most, stack_used(cpu, lane));
    path_list_insert(list, path, most);
}

static void merge_front(const Cpu *cpu, PathList *list)
{
    for (; list->count >= 2; list->count--) {
        RankedPath *first = &list->entries[list->count - 1], *second = first - 1;
        if (first->path.pc != second->path.pc ||
            !stack_use_allows_merge(cpu, first->path.lanes, second->path.lanes))
            break;
        second->path.lanes |= first->path.lanes;
        second->rank = first->rank;
    }
}

static void start(Cpu *cpu)
{
    ((PathList *)cpu_mechanism_state(cpu))->count = 0;
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls G_GNUC_UNUSED)
{
    PathList *waiting = cpu_mechanism_state(cpu);
    for (unsigned i = 0; i < count; i++)
        insert(cpu, waiting, next[i]);
    merge_front(cpu, waiting);
    path_list_elect(waiting, &cpu->schedule);
}

static void wake(Cpu *cpu, Path woken)
{
    Path paths[] = {woken, cpu->schedule.active};
    step(cpu, paths, cpu->schedule.active.lanes ? 2 : 1, 0);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    path_list_copy(cpu_mechanism_state(cpu), paths);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return peaks->max_paths * (2 * xlen + lanes);
}

const Mechanism simty_mechanism = {
    .info = {"simty", state_bits, .can_yield = true},
    .state_size = sizeof(PathList),
    .watches_sp = true,
    .start = start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = mechanism_describe_stack_use,
};
