/* cycle and instret. They follow the warp's count of instructions, but machine mode may set them or
 * stop them in each lane. A `counter` is COUNTER_CYCLE or COUNTER_INSTRET. */
#pragma once

#include "target-riscv-simt/warp/cpu.h"

static inline bool csr_counts_instructions(unsigned csr)
{
    return csr_is_counter(csr) &&
           (csr_counter(csr) == COUNTER_CYCLE || csr_counter(csr) == COUNTER_INSTRET);
}

/* Where a counter's CSR lies within its 64 bits. */
static inline unsigned csr_counter_shift(unsigned csr)
{
    return csr & CSR_UPPER_HALF ? 32 : 0;
}

/* The value once the warp has issued so many instructions. */
uint64_t counter_read(const Cpu *cpu, unsigned counter, unsigned lane, uint64_t issued);

/* These take effect after the instruction that is being issued. */
void counter_write(Cpu *cpu, unsigned counter, unsigned lane, uint64_t value);
void counters_inhibit(Cpu *cpu, unsigned lane, uint64_t mcountinhibit);
