/* Reads and decodes the instruction at a guest address. */
#pragma once

#include "emu/memory/memory.h"
#include "target-riscv-simt/isa/insn.h"

/* Fails if the instruction is not wholly in executable memory. */
bool insn_fetch(const Memory *memory, GuestAddr pc, unsigned xlen, Insn *insn);

/* The same without decoding. The upper half of a compressed instruction's bits means nothing. */
bool insn_fetch_bits(const Memory *memory, GuestAddr pc, uint32_t *bits);
