#include "emu/linux/process.h"

#include <errno.h>

#include "emu/linux/numbers.h"
#include "emu/machine.h"

enum {
    /* New threads wait while their creator goes on creating, so that they start in step. */
    BIRTH_DELAY = 1 << 15,
    LEAST_BLOCK_SIZE = MAX_PROCESS_THREADS / MAX_RESIDENT_BLOCKS,
};

enum {
    GUEST_CLONE_VM = 0x100,
    GUEST_CLONE_THREAD = 0x10000,
    GUEST_CLONE_SETTLS = 0x80000,
    GUEST_CLONE_PARENT_SETTID = 0x100000,
    GUEST_CLONE_CHILD_CLEARTID = 0x200000,
    GUEST_CLONE_CHILD_SETTID = 0x1000000,
};

enum { GUEST_SIG_DFL, GUEST_SIG_IGN };
enum {
    GUEST_SIGKILL = 9,
    GUEST_SIGCHLD = 17,
    GUEST_SIGCONT,
    GUEST_SIGSTOP,
    GUEST_SIGURG = 23,
    GUEST_SIGWINCH = 28
};

enum { CLONE_FLAGS, CLONE_STACK, CLONE_PARENT_WORD, CLONE_TLS, CLONE_CHILD_WORD }; /* arguments */

Process *process_new(Machine *machine)
{
    Process *process = g_new0(Process, 1);
    gathering_init(machine, process);
    return process;
}

void process_free(Process *process)
{
    g_hash_table_unref(process->entry_probe.addresses);
    g_free(process);
}

/* ---- System calls ---- */

static bool is_taken(Machine *machine, ThreadId thread)
{
    unsigned lane;
    FOR_EACH_LANE (asker, machine->process->cloning) {
        if (machine->process->clones[asker].child == thread)
            return true;
    }
    return machine_find_thread(machine, thread, &lane);
}

/* The thread is made when the instruction is done: see process_calls_made. */
static int64_t promise_clone(Machine *machine, unsigned lane, const Syscall *call)
{
    Process *process = machine->process;
    uint64_t flags = call->args[CLONE_FLAGS];
    ThreadId child = 1;
    while (child < MAX_PROCESS_THREADS && is_taken(machine, child))
        child++;
    if (child == MAX_PROCESS_THREADS)
        return -EAGAIN;
    uint32_t id = GUEST_PID + (uint32_t)child;
    if (flags & GUEST_CLONE_PARENT_SETTID)
        memory_write(machine->memory, call->args[CLONE_PARENT_WORD], &id, sizeof id);
    if (flags & GUEST_CLONE_CHILD_SETTID)
        memory_write(machine->memory, call->args[CLONE_CHILD_WORD], &id, sizeof id);
    process->exit_words[child] =
        flags & GUEST_CLONE_CHILD_CLEARTID ? call->args[CLONE_CHILD_WORD] : 0;
    process->cloning |= lane_bit(lane);
    process->clones[lane].child = child;
    process->clones[lane].call = *call;
    return id;
}

static int64_t write_affinity(Machine *machine, uint64_t size, GuestAddr to)
{
    uint64_t words[MAX_PROCESS_THREADS / 64] = {0},
                                         used = (machine->config.cpus + 63) / 64 * sizeof *words;
    for (unsigned cpu = 0; cpu < machine->config.cpus; cpu++)
        words[cpu / 64] |= (uint64_t)1 << cpu % 64;
    if (size < used)
        return -EINVAL;
    return memory_write(machine->memory, to, words, used) ? (int64_t)used : -EFAULT;
}

static int64_t write_if_asked(Machine *machine, GuestAddr to, uint64_t value, size_t size)
{
    return !to || memory_write(machine->memory, to, &value, size) ? 0 : -EFAULT;
}

static int64_t swap_action(Machine *machine, uint64_t signal, GuestAddr new, GuestAddr old)
{
    if (!signal || signal > HIGHEST_SIGNAL ||
        (new && (signal == GUEST_SIGKILL || signal == GUEST_SIGSTOP)))
        return -EINVAL;
    SignalAction *action = &machine->process->actions[signal], before = *action;
    bool copied = (!new || memory_read(machine->memory, new, action, sizeof *action)) &&
                  (!old || memory_write(machine->memory, old, &before, sizeof before));
    return copied ? 0 : -EFAULT;
}

bool process_ignores(const Process *process, uint64_t signal)
{
    uint64_t handler = process->actions[signal].handler;
    bool is_harmless = signal == GUEST_SIGCHLD || signal == GUEST_SIGCONT ||
                       signal == GUEST_SIGURG || signal == GUEST_SIGWINCH;
    return handler == GUEST_SIG_IGN || (handler == GUEST_SIG_DFL && is_harmless);
}

