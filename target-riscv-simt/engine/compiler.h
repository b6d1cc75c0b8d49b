/* The compiled tier: it turns the code that an engine runs most into the host's own.
 *
 * The interpreter defines every instruction, and compiled code matches it exactly, in results,
 * flags, counters and stops. So what is compiled, and when, never shows in a run. */
#pragma once

#include "emu/cpu/target.h"
#include "target-riscv-simt/engine/code.h"

typedef struct Compiler Compiler;

struct Compiler {
    /* Like Backend.run, but on compiled code where there is some. A call may issue nothing; the
     * next one then does. */
    Budget (*run)(Compiler *compiler, Cpu *cpu, Budget budget);
    /* Forgets all compiled code. Call it whenever the engine forgets its decoded code. */
    void (*flush)(Compiler *compiler);
    /* Some address has lost a permission. */
    void (*forget_windows)(Compiler *compiler);
    void (*free)(Compiler *compiler);
};

/* Whether this host can run what the compilers make. */
bool compiler_suits_host(void);

/* For a lane that runs alone (see flow_runs_alone), and for any path. `eager` compiles code as soon
 * as it is met. */
Compiler *thread_compiler_new(Engine *engine, bool eager);
Compiler *warp_compiler_new(Engine *engine, bool eager);
