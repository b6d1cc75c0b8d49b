#include "emu/env/linux/process.h"

#include <errno.h>
#include <unistd.h>

#include "emu/env/environments.h"
#include "emu/machine/control.h"

enum {
    /* New threads wait while their creator goes on creating, so that they start in step. */
    START_DELAY = 1 << 15,
    LEAST_BLOCK_SIZE = MAX_PROCESS_THREADS / MAX_RESIDENT_BLOCKS,
    /* The part of Linux's range of ids that has seven digits. glibc 2.41 prints each new thread's
     * id, which must take the same instructions in every run. */
    FIRST_ID = 1000000,
    ID_LIMIT = 1 << 22,
};

Process *process_new(Machine *machine, SignalInbox *inbox)
{
    unsigned cpus = machine->host->cpus;
    Process *process = g_new0(Process, 1);
    LinuxThread *first = process->threads;
    g_autofree char *name = g_path_get_basename(machine->program->path);
    g_strlcpy(first->name, name, sizeof first->name);
    first->id = getpid();
    for (unsigned cpu = 0; cpu < cpus; cpu++)
        first->affinity.words[cpu / 64] |= (uint64_t)1 << cpu % 64;
    process->cpus = cpus;
    process->thread_count = process->thread_limit = 1;
    /* Runs that start together have neighbouring process ids. Their threads' ids start far apart,
     * so that names made from those do not collide. */
    process->last_id =
        FIRST_ID + (int32_t)((uint32_t)first->id * 2654435761u % (ID_LIMIT - FIRST_ID));
    rendezvous_init(machine, process);
    signals_init(&process->signals, inbox);
    timers_init(&process->timers);
    waits_init(&process->waits);
    libraries_init(&process->libraries);
    return process;
}

void process_free(void *state)
{
    Process *process = state;
    g_hash_table_unref(process->entry_probe.addresses);
    g_clear_pointer(&process->start_probe.addresses, g_hash_table_unref);
    signals_clear(&process->signals);
    timers_clear(&process->timers);
    waits_clear(&process->waits);
    libraries_clear(&process->libraries);
    g_free(process);
}

void process_archive(Machine *machine, Archive *archive)
{
    Process *process = process_of(machine);
    ARCHIVE(archive, *process);
    archive_set(archive, process->entry_probe.addresses);
    signals_archive(machine, archive);
    archive_array(archive, process->timers.all);
    waits_archive(&process->waits, archive);
    libraries_archive(machine, archive);
}

/* ---- Threads ---- */

LinuxThread *process_find_thread(Process *process, int32_t id)
{
    FOR_EACH_THREAD (thread, process) {
        if (process->threads[thread].id == id)
            return &process->threads[thread];
    }
    return NULL;
}

/* As in Linux, an id comes back only after all others: a mutex may still name a dead owner. */
static int32_t next_id(Process *process)
{
    do
        process->last_id = MAX((process->last_id + 1) % ID_LIMIT, FIRST_ID);
    while (process->last_id == getpid() || process_find_thread(process, process->last_id));
    return process->last_id;
}

int64_t process_clone(const ThreadCall *call)
{
    Machine *machine = call->machine;
    unsigned lane = call->lane;
    Process *process = process_of(machine);
    uint64_t flags = call->args[CLONE_FLAGS];
    ThreadId child = 1;
    while (child < MAX_PROCESS_THREADS && process->threads[child].id)
        child++;
    if (child == MAX_PROCESS_THREADS)
        return host_refuse(machine->host, EAGAIN, "clone beyond %d threads at a time",
                           MAX_PROCESS_THREADS);
    int32_t id = next_id(process);
    if (flags & GUEST_CLONE_PARENT_SETTID)
        memory_write(machine->memory, call->args[CLONE_PARENT_WORD], &id, sizeof id);
    if (flags & GUEST_CLONE_CHILD_SETTID)
        memory_write(machine->memory, call->args[CLONE_CHILD_WORD], &id, sizeof id);
    process->threads[child] = (LinuxThread){
        .id = id,
        .exit_word = flags & GUEST_CLONE_CHILD_CLEARTID ? call->args[CLONE_CHILD_WORD] : 0,
        .signals.blocked = process_caller(call)->signals.blocked,
        .affinity = process_caller(call)->affinity,
    };
    memcpy(process->threads[child].name, process_caller(call)->name, sizeof process->threads->name);
    process->thread_limit = MAX(process->thread_limit, child + 1);
    host_note_thread(machine->host, id, ACTIVITY_RUNNING, machine_instructions(machine));
    process->thread_count++;
    process->pending_count++;
    process->cloning |= lane_bit(lane);
    process->clones[lane].child = child;
    process->clones[lane].stack = call->args[CLONE_STACK];
    process->clones[lane].tls = flags & GUEST_CLONE_SETTLS ? call->args[CLONE_TLS] : 0;
    return id;
}

bool process_is_crowded(const Machine *machine)
{
    const Process *process = process_of(machine);
    return process->pending_count > MAX_PROCESS_THREADS - process->thread_count;
}

