/* Machine mode's CSRs, on a hart that also has user mode, but no interrupts, protection entries or
 * triggers. The specification lets the CSRs of those be zero. */
#include "target-riscv-simt/warp/machine_mode.h"

#define LETTER(letter) ((uint64_t)1 << ((letter) - 'A'))
#define STATUS_UXL_64 ((uint64_t)2 << 32)

enum { MACHINE_INTERRUPTS = 0x888 }; /* software, timer and external */

/* The CSRs that just keep some of their bits. */
static const struct {
    unsigned number, slot;
    uint64_t writable;
} plain_csrs[] = {
    {CSR_MIE, MACHINE_IE, MACHINE_INTERRUPTS},
    {CSR_MTVEC, MACHINE_TVEC, ~(uint64_t)2}, /* modes 2 and 3 are reserved */
    {CSR_MSCRATCH, MACHINE_SCRATCH, UINT64_MAX},
    {CSR_MEPC, MACHINE_EPC, ~(uint64_t)1},
    {CSR_MCAUSE, MACHINE_CAUSE, UINT64_MAX},
    {CSR_MTVAL, MACHINE_TVAL, UINT64_MAX},
    {CSR_MCOUNTEREN, MACHINE_COUNTEREN, UINT32_MAX},
    {CSR_MENVCFG, MACHINE_ENVCFG, ENVCFG_CBIE | ENVCFG_CBCFE | ENVCFG_CBZE},
    {CSR_MCOUNTINHIBIT, MACHINE_COUNTINHIBIT, 1 << COUNTER_CYCLE | 1 << COUNTER_INSTRET},
};

/* mstatus.FS starts as Dirty: programs without start-up code need floats to be on, and Dirty is the
 * one state that needs no guards. */
void machine_mode_reset(Cpu *cpu)
{
    MachineMode *mode = cpu_machine_mode(cpu);
    mode->not_dirty = 0;
    memset(cpu->missed, 0, sizeof cpu->missed); /* traps add to it */
    memset(mode->csrs, 0, cpu->width * sizeof *mode->csrs);
    for (unsigned lane = 0; lane < cpu->width; lane++)
        mode->csrs[lane][MACHINE_STATUS] = STATUS_FS;
}

static LaneMask lanes_with(const Cpu *cpu, unsigned slot, uint64_t bits)
{
    LaneMask lanes = 0;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        lanes |= cpu_machine_csrs(cpu, lane)[slot] & bits ? lane_bit(lane) : 0;
    return lanes;
}

LaneMask machine_mode_users(const Cpu *cpu)
{
    return lanes_with(cpu, MACHINE_IN_USER_MODE, true);
}

LaneMask machine_mode_users_without(const Cpu *cpu, unsigned envcfg_bit)
{
    return machine_mode_users(cpu) & ~lanes_with(cpu, MACHINE_ENVCFG, envcfg_bit);
}

LaneMask machine_mode_with_status(const Cpu *cpu, uint64_t any_of_bits)
{
    return lanes_with(cpu, MACHINE_STATUS, any_of_bits);
}

LaneMask machine_mode_floats_off(const Cpu *cpu)
{
    LaneMask suspects = cpu->schedule.active.lanes & cpu_machine_mode(cpu)->not_dirty;
    return suspects ? suspects & ~machine_mode_with_status(cpu, STATUS_FS) : 0;
}

LaneMask machine_mode_denied(const Cpu *cpu, unsigned csr)
{
    if (csr_is_float(csr))
        return machine_mode_floats_off(cpu);
    if (csr_is_machine_level(csr))
        return machine_mode_users(cpu);
    return machine_mode_users(cpu) &
           ~lanes_with(cpu, MACHINE_COUNTEREN, (uint64_t)1 << csr_counter(csr));
}

void machine_mode_dirty_floats(Cpu *cpu)
{
    MachineMode *mode = cpu_machine_mode(cpu);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes & mode->not_dirty)
        mode->csrs[lane][MACHINE_STATUS] |= STATUS_FS;
    mode->not_dirty &= ~cpu->schedule.active.lanes;
}

/* Without float registers, FS reads as zero. That does not turn Zfinx off, so it stays Dirty, out
 * of sight. */
static uint64_t hidden_status(const Cpu *cpu)
{
    return cpu->isa.floats_in_integers || !isa_has(&cpu->isa, EXTENSION_F) ? STATUS_FS : 0;
}

static uint64_t read_status(const Cpu *cpu, unsigned lane)
{
    uint64_t status = cpu_machine_csrs(cpu, lane)[MACHINE_STATUS] & ~hidden_status(cpu);
    uint64_t some_dirty = (status & STATUS_FS) == STATUS_FS;
    return status | some_dirty << (cpu->xlen - 1) | (cpu->xlen == 64 ? STATUS_UXL_64 : 0);
}

static void write_status(Cpu *cpu, unsigned lane, uint64_t value)
{
    MachineMode *mode = cpu_machine_mode(cpu);
    uint64_t *status = &mode->csrs[lane][MACHINE_STATUS];
    bool names_a_mode = !(value & STATUS_MPP) || (value & STATUS_MPP) == STATUS_MPP;
    uint64_t writable = STATUS_MIE | STATUS_MPIE | STATUS_FS | STATUS_MPRV | STATUS_TW |
                        (names_a_mode ? STATUS_MPP : 0);
    *status = (*status & ~writable) | (value & writable) | hidden_status(cpu);
    mode->not_dirty &= ~lane_bit(lane);
    if ((*status & STATUS_FS) != STATUS_FS)
        mode->not_dirty |= lane_bit(lane);
}

/* X stands for the SIMT extension. */
static uint64_t read_isa(const Isa *isa)
{
    bool has_b =
        isa_has(isa, EXTENSION_ZBA) && isa_has(isa, EXTENSION_ZBB) && isa_has(isa, EXTENSION_ZBS);
    uint64_t letters = isa_letters(isa) | (has_b ? LETTER('B') : 0) | LETTER('U') | LETTER('X');
    return (uint64_t)(isa->xlen / 32) << (isa->xlen - 2) | letters;
}

uint64_t machine_mode_read(const Cpu *cpu, unsigned csr, unsigned lane)
{
    if (csr == CSR_MSTATUS)
        return read_status(cpu, lane);
    if (csr == CSR_MISA)
        return read_isa(&cpu->isa);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_csrs); i++) {
        if (plain_csrs[i].number == csr)
            return cpu_machine_csrs(cpu, lane)[plain_csrs[i].slot];
    }
    return 0;
}

void machine_mode_write(Cpu *cpu, unsigned csr, unsigned lane, uint64_t value)
{
    if (csr == CSR_MSTATUS)
        write_status(cpu, lane, value);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_csrs); i++) {
        if (plain_csrs[i].number == csr)
            cpu_machine_csrs(cpu, lane)[plain_csrs[i].slot] = value & plain_csrs[i].writable;
    }
}
