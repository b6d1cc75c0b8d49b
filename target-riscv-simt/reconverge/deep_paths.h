/* A list of paths that are ranked by call depth first, for the mechanisms that count calls. */
#pragma once

#include "target-riscv-simt/reconverge/path_list.h"

/* The lanes that are `depth` calls deep. Only differences between depths matter. */
typedef struct {
    int64_t depth;
    LaneMask lanes;
} Level;

/* Deepest first. A warp has few distinct depths, so this is quicker than a counter per lane. */
typedef struct {
    unsigned count;
    Level at[MAX_LANES];
} Levels;

typedef struct {
    PathList waiting;
    Levels levels;
} DeepPaths;

/* A path is as deep as its deepest lane. */
static inline int64_t depth_of(const Levels *levels, LaneMask lanes)
{
    const Level *level = levels->at;
    while (!(level->lanes & lanes))
        level++;
    return level->depth;
}

static inline void append_level(Levels *levels, int64_t depth, LaneMask lanes)
{
    if (!lanes)
        return;
    if (levels->count && levels->at[levels->count - 1].depth == depth)
        levels->at[levels->count - 1].lanes |= lanes;
    else
        levels->at[levels->count++] = (Level){depth, lanes};
}

static inline void change_depth(Levels *levels, LaneMask lanes, int calls)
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
    for (unsigned i = 0; i < changed.count; i++) {
        levels->at[i].depth = changed.at[i].depth;
        levels->at[i].lanes = changed.at[i].lanes;
    }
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

static inline void deep_paths_start(Cpu *cpu)
{
    DeepPaths *state = cpu_mechanism_state(cpu);
    state->waiting.count = 0;
    state->levels.count = 1;
    state->levels.at[0] = (Level){0, cpu->live};
}

/* Lanes that have joined the warp since its start count as the deepest. */
static inline void deep_paths_admit(Cpu *cpu, LaneMask lanes)
{
    Levels *levels = &((DeepPaths *)cpu_mechanism_state(cpu))->levels;
    for (unsigned i = 0; i < levels->count; i++)
        lanes &= ~levels->at[i].lanes;
    levels->at[0].lanes |= lanes;
}

static inline bool deep_paths_has_no_rival(const Cpu *cpu)
{
    return cpu->schedule.paths == 1;
}

static inline void deep_paths_list_waiting(const Cpu *cpu, Path *paths)
{
    const DeepPaths *state = cpu_mechanism_state(cpu);
    path_list_copy(&state->waiting, paths);
}

/* Fills in the depths of the live lanes that have one, and returns those. */
static inline LaneMask deep_paths_depths(const Cpu *cpu, int64_t depths[MAX_LANES])
{
    const Levels *levels = &((const DeepPaths *)cpu_mechanism_state(cpu))->levels;
    LaneMask known = 0;
    for (unsigned i = 0; i < levels->count; i++)
        known |= levels->at[i].lanes & cpu->live;
    FOR_EACH_LANE (lane, known)
        depths[lane] = depth_of(levels, lane_bit(lane));
    return known;
}