bool process_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call, int64_t *result)
{
    enum { THREAD_FLAGS = GUEST_CLONE_VM | GUEST_CLONE_THREAD };
    ThreadId thread = machine_thread_id(machine, warp, lane);
    const uint64_t *args = call->args;
    *result = 0;
    switch (call->number) {
    case LINUX_CLONE:
        if ((args[CLONE_FLAGS] & THREAD_FLAGS) != THREAD_FLAGS)
            return false; /* a process */
        *result = promise_clone(machine, lane, call);
        return true;
    case LINUX_SET_TID_ADDRESS:
        machine->process->exit_words[thread] = args[0];
        /* fall through */
    case LINUX_GETTID:
        *result = GUEST_PID + thread;
        return true;
    case LINUX_SCHED_GETAFFINITY:
        *result = write_affinity(machine, args[1], args[2]);
        return true;
    case LINUX_GETCPU:
        *result = write_if_asked(machine, args[0], (uint64_t)thread % machine->config.cpus, 4)
                      ?: write_if_asked(machine, args[1], 0, 4);
        return true;
    case LINUX_RT_SIGACTION:
        *result = swap_action(machine, args[0], args[1], args[2]);
        return true;
    case LINUX_RT_SIGPROCMASK:
        *result = write_if_asked(machine, args[2], 0, 8);
        return true;
    case LINUX_SET_ROBUST_LIST:
    case LINUX_SCHED_SETAFFINITY:
    case LINUX_SCHED_YIELD:
    case LINUX_SIGALTSTACK:
        return true;
    default:
        return false;
    }
}

void process_thread_exits(Machine *machine, ThreadId thread)
{
    GuestAddr word = machine->process->exit_words[thread];
    if (word && memory_write(machine->memory, word, &(uint32_t){0}, sizeof(uint32_t)))
        futex_choose(&machine->futexes, word, 1);
}

/* ---- Lanes ---- */

/* The new lane is parked, at `pc`, with the registers of another. */
static Warp *add_lane(Machine *machine, ThreadId thread, GuestAddr pc, const ThreadOrigin *origin)
{
    const Kernel *kernel = &machine->launch.kernel;
    uint32_t id = (uint32_t)thread / kernel->block_size,
             within = (uint32_t)thread % kernel->block_size;
    Block *block = &machine->residency.slots[id];
    if (!block->live_threads)
        residency_start_empty_block(machine, block, id);
    Warp *warp = &block->warps[within / kernel->warp_size];
    unsigned lane = within % kernel->warp_size;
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
    launch_for_threads(machine, (LEAST_BLOCK_SIZE + lanes - 1) / lanes * lanes);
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
    Process *process = machine->process;
    if (machine_is_main(machine, parent))
        move_main_thread_into_warp(machine, pc);
    FOR_EACH_LANE (lane, process->cloning) {
        const uint64_t *args = process->clones[lane].call.args;
        ThreadId child = process->clones[lane].child;
        ThreadOrigin origin = {parent->cpu, lane, true, args[CLONE_STACK],
                               args[CLONE_FLAGS] & GUEST_CLONE_SETTLS ? args[CLONE_TLS] : 0};
        add_lane(machine, child, pc, &origin)->progress.newborn |=
            lane_bit(child % machine->config.lanes);
    }
    process->cloning = 0;
    process->births_due = launch_instructions(&machine->launch) + BIRTH_DELAY;
    scheduler_blocks_added(machine);
}

static void start_newborn(Machine *machine)
{
    machine->process->births_due = 0;
    FOR_EACH_RESIDENT_WARP (warp, &machine->residency) {
        if (!warp->progress.newborn)
            continue;
        machine->target->wake(warp->cpu, warp->progress.newborn);
        warp->progress.newborn = 0;
        gathering_begin(warp);
        machine->scheduler.round_ran = true;
    }
}

void process_calls_made(Machine *machine, Warp *warp, GuestAddr pc, bool waits)
{
    if (machine->process->cloning)
        make_clones(machine, warp, pc);
    else if (waits && machine->process->births_due)
        start_newborn(machine);
}

void process_tend(Machine *machine, bool idle)
{
    uint64_t due = machine->process->births_due;
    if (due && (idle || launch_instructions(&machine->launch) >= due))
        start_newborn(machine);
    const Block *block = machine->residency.blocks[0];
    if (machine->residency.count == 1 && block->id == 0 && block->live_threads == 1 &&
        machine->target->runnable_lanes(block->warps->cpu) == 1 && block->warps->live == 1 &&
        machine->scheduler.steering.call == CALL_NONE)
        move_first_thread_back(machine, block->warps);
}
