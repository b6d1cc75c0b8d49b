/* What gdb changes: registers, memory, and by way of those `jump`, `return` and function calls. */
#include "emu/base/error.h"
#include "emu/env/device.h"
#include "gdb/control/inferior.h"

enum { MAX_FRAMES = 1 << 12, MAX_NESTED_CALLS = 256 };

/* All that a call must leave as it found it. */
typedef struct {
    GdbThread thread;
    GuestAddr pc;
    Cpu *warp;
    SuspendedRun run;
    bool stop_reported;
    GdbStop last;
} InferiorCall;

void edits_init(Edits *edits)
{
    *edits = (Edits){.held = g_hash_table_new(NULL, NULL)};
}

static void forget_writes(Inferior *inferior)
{
    g_clear_pointer(&inferior->edits.before, inferior->machine->target->cpu_free);
    inferior->edits.thread = 0;
}

static void drop_call(Inferior *inferior)
{
    Edits *edits = &inferior->edits;
    InferiorCall *call = edits->calls->data;
    edits->calls = g_slist_delete_link(edits->calls, edits->calls);
    inferior->machine->target->cpu_free(call->warp);
    g_free(call);
}

void edits_clear(Inferior *inferior)
{
    forget_writes(inferior);
    while (inferior->edits.calls)
        drop_call(inferior);
    g_hash_table_unref(inferior->edits.held);
}

static uint64_t read_from(const Inferior *inferior, const Cpu *cpu, unsigned lane, unsigned number)
{
    uint64_t value = 0;
    inferior->debug->read_register(cpu, lane, number, &value);
    return value;
}

/* All that can be written but the PC. */
static void copy_registers(const Inferior *inferior, Cpu *to, const Cpu *from, unsigned lane)
{
    const DebugTarget *debug = inferior->debug;
    RegisterInfo info;
    for (unsigned n = 0; debug->register_info(inferior->machine->isa.xlen, n, &info); n++) {
        if (info.writable && n != debug->pc)
            debug->write_register(to, lane, n, read_from(inferior, from, lane, n));
    }
}

/* ---- Stale registers ---- */

/* A hash of a thread's registers, to tell whether gdb's cached copy is stale. gdb refreshes only
 * the threads that it resumed, though their sibling lanes have moved too. A call on one of those
 * would end by putting the stale values back. */
static gpointer digest(const Inferior *inferior, GdbThread thread)
{
    uint64_t sum = 0, value = 0;
    for (unsigned number = 0; number <= inferior->debug->pc; number++) {
        registers_read(inferior, thread, number, &value);
        sum = (sum ^ value) * 0x9e3779b97f4a7c15 + 1;
    }
    return GSIZE_TO_POINTER(sum | 1);
}

void edits_note_read(Inferior *inferior, GdbThread thread)
{
    g_hash_table_insert(inferior->edits.held, GSIZE_TO_POINTER(thread), digest(inferior, thread));
}

static bool is_held_stale(const Inferior *inferior, GdbThread thread)
{
    gpointer held = g_hash_table_lookup(inferior->edits.held, GSIZE_TO_POINTER(thread));
    return held && held != digest(inferior, thread);
}

/* ---- Calls ---- */

static void steer_to_innermost_call(Inferior *inferior)
{
    const InferiorCall *call = inferior->edits.calls ? inferior->edits.calls->data : NULL;
    machine_run_only(inferior->machine,
                     call ? thread_find(inferior->machine, call->thread).warp : NULL);
}

/* gdb points the return address at a breakpoint of its own, outside the program's code. */
static bool sets_up_call(const Inferior *inferior, Lane lane)
{
    unsigned number = inferior->debug->return_address;
    GuestAddr back = read_from(inferior, lane.warp->cpu, lane.lane, number);
    const Program *program = machine_program_at(inferior->machine, back);
    return back != read_from(inferior, inferior->edits.before, lane.lane, number) &&
           points_break_at(&inferior->points, back) && (!program || back == program->entry) &&
           g_slist_length(inferior->edits.calls) < MAX_NESTED_CALLS;
}

