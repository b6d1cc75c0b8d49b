/* Nothing yields until all resident warps are found to spin at once, which is when lockstep
 * hardware would hang. Examining them is slow, so it happens only when no thread has ended for a
 * long time, and ever more rarely. The polling instructions that it finds get a probe, which makes
 * later waits at those places short. */
#include "emu/progress.h"

#include "emu/machine.h"

enum {
    FIRST_INTERVAL = 1 << 14,
    MAX_FIRST_INTERVAL = 1 << 20, /* of later launches */
    INTERVAL_PER_STEP = 128,      /* instructions run for each one rehearsed */
    CONFIRMING_STEPS = 1 << 11,
    MAX_STEPS = 1 << 20,
    POLLS_PER_TRY = 4,
    SHORTEST_NAP = 32,
    LONGEST_NAP = 1 << 16,
    /* A loop that all threads are in may be meant to run until the user ends it. */
    ENDLESS_LOOP_PATIENCE = 1 << 30,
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
    if (machine_is_main(machine, machine->current))
        return PROBE_CONTINUE;
    return progress_polls_in_vain(&machine->current->progress, lanes) ? PROBE_STOP : PROBE_CONTINUE;
}

void progress_init(Machine *machine)
{
    Progress *progress = &machine->progress;
    progress->interval = FIRST_INTERVAL;
    progress->poll_probe =
        (Probe){.hit = poll_hit, .context = machine, .addresses = g_hash_table_new(NULL, NULL)};
    probes_add(&machine->probes, &progress->poll_probe);
}

void progress_clear(Progress *progress)
{
    g_hash_table_unref(progress->poll_probe.addresses);
}

void progress_launch_started(Progress *progress)
{
    progress->interval = MIN(progress->interval, MAX_FIRST_INTERVAL);
    progress_thread_ended(progress);
}

static void wake(Machine *machine, Warp *warp)
{
    machine->target->wake(warp->cpu, warp->progress.asleep);
    warp->progress.asleep = 0;
}

/* Parks those of `lanes` that stand before the warp's other lanes, if it has others. */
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
    return true;
}

/* Naps are short, so that a lane that leaves its critical section waits nearby for the others. They
 * grow while the same lanes keep finding the lock taken. */
static bool yield(Machine *machine, Warp *warp, LaneMask lanes)
{
    WarpProgress *progress = &warp->progress;
    if (!progress->asleep) {
        bool again = lanes == progress->last_asleep;
        progress->nap_length = again ? MIN(2 * progress->nap_length, LONGEST_NAP) : SHORTEST_NAP;
        progress->last_asleep = lanes;
    }
    return put_to_sleep(machine, warp, lanes, MAX(progress->nap_length, SHORTEST_NAP));
}

typedef struct {
    Stop first;           /* the first warp that starves lanes, else the first that spins */
    bool some_are_parked; /* at a barrier, a collective or a lock */
    GArray *spinning;     /* of LaneMask, for each resident warp */
    Forecast forecast;
} Examination;

