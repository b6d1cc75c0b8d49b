/* The compiled tier: it turns the code that a one-lane engine runs most into the host's own.
 *
 * The interpreter defines every instruction, and compiled code matches it exactly, in results,
 * flags, counters and stops. So what is compiled, and when, never shows in a run. */
#pragma once

#include "emu/cpu/target.h"
#include "target-riscv-simt/engine/code.h"

typedef struct Compiler Compiler;

/* Whether this host can run what the compiler makes. */
bool compiler_suits_host(void);

/* `eager` compiles every block before its first run. */
Compiler *compiler_new(Engine *engine, bool eager);
void compiler_free(Compiler *compiler);

/* Forgets all compiled code. Call it whenever the engine forgets its decoded code. */
void compiler_flush(Compiler *compiler);

/* Like Backend.run, but on compiled code where there is some. */
Budget compiler_run(Compiler *compiler, Cpu *cpu, Budget budget);