static void begin_call(Inferior *inferior, Lane lane)
{
    Machine *machine = inferior->machine;
    Edits *edits = &inferior->edits;
    InferiorCall call = {
        .thread = edits->thread,
        .pc = inferior->debug->path_of(edits->before, lane.lane).pc,
        .warp = g_steal_pointer(&edits->before),
        .run = machine_suspend(machine),
        .stop_reported = inferior->stop_reported,
        .last = inferior->last,
    };
    edits->calls = g_slist_prepend(edits->calls, g_memdup2(&call, sizeof call));
    reported_forget(&inferior->reported, call.thread);
    inferior->debug->isolate(lane.warp->cpu, lane.lane);
    inferior->stop_reported = false;
    steer_to_innermost_call(inferior);
}

/* Puts the caller back into its path. The registers of the `kept` lanes stay as they are. */
static void end_call(Inferior *inferior, LaneMask kept)
{
    Machine *machine = inferior->machine;
    const InferiorCall *call = inferior->edits.calls->data;
    Warp *warp = thread_find(machine, call->thread).warp;
    FOR_EACH_LANE (lane, warp->live & kept)
        copy_registers(inferior, call->warp, warp->cpu, lane);
    inferior->debug->restore(warp->cpu, call->warp);
    machine_resume(machine, &call->run, warp);
    inferior->stop_reported = call->stop_reported;
    inferior->last = call->last;
    reported_open(&inferior->reported, call->thread, call->pc)->told = true;
    drop_call(inferior);
    forget_writes(inferior);
    steer_to_innermost_call(inferior);
}

void edits_conclude(Inferior *inferior, bool all_threads)
{
    Lane lane = thread_find(inferior->machine, inferior->edits.thread);
    if (lane.warp && sets_up_call(inferior, lane))
        begin_call(inferior, lane);
    forget_writes(inferior);
    if (all_threads)
        g_hash_table_remove_all(inferior->edits.held);
}

const Cpu *edits_outside_calls(const Inferior *inferior, const Warp *warp)
{
    const Cpu *cpu = warp->cpu;
    for (const GSList *link = inferior->edits.calls; link; link = link->next) {
        const InferiorCall *call = link->data;
        if (thread_find(inferior->machine, call->thread).warp == warp)
            cpu = call->warp;
    }
    return cpu;
}

void edits_abandon_calls(Inferior *inferior)
{
    while (inferior->edits.calls)
        end_call(inferior, 0);
}

/* ---- Moving a lane ---- */

/* How many calls deep a lane is, and whether one of them returns to `wanted`. */
static unsigned call_depth(const Inferior *inferior, const Cpu *cpu, unsigned lane, GuestAddr pc,
                           GuestAddr wanted, bool *found)
{
    const Machine *machine = inferior->machine;
    uint64_t registers[UNWIND_REGISTERS];
    machine->target->read_registers(cpu, lane, registers);
    g_autoptr(GArray) frames =
        debuginfo_backtrace(machine->debug_info, machine->memory, pc, registers, MAX_FRAMES);
    unsigned depth = 0;
    for (guint i = 0; i < frames->len; i++) {
        const Frame *frame = &g_array_index(frames, Frame, i);
        *found |= depth && frame->pc == wanted;
        depth += !frame->inlined;
    }
    return depth;
}

/* How many frames gdb's `return` has removed. It writes the PC last, so the other registers are
 * final by now. */
static unsigned frames_popped(const Inferior *inferior, Lane lane, GuestAddr pc)
{
    const Cpu *before = inferior->edits.before;
    bool returns = false, unused = false;
    GuestAddr old_pc = inferior->debug->path_of(before, lane.lane).pc;
    unsigned old = call_depth(inferior, before, lane.lane, old_pc, pc, &returns);
    unsigned new = returns ? call_depth(inferior, lane.warp->cpu, lane.lane, pc, 0, &unused) : old;
    return old - MIN(old, new);
}

static void write_pc(Inferior *inferior, GdbThread thread, Lane lane, GuestAddr pc)
{
    const InferiorCall *call = inferior->edits.calls ? inferior->edits.calls->data : NULL;
    if (call && call->thread == thread && call->pc == pc) {
        end_call(inferior, ~(LaneMask)0);
        return;
    }
    inferior->debug->move(lane.warp->cpu, lane.lane, pc, frames_popped(inferior, lane, pc));
    reported_forget(&inferior->reported, thread);
    machine_settle(inferior->machine);
}

