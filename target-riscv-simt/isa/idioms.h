/* What the instructions around a load or store say about it. */
#pragma once

#include "emu/cpu/probed_access.h"
#include "target-riscv-simt/isa/fetch.h"

bool fence_acquires(const Insn *fence);
bool fence_releases(const Insn *fence);

/* The hints of docs/simt-extension.md. */
bool insn_is_checkers_hint(const Insn *insn);

AccessIdiom access_idiom(const Memory *memory, unsigned xlen, GuestAddr pc);
