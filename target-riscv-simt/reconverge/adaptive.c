/* The mechanism of `--lockstep auto`, which no hardware has. It is depth-pc for as long as that
 * pays. When few lanes share each instruction, they run apart instead: one after another, each
 * until it ends or waits. Once some are woken, it tries lockstep again.
 *
 * It goes by counts alone, so a run still repeats exactly. */
#include "target-riscv-simt/reconverge/deep_paths.h"

/* What a warp's instruction and a step take, in instructions of a thread that runs apart. */
enum { INSTRUCTION_COST = 6, STEP_COST = 50 };

enum { TRIAL_LENGTH = 2048 }; /* in the warp's instructions */

typedef struct {
    DeepPaths deep; /* first, for depth-pc. While lanes run apart, the list has no order. */
    bool is_apart;
    uint64_t trial_start, last_step; /* by Cpu.issued */
    int64_t gain;                    /* of lockstep, in this trial */
} Adaptive;

static void begin_trial(const Cpu *cpu, Adaptive *state)
{
    state->is_apart = false;
    state->trial_start = state->last_step = cpu->issued;
    state->gain = 0;
}

static void start(Cpu *cpu)
{
    deep_paths_start(cpu);
    begin_trial(cpu, cpu_mechanism_state(cpu));
}

/* Gives the turn to the first lane of the list's first path. */
static void elect_lane(Cpu *cpu, PathList *list)
{
    Path *first = list->count ? &list->entries[list->count - 1].path : &(Path){0};
    LaneMask lane = first->lanes & -first->lanes;
    first->lanes &= ~lane;
    list->count -= lane && !first->lanes;
    schedule_alone(&cpu->schedule, first->pc, lane);
    cpu->schedule.paths += list->count;
}

static bool lockstep_has_lost(const Cpu *cpu, Adaptive *state)
{
    int64_t issued = (int64_t)(cpu->issued - state->last_step);
    state->last_step = cpu->issued;
    state->gain +=
        issued * ((int)lanes_count(cpu->schedule.active.lanes) - INSTRUCTION_COST) - STEP_COST;
    if (cpu->issued - state->trial_start < TRIAL_LENGTH)
        return false;
    bool has_lost = state->gain < 0;
    begin_trial(cpu, state);
    return has_lost;
}

static void step(Cpu *cpu, const Path *next, unsigned count, int calls)
{
    Adaptive *state = cpu_mechanism_state(cpu);
    PathList *list = &state->deep.waiting;
    state->is_apart = state->is_apart || lockstep_has_lost(cpu, state);
    if (!state->is_apart) {
        depth_pc_mechanism.step(cpu, next, count, calls);
        return;
    }
    for (unsigned i = 0; i < count; i++)
        list->entries[list->count++].path = next[i];
    elect_lane(cpu, list);
}

/* The lanes' call depths are no longer known, and count as equal. */
static void return_to_lockstep(Cpu *cpu, Adaptive *state)
{
    Path paths[MAX_LANES] = {cpu->schedule.active};
    unsigned count = cpu->schedule.paths;
    path_list_copy(&state->deep.waiting, paths + 1);
    start(cpu);
    schedule_alone(&cpu->schedule, 0, 0);
    for (unsigned i = 0; i < count; i++)
        depth_pc_mechanism.wake(cpu, paths[i]);
}

static void wake(Cpu *cpu, Path woken)
{
    Adaptive *state = cpu_mechanism_state(cpu);
    if (state->is_apart)
        return_to_lockstep(cpu, state);
    else if (!cpu->schedule.paths)
        begin_trial(cpu, state);
    depth_pc_mechanism.wake(cpu, woken);
}

static bool has_no_rival(const Cpu *cpu)
{
    return ((const Adaptive *)cpu_mechanism_state(cpu))->is_apart;
}

static void describe(const Cpu *cpu, GString *text)
{
    if (has_no_rival(cpu))
        g_string_append(text, "    the lanes run apart\n");
    else
        depth_pc_mechanism.describe(cpu, text);
}

const Mechanism adaptive_mechanism = {
    .state_size = sizeof(Adaptive),
    .start = start,
    .step = step,
    .wake = wake,
    .has_no_rival = has_no_rival,
    .list_waiting = deep_paths_list_waiting,
    .describe = describe,
};
