/* What a compiler tells the checker by hints; docs/simt-extension.md lists them. */
#include "emu/base/abi.h"
#include "emu/observe/check/checker.h"

static void note_arrays(Checker *checker, const Instruction *hint, LaneMask lanes)
{
    const Memory *memory = checker->machine->memory;
    Watch *watch = watch_of(checker, checker->machine->current);
    watch_follow_stacks(checker, watch, lanes);
    GuestAddr last = 0;
    FOR_EACH_LANE (lane, lanes) {
        GuestAddr start = checker_read_register(checker, lane, hint->reads[0]);
        uint64_t size = checker_read_register(checker, lane, hint->reads[1]);
        if (start < memory_program_end(memory) || start >= memory->size || size > memory->size)
            continue;
        pointers_note_array(watch, hint->reads[0], lane, start, size);
        if (start == last)
            continue;
        objects_mark(checker, start - RVSIMT_ARRAY_GAP, RVSIMT_ARRAY_GAP, MARK_POISON, true);
        objects_mark(checker, start + size, RVSIMT_ARRAY_GAP, MARK_POISON, true);
        last = start;
    }
}

ProbeVerdict hints_note(void *context, GuestAddr pc, LaneMask lanes)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    Instruction hint;
    if (checker_has_seen(checker) ||
        !machine->target->debug->decode(machine->memory, machine->isa.xlen, pc, &hint))
        return PROBE_CONTINUE;
    if (hint.reads[1])
        note_arrays(checker, &hint, lanes);
    else if (hint.reads[0])
        watch_of(checker, machine->current->block->warps)->unordered_spaces |=
            checker_read_register(checker, lanes_first(lanes), hint.reads[0]);
    else if (!findings_count(&checker->findings, FINDING_BAD_INDEX, pc, 0))
        findings_add(&checker->findings,
                     (FindingReport){FINDING_BAD_INDEX,
                                     {checker_action(checker, "indexing", lanes_first(lanes), pc)},
                                     NULL,
                                     "check it against the array's declared size"});
    return checker_verdict(checker);
}
