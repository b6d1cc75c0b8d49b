/* The text of the message for an illegal instruction. */
#pragma once

#include "target-riscv-simt/isa/insn.h"

/* Appends an illegal instruction's bits, the likeliest reason and the remedy. */
void insn_explain_illegal(const Insn *insn, const Isa *isa, GString *text);
