#include "emu/diagnostics/describe.h"

#include <inttypes.h>

#include "emu/base/text.h"

enum {
    MAX_FRAMES = 4096,
    SHOWN_FRAMES = 24,
    LIBRARY_FRAMES = 32,
    SHOWN_RANGES = 8,
    MAX_STRING = 4096
};

void describe_address(GString *text, const Machine *machine, GuestAddr address)
{
    bool wide = machine->isa.xlen == 64 && address > UINT32_MAX;
    g_string_append_printf(text, "0x%08" PRIx64, wide ? address : (uint32_t)address);
}

void describe_named_address(GString *text, const Machine *machine, GuestAddr address)
{
    const char *symbol = debuginfo_symbol(machine->debug_info, address);
    describe_address(text, machine, address);
    if (symbol)
        g_string_append_printf(text, " (%s)", symbol);
}

/* Threads that were not written as a grid know nothing of blocks, so their warps are numbered
 * through. */
void describe_warp(GString *text, const Machine *machine, const Warp *warp)
{
    if (machine->config.threads_apart)
        g_string_append_printf(text, "thread %" PRId64, warp_global_id(warp, 0));
    else if (!machine->environment.has_grid)
        g_string_append_printf(text, "warp %" PRIu64, warp_number(warp));
    else
        g_string_append_printf(text, "block %u, warp %u", warp->block->id, warp->id);
}

void describe_thread(GString *text, const Machine *machine, const Warp *warp, unsigned lane)
{
    if (machine_is_main(machine, warp)) {
        g_string_append(text, "the main thread");
        return;
    }
    if (machine->config.dialect->name_thread) {
        const Kernel *kernel = warp->block->kernel;
        Coordinates where =
            coordinates_of(kernel->grid, kernel->block, (uint64_t)warp_global_id(warp, lane));
        machine->config.dialect->name_thread(text, &where);
        return;
    }
    g_string_append_printf(text, "thread %" PRId64, warp_global_id(warp, lane));
    if (machine->config.threads_apart)
        return;
    describe_warp(g_string_append(text, " ("), machine, warp);
    g_string_append_printf(text, ", lane %u)", lane);
}

typedef struct {
    ThreadId first, last;
} ThreadRange;

static GArray *thread_ranges(const Warp *warps, const LaneMask *lanes, unsigned count)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(ThreadRange));
    for (unsigned i = 0; i < count; i++) {
        FOR_EACH_LANE (lane, lanes[i]) {
            ThreadId id = warp_global_id(&warps[i], lane);
            ThreadRange *last =
                ranges->len ? &g_array_index(ranges, ThreadRange, ranges->len - 1) : NULL;
            if (last && last->last + 1 == id)
                last->last = id;
            else
                g_array_append_vals(ranges, &(ThreadRange){id, id}, 1);
        }
    }
    return ranges;
}

void describe_threads(GString *text, const Warp *warps, const LaneMask *lanes, unsigned count)
{
    g_autoptr(GArray) ranges = thread_ranges(warps, lanes, count);
    for (guint i = 0; i < MIN(ranges->len, SHOWN_RANGES); i++) {
        ThreadRange range = g_array_index(ranges, ThreadRange, i);
        bool several = ranges->len > 1 || range.last > range.first;
        g_string_append_printf(text, "%s%" PRId64,
                               i         ? ", "
                               : several ? "threads "
                                         : "thread ",
                               range.first);
        if (range.last > range.first)
            g_string_append_printf(text, "-%" PRId64, range.last);
    }
    if (ranges->len > SHOWN_RANGES)
        g_string_append(text, " and more");
}

static GArray *backtrace_of(const Machine *machine, const Warp *warp, unsigned lane, GuestAddr pc,
                            unsigned max_frames)
{
    uint64_t registers[UNWIND_REGISTERS];
    machine->target->read_registers(warp->cpu, lane, registers);
    return debuginfo_backtrace(machine->debug_info, machine->memory, pc, registers, max_frames);
}

