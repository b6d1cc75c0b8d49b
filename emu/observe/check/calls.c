/* Remembers tail calls, which leave no frame, so that a backtrace can show them. */
#include "emu/observe/check/checker.h"

bool calls_is_tail_call(const Checker *checker, GuestAddr pc, GuestAddr target)
{
    DebugInfo *info = checker->machine->debug_info;
    GuestAddr start, end;
    return debuginfo_extent(info, target, &start, &end) && start == target &&
           pc - start >= end - start && !strstr(debuginfo_symbol(info, target), ".cold");
}

/* A tail call has returned once sp lies above it, or at it for a new call. */
static void drop_returned(Watch *watch, LaneMask lanes, const uint64_t *sps, bool is_calling)
{
    unsigned count = 0;
    for (TailCall *call = watch->tail_calls; call < watch->tail_calls + watch->tail_call_count;
         call++) {
        LaneMask returned = 0;
        FOR_EACH_LANE (lane, lanes & call->lanes)
            returned |=
                (LaneMask)((int64_t)(sps[lane] - watch->stacks[lane].top) + is_calling > call->sp)
                << lane;
        if (call->lanes &= ~returned)
            watch->tail_calls[count++] = *call;
    }
    watch->tail_call_count = count;
}

void calls_note_call(Checker *checker, Watch *watch, LaneMask lanes)
{
    const DebugTarget *debug = checker->machine->target->debug;
    uint64_t sps[MAX_LANES];
    if (!watch->tail_call_count)
        return;
    debug->read_row(checker->machine->current->cpu, debug->sp, sps);
    drop_returned(watch, lanes, sps, true);
}

static LaneMask tail_calling_lanes(Checker *checker, Step *step, LaneMask lanes)
{
    uint64_t bases[MAX_LANES];
    LaneMask found = 0;
    if (step->flow.first)
        checker->machine->target->debug->read_row(checker->machine->current->cpu, step->flow.first,
                                                  bases);
    FOR_EACH_LANE (lane, step->flow.first ? lanes : 1) {
        GuestAddr target = (step->flow.first ? bases[lane] : 0) + (uint64_t)step->flow.constant;
        if (target != step->last_target)
            step->was_tail_call = calls_is_tail_call(checker, step->pc, step->last_target = target);
        found |= !step->was_tail_call ? 0 : step->flow.first ? lane_bit(lane) : lanes;
    }
    return found;
}

void calls_note_jump(Checker *checker, Watch *watch, Step *step, LaneMask lanes)
{
    const DebugTarget *debug = checker->machine->target->debug;
    const Cpu *cpu = checker->machine->current->cpu;
    uint64_t sps[MAX_LANES], returns[MAX_LANES];
    if (!(lanes = tail_calling_lanes(checker, step, lanes)))
        return;
    debug->read_row(cpu, debug->sp, sps);
    debug->read_row(cpu, debug->return_address, returns);
    drop_returned(watch, lanes, sps, false);
    while (lanes) {
        unsigned first = lanes_first(lanes);
        TailCall call = {lanes, step->pc, returns[first],
                         (int64_t)(sps[first] - watch->stacks[first].top), step->is_users};
        FOR_EACH_LANE (lane, lanes) {
            if (returns[lane] != call.return_address ||
                (int64_t)(sps[lane] - watch->stacks[lane].top) != call.sp)
                call.lanes &= ~lane_bit(lane);
        }
        watch->tail_call_count = MIN(watch->tail_call_count + 1, MAX_TAIL_CALLS);
        watch->tail_calls[watch->tail_call_count - 1] = call;
        lanes &= ~call.lanes;
    }
}

GuestAddr calls_site(const Watch *watch, unsigned lane, GuestAddr return_address)
{
    for (unsigned i = watch->tail_call_count; i-- > 0;) {
        const TailCall *call = &watch->tail_calls[i];
        if (call->lanes & lane_bit(lane) && call->return_address == return_address &&
            call->is_users)
            return call->pc;
    }
    return return_address - 1;
}

/* The function that made the call, after those that are inlined into it. */
static void append_caller(GArray *frames, const Machine *machine, const TailCall *call,
                          const uint64_t *registers)
{
    g_autoptr(GArray) all = debuginfo_backtrace(machine->debug_info, machine->memory, call->pc,
                                                registers, MAX_SHOWN_FRAMES);
    for (guint i = 0; i < all->len; i++) {
        Frame frame = g_array_index(all, Frame, i);
        frame.pc++; /* a caller's lies after its call */
        g_array_append_val(frames, frame);
        if (!frame.inlined)
            break;
    }
}

GArray *calls_backtrace(void *context, const Warp *warp, unsigned lane, GuestAddr pc)
{
    enum { MAX_FRAMES = 32 };
    Checker *checker = context;
    const Machine *machine = checker->machine;
    const Watch *watch = watch_of(checker, warp);
    uint64_t registers[UNWIND_REGISTERS];
    machine->target->read_registers(warp->cpu, lane, registers);
    g_autoptr(GArray) stacked =
        debuginfo_backtrace(machine->debug_info, machine->memory, pc, registers, MAX_FRAMES);
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    unsigned left = watch->tail_call_count;
    for (guint i = 0; i < stacked->len; i++) {
        const Frame *frame = &g_array_index(stacked, Frame, i);
        GuestAddr back = i + 1 < stacked->len ? frame[1].pc : warp->block->kernel->return_address;
        g_array_append_vals(frames, frame, 1);
        for (unsigned each = frame->inlined ? 0 : left; each-- > 0;) {
            const TailCall *call = &watch->tail_calls[each];
            if (call->lanes & lane_bit(lane) && call->return_address == back)
                append_caller(frames, machine, &watch->tail_calls[left = each], registers);
        }
    }
    return frames;
}
