/* Reads and decodes the instruction at a guest address. */
#pragma once

#include "emu/memory/memory.h"
#include "target-riscv-simt/isa/insn.h"

/* Fails if the instruction is not wholly in executable memory. */
bool insn_fetch(const Memory *memory, GuestAddr pc, unsigned xlen, Insn *insn);