void process_thread_exits(const ThreadCall *call)
{
    Machine *machine = call->machine;
    LinuxThread *exiting = process_caller(call);
    robust_list_release(machine, exiting);
    FOR_EACH_OBSERVER (observer, machine, thread_exiting)
        observer->thread_exiting(observer->context, call->lane, exiting->exit_word);
    if (exiting->exit_word &&
        memory_write(machine->memory, exiting->exit_word, &(uint32_t){0}, sizeof(uint32_t)))
        futex_choose(&machine->futexes, exiting->exit_word, FUTEX_ALL_BITS, 1);
    host_note_thread(machine->host, exiting->id, ACTIVITY_ENDED, machine_instructions(machine));
    pid_t id = exiting->id;
    exiting->id = 0;
    process_of(machine)->thread_count--;
    signals_thread_exited(machine, id);
}

/* ---- Lanes ---- */

/* The new lane is parked, at `pc`, with the registers of another. */
static Warp *add_lane(Machine *machine, ThreadId thread, GuestAddr pc, const ThreadOrigin *origin)
{
    const Kernel *kernel = &machine->launch.kernel;
    ThreadPlace place = residency_place_of(machine, thread);
    Block *block = &machine->residency.slots[place.block];
    if (!block->live_threads)
        residency_start_empty_block(machine, block, (uint32_t)place.block);
    Warp *warp = &block->warps[place.thread / kernel->warp_size];
    unsigned lane = place.thread % kernel->warp_size;
    machine->target->add_thread(warp->cpu, lane, pc, origin);
    warp->live |= lane_bit(lane);
    block->live_threads++;
    machine->launch.tally->threads++;
    return warp;
}

static void remove_only_lane(Machine *machine, Warp *warp)
{
    machine->target->proceed(machine_engine(machine, warp), warp->cpu, 0, 0, warp->live);
    warp->live = 0;
    warp->block->live_threads = 0;
}

static void move_main_thread_into_warp(Machine *machine, GuestAddr pc)
{
    unsigned lanes = machine->config.lanes;
    Kernel kernel = kernel_at_entry(machine, (LEAST_BLOCK_SIZE + lanes - 1) / lanes * lanes);
    kernel.blocks = kernel.grid[0] = MAX_RESIDENT_BLOCKS;
    launch_open(machine, &kernel);
    Warp *first = add_lane(machine, 0, pc, &(ThreadOrigin){.cpu = machine->main.cpu});
    machine->target->wake(first->cpu, 1);
    remove_only_lane(machine, &machine->main);
}

static void move_first_thread_back(Machine *machine, Warp *first)
{
    Warp *main = &machine->main;
    machine->target->add_thread(main->cpu, 0, machine->target->active_path(first->cpu).pc,
                                &(ThreadOrigin){.cpu = first->cpu});
    machine->target->wake(main->cpu, 1);
    main->live = main->block->live_threads = 1;
    remove_only_lane(machine, first);
    residency_sort(&machine->residency);
    launch_finish(machine);
    machine->current = main;
}

static void make_clones(Machine *machine, const Warp *parent, GuestAddr pc)
{
    Process *process = process_of(machine);
    if (machine_is_main(machine, parent))
        move_main_thread_into_warp(machine, pc);
    FOR_EACH_LANE (lane, process->cloning) {
        ThreadId child = process->clones[lane].child;
        ThreadOrigin origin = {parent->cpu, lane, true, process->clones[lane].stack,
                               process->clones[lane].tls};
        Warp *warp = add_lane(machine, child, pc, &origin);
        warp->unstarted |= lane_bit(child % machine->config.lanes);
        FOR_EACH_OBSERVER (observer, machine, thread_cloned) {
            if (!machine_is_main(machine, parent))
                observer->thread_cloned(observer->context, lane, warp,
                                        child % machine->config.lanes);
        }
    }
    process->cloning = 0;
    process->start_due = launch_instructions(&machine->launch) + START_DELAY;
    scheduler_blocks_added(machine);
}

static void start_pending(Machine *machine)
{
    process_of(machine)->start_due = process_of(machine)->pending_count = 0;
    FOR_EACH_WARP (warp, machine) {
        if (!warp->unstarted)
            continue;
        scheduler_wake(machine, warp, warp->unstarted);
        warp->unstarted = 0;
        rendezvous_begin(machine, warp);
    }
}

void process_calls_made(Machine *machine, Warp *warp, GuestAddr pc, bool waits)
{
    if (process_of(machine)->cloning)
        make_clones(machine, warp, pc);
    if (waits && process_of(machine)->start_due)
        start_pending(machine);
}

void process_poll(Machine *machine, bool idle)
{
    uint64_t due = process_of(machine)->start_due;
    if (due && (idle || launch_instructions(&machine->launch) >= due))
        start_pending(machine);
    if (!machine_in_launch(machine))
        return;
    const Block *block = machine->residency.blocks[0];
    if (machine->residency.count == 1 && block->id == 0 && block->live_threads == 1 &&
        machine->target->runnable_lanes(block->warps->cpu) == 1 && block->warps->live == 1 &&
        !machine_in_call(machine))
        move_first_thread_back(machine, block->warps);
}
