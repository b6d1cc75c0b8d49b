#include "emu/machine/verdict.h"

#include "emu/base/abi.h"
#include "emu/machine/machine.h"

static SpinInquiry inquiry_new(uint64_t steps, bool is_fair, GHashTable *polls)
{
    return (SpinInquiry){.is_fair = is_fair,
                         .steps = steps,
                         .yield_call = RVSIMT_SYS_SCHED_YIELD,
                         .writers = g_hash_table_new(NULL, NULL),
                         .polls = polls ? g_hash_table_ref(polls) : g_hash_table_new(NULL, NULL)};
}

static void inquiry_clear(SpinInquiry *inquiry)
{
    g_hash_table_unref(inquiry->writers);
    g_hash_table_unref(inquiry->polls);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpinInquiry, inquiry_clear)

bool verdict_warp_waits(Machine *machine, const Warp *warp, uint64_t steps, GHashTable *polls)
{
    g_auto(SpinInquiry) inquiry = inquiry_new(steps, false, polls);
    inquiry.is_a_guess = true;
    return machine->target->prove_spin(machine_engine(machine, warp), warp->cpu, 0, &inquiry,
                                       &(Spin){0});
}

/* Adds one warp to the verdict. Returns false if it may do something other than spin or wait. */
static bool judge_warp(Machine *machine, const Warp *warp, SpinInquiry *inquiry, Verdict *verdict)
{
    const Target *target = machine->target;
    LaneMask paused = warp->progress.asleep;
    LaneMask awake = target->runnable_lanes(warp->cpu) | paused;
    if (warp->live & ~awake)
        verdict->kind = MAX(verdict->kind, VERDICT_LIVELOCK);
    if (!awake)
        return true;
    Spin spin;
    if (!target->prove_spin(machine_engine(machine, warp), warp->cpu, paused, inquiry, &spin))
        return false;
    if (!verdict->warp || (spin.starved && !verdict->spin.starved)) {
        verdict->warp = warp;
        verdict->spin = spin;
    }
    verdict->kind = MAX(verdict->kind, spin.starved ? VERDICT_STARVING : VERDICT_ENDLESS);
    return true;
}

static bool judge_all_warps(Machine *machine, SpinInquiry *inquiry, Verdict *verdict)
{
    *verdict = (Verdict){0};
    if (!machine->launch.running)
        return judge_warp(machine, &machine->main, inquiry, verdict) && verdict->warp;
    FOR_EACH_WARP (warp, machine) {
        if (warp->live && !judge_warp(machine, warp, inquiry, verdict))
            return false;
    }
    return verdict->warp;
}

static Verdict judge(Machine *machine, uint64_t steps, bool is_fair)
{
    g_auto(SpinInquiry) inquiry = inquiry_new(steps, is_fair, NULL);
    Verdict verdict;
    do {
        inquiry.found_writers = false;
        if (!judge_all_warps(machine, &inquiry, &verdict))
            return (Verdict){0};
    } while (inquiry.found_writers);
    return verdict;
}

/* Whether some thread that the proofs would not see is going to run. */
static bool expects_more_threads(const Machine *machine)
{
    return machine_expects_wake(machine) ||
           (machine->launch.running && residency_can_admit(machine));
}

Verdict verdict_reach(Machine *machine, uint64_t steps)
{
    if (expects_more_threads(machine))
        return (Verdict){0};
    Verdict in_lockstep = judge(machine, steps, false);
    if (in_lockstep.kind == VERDICT_NONE)
        return in_lockstep;
    /* Lanes are starved only if they have something better to do than to spin as well. */
    Verdict if_fair = judge(machine, steps, true);
    bool lockstep_decides = in_lockstep.kind == VERDICT_STARVING || !machine->config.yield;
    return if_fair.kind == VERDICT_NONE && lockstep_decides ? in_lockstep : if_fair;
}
