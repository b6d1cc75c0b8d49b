/* Recognises the instructions of standard extensions that rvsimt lacks. */
#pragma once

#include "target-riscv-simt/isa/insn.h"

/* The name of the extension that has an instruction which rvsimt finds illegal, or NULL. */
const char *lacking_extension_of(const Insn *insn);
