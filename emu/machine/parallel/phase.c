#include "emu/machine/parallel/phase.h"

#include <stdatomic.h>

#include "emu/machine/machine.h"
#include "emu/machine/parallel/thread_pool.h"
#include "emu/machine/threads.h"

enum {
    PHASE_LENGTH = 1 << 18, /* instructions per job */
    STRIDE = 2048,          /* between looks at whether the parallel phase is over */
    MAX_MICROSECONDS = 2000,
    LOOKS_PER_PHASE = 16, /* at the clock */
    CACHE_LINE = 64,
};

typedef struct {
    _Alignas(CACHE_LINE) PhaseRunner *runner;
    Engine *engine;
    Counters counters;
    ProbeSet probes;
    Probe system_probe, poll_probe;

    Block *slots[MAX_RESIDENT_BLOCKS]; /* those without live threads are free */
    unsigned slot_count;
    Warp *current;
    GPtrArray *set_aside; /* warps whose next instruction is the scheduler's to issue */
    bool polled_in_vain;
    uint64_t spent, useful; /* instructions */
    uint64_t next_look;     /* the value of `spent` at which to read the clock */
    uint32_t blocks_ended;
    bool threads_ended;
    const Event *fault; /* of the current warp */
} Job;

struct PhaseRunner {
    Machine *machine;
    ThreadPool *pool;
    Job *jobs;
    unsigned count;
    uint64_t programs_version; /* that the engines know */
    uint64_t helped;
    int64_t deadline;
    uint64_t scale; /* see phase_scale */
    _Alignas(CACHE_LINE) atomic_bool over;
    _Alignas(CACHE_LINE) _Atomic uint64_t next_block;
};

static void end_phase(Job *job)
{
    atomic_store_explicit(&job->runner->over, true, memory_order_relaxed);
}

static bool is_over(const Job *job)
{
    return atomic_load_explicit(&job->runner->over, memory_order_relaxed);
}

/* The job goes on with its other warps, so that one pause serves many system calls. */
static ProbeVerdict on_system_instruction(void *context, GuestAddr pc G_GNUC_UNUSED,
                                          LaneMask lanes G_GNUC_UNUSED)
{
    Job *job = context;
    job->current->awaits_scheduler = true;
    g_ptr_array_add(job->set_aside, job->current);
    return PROBE_STOP;
}

/* Lanes that wait for another warp only give up their turn. To yield to lanes of their own warp is
 * the scheduler's business. */
static ProbeVerdict on_poll(void *context, GuestAddr pc G_GNUC_UNUSED, LaneMask lanes)
{
    Job *job = context;
    Warp *warp = job->current;
    if (!progress_polls_in_vain(&warp->progress, lanes))
        return PROBE_CONTINUE;
    warp->progress.polls = 0;
    job->polled_in_vain = true;
    job->spent += POLL_WEIGHT;
    if (job->runner->machine->target->runnable_lanes(warp->cpu) != lanes)
        end_phase(job);
    return PROBE_STOP;
}

/* Where threads contend for a word, a phase's instructions may take a hundred times longer. */
static bool is_overdue(Job *job)
{
    if (job->spent < job->next_look)
        return false;
    job->next_look = job->spent + PHASE_LENGTH / LOOKS_PER_PHASE;
    return g_get_monotonic_time() > job->runner->deadline;
}

/* Returns whether the warp can go on. */
static bool run_stride(Job *job, Warp *warp)
{
    const Target *target = job->runner->machine->target;
    uint64_t stride = STRIDE * job->runner->scale, left = stride;
    const Event *event = target->run(job->engine, warp->cpu, &left);
    job->spent += stride - left;
    job->useful += job->polled_in_vain ? 0 : stride - left;
    progress_note_issued(&warp->progress, stride - left);
    if (event->kind == EVENT_BARRIER) {
        threads_arrive_at_barrier(target, job->engine, warp, event);
    } else if (event->kind == EVENT_THREAD_END) {
        threads_proceed_in_block(target, job->engine, warp, event, 0, event->path.lanes);
        job->threads_ended = true;
    } else if (event->kind == EVENT_FAULT) {
        job->fault = event;
    }
    if (job->fault || job->spent >= PHASE_LENGTH * job->runner->scale || is_overdue(job))
        end_phase(job);
    return event->kind != EVENT_PROBE && machine_can_run(job->runner->machine, warp);
}

