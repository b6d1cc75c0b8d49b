/* A back end is one compiled copy of the handlers. There is one per vector unit, XLEN and row
 * width. */
#pragma once

#include "target-riscv-simt/engine/code.h"

typedef struct {
    unsigned xlen, width;
    /* By Opcode or InternalOpcode. `whole` asks for the handler for whole warps. These are not
     * tables, because relocating so many pointers would add a millisecond to every start. */
    Handler *(*find_handler)(unsigned opcode, bool whole);
    const AccessHandlers *(*find_access)(unsigned opcode);
    /* Issues at least one instruction, or raises an event. Returns how many it issued. */
    Budget (*run)(Cpu *cpu, Engine *engine, Budget budget);
    RegisterStarter *start_registers;
} Backend;

bool backend_host_has(const char *simd);

/* Checks a vector unit's name, and returns it. NULL asks for the best that the host has. */
const char *backend_choose_simd(const char *name, GError **error);

/* The narrowest copy whose rows hold `lanes`. */
const Backend *backend_find(const char *simd, unsigned xlen, unsigned lanes);