/* ---- Writes ---- */

static void begin_edit(Inferior *inferior)
{
    history_edit(inferior->history);
    inferior->reverse.has_place = false;
    inferior->edits.any = true;
}

/* gdb is about to change a thread that it sees as a preview. The real lane must first catch up with
 * that, ahead of its siblings. */
static bool realize_preview(Inferior *inferior, GdbThread thread)
{
    const ReportedStop *entry = reported_find(&inferior->reported, thread);
    const Preview *preview = entry ? entry->preview : NULL;
    if (!preview || !preview->exact)
        return !preview;
    Lane lane = thread_find(inferior->machine, thread);
    const GArray *stores = inferior->reported.stores;
    for (guint i = 0; i < stores->len; i++) {
        const PreviewStore *store = &g_array_index(stores, PreviewStore, i);
        if (store->thread == thread)
            memory_poke(inferior->machine->memory, store->address, store->bytes, store->size);
    }
    copy_registers(inferior, lane.warp->cpu, preview->cpu, lane.lane);
    inferior->debug->move(lane.warp->cpu, lane.lane, preview->pc, 0);
    reported_open(&inferior->reported, thread, preview->pc)->told = true;
    return true;
}

bool edits_write_register(Inferior *inferior, GdbThread thread, unsigned number, uint64_t value,
                          GError **error)
{
    Edits *edits = &inferior->edits;
    Lane lane = thread_find(inferior->machine, thread);
    RegisterInfo info;
    uint64_t old = 0;
    if (!lane.warp)
        return error_set(error, ERROR_STATE, "this thread has exited");
    if (is_held_stale(inferior, thread))
        return error_set(error, ERROR_STATE,
                         "this lane has moved with its warp; "
                         "run 'maint flush register-cache' and try again");
    if (registers_read(inferior, thread, number, &old) && old == value)
        return true;
    if (!inferior->debug->register_info(inferior->machine->isa.xlen, number, &info) ||
        !info.writable)
        return error_set(error, ERROR_STATE, "this register is read-only");
    if (machine_is_device(inferior->machine) && machine_is_main(inferior->machine, lane.warp))
        return error_set(error, ERROR_STATE,
                         "this thread only stands for the host; choose a kernel's");
    if (host_side_has_moved_on(inferior))
        return error_set(
            error, ERROR_STATE,
            "the host has used this launch's results; continue to the last launch first");

    begin_edit(inferior);
    if (!realize_preview(inferior, thread))
        return error_set(error, ERROR_STATE,
                         "this lane waits for its sibling lanes to be reported; step it first");
    if (edits->thread != thread) {
        forget_writes(inferior);
        inferior->debug->complete_memory(lane.warp->cpu);
        edits->before = inferior->debug->copy(lane.warp->cpu);
        edits->thread = thread;
    }
    if (number == inferior->debug->pc)
        write_pc(inferior, thread, lane, value & ~(uint64_t)1);
    else
        inferior->debug->write_register(lane.warp->cpu, lane.lane, number, value);
    edits_note_read(inferior, thread);
    return true;
}

/* A previewed store to these bytes is made for real now. Otherwise it would come later, and
 * overwrite what gdb writes. */
static void realize_stores_to(Inferior *inferior, GuestAddr address, size_t size)
{
    const GArray *stores = inferior->reported.stores;
    for (guint i = 0; i < stores->len;) {
        PreviewStore store = g_array_index(stores, PreviewStore, i++);
        guint count = stores->len;
        if (store.address - address < size || address - store.address < store.size)
            realize_preview(inferior, store.thread);
        i = stores->len < count ? 0 : i;
    }
}

bool edits_write_memory(Inferior *inferior, GuestAddr address, const uint8_t *bytes, size_t size)
{
    Memory *memory = inferior->machine->memory;
    if (!memory_allows(memory, address, size, 0) || host_side_has_moved_on(inferior))
        return false;
    begin_edit(inferior);
    realize_stores_to(inferior, address, size);
    memory->version++; /* it may be code */
    return memory_poke(memory, address, bytes, size);
}
