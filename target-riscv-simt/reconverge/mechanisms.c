/* The list of mechanisms, in which the first is the default, and text that describes their
 * state. */
#include "target-riscv-simt/reconverge/mechanisms.h"

#include <inttypes.h>

#include "emu/base/error.h"

static const Mechanism *const mechanisms[] = {
    &depth_pc_mechanism,    &simty_mechanism,      &min_pc_mechanism,
    &min_sp_pc_mechanism,   &takahashi_mechanism,  &lorie_strong_mechanism,
    &ipdom_stack_mechanism, &mask_stack_mechanism, &activity_counter_mechanism,
    &ptpc_mechanism,
};

const MechanismInfo *mechanism_info_at(size_t index)
{
    return index < G_N_ELEMENTS(mechanisms) ? &mechanisms[index]->info : NULL;
}

const Mechanism *mechanism_find(const char *name, GError **error)
{
    if (g_strcmp0(name, vortex_mechanism.info.name) == 0)
        return &vortex_mechanism;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(mechanisms); i++) {
        if (!name || g_str_equal(name, mechanisms[i]->info.name))
            return mechanisms[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", mechanisms[i]->info.name);
    }
    error_set(error, ERROR_OPTION, "--reconverge: there is no mechanism '%s'; choose one of %s",
              name, names->str);
    return NULL;
}

void mechanism_describe_lanes(GString *text, const Cpu *cpu, const char *title, LaneMask lanes,
                              const int64_t values[MAX_LANES], bool hex)
{
    g_string_append_printf(text, "    %s:", title);
    for (unsigned lane = 0; lane < cpu->kernel->warp_size; lane++) {
        if (lanes & lane_bit(lane))
            g_string_append_printf(text, hex ? " %" PRIx64 : " %" PRId64, values[lane]);
        else
            g_string_append(text, " -");
    }
    g_string_append_c(text, '\n');
}

void mechanism_describe_stack_use(const Cpu *cpu, GString *text)
{
    int64_t used[MAX_LANES];
    FOR_EACH_LANE (lane, cpu->live)
        used[lane] = stack_used(cpu, lane);
    mechanism_describe_lanes(text, cpu, "stack used", cpu->live, used, false);
}
