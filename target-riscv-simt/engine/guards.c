/* The guards' handlers, and which instructions need one. guards.h explains them. */
#include "target-riscv-simt/engine/guards.h"

#include "target-riscv-simt/warp/machine_mode.h"

void guards_require(Engine *engine, unsigned guards)
{
    unsigned *required = &engine->leader->core.code.guards;
    engine->memory->version += (guards & ~*required) != 0;
    *required |= guards;
}

/* Runs the guarded instruction, unless it is illegal in some lanes. */
static Budget pass_unless(OP_PARAMS, LaneMask illegal)
{
    if (!illegal)
        return op[1].run(op + 1, cpu, budget);
    Engine *engine = cpu->engine;
    budget = engine->backend->find_handler(OP_ILLEGAL, false)(OP_ARGS);
    engine->event.fault.lanes = illegal;
    return budget;
}

static bool floats_are_dirty(const Cpu *cpu)
{
    return !(cpu->schedule.active.lanes & cpu_machine_mode(cpu)->not_dirty);
}

static G_NO_INLINE Budget check_floats(OP_PARAMS, bool changes_state)
{
    LaneMask off = machine_mode_floats_off(cpu);
    if (!off && changes_state)
        machine_mode_dirty_floats(cpu);
    return pass_unless(OP_ARGS, off);
}

static Budget guard_float_read(OP_PARAMS)
{
    return floats_are_dirty(cpu) ? pass_unless(OP_ARGS, 0) : check_floats(OP_ARGS, false);
}

static Budget guard_float_write(OP_PARAMS)
{
    return floats_are_dirty(cpu) ? pass_unless(OP_ARGS, 0) : check_floats(OP_ARGS, true);
}

static Budget guard_hart_id(OP_PARAMS)
{
    return pass_unless(OP_ARGS, machine_mode_users(cpu));
}

static Budget guard_wfi(OP_PARAMS)
{
    return pass_unless(OP_ARGS, machine_mode_users(cpu) & machine_mode_with_status(cpu, STATUS_TW));
}

/* mret and the other CSR accesses are carried out lane by lane, and make their own checks. */
Handler *guard_for(const Engine *engine, const Insn *insn)
{
    unsigned guards = engine->leader->core.code.guards;
    if ((guards & GUARD_FLOATS) && insn_uses_floats(insn))
        return insn_has(insn, KEEPS_FLOATS) ? guard_float_read : guard_float_write;
    if (!(guards & GUARD_USER_MODE))
        return NULL;
    if (insn_is_csr_access(insn) && insn->csr == CSR_MHARTID)
        return guard_hart_id;
    return insn->opcode == OP_wfi ? guard_wfi : NULL;
}