/* Gives each warp a turn. Returns whether any could run. */
static bool run_block(Job *job, Block *block)
{
    const Machine *machine = job->runner->machine;
    bool ran = false;
    for (unsigned i = 0; i < block->warp_count && !is_over(job); i++) {
        Warp *warp = &block->warps[i];
        if (warp->awaits_scheduler || !machine_can_run(machine, warp))
            continue;
        ran = true;
        job->current = warp;
        job->polled_in_vain = false;
        uint64_t end = job->spent + MIN(machine->config.quantum, DEFAULT_QUANTUM);
        while (run_stride(job, warp) && job->spent < end && !is_over(job))
            continue;
    }
    job->blocks_ended += !block->live_threads;
    return ran;
}

static bool start_block(Job *job)
{
    Machine *machine = job->runner->machine;
    for (unsigned i = 0; i < job->slot_count && !is_over(job); i++) {
        if (job->slots[i]->live_threads)
            continue;
        uint64_t id = atomic_fetch_add_explicit(&job->runner->next_block, 1, memory_order_relaxed);
        if (id < machine->launch.kernel.blocks)
            residency_start_block(machine, job->slots[i], (uint32_t)id);
        return id < machine->launch.kernel.blocks;
    }
    return false;
}

/* A job that runs out of work ends the parallel phase, so that the blocks are dealt anew. */
static void run_job(Job *job)
{
    while (!is_over(job)) {
        bool ran = false;
        for (unsigned i = 0; i < job->slot_count; i++)
            ran |= job->slots[i]->live_threads && run_block(job, job->slots[i]);
        if (!ran && (job->set_aside->len || !start_block(job)))
            end_phase(job);
    }
}

static void run_helper(void *context, unsigned worker)
{
    run_job(&((PhaseRunner *)context)->jobs[worker + 1]);
}

uint64_t phase_scale(const Machine *machine)
{
    return machine->config.threads_apart ? 8 : 1;
}

/* An engine knows the programs that there were when it was made. */
static void make_engines(PhaseRunner *runner)
{
    Machine *machine = runner->machine;
    runner->programs_version = machine->programs_version;
    for (Job *job = runner->jobs; job < runner->jobs + runner->count; job++) {
        g_clear_pointer(&job->engine, machine->target->engine_free);
        job->engine = machine_new_engine(machine, machine->config.lanes, &job->probes,
                                         &job->counters, machine->warp_engine);
    }
}

PhaseRunner *phase_runner_new(Machine *machine)
{
    PhaseRunner *runner = g_aligned_alloc0(1, sizeof *runner, CACHE_LINE);
    runner->machine = machine;
    runner->count = machine->config.jobs;
    runner->scale = phase_scale(machine);
    runner->jobs = g_aligned_alloc0(runner->count, sizeof(Job), CACHE_LINE);
    for (Job *job = runner->jobs; job < runner->jobs + runner->count; job++) {
        job->runner = runner;
        job->set_aside = g_ptr_array_new();
        job->counters.branch_costs = machine->config.blames_branches ? branch_costs_new() : NULL;
        job->system_probe =
            (Probe){.hit = on_system_instruction, .context = job, .classes = PROBE_SYSTEM};
        job->poll_probe = (Probe){
            .hit = on_poll, .context = job, .addresses = machine->progress.poll_probe.addresses};
        probes_add(&job->probes, &job->system_probe);
        probes_add(&job->probes, &job->poll_probe);
    }
    make_engines(runner);
    memory_allow_races(machine->memory);
    runner->pool = thread_pool_new(runner->count - 1, run_helper, runner);
    return runner;
}

void phase_runner_free(PhaseRunner *runner)
{
    thread_pool_free(runner->pool);
    for (Job *job = runner->jobs; job < runner->jobs + runner->count; job++) {
        runner->machine->target->engine_free(job->engine);
        probes_clear(&job->probes);
        g_ptr_array_unref(job->set_aside);
        g_clear_pointer(&job->counters.branch_costs, g_hash_table_unref);
    }
    g_aligned_free(runner->jobs);
    g_aligned_free(runner);
}

