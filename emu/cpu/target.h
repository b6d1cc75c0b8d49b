/* The interface through which the machine runs the processor.
 *
 * A lane is live until its thread ends. A live lane is parked while it waits, as at a barrier, and
 * runnable otherwise. The runnable lanes form paths, of which one is active and issues
 * instructions. */
#pragma once

#include "emu/cpu/branch_costs.h"
#include "emu/cpu/event.h"
#include "emu/cpu/isa.h"
#include "emu/cpu/kernel.h"
#include "emu/cpu/probe.h"
#include "emu/cpu/syscall.h"
#include "emu/loader/program.h"
#include "emu/memory/memory.h"

/* A backtrace starts from the integer registers. */
enum { UNWIND_REGISTERS = 32 };

/* Which code is compiled for the host, and not just interpreted. */
typedef enum { JIT_HOT, JIT_NEVER, JIT_ALWAYS } JitMode;

typedef struct {
    Isa isa;
    Memory *memory;
    /* What the time CSR reads. */
    uint64_t (*nanoseconds)(void *context);
    void *clock_context;
    const ProbeSet *probes;
    Counters *counters; /* that the engine adds to */
    /* Set for the engine of an extra host thread. The leader is the scheduler's own engine, which
     * is idle while these run, and holds what they share. */
    Engine *leader;
    unsigned lanes;
    bool shared_sp, for_main_thread;
    bool adapts; /* in place of the mechanism: a warp's lanes run apart where that is faster */
    JitMode jit;
    const char *simd, *mechanism; /* names that choose_simd and choose_mechanism have accepted */
} EngineConfig;

/* The settings and shared results for one round of spin detection, over all warps. The caller owns
 * the tables. */
typedef struct {
    bool is_fair;   /* assume that every lane gets to run, and not only those of top priority */
    uint64_t steps; /* instructions to follow before giving up */
    uint64_t yield_call; /* the number of sched_yield, the one system call that a spin may make */
    /* The words that the loops write, and which thread writes each. Another thread's proof must
     * treat these as unknown. So when a proof sets found_writers, all the proofs must be made
     * again. */
    GHashTable *writers;
    bool found_writers;
    bool is_a_guess;   /* it may take for granted that nothing outside the machine writes memory */
    GHashTable *polls; /* gathers the PCs at which the loops read what they wait for */
} SpinInquiry;

typedef struct {
    LaneMask lanes;    /* that go round a loop */
    LaneMask starved;  /* that could run, but never will */
    GuestAddr pc;      /* the load that the loop waits on, else any of its instructions */
    GuestAddr call_pc; /* the call within the loop that leads to it, else pc */
} Spin;

typedef struct {
    const char *operation;
    LaneMask lanes; /* that wait with this one */
    LaneMask members;
    LaneMask missing; /* members that have not come */
} CollectiveWait;

typedef struct DebugTarget DebugTarget;
typedef struct VortexTarget VortexTarget;

typedef struct {
    const DebugTarget *debug;
    const VortexTarget *vortex;

    /* Whether engines of one lane can compile code on this host. */
    bool (*can_compile)(void);
    /* Each gives the default for NULL. */
    const char *(*choose_simd)(const char *name, GError **error);
    const MechanismInfo *(*choose_mechanism)(const char *name, GError **error);

    Engine *(*engine_new)(const EngineConfig *config);
    void (*engine_free)(Engine *engine);
    /* Tell of the code that its warps may run. Engines that have it as their leader are made after
     * the last such change. */
    void (*add_program)(Engine *engine, const Program *program);
    void (*remove_program)(Engine *engine, const Program *program);
    unsigned (*stack_row_size)(const Engine *engine);
    /* The part of an engine that affects what its warps will do, for snapshots to save. */
    void *(*engine_state)(Engine *engine, size_t *size);

    /* A new warp's registers are zero. Starting it again sets only those that the ABI names. */
    Cpu *(*cpu_new)(const Engine *engine, const WarpStacks *stacks);
    void (*cpu_free)(Cpu *cpu);
    /* A Cpu is this many bytes, which may be copied to another of the same engine. */
    size_t (*cpu_size)(const Cpu *cpu);
    void (*start)(Cpu *cpu, const WarpStart *start);
    void (*inherit)(Kernel *kernel, const Cpu *launcher);

    /* Issues instructions until an event occurs or *budget is spent, and subtracts them from
     * *budget. An engine with a leader may stop a few instructions early. */
    const Event *(*run)(Engine *engine, Cpu *cpu, uint64_t *budget);

    /* Moves the active path to `pc`. Of its lanes, `parked` wait there and `ended` are removed. */
    void (*proceed)(Engine *engine, Cpu *cpu, GuestAddr pc, LaneMask parked, LaneMask ended);
    void (*wake)(Cpu *cpu, LaneMask lanes);

    /* Makes a lane live, and parked at `pc`. */
    void (*add_thread)(Cpu *cpu, unsigned lane, GuestAddr pc, const ThreadOrigin *origin);
    /* Makes all lanes count as equally deep in calls. Call it only while all are parked. */
    void (*forget_depths)(Cpu *cpu);
    /* Sends the lanes of a fault or system call to their trap handler. Fails if they have none. */
    bool (*trap)(Engine *engine, Cpu *cpu, const Event *event);

    void (*read_syscall)(const Cpu *cpu, unsigned lane, Syscall *call);
    void (*write_syscall_result)(Cpu *cpu, unsigned lane, int64_t result);

    /* No lanes if none can run. */
    Path (*active_path)(const Cpu *cpu);
    LaneMask (*runnable_lanes)(const Cpu *cpu);
    uint64_t (*issued)(const Cpu *cpu); /* instructions, since the warp started */
    /* The lanes that have issued an instruction since the last call. */
    LaneMask (*take_issuing_lanes)(Cpu *cpu);
    /* These fill in up to MAX_LANES paths and return how many. Runnable ones come by priority. */
    unsigned (*runnable_paths)(const Cpu *cpu, Path *paths);
    unsigned (*parked_paths)(const Cpu *cpu, Path *paths);
    /* Appends lines of text about the mechanism's own state, such as its stack. */
    void (*describe_mechanism)(const Cpu *cpu, GString *text);
    /* Where the sides of the branch at `pc` are sure to meet; NO_JOIN if not before a return. */
    GuestAddr (*join_of)(Engine *engine, GuestAddr pc);
    /* Each active lane's member mask, when the active path is at a vote or a shuffle. */
    void (*collective_members)(const Engine *engine, const Cpu *cpu, LaneMask members[MAX_LANES],
                               unsigned sources[MAX_LANES]);
    AccessIdiom (*access_idiom)(const Memory *memory, unsigned xlen, GuestAddr pc);
    bool (*collective_wait)(const Cpu *cpu, unsigned lane, CollectiveWait *wait);

    /* Whether the warp is certain to loop for ever, unless another thread changes memory. Its
     * `paused` lanes are parked, but will wake by themselves. Nothing in the machine changes. */
    bool (*prove_spin)(Engine *engine, const Cpu *cpu, LaneMask paused, SpinInquiry *inquiry,
                       Spin *spin);

    void (*read_registers)(const Cpu *cpu, unsigned lane, uint64_t registers[UNWIND_REGISTERS]);
    void (*disassemble)(const Memory *memory, unsigned xlen, GuestAddr pc, GString *text);
    /* Says what is wrong with an illegal instruction, and what to do about it. */
    void (*explain_illegal)(const Memory *memory, const Isa *isa, GuestAddr pc, GString *text);
} Target;
