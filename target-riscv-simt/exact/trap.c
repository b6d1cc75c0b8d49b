/* As much of machine mode as bare-metal start-up code and test suites use: traps into a handler,
 * and the return. There are no interrupts, and user mode may do all that machine mode may. */
#include "target-riscv-simt/exact/exact.h"
#include "target-riscv-simt/flow.h"
#include "target-riscv-simt/machine_mode.h"

enum { STATUS_IE = 1 << 3, STATUS_PREVIOUS_IE = 1 << 7, STATUS_PREVIOUS_MODE = 3 << 11 };

typedef enum {
    CAUSE_FETCH = 1,
    CAUSE_ILLEGAL,
    CAUSE_BREAKPOINT,
    CAUSE_LOAD = 5,
    CAUSE_MISALIGNED_STORE,
    CAUSE_STORE,
    CAUSE_USER_CALL,
    CAUSE_MACHINE_CALL = 11,
    CAUSE_NONE,
} Cause;

static Cause cause_of(const Event *event, bool in_user_mode)
{
    if (event->kind == EVENT_SYSCALL)
        return in_user_mode ? CAUSE_USER_CALL : CAUSE_MACHINE_CALL;
    switch (event->fault.kind) {
    case FAULT_FETCH:
        return CAUSE_FETCH;
    case FAULT_ILLEGAL_INSTRUCTION:
    case FAULT_BAD_ROUNDING_MODE:
        return CAUSE_ILLEGAL;
    case FAULT_BREAKPOINT:
        return CAUSE_BREAKPOINT;
    case FAULT_LOAD:
        return CAUSE_LOAD;
    case FAULT_MISALIGNED_ATOMIC:
        return CAUSE_MISALIGNED_STORE;
    case FAULT_STORE:
        return CAUSE_STORE;
    default:
        return CAUSE_NONE;
    }
}

/* Each active lane goes to its own PC. */
static void scatter(Cpu *cpu, Engine *engine, const GuestAddr pcs[MAX_LANES])
{
    Path paths[MAX_LANES];
    unsigned count = 0;
    for (LaneMask left = cpu->schedule.active.lanes; left; left &= ~paths[count++].lanes) {
        paths[count] = (Path){pcs[lanes_first(left)], 0};
        FOR_EACH_LANE (lane, left)
            paths[count].lanes |= (LaneMask)(pcs[lane] == paths[count].pc) << lane;
    }
    if (count > 1 && cpu->mechanism->nesting)
        raise_fault(&(Op){.pc = cpu->schedule.active.pc}, cpu, engine,
                    (Fault){.kind = FAULT_DIVERGENCE, .lanes = cpu->schedule.active.lanes});
    else
        flow_step(cpu, engine->counters, paths, count, 0);
}

static uint64_t trap_value(const Engine *engine, const Cpu *cpu, unsigned lane, Cause cause,
                           GuestAddr pc)
{
    Insn insn = {0};
    insn_fetch(engine->memory, pc, cpu->xlen, &insn);
    switch (cause) {
    case CAUSE_FETCH:
    case CAUSE_BREAKPOINT:
        return pc;
    case CAUSE_ILLEGAL:
        return insn.bits;
    case CAUSE_LOAD ... CAUSE_STORE:
        return wrap_to_xlen(cpu_integer(cpu, insn.rs1.number, lane) + (uint64_t)insn.immediate,
                            cpu->xlen);
    default:
        return 0;
    }
}

static void enter_handler(Cpu *cpu, unsigned lane, const Event *event, Engine *engine)
{
    uint64_t *csrs = cpu_machine_csrs(cpu, lane), status = csrs[MACHINE_STATUS];
    bool in_user_mode = csrs[MACHINE_IN_USER_MODE];
    Cause cause = cause_of(event, in_user_mode);
    csrs[MACHINE_EPC] = event->path.pc;
    csrs[MACHINE_CAUSE] = cause;
    csrs[MACHINE_TVAL] = trap_value(engine, cpu, lane, cause, event->path.pc);
    csrs[MACHINE_STATUS] =
        (status & ~(uint64_t)(STATUS_IE | STATUS_PREVIOUS_IE | STATUS_PREVIOUS_MODE)) |
        (status & STATUS_IE ? STATUS_PREVIOUS_IE : 0) | (in_user_mode ? 0 : STATUS_PREVIOUS_MODE);
    csrs[MACHINE_IN_USER_MODE] = false;
}

bool trap_enter(Engine *engine, Cpu *cpu, const Event *event)
{
    LaneMask lanes = event->kind == EVENT_FAULT ? event->fault.lanes : event->path.lanes;
    GuestAddr pcs[MAX_LANES];
    if (cause_of(event, false) == CAUSE_NONE ||
        (cpu->mechanism->nesting && lanes != event->path.lanes))
        return false;
    FOR_EACH_LANE (lane, event->path.lanes) {
        GuestAddr handler = cpu_machine_csrs(cpu, lane)[MACHINE_TVEC] & ~(GuestAddr)3;
        pcs[lane] = lanes & lane_bit(lane) ? handler : event->path.pc;
        if ((lanes & lane_bit(lane)) && (!handler || handler == event->path.pc))
            return false;
    }
    FOR_EACH_LANE (lane, lanes)
        enter_handler(cpu, lane, event, engine);
    scatter(cpu, engine, pcs);
    return true;
}

bool trap_return(const Op *op, Cpu *cpu, Engine *engine)
{
    GuestAddr pcs[MAX_LANES];
    if (!cpu->machine_csrs_offset)
        return system_illegal(op, cpu, engine);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        uint64_t *csrs = cpu_machine_csrs(cpu, lane), status = csrs[MACHINE_STATUS];
        pcs[lane] = csrs[MACHINE_EPC] & ~(GuestAddr)1;
        csrs[MACHINE_IN_USER_MODE] = !(status & STATUS_PREVIOUS_MODE);
        csrs[MACHINE_STATUS] = (status & ~(uint64_t)(STATUS_IE | STATUS_PREVIOUS_MODE)) |
                               STATUS_PREVIOUS_IE | (status & STATUS_PREVIOUS_IE ? STATUS_IE : 0);
    }
    scatter(cpu, engine, pcs);
    return false;
}
