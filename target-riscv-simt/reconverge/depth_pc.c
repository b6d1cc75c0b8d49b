/* depth-pc: Simty's path list, refined for compiled code. The path that is most calls deep runs,
 * then the one with the lowest PC; paths at one PC merge wherever they stand in the list. */
#include "target-riscv-simt/reconverge/deep_paths.h"

static inline void place(const Cpu *cpu, DeepPaths *state, Path path)
{
    path.lanes |= take_lanes_at(cpu, &state->waiting, path);
    path_list_insert(&state->waiting, path, depth_of(&state->levels, path.lanes));
}

/* The commonest step: a branch sends some lanes ahead, no further than the next waiting path, and
 * the others run on. With all lanes at one depth, the list stays in order. */
static inline bool split_in_order(DeepPaths *state, Schedule *schedule, const Path sides[2])
{
    PathList *list = &state->waiting;
    bool swapped = sides[0].pc > sides[1].pc;
    Path lower = path_read(&sides[swapped]), upper = path_read(&sides[!swapped]);
    if (upper.pc > schedule->limit)
        return false;
    if (upper.pc == schedule->limit) {
        list->entries[list->count - 1].path.lanes |= upper.lanes;
    } else {
        path_list_insert(list, upper, state->levels.at[0].depth);
        schedule->limit = upper.pc;
        schedule->paths++;
    }
    schedule->active.pc = lower.pc;
    schedule->active.lanes = lower.lanes;
    return true;
}

/* With all lanes at one depth, the list is sorted by PC alone, and nothing waits below the active
 * path. A path mostly joins the last of the list, as at the end of a switch, or the first. */
static inline void place_in_order(PathList *list, Path path, int64_t depth)
{
    unsigned index = list->count;
    if (index && list->entries[0].path.pc <= path.pc)
        index = list->entries[0].path.pc == path.pc;
    else
        while (index && list->entries[index - 1].path.pc < path.pc)
            index--;
    if (index && list->entries[index - 1].path.pc == path.pc) {
        list->entries[index - 1].path.lanes |= path.lanes;
        return;
    }
    for (unsigned i = list->count++; i > index; i--)
        ranked_path_copy(&list->entries[i], &list->entries[i - 1]);
    list->entries[index] = (RankedPath){path, depth};
}

static __attribute__((noinline)) void rearrange_in_order(Cpu *cpu, const Path *next, unsigned count)
{
    DeepPaths *state = cpu_mechanism_state(cpu);
    PathList *list = &state->waiting;
    for (unsigned i = 0; i < count; i++)
        place_in_order(list, path_read(&next[i]), state->levels.at[0].depth);
    Schedule *schedule = &cpu->schedule;
    schedule->paths = list->count--;
    schedule->active = path_read(&list->entries[list->count].path);
    schedule->floor = 0;
    schedule->limit = list->count ? list->entries[list->count - 1].path.pc : UINT64_MAX;
}

static __attribute__((noinline)) void rearrange(Cpu *cpu, const Path *next, unsigned count,
                                                int calls)
{
    DeepPaths *state = cpu_mechanism_state(cpu);
    if (calls)
        change_depth(&state->levels, cpu->schedule.active.lanes, calls);
    for (unsigned i = 0; i < count; i++)
        place(cpu, state, path_read(&next[i]));
    path_list_elect(&state->waiting, &cpu->schedule);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    DeepPaths *state = cpu_mechanism_state(cpu);
    if (!count && !calls && !state->waiting.count)
        schedule_alone(&cpu->schedule, 0, 0);
    else if (!count || calls || cpu->shared_sp || state->levels.count > 1)
        rearrange(cpu, next, count, calls);
    else if (count != 2 || !split_in_order(state, &cpu->schedule, next))
        rearrange_in_order(cpu, next, count);
}

static void wake(Cpu *cpu, Path woken)
{
    deep_paths_admit(cpu, woken.lanes);
    if (!cpu->schedule.paths) {
        schedule_alone(&cpu->schedule, woken.pc, woken.lanes);
        return;
    }
    Path paths[] = {path_read(&woken), path_read(&cpu->schedule.active)};
    rearrange(cpu, paths, cpu->schedule.active.lanes ? 2 : 1, 0);
}

static void describe(const Cpu *cpu, GString *text)
{
    int64_t depths[MAX_LANES], least = INT64_MAX, most = INT64_MIN;
    LaneMask known = deep_paths_depths(cpu, depths);
    FOR_EACH_LANE (lane, known) {
        least = MIN(least, depths[lane]);
        most = MAX(most, depths[lane]);
    }
    FOR_EACH_LANE (lane, known)
        depths[lane] -= least;
    if (most > least)
        mechanism_describe_lanes(text, cpu, "relative call depths", known, depths, false);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return peaks->max_paths * (xlen + lanes) + lanes * CALL_DEPTH_BITS;
}

const Mechanism depth_pc_mechanism = {
    .info = {"depth-pc", state_bits, .can_yield = true},
    .state_size = sizeof(DeepPaths),
    .start = deep_paths_start,
    .step = step,
    .wake = wake,
    .has_no_rival = deep_paths_has_no_rival,
    .list_waiting = deep_paths_list_waiting,
    .describe = describe,
};
