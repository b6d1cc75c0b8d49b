/* Traps into a bare-metal program's handler, and the return. There are no interrupts. */
#include "target-riscv-simt/engine/guards.h"
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/flow.h"
#include "target-riscv-simt/warp/machine_mode.h"

typedef enum {
    CAUSE_FETCH = 1,
    CAUSE_ILLEGAL,
    CAUSE_BREAKPOINT,
    CAUSE_MISALIGNED_LOAD,
    CAUSE_LOAD,
    CAUSE_MISALIGNED_STORE,
    CAUSE_STORE,
    CAUSE_USER_CALL,
    CAUSE_MACHINE_CALL = 11,
    CAUSE_NONE,
} TrapCause;

static TrapCause cause_of(const Event *event, const Insn *insn, bool in_user_mode)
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
        return insn_has(insn, STORES) ? CAUSE_MISALIGNED_STORE : CAUSE_MISALIGNED_LOAD;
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
        flow_step(cpu, engine->core.counters, paths, count, 0);
}

/* An access that lies only partly in memory is blamed on the part that does not. */
static GuestAddr first_refused(const Engine *engine, GuestAddr start, unsigned size,
                               unsigned access)
{
    for (unsigned offset = 0; offset < size; offset++) {
        if (!memory_allows(engine->memory, start + offset, 1, access))
            return wrap_to_xlen(start + offset, engine->xlen);
    }
    return start;
}

static uint64_t trap_value(const Engine *engine, const Cpu *cpu, unsigned lane, TrapCause cause,
                           const Insn *insn)
{
    GuestAddr pc = cpu_machine_csrs(cpu, lane)[MACHINE_EPC];
    GuestAddr address = wrap_to_xlen(
        cpu_integer(cpu, insn->rs1.number, lane) + (uint64_t)insn->immediate, cpu->xlen);
    switch (cause) {
    case CAUSE_FETCH:
        return first_refused(engine, pc, sizeof insn->bits, ACCESS_EXECUTE);
    case CAUSE_BREAKPOINT:
        return pc;
    case CAUSE_ILLEGAL:
        return insn->bits;
    case CAUSE_MISALIGNED_LOAD:
    case CAUSE_MISALIGNED_STORE:
        return address;
    case CAUSE_LOAD:
    case CAUSE_STORE:
        return first_refused(engine, address, insn_access_size(insn),
                             cause == CAUSE_LOAD ? ACCESS_READ : ACCESS_WRITE);
    default:
        return 0;
    }
}

static void enter_handler(Cpu *cpu, unsigned lane, const Event *event, const Insn *insn,
                          const Engine *engine)
{
    uint64_t *csrs = cpu_machine_csrs(cpu, lane), status = csrs[MACHINE_STATUS];
    bool in_user_mode = csrs[MACHINE_IN_USER_MODE];
    TrapCause cause = cause_of(event, insn, in_user_mode);
    csrs[MACHINE_EPC] = event->path.pc;
    csrs[MACHINE_CAUSE] = cause;
    csrs[MACHINE_TVAL] = trap_value(engine, cpu, lane, cause, insn);
    csrs[MACHINE_STATUS] = (status & ~(uint64_t)(STATUS_MIE | STATUS_MPIE | STATUS_MPP)) |
                           (status & STATUS_MIE ? STATUS_MPIE : 0) |
                           (in_user_mode ? 0 : STATUS_MPP);
    csrs[MACHINE_IN_USER_MODE] = false;
}

/* A fault at the handler's own first instruction would only repeat. */
static bool can_trap(const Cpu *cpu, unsigned lane, GuestAddr pc, GuestAddr handler)
{
    return handler && (handler != pc || cpu_machine_csrs(cpu, lane)[MACHINE_IN_USER_MODE]);
}

/* The instruction was issued, but retires in no lane. */
static void leave_unretired(Cpu *cpu, LaneMask lanes)
{
    FOR_EACH_LANE (lane, lanes)
        cpu->missed[lane]++;
}

bool trap_enter(Engine *engine, Cpu *cpu, const Event *event)
{
    LaneMask lanes = event->kind == EVENT_FAULT ? event->fault.lanes : event->path.lanes;
    GuestAddr pcs[MAX_LANES];
    Insn insn = {0};
    bool fetched = insn_fetch(engine->memory, event->path.pc, cpu->xlen, &insn);
    if (cause_of(event, &insn, false) == CAUSE_NONE ||
        (cpu->mechanism->nesting && lanes != event->path.lanes))
        return false;
    FOR_EACH_LANE (lane, event->path.lanes) {
        GuestAddr handler = cpu_machine_csrs(cpu, lane)[MACHINE_TVEC] & ~(GuestAddr)3;
        pcs[lane] = lanes & lane_bit(lane) ? handler : event->path.pc;
        if ((lanes & lane_bit(lane)) && !can_trap(cpu, lane, event->path.pc, handler))
            return false;
    }
    FOR_EACH_LANE (lane, lanes)
        enter_handler(cpu, lane, event, &insn, engine);
    if (fetched)
        leave_unretired(cpu, event->path.lanes);
    scatter(cpu, engine, pcs);
    return true;
}

static void leave_handler(Cpu *cpu, unsigned lane, Engine *engine)
{
    uint64_t *csrs = cpu_machine_csrs(cpu, lane), status = csrs[MACHINE_STATUS];
    bool to_user_mode = !(status & STATUS_MPP);
    uint64_t cleared = STATUS_MIE | STATUS_MPP | (to_user_mode ? STATUS_MPRV : 0);
    csrs[MACHINE_IN_USER_MODE] = to_user_mode;
    csrs[MACHINE_STATUS] =
        (status & ~cleared) | STATUS_MPIE | (status & STATUS_MPIE ? STATUS_MIE : 0);
    if (to_user_mode)
        guards_require(engine, GUARD_USER_MODE);
}

bool trap_return(const Op *op, Cpu *cpu, Engine *engine)
{
    GuestAddr pcs[MAX_LANES];
    LaneMask denied =
        cpu->machine_csrs_offset ? machine_mode_users(cpu) : cpu->schedule.active.lanes;
    if (denied)
        return raise_fault(
            op, cpu, engine,
            (Fault){.kind = FAULT_ILLEGAL_INSTRUCTION, .lanes = denied, .address = op->pc});
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        pcs[lane] = cpu_machine_csrs(cpu, lane)[MACHINE_EPC];
        leave_handler(cpu, lane, engine);
    }
    scatter(cpu, engine, pcs);
    return false;
}
