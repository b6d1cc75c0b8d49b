/* Emits a fused run, with the stores of its results and the checks of its floats.
 *
 * The host's float unit gives RISC-V's results as long as it raises no flag but inexact, and makes
 * no NaN. That shows only when all groups are done. So a run with floats keeps backups of the rows
 * that it needs in order to start again in the interpreter. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

/* Where a run collects the lanes that meet its condition, are inexact, and have gone wrong. */
#define MEETING RDX
#define INEXACT RCX
#define WRONG RSI

void set_checkpoint(Builder *b)
{
    b->checkpoint = (Checkpoint){b->state, NULL, b->pc, b->issued};
    b->read_first = b->written = 0;
}

static bool has_wrong_lanes(const FloatChecks *floats)
{
    return floats->end_count || floats->wrong[0].unit || floats->wrong[1].unit;
}

/* One comparison looks for NaNs in two results. */
static void collect_float_checks(Builder *b)
{
    const FloatChecks *floats = &b->floats;
    for (unsigned i = 0; i < floats->end_count; i++) {
        Vector first = floats->ends[i], second = first;
        if (i + 1 < floats->end_count && floats->ends[i + 1].unit == first.unit)
            second = floats->ends[++i];
        vector_collect(b, WRONG,
                       vector_with_immediate(b, for_format(VCMPPS, first.unit), first, second,
                                             COMPARE_UNORDERED));
    }
    for (unsigned i = 0; i < 2; i++) {
        vector_collect(b, WRONG, floats->wrong[i]);
        vector_collect(b, INEXACT, floats->inexact[i]);
    }
}

/* A register that the run writes before it reads it needs no backup: the interpreter will write it
 * again. Returns the registers that have one. */
static RegisterSet store_results(Builder *b, bool may_fail)
{
    RegisterSet saved = 0;
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++) {
        Vector result = b->pending[reg];
        if (!result.unit)
            continue;
        Place home = home_of(b, reg, value_of(b, reg));
        if (may_fail && b->read_first >> reg & 1) {
            vector_write_row(b, backup_of(b, reg, result.unit),
                             vector_read_row(b, home, result.unit));
            saved |= (RegisterSet)1 << reg;
        }
        (value_of(b, reg)->form == IN_WORDS ? vector_write_row : vector_update_row)(b, home,
                                                                                    result);
    }
    return saved;
}

static void emit_run(Builder *b, HostRegister unwanted, bool is_hot)
{
    run_emit(&b->run, b->as, b->groups, DATA_MEMBER(spills), unwanted, is_hot);
}

static void retry_run_if(Builder *b, Condition condition, unsigned doubt, RegisterSet saved)
{
    Exit *exit = retry_if(b, condition, doubt);
    exit->first_suspect = b->checkpoint.pc;
    exit->undone = saved;
    if (saved)
        exit->undone_state = warp_runtime_keep(b->runtime, &b->state, sizeof b->state);
}

/* Clears the zero flag if an active lane is missing from the mask in RAX. */
static void test_missing_lanes(Builder *b)
{
    x86_vex(b->as, X86_ANDN, 8, RAX, RAX, CPU_MEMBER(schedule.active.lanes));
}

static void keep_active_lanes(Builder *b, HostRegister collected)
{
    if (b->lanes == FOR_ONE) {
        x86(b->as, X86_UNARY_GROUP, 8, UNARY_NEG, in_register(collected));
        x86_alu(b->as, ALU_SBB, 8, collected, in_register(collected));
    }
    x86_alu(b->as, ALU_AND, 8, collected, CPU_MEMBER(schedule.active.lanes));
}

/* The inexact flag is sticky, and most threads soon have it set. So the run has a copy that does
 * not work it out, and often no other. */
static void emit_rounding_run(Builder *b)
{
    Assembler *as = b->as;
    if (b->floats.uses_frm) {
        x86_move(as, 8, RAX, CPU_MEMBER(nearest[ROUND_DYNAMIC]));
        test_missing_lanes(b);
        retry_run_if(b, IF_NOT_EQUAL, DOUBT_FLOATS, 0);
    }
    if (b->floats.may_be_exact)
        x86_alu(as, ALU_XOR, 4, INEXACT, in_register(INEXACT));
    x86_move(as, 8, RAX, CPU_MEMBER(flags[INEXACT_BIT]));
    test_missing_lanes(b);
    if (!b->floats.may_be_exact) {
        retry_run_if(b, IF_NOT_EQUAL, DOUBT_INEXACT, 0);
        emit_run(b, INEXACT, true);
        return;
    }
    Label to_quick_copy = x86_jump(as, IF_EQUAL, NULL);
    emit_run(b, NO_REGISTER, false);
    keep_active_lanes(b, INEXACT);
    Label to_end = x86_jump(as, ALWAYS, NULL);
    x86_patch(as, to_quick_copy, as->next);
    emit_run(b, INEXACT, true);
    x86_patch(as, to_end, as->next);
}

static void emit_checked_run(Builder *b, RegisterSet saved)
{
    const FloatChecks *floats = &b->floats;
    if (has_wrong_lanes(floats))
        x86_alu(b->as, ALU_XOR, 4, WRONG, in_register(WRONG));
    if (floats->rounds)
        emit_rounding_run(b);
    else
        emit_run(b, NO_REGISTER, true);
    if (has_wrong_lanes(floats)) {
        keep_active_lanes(b, WRONG);
        retry_run_if(b, IF_NOT_EQUAL, DOUBT_FLOATS, saved);
    }
    if (floats->may_raise) {
        x86_vex(b->as, X86_VEX_MXCSR_GROUP, 4, MXCSR_STORE, 0, DATA_MEMBER(mxcsr));
        x86(b->as, X86_TEST_BYTE_IMMEDIATE, 4, 0, DATA_MEMBER(mxcsr));
        x86_bytes(b->as, MXCSR_EXCEPTIONS, 1);
        retry_run_if(b, IF_NOT_EQUAL, DOUBT_FLOATS, saved);
    }
    if (floats->may_be_exact)
        x86_alu_into(b->as, ALU_OR, 8, CPU_MEMBER(flags[INEXACT_BIT]), INEXACT);
}

static void note_stored(Builder *b, unsigned reg)
{
    const Value *before = &b->checkpoint.state.registers[reg];
    if (reg < FIRST_FLOAT && b->lanes == FOR_ONE)
        b->state.registers[reg] = unknown_value(FOR_ONE, reg);
    else if (reg >= FIRST_FLOAT && (before->is_stale || before->format != b->pending[reg].unit))
        mark_format(b, reg);
    b->pending[reg].unit = 0;
}

void flush_and_test(Builder *b, Vector condition)
{
    FloatChecks *floats = &b->floats;
    if (b->run.count) {
        b->run.last_in_order = b->run.count;
        collect_float_checks(b);
        vector_collect(b, MEETING, condition);
        RegisterSet saved = store_results(b, floats->may_raise || has_wrong_lanes(floats));
        if (condition.unit)
            x86_alu(b->as, ALU_XOR, 4, MEETING, in_register(MEETING));
        emit_checked_run(b, saved);
    }
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++) {
        if (b->pending[reg].unit)
            note_stored(b, reg);
    }
    if (condition.unit)
        keep_active_lanes(b, MEETING);
    memset(floats, 0, offsetof(FloatChecks, is_zero_when_off) + b->run.count + 1);
    run_clear(&b->run);
    b->scalar_count = 0;
    b->loads = false;
    set_checkpoint(b);
}

void flush(Builder *b)
{
    flush_and_test(b, (Vector){0});
}
