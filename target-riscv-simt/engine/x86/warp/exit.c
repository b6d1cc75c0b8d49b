#include "target-riscv-simt/engine/x86/warp/builder.h"

static void charge(Builder *b, const Exit *exit)
{
    if (exit->kind == EXIT_HANDLED)
        x86_move(b->as, 8, BUDGET, in_register(RDX));
    else if (exit->uncharged)
        x86_alu_constant(b->as, ALU_SUB, 8, in_register(BUDGET), (int32_t)exit->uncharged);
}

static void restore_backups(Builder *b, const Exit *exit)
{
    FOR_EACH_LANE (reg, exit->undone) {
        const Value *value = &exit->undone_state->registers[reg];
        unsigned unit = home_unit(b, reg, value);
        vector_write_row(b, home_of(b, reg, value),
                         vector_read_row(b, backup_of(b, reg, unit), unit));
    }
}

static void redirect(Exit *exit, Label code)
{
    exit->code = code;
    x86_patch(&exit->runtime->base->as, exit->jump_end, code);
}

Label exit_prepare(Exit *exit)
{
    g_autoptr(Builder) b = builder_new(exit->runtime, exit->lanes, exit->state);
    redirect(exit, b->as->next);
    charge(b, exit);
    restore_backups(b, exit);
    settle(b, ~(RegisterSet)0);
    x86_move_constant(b->as, RAX, (uintptr_t)exit);
    x86_jump(b->as, ALWAYS, exit->runtime->leave);
    return exit->code;
}

WarpState exit_context(const Exit *exit)
{
    WarpState context = *exit->state;
    state_make_context(&context);
    for (unsigned reg = 0; reg < FIRST_FLOAT && exit->lanes == FOR_ONE; reg++)
        context.registers[reg].is_stale = false;
    return context;
}

WarpState exit_sequel_context(const Exit *exit)
{
    WarpState context = exit_context(exit);
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++)
        context.registers[reg].is_stale = false;
    return context;
}

/* Goes to the exit's former code unless it leads to `target`, and the mechanism need not know. */
static void check_target(Builder *b, const Exit *exit, GuestAddr target)
{
    if (exit->kind == EXIT_RETIRED)
        return;
    if (exit->kind == EXIT_INDIRECT || b->lanes != FOR_ALL)
        x86_move_constant(b->as, RAX, target);
    if (exit->kind == EXIT_INDIRECT) {
        x86_alu(b->as, ALU_CMP, 8, RAX, in_register(RDX));
        x86_jump(b->as, IF_NOT_EQUAL, exit->code);
    }
    if (b->lanes != FOR_ALL) {
        x86_alu(b->as, ALU_CMP, 8, RAX, CPU_MEMBER(schedule.limit));
        x86_jump(b->as, IF_ABOVE_OR_EQUAL, exit->code);
        x86_alu(b->as, ALU_CMP, 8, RAX, CPU_MEMBER(schedule.floor));
        x86_jump(b->as, IF_BELOW_OR_EQUAL, exit->code);
    }
}

void exit_link(Exit *exit, GuestAddr target, Label code, const WarpState *context)
{
    g_autoptr(Builder) b = builder_new(exit->runtime, exit->lanes, exit->state);
    Label start = b->as->next;
    check_target(b, exit, target);
    charge(b, exit);
    RegisterSet needed_in_cpu = 0;
    for (unsigned reg = 0; reg < GUEST_REGISTERS; reg++)
        needed_in_cpu |= (RegisterSet)!context->registers[reg].is_stale << reg;
    settle(b, needed_in_cpu);
    x86_jump(b->as, ALWAYS, code);
    redirect(exit, start);
}
