/* simty: the path list as Collange designed it. The path that uses the most stack runs, then the
 * one with the lowest PC; only the first two paths are compared for a merge. */
#include "target-riscv-simt/cpu.h"
#include "target-riscv-simt/reconverge/path_list.h"

typedef struct {
    PathList waiting;
    GuestAddr initial_sp[MAX_LANES];
} State;

/* Start-up code may set up stacks of its own. A stack pointer has moved to another stack when it
 * lies above its initial value, or further below it than any stack reaches. */
static int64_t stack_used(Cpu *cpu, State *state, unsigned lane)
{
    GuestAddr sp = cpu_integer(cpu, REG_SP, lane);
    GuestAddr *initial = &state->initial_sp[lane];
    bool left_own_stack = cpu_stack_holds(cpu, lane, *initial) && !cpu_stack_holds(cpu, lane, sp);
    if (sp > *initial || left_own_stack || *initial - sp > MEMORY_MAIN_STACK_SIZE)
        *initial = sp;
    return (int64_t)(*initial - sp);
}

static void insert(Cpu *cpu, State *state, Path path)
{
    int64_t most = 0;
    FOR_EACH_LANE (lane, path.lanes) {
        int64_t used = stack_used(cpu, state, lane);
        most = MAX(most, used);
    }
    path_list_insert(&state->waiting, path, most);
}

static void merge_front(PathList *list)
{
    for (; list->count >= 2; list->count--) {
        RankedPath *first = &list->entries[list->count - 1], *second = first - 1;
        if (first->path.pc != second->path.pc)
            break;
        second->path.lanes |= first->path.lanes;
        second->rank = first->rank;
    }
}

static void start(Cpu *cpu)
{
    State *state = cpu_mechanism_state(cpu);
    state->waiting.count = 0;
    FOR_EACH_LANE (lane, cpu->live)
        state->initial_sp[lane] = cpu_integer(cpu, REG_SP, lane);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls G_GNUC_UNUSED)
{
    State *state = cpu_mechanism_state(cpu);
    for (unsigned i = 0; i < count; i++)
        insert(cpu, state, next[i]);
    merge_front(&state->waiting);
    path_list_elect(&state->waiting, &cpu->schedule);
}

static void wake(Cpu *cpu, Path woken)
{
    Path paths[] = {woken, cpu->schedule.active};
    step(cpu, paths, cpu->schedule.active.lanes ? 2 : 1, 0);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    const State *state = cpu_mechanism_state(cpu);
    path_list_copy(&state->waiting, paths);
}

const Mechanism simty_mechanism = {
    .name = "simty",
    .state_size = sizeof(State),
    .watches_sp = true,
    .start = start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
};
