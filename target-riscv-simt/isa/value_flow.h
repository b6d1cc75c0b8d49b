/* Sorts instructions by what they do to pointers. */
#pragma once

#include "emu/cpu/probed_flow.h"
#include "target-riscv-simt/isa/fetch.h"

ValueFlow value_flow(const Memory *memory, unsigned xlen, GuestAddr pc);
