/* A guard is an operation that stands before an instruction which a lane's privileged state may
 * make illegal. Code is decoded without guards until some lane first enters such a state, so that
 * the usual program pays nothing for them. */
#pragma once

#include "target-riscv-simt/engine/engine.h"

/* Bits of CodeCache.guards. */
enum {
    GUARD_FLOATS = 1,    /* mstatus.FS may be other than Dirty */
    GUARD_USER_MODE = 2, /* a lane may be in user mode */
};

/* If these guards are new, makes every engine decode its code again with them. The caller must then
 * leave its code block, and no other engine may be running. */
void guards_require(Engine *engine, unsigned guards);

/* The handler of the guard that an instruction needs, or NULL. Once lanes have passed a guard, they
 * will pass it again until mstatus or their mode changes, which ends a block. */
Handler *guard_for(const Engine *engine, const Insn *insn);