void describe_place(GString *text, const Machine *machine, const Warp *warp, unsigned lane,
                    GuestAddr pc)
{
    g_autoptr(GArray) frames = backtrace_of(machine, warp, lane, pc, LIBRARY_FRAMES);
    bool in_code = memory_allows(machine->memory, pc, 1, ACCESS_EXECUTE);
    guint user = in_code ? 0 : 1;
    while (user < frames->len && g_array_index(frames, Frame, user).library)
        user++;
    if (user == 0 || user >= frames->len) {
        g_string_append(text, debuginfo_location(machine->debug_info, pc));
        return;
    }
    g_string_append(text, g_array_index(frames, Frame, user).location);
    const char *callee = g_array_index(frames, Frame, user - 1).function;
    if (in_code && !g_str_has_prefix(callee, "__"))
        g_string_append_printf(text, " (in %s)", callee);
}

static bool same_frame(const Frame *a, const Frame *b)
{
    return a->pc == b->pc && a->function == b->function && a->location == b->location;
}

/* Returns how many frames, from this one on, the line stands for: recursion is folded. */
static guint describe_frame(GString *text, const Machine *machine, const GArray *frames,
                            guint index)
{
    const Frame *frame = &g_array_index(frames, Frame, index);
    guint count = 1;
    while (index + count < frames->len && same_frame(frame, frame + count))
        count++;
    g_string_append_printf(text, "    #%-2u ", index);
    describe_address(text, machine, frame->pc);
    g_string_append_printf(text, " %s at %s%s", frame->function, frame->location,
                           frame->inlined ? " (inlined)" : "");
    if (count > 1)
        g_string_append_printf(text, " (%u times)", count);
    g_string_append_c(text, '\n');
    return count;
}

void describe_backtrace(GString *text, const Machine *machine, const Warp *warp, unsigned lane,
                        GuestAddr pc)
{
    enum { OUTERMOST_FRAMES = 3 };
    g_autoptr(GArray) frames = backtrace_of(machine, warp, lane, pc, MAX_FRAMES);
    g_string_append(text, "  backtrace:\n");
    for (guint index = 0, lines = 0; index < frames->len; lines++) {
        if (lines == SHOWN_FRAMES && index + OUTERMOST_FRAMES < frames->len) {
            g_string_append(text, "    ...\n");
            index = frames->len - OUTERMOST_FRAMES;
        }
        index += describe_frame(text, machine, frames, index);
    }
    if (frames->len == MAX_FRAMES)
        g_string_append(text, "    ...\n");
}

static void describe_barrier_wait(GString *text, const Block *block)
{
    g_autofree LaneMask *missing = g_new(LaneMask, block->warp_count);
    for (unsigned i = 0; i < block->warp_count; i++)
        missing[i] = block->warps[i].live & ~block->warps[i].at_barrier;
    g_string_append(text, "waits at a barrier for ");
    describe_threads(text, block->warps, missing, block->warp_count);
}

static void describe_futex_wait(GString *text, const Machine *machine, GuestAddr address)
{
    if (!address) {
        g_string_append(text, "sleeps");
        return;
    }
    /* The guest runtime parks lanes only for locks. Linux programs do so for any kind of wait. */
    g_string_append(text, !machine->environment.has_grid ? "waits on the futex at "
                                                         : "waits for the lock at ");
    describe_named_address(text, machine, address);
}

