/* An engine runs warps of one width on one host thread. This is all of its state; core.h has the
 * part that the handlers see. */
#pragma once

#include "emu/cpu/target.h"
#include "target-riscv-simt/engine/compiler.h"
#include "target-riscv-simt/engine/core.h"
#include "target-riscv-simt/engine/monitor.h"
#include "target-riscv-simt/graph/flow_graph.h"
#include "target-riscv-simt/isa/fetch.h"

/* Where the C compiler does not turn a handler's last call into a jump, each operation takes a
 * stack frame. Returning after this many instructions bounds the stack. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { MAX_CHAIN = 2 * MAX_BLOCK_LENGTH };
#else
enum { MAX_CHAIN = 2048 };
#endif

/* What the scheduler's engine, the leader, shares with the concurrent engines of a parallel phase.
 * The leader never runs while they do. */
typedef struct {
    atomic_bool others_ran;
    uint64_t epoch; /* grows when the leader runs again after them */
    /* Versions slow atomic operations down, so they are kept only once some warp has issued an lr.
     * If that happens on a concurrent engine, they are kept from the next epoch on. */
    atomic_bool wants_versions;
    bool keeps_versions;
    WordVersions versions;
} Sharing;

struct Engine {
    EngineCore core;
    bool in_dry_run; /* probes must not hear of it */
    bool is_watched; /* nearly every block has a probe, so compiling would gain nothing */
    JitMode jit;
    const Backend *backend;
    Compiler *thread_compiler, *warp_compiler; /* either may be NULL */
    const Mechanism *mechanism;
    bool shared_sp, watches_sp, for_main_thread;
    Isa isa;
    FlowGraph *graph; /* NULL unless it is its own leader */
    Memory *memory;
    uint64_t (*nanoseconds)(void *context);
    void *clock_context;
    const ProbeSet *probes;
    unsigned xlen, lanes;
    Event event;

    uint64_t code_version, data_version; /* see refresh_code */
    GPtrArray *aimed_ops;                /* the accesses that have a window */

    Engine *leader; /* itself, unless it is concurrent */
    uint64_t epoch; /* in which it last ran */
    Monitor monitor;
    Sharing sharing;
};

G_STATIC_ASSERT(offsetof(Engine, core) == 0); /* for core_of */

Engine *engine_new(const EngineConfig *config);
void engine_free(Engine *engine);

Cpu *engine_new_cpu(const Engine *engine, const WarpStacks *stacks);

void engine_add_program(Engine *engine, const Program *program);
void engine_remove_program(Engine *engine, const Program *program);

/* core_memory.c. The window of an access to `address`, which is empty unless that is allowed. */
Window engine_window_at(const Engine *engine, const Op *op, GuestAddr address,
                        unsigned permissions);

/* core_memory.c. Call it before an operation is freed, or when a permission has been lost. */
void engine_forget_windows(Engine *engine);

/* A dry run issues instructions on a copy of a warp, without calling probes. This is the state that
 * it restores afterwards. */
typedef struct {
    Counters counters;
    Monitor *monitor; /* NULL if it has never been used */
} SavedEngineState;

SavedEngineState *engine_begin_dry_run(Engine *engine);
void engine_end_dry_run(Engine *engine, SavedEngineState *saved);

/* See Target.run. */
const Event *engine_run(Engine *engine, Cpu *cpu, uint64_t *budget);
