/* Computes each lane's cycle and instret from the warp's count of instructions. */
#include "target-riscv-simt/warp/counters.h"

#include "target-riscv-simt/warp/machine_mode.h"

static unsigned slot_of(unsigned counter)
{
    return counter == COUNTER_CYCLE ? MACHINE_CYCLE : MACHINE_INSTRET;
}

/* What the counter adds to its slot. */
static uint64_t running_count(const Cpu *cpu, unsigned counter, unsigned lane, uint64_t issued)
{
    if (cpu->machine_csrs_offset &&
        (cpu_machine_csrs(cpu, lane)[MACHINE_COUNTINHIBIT] >> counter & 1))
        return 0;
    return counter == COUNTER_CYCLE ? issued : issued - cpu->missed[lane];
}

uint64_t counter_read(const Cpu *cpu, unsigned counter, unsigned lane, uint64_t issued)
{
    uint64_t base = cpu->machine_csrs_offset ? cpu_machine_csrs(cpu, lane)[slot_of(counter)] : 0;
    return base + running_count(cpu, counter, lane, issued);
}

void counter_write(Cpu *cpu, unsigned counter, unsigned lane, uint64_t value)
{
    cpu_machine_csrs(cpu, lane)[slot_of(counter)] =
        value - running_count(cpu, counter, lane, cpu->issued);
}

void counters_inhibit(Cpu *cpu, unsigned lane, uint64_t mcountinhibit)
{
    uint64_t cycle = counter_read(cpu, COUNTER_CYCLE, lane, cpu->issued);
    uint64_t instret = counter_read(cpu, COUNTER_INSTRET, lane, cpu->issued);
    machine_mode_write(cpu, CSR_MCOUNTINHIBIT, lane, mcountinhibit);
    counter_write(cpu, COUNTER_CYCLE, lane, cycle);
    counter_write(cpu, COUNTER_INSTRET, lane, instret);
}
