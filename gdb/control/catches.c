/* `catch nan` and `catch launch`. Both stop a lane before an instruction, as a breakpoint does. */
#include "emu/diagnostics/describe.h"
#include "gdb/control/inferior.h"

enum { LONGEST_PROLOGUE = 256 };

static bool is_frame_access(const Inferior *inferior, const Instruction *instruction)
{
    return instruction->base == inferior->debug->sp ||
           instruction->base == inferior->debug->frame_pointer;
}

/* Where the kernel's second line begins, since its arguments are not in place before. The entry, if
 * more than a prologue lies between. */
static GuestAddr body_of(const Inferior *inferior, GuestAddr entry)
{
    const Machine *machine = inferior->machine;
    unsigned first_line = debuginfo_source_line(machine->debug_info, entry).line;
    GuestAddr pc = entry;
    for (unsigned i = 0; i < LONGEST_PROLOGUE; i++) {
        Instruction instruction;
        unsigned line = debuginfo_source_line(machine->debug_info, pc).line;
        if (line && line != first_line)
            return pc;
        if (!machine_decode(machine, pc, &instruction) || instruction.jumps ||
            instruction.synchronous ||
            ((instruction.access & ACCESS_WRITE) && !is_frame_access(inferior, &instruction)))
            break;
        pc += instruction.length;
    }
    return entry;
}

static void on_launch(void *context)
{
    Inferior *inferior = context;
    Machine *machine = inferior->machine;
    const Launch *launch = machine_view_launch(machine);
    Catches *catches = &inferior->catches;
    catches->awaits_body = launch->kind == LAUNCH_GRID && !inferior->edits.calls;
    if (!catches->awaits_body)
        return;
    catches->body = body_of(inferior, launch->kernel.entry);
    probes_extend(&machine->probes, &inferior->forward.point_probe, catches->body);
}

void catches_arm(Inferior *inferior)
{
    Catches *catches = &inferior->catches;
    catches->has_met_nan &= points_break_at(&inferior->points, NAN_ADDRESS) != NULL;
    inferior->forward.point_probe.classes |= stray_nans_classes(inferior);
    if (!catches->enters_launch && !points_break_at(&inferior->points, LAUNCH_ADDRESS))
        return;
    catches->observer = (Observer){.launch_began = on_launch, .context = inferior};
    machine_add_observer(inferior->machine, &catches->observer);
    if (catches->awaits_body)
        probes_extend(&inferior->machine->probes, &inferior->forward.point_probe, catches->body);
}

void catches_disarm(Inferior *inferior)
{
    machine_remove_observer(inferior->machine, &inferior->catches.observer);
}

bool catches_launch_at(const Inferior *inferior, GuestAddr pc)
{
    const Catches *catches = &inferior->catches;
    const Machine *machine = inferior->machine;
    return catches->awaits_body && catches->body == pc && inferior->state == FORWARD &&
           !machine_is_main(machine, machine->current);
}

bool catches_stopped_for_nan(const Inferior *inferior)
{
    const GdbStop *stop = &inferior->last;
    Lane lane = thread_find(inferior->machine, stop->thread);
    return stop->kind == GDB_STOP_SIGNAL && stop->code == GDB_SIGNAL_NONE && lane.warp &&
           inferior->debug->nan_makers(inferior->machine->memory, lane.warp->cpu,
                                       (Path){lane_pc(inferior, lane), lane_bit(lane.lane)}, NULL);
}

static void announce_nan(const Inferior *inferior, Lane lane, GuestAddr pc, GString *text)
{
    const Machine *machine = inferior->machine;
    g_autoptr(GString) formula = g_string_new(NULL);
    if (inferior->debug->nan_makers(machine->memory, lane.warp->cpu,
                                    (Path){pc, lane_bit(lane.lane)}, formula))
        g_string_append_printf(text, "A NaN is about to come from %s in ", formula->str);
    else
        g_string_append(text, "A NaN from a maths function or a constant is about to be used in ");
    describe_thread(text, machine, lane.warp, lane.lane);
    g_string_append(text, ", at ");
    describe_place(text, machine, lane.warp, lane.lane, pc);
    g_string_append(text, ".\n");
}

void catches_announce(Inferior *inferior, const Hit *hit, GdbThread thread)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Lane lane = thread_find(inferior->machine, thread);
    if (catches_launch_at(inferior, hit->pc)) {
        inferior->catches.awaits_body = false;
        launch_view_headline(inferior->machine, text);
    }
    if (lane.warp && (hit->nans & lane_bit(lane.lane))) {
        inferior->catches.has_met_nan = true;
        announce_nan(inferior, lane, hit->pc, text);
    }
    gdbstub_print(inferior->stub, text->str);
}
