/* A kernel keeps to lockstep until it is proven that hardware would hang, since it may rely on its
 * lanes coming together again. From then on, or from the start if there is no grid, a guess decides
 * who yields: the instructions with which lanes were found to poll get a probe, and lanes that pass
 * them several times in a row take a nap. The starvation bound ends the waits that this misses. */
#include "emu/machine/progress.h"

#include "emu/machine/machine.h"
#include "emu/machine/verdict.h"

enum {
    FIRST_INTERVAL = 1 << 14,
    MAX_FIRST_INTERVAL = 1 << 20, /* a later launch starts with no more than this */
    FIRST_MAIN_INTERVAL = 1 << 21,
    MAX_INTERVAL = 1 << 28,
    /* Instructions run for each one that a proof may follow, which takes thousands of times longer.
     */
    INTERVAL_PER_STEP = 1 << 14,
    MIN_STEPS = 1 << 8,
    MAX_STEPS = 1 << 14,
    POLLS_PER_TRY = 4,
    SHORTEST_NAP = 32,
    LONGEST_NAP = 1 << 16,
    /* See WarpProgress.impatience. */
    IMPATIENCE_STEP = 4,
    MAX_IMPATIENCE = 8,
};

bool progress_polls_in_vain(WarpProgress *warp, LaneMask lanes)
{
    warp->polls = lanes == warp->polling ? warp->polls + 1 : 1;
    warp->polling = lanes;
    return warp->polls > POLLS_PER_TRY;
}

static ProbeVerdict poll_hit(void *context, GuestAddr pc G_GNUC_UNUSED, LaneMask lanes)
{
    Machine *machine = context;
    return progress_polls_in_vain(&machine->current->progress, lanes) ? PROBE_STOP : PROBE_CONTINUE;
}

void progress_init(Machine *machine)
{
    Progress *progress = &machine->progress;
    progress->in_lockstep = true;
    /* Neither the user nor the language has asked for lockstep. */
    progress->lockstep_hangs =
        machine->config.adapts || machine->config.dialect->lanes_are_independent;
    progress->warps.interval = FIRST_INTERVAL;
    progress->main.interval = progress->main.next = FIRST_MAIN_INTERVAL;
    progress->poll_probe = (Probe){.hit = poll_hit,
                                   .context = machine,
                                   .addresses = g_hash_table_new(NULL, NULL),
                                   .warps_only = true};
    probes_add(&machine->probes, &progress->poll_probe);
}

void progress_clear(Progress *progress)
{
    g_hash_table_unref(progress->poll_probe.addresses);
}

void progress_archive(Progress *progress, Archive *archive)
{
    ARCHIVE(archive, *progress);
    archive_set(archive, progress->poll_probe.addresses);
}

void progress_launch_started(Progress *progress, bool has_grid)
{
    progress->in_lockstep &= has_grid;
    progress->warps.interval = MIN(progress->warps.interval, MAX_FIRST_INTERVAL);
    progress_thread_ended(progress);
}

/* ---- Yielding ---- */

static void wake(Machine *machine, Warp *warp)
{
    machine->target->wake(warp->cpu, warp->progress.asleep);
    warp->progress.asleep = 0;
}

/* Parks the paths of `lanes` until one of the warp's other lanes is first in line. Does nothing,
 * and returns false, if there is no other lane to run. */
static bool put_to_sleep(Machine *machine, Warp *warp, LaneMask lanes, uint64_t nap)
{
    const Target *target = machine->target;
    if (!(target->runnable_lanes(warp->cpu) & ~lanes))
        return false;
    for (Path path; (path = target->active_path(warp->cpu)).lanes & lanes;) {
        target->proceed(machine->warp_engine, warp->cpu, path.pc, path.lanes & lanes, 0);
        warp->progress.asleep |= path.lanes & lanes;
    }
    warp->progress.nap_left = nap;
    machine->progress.in_lockstep = false;
    return true;
}

/* Naps are short, so that a lane that leaves its critical section waits nearby for the others. They
 * grow while the same lanes keep finding the lock taken. */
static uint64_t choose_nap(WarpProgress *progress, LaneMask lanes)
{
    if (!progress->asleep) {
        bool again = lanes == progress->last_asleep;
        progress->nap_length = again ? MIN(2 * progress->nap_length, LONGEST_NAP) : SHORTEST_NAP;
        progress->last_asleep = lanes;
    }
    return MAX(progress->nap_length, SHORTEST_NAP);
}

static bool yield(Machine *machine, Warp *warp, LaneMask lanes)
{
    return put_to_sleep(machine, warp, lanes, choose_nap(&warp->progress, lanes));
}

/* These lanes have asked to yield, and are parked already. */
static void begin_asked_nap(Machine *machine, Warp *warp)
{
    WarpProgress *progress = &warp->progress;
    progress->nap_left = choose_nap(progress, progress->yielding);
    progress->asleep |= progress->yielding;
    progress->yielding = 0;
    if (!machine_can_run(machine, warp))
        wake(machine, warp);
}

static bool yields_on_a_guess(const Machine *machine)
{
    return machine->config.yield &&
           (!machine->environment.has_grid || machine->progress.lockstep_hangs);
}