static void examination_clear(Examination *exam)
{
    g_array_unref(exam->spinning);
    g_hash_table_unref(exam->forecast.poll_pcs);
    g_hash_table_unref(exam->forecast.polled);
    g_hash_table_unref(exam->forecast.changed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examination, examination_clear)

static Examination examination_new(void)
{
    return (Examination){
        .spinning = g_array_new(FALSE, FALSE, sizeof(LaneMask)),
        .forecast = {.poll_pcs = g_hash_table_new(NULL, NULL),
                     .polled = g_hash_table_new(NULL, NULL),
                     .changed = g_hash_table_new(NULL, NULL)},
    };
}

/* Returns false if the warp has work to do. */
static bool examine_warp(Machine *machine, const Warp *warp, uint64_t steps, Examination *exam)
{
    const Forecast *forecast = &exam->forecast;
    LaneMask awake = machine->target->runnable_lanes(warp->cpu), asleep = warp->progress.asleep;
    exam->some_are_parked |= (warp->live & ~awake & ~asleep) != 0;
    if (awake &&
        !machine->target->forecast(machine->warp_engine, warp->cpu, asleep, steps, &exam->forecast))
        return false;

    LaneMask spinning = awake ? forecast->spinning : 0;
    g_array_append_val(exam->spinning, spinning);
    if (spinning && (!exam->first.warp || (forecast->others_can_run && !exam->first.starving)))
        exam->first = (Stop){.warp = warp,
                             .pc = forecast->pc,
                             .call_pc = forecast->call_pc,
                             .lanes = spinning,
                             .starving = forecast->others_can_run};
    return true;
}

static gboolean is_in_set(gpointer key, gpointer value G_GNUC_UNUSED, gpointer set)
{
    return g_hash_table_contains(set, key);
}

/* Whether every warp spins or is parked, and none of the spins changes what another polls. */
static bool all_are_stuck(Machine *machine, uint64_t steps, Examination *exam)
{
    exam->first = (Stop){0};
    g_array_set_size(exam->spinning, 0);
    FOR_EACH_RESIDENT_WARP (warp, &machine->residency) {
        if (!examine_warp(machine, warp, steps, exam))
            return false;
    }
    return exam->first.warp &&
           !g_hash_table_find(exam->forecast.changed, is_in_set, exam->forecast.polled);
}

static void learn_polls(Machine *machine, GHashTable *pcs)
{
    GHashTableIter iterator;
    gpointer pc;
    g_hash_table_iter_init(&iterator, pcs);
    while (g_hash_table_iter_next(&iterator, &pc, NULL))
        probes_extend(&machine->probes, &machine->progress.poll_probe, GPOINTER_TO_SIZE(pc));
}

static void yield_everywhere(Machine *machine, const Examination *exam)
{
    guint index = 0;
    FOR_EACH_RESIDENT_WARP (warp, &machine->residency) {
        LaneMask spinning = g_array_index(exam->spinning, LaneMask, index++);
        if (spinning)
            yield(machine, warp, spinning);
    }
    if (!machine->progress.lockstep_hangs) {
        machine->progress.lockstep_hangs = true;
        machine->stop = exam->first;
        machine->stop.kind = STOP_NOTICE;
    }
}

/* Returns whether it found lanes to yield to. */
static bool examine(Machine *machine, uint64_t steps)
{
    g_auto(Examination) exam = examination_new();
    bool stuck = all_are_stuck(machine, steps, &exam);
    if (stuck && steps < CONFIRMING_STEPS &&
        !(machine->progress.lockstep_hangs && exam.first.starving))
        stuck = all_are_stuck(machine, CONFIRMING_STEPS, &exam);
    if (machine->config.yield)
        learn_polls(machine, exam.forecast.poll_pcs);
    if (!stuck)
        return false;

    if (exam.first.starving && machine->config.yield) {
        yield_everywhere(machine, &exam);
        return true;
    }
    bool others_wait = exam.first.starving || exam.some_are_parked;
    bool endless = !machine->config.debugged && machine->progress.idle >= ENDLESS_LOOP_PATIENCE;
    if (!residency_can_admit(machine) && !machine_expects_wake(machine) &&
        (others_wait || endless)) {
        machine->stop = exam.first;
        machine->stop.kind = STOP_LIVELOCK;
    }
    return false;
}

static void examine_on_schedule(Machine *machine)
{
    Progress *progress = &machine->progress;
    uint64_t steps = MIN(progress->interval / INTERVAL_PER_STEP, MAX_STEPS);
    if (!examine(machine, steps) && progress->interval < ENDLESS_LOOP_PATIENCE)
        progress->interval *= 2;
    progress->next_exam = progress->idle + progress->interval;
}

/* The last resort, for spins that a rehearsal cannot tell from work. */
static void check_starvation(Machine *machine, Warp *warp)
{
    const Target *target = machine->target;
    LaneMask issuing = target->take_issuing_lanes(warp->cpu);
    warp->progress.since_starvation_check = 0;
    if (!machine->config.yield || !(target->runnable_lanes(warp->cpu) & ~issuing))
        return;
    if (!examine(machine, STARVATION_BOUND / INTERVAL_PER_STEP))
        put_to_sleep(machine, warp, issuing, STARVATION_BOUND);
}

/* The warp has polled in vain a few times. Returns whether other lanes of it take over. */
static bool give_way(Machine *machine, Warp *warp)
{
    warp->progress.polls = 0;
    machine->progress.idle += POLL_WEIGHT;
    if (machine->progress.lockstep_hangs && yield(machine, warp, warp->progress.polling))
        return true;
    if (warp->progress.asleep)
        wake(machine, warp);
    return false;
}

bool progress_review(Machine *machine, Warp *warp, uint64_t issued)
{
    Progress *progress = &machine->progress;
    WarpProgress *own = &warp->progress;
    if (own->asleep && ((own->nap_left -= issued) == 0 || !machine_can_run(machine, warp)))
        wake(machine, warp);
    bool go_on = own->polls <= POLLS_PER_TRY || give_way(machine, warp);

    own->since_starvation_check += issued;
    if (own->since_starvation_check >= STARVATION_BOUND)
        check_starvation(machine, warp);
    progress->idle += issued;
    if (progress->idle >= progress->next_exam && machine->stop.kind == STOP_NONE)
        examine_on_schedule(machine);
    return go_on;
}
