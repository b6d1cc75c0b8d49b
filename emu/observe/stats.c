#include "emu/observe/stats.h"

#include <inttypes.h>

#include "emu/machine/parallel/phase.h"

/* Keys may be added within a format. Its number changes only if one is dropped or redefined. */
enum { STATS_FORMAT = 1 };

Counters stats_total(Machine *machine)
{
    Counters sum = {0};
    launch_tally(&machine->launch);
    for (guint i = 0; i < machine->launch.tallies->len; i++)
        counters_add(&sum, &((const KernelTally *)machine->launch.tallies->pdata[i])->counters);
    return sum;
}

static double efficiency(const Machine *machine, const Counters *counters)
{
    double slots = (double)machine->config.lanes * (double)counters->warp_instructions;
    return slots > 0 ? (double)counters->thread_instructions / slots : 0;
}

static uint64_t state_bits(const Machine *machine, const Counters *counters)
{
    return machine->mechanism->state_bits(machine->config.lanes, machine->isa.xlen, counters);
}

static void summarize_branches(const Machine *machine, const Counters *sum, GString *text)
{
    enum { SHOWN = 5 };
    g_autoptr(GArray) costs = branch_costs_sorted(machine->launch.counters.branch_costs);
    if (costs->len)
        g_string_append_printf(text, "  %-20s %8s %11s\n", "costliest branches", "idle", "splits");
    for (guint i = 0; i < MIN(costs->len, SHOWN); i++) {
        const BranchCost *cost = &g_array_index(costs, BranchCost, i);
        g_string_append_printf(
            text, "  0x%-18" PRIx64 " %7.1f%% %11" PRIu64 "  %s\n", cost->pc,
            100 * (double)cost->idle_slots / (double)sum->warp_instructions / machine->config.lanes,
            cost->splits, debuginfo_charged_location(machine->debug_info, cost->pc));
    }
}

static void summarize_kernel(const Machine *machine, const KernelTally *tally, GString *text)
{
    g_string_append_printf(text, "  %-20s %8" PRIu64 " %11" PRIu64 " %17" PRIu64 " %9.1f%% %7.3f\n",
                           launch_kernel_name(machine, tally), tally->launches, tally->threads,
                           tally->counters.warp_instructions,
                           100 * efficiency(machine, &tally->counters),
                           (double)tally->microseconds / 1e6);
}

static void summarize_count(GString *text, const char *name, uint64_t count)
{
    g_string_append_printf(text, "  %-20s %15" PRIu64 "\n", name, count);
}

void stats_summarize(Machine *machine, double seconds, GString *text)
{
    const MachineConfig *config = &machine->config;
    Counters sum = stats_total(machine);
    g_string_append_printf(text, "statistics: %u lanes, %s, %s, %u job%s, %.3f seconds\n",
                           config->lanes, config->mechanism, config->simd, config->jobs,
                           config->jobs > 1 ? "s" : "", seconds);
    summarize_count(text, "main instructions", machine->main_counters.warp_instructions);
    summarize_count(text, "warp instructions", sum.warp_instructions);
    summarize_count(text, "thread instructions", sum.thread_instructions);
    g_string_append_printf(text, "  %-20s %14.1f%%\n", "SIMD efficiency",
                           100 * efficiency(machine, &sum));
    summarize_count(text, "splits", sum.splits);
    summarize_count(text, "merges", sum.merges);
    summarize_count(text, "max paths", sum.max_paths);
    if (sum.max_depth) {
        summarize_count(text, "max stack depth", sum.max_depth);
        summarize_count(text, "state bytes per warp", (state_bits(machine, &sum) + 7) / 8);
    }

    const GPtrArray *tallies = machine->launch.tallies;
    if (tallies->len)
        g_string_append_printf(text, "  %-20s %8s %11s %17s %10s %7s\n", "kernel", "launches",
                               "threads", "warp instructions", "efficiency", "seconds");
    for (guint i = 0; i < tallies->len; i++)
        summarize_kernel(machine, tallies->pdata[i], text);
    if (machine->launch.counters.branch_costs)
        summarize_branches(machine, &sum, text);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_counters(json_t *object, const Machine *machine, const Counters *counters,
                         double seconds)
{
    set_count(object, "warp_instructions", counters->warp_instructions);
    set_count(object, "thread_instructions", counters->thread_instructions);
    json_object_set_new(object, "simd_efficiency", json_real(efficiency(machine, counters)));
    set_count(object, "splits", counters->splits);
    set_count(object, "merges", counters->merges);
    set_count(object, "max_paths", counters->max_paths);
    set_count(object, "max_depth", counters->max_depth);
    set_count(object, "state_bits", state_bits(machine, counters));
    json_object_set_new(object, "seconds", json_real(seconds));
}

static json_t *kernel_to_json(const Machine *machine, const KernelTally *tally)
{
    json_t *object = json_pack("{ss}", "name", launch_kernel_name(machine, tally));
    set_count(object, "launches", tally->launches);
    set_count(object, "threads", tally->threads);
    set_counters(object, machine, &tally->counters, (double)tally->microseconds / 1e6);
    return object;
}

/* An exit status cannot tell this: a guest may exit with 139 itself. */
static const char *ending(const Machine *machine)
{
    switch (machine->stop.kind) {
    case STOP_IDLE:
    case STOP_EXITED:
        return "exit";
    case STOP_FAULT:
        return "fault";
    case STOP_DEADLOCK:
        return "deadlock";
    case STOP_LIVELOCK:
        return "livelock";
    default:
        return "unfinished";
    }
}

json_t *stats_to_json(Machine *machine, double seconds)
{
    const MachineConfig *config = &machine->config;
    Counters sum = stats_total(machine);
    json_t *root = json_pack("{si si ss ss si ss}", "format", STATS_FORMAT, "lanes", config->lanes,
                             "reconverge", config->mechanism, "simd", config->simd, "jobs",
                             config->jobs, "ending", ending(machine));
    set_count(root, "main_instructions", machine->main_counters.warp_instructions);
    set_count(root, "parallel_instructions", phase_runner_helped(machine->phase_runner));
    set_counters(root, machine, &sum, seconds);

    json_t *kernels = json_array();
    for (guint i = 0; i < machine->launch.tallies->len; i++)
        json_array_append_new(kernels, kernel_to_json(machine, machine->launch.tallies->pdata[i]));
    json_object_set_new(root, "kernels", kernels);
    return root;
}