/* The warp has polled in vain a few times. Returns whether other lanes of it take over. */
static bool give_way(Machine *machine, Warp *warp)
{
    warp->progress.polls = 0;
    warp->progress.since_starvation_check += POLL_WEIGHT;
    machine->progress.warps.idle += POLL_WEIGHT;
    if (yields_on_a_guess(machine) && yield(machine, warp, warp->progress.polling))
        return true;
    if (warp->progress.asleep)
        wake(machine, warp);
    return false;
}

/* ---- Looking for spins ---- */

/* Returns whether it has found a poll that it did not know. */
static bool learn_polls(Machine *machine, const Warp *warp, uint64_t steps)
{
    g_autoptr(GHashTable) polls = g_hash_table_new(NULL, NULL);
    if (!machine->config.yield || !machine_can_run(machine, warp) ||
        !verdict_warp_waits(machine, warp, steps, polls))
        return false;
    uint64_t version = machine->probes.version;
    GHashTableIter iterator;
    gpointer pc;
    g_hash_table_iter_init(&iterator, polls);
    while (g_hash_table_iter_next(&iterator, &pc, NULL))
        probes_extend(&machine->probes, &machine->progress.poll_probe, GPOINTER_TO_SIZE(pc));
    return machine->probes.version != version;
}

static void stop_with(Machine *machine, StopKind kind, const Verdict *verdict)
{
    machine_stop(machine, (Stop){.kind = kind,
                                 .warp = verdict->warp,
                                 .pc = verdict->spin.pc,
                                 .call_pc = verdict->spin.call_pc,
                                 .lanes = verdict->spin.lanes,
                                 .starving = verdict->kind == VERDICT_STARVING});
}

static bool has_lost_patience(const Machine *machine, const SpinWatch *watch)
{
    return watch->was_endless && !machine->config.debugged &&
           watch->idle >= machine->environment.endless_loop_patience;
}

static void act_on_verdict(Machine *machine, SpinWatch *watch, uint64_t steps)
{
    Verdict verdict = verdict_reach(machine, steps);
    if (verdict.kind == VERDICT_STARVING && machine->config.yield) {
        if (!yields_on_a_guess(machine))
            stop_with(machine, STOP_NOTICE, &verdict);
        machine->progress.lockstep_hangs = true;
        yield(machine, (Warp *)verdict.warp, verdict.spin.lanes);
    } else if (verdict.kind == VERDICT_ENDLESS ? has_lost_patience(machine, watch)
                                               : verdict.kind != VERDICT_NONE) {
        stop_with(machine, STOP_LIVELOCK, &verdict);
    }
    watch->was_endless = verdict.kind == VERDICT_ENDLESS;
}

/* Only the warp that has just run is searched for polls. A warp that spins runs a lot, so it is
 * soon that warp. */
static void look_for_spins(Machine *machine, SpinWatch *watch, const Warp *warp)
{
    uint64_t steps = CLAMP(watch->interval / INTERVAL_PER_STEP, MIN_STEPS, MAX_STEPS);
    bool learned = !machine_is_main(machine, warp) && learn_polls(machine, warp, steps);
    act_on_verdict(machine, watch, steps);
    /* A proof costs as much as the shortest intervals do, so those grow faster. */
    if (!learned && watch->interval < MAX_INTERVAL)
        watch->interval *= watch->interval < MAX_FIRST_INTERVAL ? 4 : 2;
    watch->next = watch->idle + watch->interval;
}

static void count_idle(Machine *machine, SpinWatch *watch, const Warp *warp, uint64_t issued)
{
    watch->idle += issued;
    if (watch->idle < watch->next)
        return;
    if (machine->stop.kind == STOP_NONE)
        look_for_spins(machine, watch, warp);
    else
        watch->next = watch->idle + 1;
}

/* The last resort, for waits that cannot be told from work. */
static void check_starvation(Machine *machine, Warp *warp)
{
    const Target *target = machine->target;
    WarpProgress *progress = &warp->progress;
    LaneMask issuing = target->take_issuing_lanes(warp->cpu);
    progress->since_starvation_check = 0;
    if (!machine->config.yield || !(target->runnable_lanes(warp->cpu) & ~issuing)) {
        progress->impatience -= progress->impatience && !progress->asleep;
        return;
    }
    if (!progress->impatience && machine->stop.kind == STOP_NONE) {
        learn_polls(machine, warp, MAX_STEPS);
        act_on_verdict(machine, &machine->progress.warps, MAX_STEPS);
    }
    if (!machine_has_ended(machine))
        put_to_sleep(machine, warp, issuing,
                     progress_starvation_bound(&machine->progress, progress));
    progress->impatience = MIN(progress->impatience + IMPATIENCE_STEP, MAX_IMPATIENCE);
}

bool progress_review(Machine *machine, Warp *warp, uint64_t issued)
{
    WarpProgress *own = &warp->progress;
    bool go_on = !own->yielding;
    if (own->asleep && ((own->nap_left -= issued) == 0 || !machine_can_run(machine, warp)))
        wake(machine, warp);
    if (own->yielding)
        begin_asked_nap(machine, warp);
    else if (own->polls > POLLS_PER_TRY)
        go_on = give_way(machine, warp);

    own->since_starvation_check += issued;
    if (own->since_starvation_check >= progress_starvation_bound(&machine->progress, own))
        check_starvation(machine, warp);
    count_idle(machine, &machine->progress.warps, warp, issued);
    return go_on;
}

void progress_review_main(Machine *machine, uint64_t issued)
{
    if (!machine->launch.running)
        count_idle(machine, &machine->progress.main, &machine->main, issued);
}
