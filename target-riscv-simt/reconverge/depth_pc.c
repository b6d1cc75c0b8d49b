/* depth-pc: Simty's path list, refined for compiled code. The path that is most calls deep runs,
 * then the one with the lowest PC; paths at one PC merge wherever they stand in the list. */
#include "target-riscv-simt/reconverge/path_list.h"
#include "target-riscv-simt/reconverge/stack_use.h"

/* The lanes that are `depth` calls deep. Only differences between depths matter. */
typedef struct {
    int64_t depth;
    LaneMask lanes;
} Level;

/* Deepest first. There are few, so this beats a counter per lane. */
typedef struct {
    unsigned count;
    Level at[MAX_LANES];
} Levels;

typedef struct {
    PathList waiting;
    Levels levels;
} State;

/* A path is as deep as its deepest lane. */
static int64_t depth_of(const Levels *levels, LaneMask lanes)
{
    const Level *level = levels->at;
    while (!(level->lanes & lanes))
        level++;
    return level->depth;
}

static void append_level(Levels *levels, int64_t depth, LaneMask lanes)
{
    if (!lanes)
        return;
    if (levels->count && levels->at[levels->count - 1].depth == depth)
        levels->at[levels->count - 1].lanes |= lanes;
    else
        levels->at[levels->count++] = (Level){depth, lanes};
}

static void change_depth(Levels *levels, LaneMask lanes, int calls)
{
    Levels changed;
    changed.count = 0;
    LaneMask upper = calls > 0 ? lanes : ~lanes;
    for (const Level *level = levels->at; level < levels->at + levels->count; level++) {
        int64_t upper_depth = level->depth + (calls > 0);
        append_level(&changed, upper_depth, level->lanes & upper);
        append_level(&changed, upper_depth - 1, level->lanes & ~upper);
    }
    levels->count = changed.count;
    memcpy(levels->at, changed.at, changed.count * sizeof(Level));
}

/* Removes the waiting path that `path` joins, if there is one, and returns its lanes. */
static inline LaneMask take_lanes_at(const Cpu *cpu, PathList *list, Path path)
{
    for (unsigned i = list->count; i-- > 0;) {
        Path found = list->entries[i].path;
        if (found.pc != path.pc || !stack_use_allows_merge(cpu, found.lanes, path.lanes))
            continue;
        for (list->count--; i < list->count; i++)
            ranked_path_copy(&list->entries[i], &list->entries[i + 1]);
        return found.lanes;
    }
    return 0;
}

static inline void place(const Cpu *cpu, State *state, Path path)
{
    path.lanes |= take_lanes_at(cpu, &state->waiting, path);
    path_list_insert(&state->waiting, path, depth_of(&state->levels, path.lanes));
}

static void start(Cpu *cpu)
{
    State *state = cpu_mechanism_state(cpu);
    state->waiting.count = 0;
    state->levels.count = 1;
    state->levels.at[0] = (Level){0, cpu->live};
}

/* The commonest step: a branch sends some lanes ahead, no further than the next waiting path, and
 * the others run on. With all lanes at one depth, the list stays in order. */
static inline bool split_in_order(State *state, Schedule *schedule, const Path sides[2])
{
    PathList *list = &state->waiting;
    bool swapped = sides[0].pc > sides[1].pc;
    Path lower = path_read(&sides[swapped]), upper = path_read(&sides[!swapped]);
    if (state->levels.count > 1 || upper.pc > schedule->limit)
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

static __attribute__((noinline)) void rearrange(Cpu *cpu, const Path *next, unsigned count,
                                                int calls)
{
    State *state = cpu_mechanism_state(cpu);
    if (calls)
        change_depth(&state->levels, cpu->schedule.active.lanes, calls);
    for (unsigned i = 0; i < count; i++)
        place(cpu, state, path_read(&next[i]));
    path_list_elect(&state->waiting, &cpu->schedule);
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    if (count != 2 || calls || cpu->shared_sp ||
        !split_in_order(cpu_mechanism_state(cpu), &cpu->schedule, next))
        rearrange(cpu, next, count, calls);
}

static void wake(Cpu *cpu, Path woken)
{
    Levels *levels = &((State *)cpu_mechanism_state(cpu))->levels;
    LaneMask newcomers = woken.lanes;
    for (unsigned i = 0; i < levels->count; i++)
        newcomers &= ~levels->at[i].lanes;
    levels->at[0].lanes |= newcomers;
    Path paths[] = {path_read(&woken), path_read(&cpu->schedule.active)};
    rearrange(cpu, paths, cpu->schedule.active.lanes ? 2 : 1, 0);
}

static void list_waiting(const Cpu *cpu, Path *paths)
{
    const State *state = cpu_mechanism_state(cpu);
    path_list_copy(&state->waiting, paths);
}

static void describe(const Cpu *cpu, GString *text)
{
    const Levels *levels = &((const State *)cpu_mechanism_state(cpu))->levels;
    int64_t depths[MAX_LANES], least = INT64_MAX;
    LaneMask known = 0;
    for (unsigned i = 0; i < levels->count; i++)
        known |= levels->at[i].lanes & cpu->live;
    FOR_EACH_LANE (lane, known)
        least = MIN(least, depth_of(levels, lane_bit(lane)));
    FOR_EACH_LANE (lane, known)
        depths[lane] = depth_of(levels, lane_bit(lane)) - least;
    if (known && depth_of(levels, known) > least)
        mechanism_describe_lanes(text, cpu, "relative call depths", known, depths, false);
}

static uint64_t state_bits(uint64_t lanes, uint64_t xlen, const Counters *peaks)
{
    return peaks->max_paths * (xlen + lanes) + lanes * CALL_DEPTH_BITS;
}

const Mechanism depth_pc_mechanism = {
    .info = {"depth-pc", state_bits, .can_yield = true},
    .state_size = sizeof(State),
    .start = start,
    .step = step,
    .wake = wake,
    .list_waiting = list_waiting,
    .describe = describe,
};
