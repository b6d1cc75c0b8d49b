/* Reads and writes the registers of one lane. */
#include <inttypes.h>

#include "emu/cpu/commit.h"
#include "tools/lib/warps.h"

G_STATIC_ASSERT(RVSIMT_PC == REGISTER_PC && RVSIMT_F(0) == REGISTER_F0 &&
                RVSIMT_CSR(0) == REGISTER_CSR0);

static rvsimt_status find_lane(const Session *session, uint64_t number, unsigned lane, Cpu **cpu)
{
    Warp *warp;
    rvsimt_status status = find_live_warp(session, number, &warp);
    if (status)
        return status;
    const Machine *machine = session_machine(session);
    if (lane >= machine_width(machine, warp))
        return fail(RVSIMT_ERROR_ARGUMENT, "there is no lane %u; this warp's last is %u", lane,
                    machine_width(machine, warp) - 1);
    if (!(warp->live & lane_bit(lane)))
        return fail(RVSIMT_ERROR_STATE, "lane %u has no live thread; name another", lane);
    /* The engine fills thread-local storage when the guest first reads tp. From now on, a pointer
     * to it may get out in another way. */
    machine->target->debug->complete_memory(warp->cpu);
    *cpu = warp->cpu;
    return RVSIMT_OK;
}

/* `problem` is what is wrong if the number does name a CSR. */
static rvsimt_status refuse(const Machine *machine, unsigned number, const char *problem)
{
    unsigned csr = number - REGISTER_CSR0;
    const CommitTarget *target = machine->target->debug->commits;
    const char *name = csr < CSR_NUMBERS ? target->csr_name(csr, machine->isa.xlen) : NULL;
    if (name)
        return fail(RVSIMT_ERROR_ARGUMENT, "%s %s, or is only for bare-metal programs", name,
                    problem);
    return fail(RVSIMT_ERROR_ARGUMENT,
                "there is no register %u; use RVSIMT_X, RVSIMT_PC, RVSIMT_F, or RVSIMT_CSR with a "
                "CSR that rvsimt has",
                number);
}

rvsimt_status rvsimt_read_register(rvsimt_machine *handle, uint64_t warp, unsigned lane,
                                   unsigned number, uint64_t *value)
{
    ENTER(session, handle);
    Cpu *cpu = NULL;
    rvsimt_status status = value ? find_lane(session, warp, lane, &cpu) : fail_null("value");
    if (status)
        return status;
    const Machine *machine = session_machine(session);
    const DebugTarget *debug = machine->target->debug;
    bool is_known = number < REGISTER_CSR0
                        ? debug->read_register(cpu, lane, number, value)
                        : debug->commits->read_csr(cpu, lane, number - REGISTER_CSR0, value);
    return is_known ? RVSIMT_OK
                    : refuse(machine, number, "has a value only when the guest reads it");
}

static rvsimt_status write_pc(const Machine *machine, Cpu *cpu, unsigned lane, uint64_t value)
{
    const DebugTarget *debug = machine->target->debug;
    GuestAddr pc = machine->isa.xlen == 32 ? (uint32_t)value : value;
    if (pc % 2)
        return fail(RVSIMT_ERROR_ARGUMENT, "a PC must be even, and 0x%" PRIx64 " is not", pc);
    if (pc != debug->path_of(cpu, lane).pc)
        debug->move(cpu, lane, pc, 0);
    return RVSIMT_OK;
}

rvsimt_status rvsimt_write_register(rvsimt_machine *handle, uint64_t warp, unsigned lane,
                                    unsigned number, uint64_t value)
{
    ENTER(session, handle);
    Cpu *cpu = NULL;
    rvsimt_status status = check_not_debugged(session);
    if (status || (status = find_lane(session, warp, lane, &cpu)))
        return status;
    const Machine *machine = session_machine(session);
    const DebugTarget *debug = machine->target->debug;
    if (number == REGISTER_PC)
        return write_pc(machine, cpu, lane, value);
    if (number < REGISTER_CSR0)
        debug->write_register(cpu, lane, number, value);
    else if (!debug->commits->write_csr(cpu, lane, number - REGISTER_CSR0, value))
        return refuse(machine, number, "is read-only");
    return RVSIMT_OK;
}