/* Says why a lane is parked. Returns the lanes that are parked for the same reason. */
static LaneMask describe_wait(GString *text, const Machine *machine, const Warp *warp,
                              unsigned lane)
{
    const EnvironmentOps *ops = machine->environment.ops;
    LaneMask alike = ops->describe_wait ? ops->describe_wait(machine, warp, lane, text) : 0;
    if (alike)
        return alike;
    if (warp->at_barrier & lane_bit(lane)) {
        describe_barrier_wait(text, warp->block);
        return warp->at_barrier;
    }
    CollectiveWait wait;
    if (machine->target->collective_wait(warp->cpu, lane, &wait)) {
        g_string_append_printf(text, "waits in %s (members 0x%" PRIx64 ") for ",
                               dialect_name(machine->config.dialect, wait.operation), wait.members);
        describe_threads(text, warp, &wait.missing, 1);
        return wait.lanes;
    }
    GuestAddr address;
    LaneMask waiting = futex_waiting_with(&machine->futexes, warp, lane, &address);
    if (waiting) {
        describe_futex_wait(text, machine, address);
        return waiting;
    }
    if (warp->unstarted & lane_bit(lane)) {
        g_string_append(text, "is new, and has yet to start");
        return warp->unstarted;
    }
    if (warp->held & lane_bit(lane)) {
        g_string_append(text, "waits to run in step with its warp");
        return warp->held;
    }
    g_string_append(text, "has yielded to the warp's other lanes");
    return warp->progress.asleep | lane_bit(lane);
}

/* Lanes are parked after a barrier, collective or system call, none of which is compressed. */
GuestAddr describe_waiting_pc(const Warp *warp, unsigned lane, GuestAddr pc)
{
    enum { PARKING_INSTRUCTION_SIZE = 4 };
    bool stands_before = (warp->progress.asleep | warp->held) & lane_bit(lane);
    return stands_before ? pc : pc - PARKING_INSTRUCTION_SIZE;
}

void describe_each_path(const Machine *machine, const Warp *warp, PathVisitor *visit, GString *text)
{
    Path paths[MAX_LANES];
    unsigned count = machine->target->runnable_paths(warp->cpu, paths);
    for (unsigned i = 0; i < count; i++)
        visit(text, machine, &(PathState){warp, paths[i], paths[i].pc, i ? "ready" : "active"});

    count = machine->target->parked_paths(warp->cpu, paths);
    for (const Path *path = paths; path < paths + count; path++) {
        for (LaneMask left = path->lanes, lanes; left; left &= ~lanes) {
            g_autoptr(GString) state = g_string_new(NULL);
            lanes = left & describe_wait(state, machine, warp, lanes_first(left));
            GuestAddr shown_pc = describe_waiting_pc(warp, lanes_first(lanes), path->pc);
            visit(text, machine, &(PathState){warp, {path->pc, lanes}, shown_pc, state->str});
        }
    }
}

void describe_path_state(GString *text, const Machine *machine, const PathState *state)
{
    describe_address(text, machine, state->path.pc);
    g_string_append_c(text, ' ');
    describe_place(text, machine, state->warp, lanes_first(state->path.lanes), state->shown_pc);
    g_string_append_printf(text, ": %s\n", state->state);
}

static void describe_path(GString *text, const Machine *machine, const PathState *state)
{
    g_string_append(text, "    ");
    text_append_mask(text, state->path.lanes, machine_width(machine, state->warp));
    g_string_append_c(text, ' ');
    describe_path_state(text, machine, state);
}

void describe_paths(GString *text, const Machine *machine, const Warp *warp)
{
    describe_each_path(machine, warp, describe_path, text);
    machine->target->describe_mechanism(warp->cpu, text);
}

void describe_guest_string(GString *text, const Machine *machine, GuestAddr address)
{
    g_autofree char *string = memory_read_string(machine->memory, address, MAX_STRING);
    g_autofree char *printable = text_printable(string ? string : "?");
    g_string_append(text, printable);
}

char *describe_caller(const Machine *machine, uint64_t caller)
{
    const MachineConfig *config = &machine->config;
    const char *name =
        caller && config->name_caller ? config->name_caller(config->caller_context, caller) : NULL;
    return name ? text_printable(name) : NULL;
}

void describe_launch(GString *text, const Machine *machine)
{
    const Launch *launch = &machine->launch;
    g_autofree char *place = launch->running ? describe_caller(machine, launch->caller) : NULL;
    if (place)
        g_string_append_printf(text, "  %s was launched at %s\n",
                               debuginfo_function(machine->debug_info, launch->kernel.entry),
                               place);
}
