/* The probe on instructions that access no memory, but make pointers or calls. */
#include "emu/observe/check/checker.h"

bool steps_select(void *context, GuestAddr pc)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    ValueFlow flow = machine->target->debug->value_flow(machine->memory, machine->isa.xlen, pc);
    if (flow.kind == FLOW_JUMP)
        return flow.first || calls_is_tail_call(checker, pc, (GuestAddr)flow.constant);
    return flow.kind == FLOW_CALL ||
           (checker->follows_origins && flow.kind != FLOW_NONE && !flow.is_passing &&
            !(checker->fixed_registers >> flow.result & 1));
}

ProbeVerdict steps_note(void *context, GuestAddr pc, LaneMask lanes)
{
    Checker *checker = context;
    if (checker_is_replaying(checker))
        return PROBE_CONTINUE;
    Step *step = code_step(checker, pc);
    Watch *watch = watch_of(checker, checker->machine->current);
    if (step->flow.kind == FLOW_JUMP)
        calls_note_jump(checker, watch, step, lanes);
    else if (step->flow.kind == FLOW_CALL)
        calls_note_call(checker, watch, lanes);
    if (step->flow.result && checker->follows_origins)
        pointers_follow(checker, watch, step, lanes);
    return PROBE_CONTINUE;
}