uint64_t phase_runner_helped(const PhaseRunner *runner)
{
    return runner ? runner->helped : 0;
}

static uint32_t blocks_at_hand(const Machine *machine)
{
    const Launch *launch = &machine->launch;
    return MIN(launch->kernel.blocks - launch->blocks_ended, machine->residency.slot_count);
}

bool phase_is_possible(const Machine *machine)
{
    if (blocks_at_hand(machine) < 2 || host_holds_lines(machine->host))
        return false;
    FOR_EACH_WARP (warp, machine) {
        if (warp->progress.asleep || warp->unstarted || warp->review_left)
            return false;
    }
    return true;
}

static bool has_runnable_warp(const Machine *machine, const Block *block)
{
    for (unsigned i = 0; i < block->warp_count; i++) {
        if (machine_can_run(machine, &block->warps[i]))
            return true;
    }
    return false;
}

/* Shares the blocks that can run among the jobs. Returns how many jobs got some. */
static unsigned deal(PhaseRunner *runner)
{
    const Machine *machine = runner->machine;
    const Residency *residency = &machine->residency;
    uint32_t unstarted = machine->launch.kernel.blocks - machine->launch.blocks_started;
    unsigned dealt = 0;
    for (unsigned i = 0; i < residency->slot_count; i++) {
        Block *block = residency->blocks[i];
        if (i < residency->count ? !has_runnable_warp(machine, block)
                                 : i - residency->count >= unstarted)
            continue;
        Job *job = &runner->jobs[dealt++ % runner->count];
        job->slots[job->slot_count++] = block;
        job->probes.version = machine->probes.version;
    }
    return MIN(dealt, runner->count);
}

static uint64_t collect(Machine *machine, Job *job)
{
    uint64_t useful = job->useful;
    counters_move(&machine->launch.counters, &job->counters);
    machine->launch.blocks_ended += job->blocks_ended;
    progress_note_phase(&machine->progress, job->spent, job->threads_ended);
    const Warp *blamed = machine->stop.warp;
    if (job->fault &&
        (machine->stop.kind != STOP_FAULT || job->current->block->id < blamed->block->id))
        threads_handle_event(machine, job->current, job->fault);

    job->slot_count = job->blocks_ended = 0;
    job->spent = job->useful = job->next_look = 0;
    job->threads_ended = false;
    job->fault = NULL;
    return useful;
}

static void serve_set_aside(Machine *machine, Job *job)
{
    for (guint i = 0; i < job->set_aside->len; i++) {
        Warp *warp = job->set_aside->pdata[i];
        warp->awaits_scheduler = false;
        if (machine->launch.running && !*machine->config.interrupted)
            scheduler_step(machine, warp);
    }
    g_ptr_array_set_size(job->set_aside, 0);
}

uint64_t phase_run(PhaseRunner *runner)
{
    Machine *machine = runner->machine;
    if (runner->programs_version != machine->programs_version)
        make_engines(runner);
    unsigned busy = deal(runner);
    runner->next_block = machine->launch.blocks_started;
    runner->over = busy < 2;
    runner->deadline = g_get_monotonic_time() + MAX_MICROSECONDS;
    thread_pool_offer(runner->pool, busy < 2 ? 0 : busy - 1);
    run_job(&runner->jobs[0]);
    thread_pool_wait(runner->pool);

    for (unsigned i = 1; i < busy; i++)
        runner->helped += runner->jobs[i].counters.warp_instructions;
    uint64_t useful = 0;
    for (unsigned i = 0; i < busy; i++)
        useful += collect(machine, &runner->jobs[i]);
    machine->launch.blocks_started =
        (uint32_t)MIN(runner->next_block, machine->launch.kernel.blocks);
    if (busy >= 2) {
        residency_sort(&machine->residency);
        scheduler_resume(machine);
    }
    for (unsigned i = 0; i < busy; i++)
        serve_set_aside(machine, &runner->jobs[i]);
    if (!machine_has_ended(machine))
        scheduler_poll(machine, false);
    return useful;
}
