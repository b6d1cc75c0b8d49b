/* Finds the lr instructions that are only loads, as Go's atomic loads are. */
#pragma once

#include "target-riscv-simt/isa/fetch.h"

/* Whether `insn`, which lies at `pc`, is an lr.aq from which no sc can be reached within `reach`
 * instructions, short of a jump through a register. */
bool insn_is_lone_load(const Memory *memory, GuestAddr pc, unsigned xlen, const Insn *insn,
                       unsigned reach);
