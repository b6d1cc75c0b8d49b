/* The emulated machine: memory, a main thread, and the warps of one launch at a time.
 *
 * It runs in slices, and can be looked at between any two instructions. It does not know what kind
 * of program it runs: that is its environment's business. */
#pragma once

#include "emu/cpu/debug_target.h"
#include "emu/debuginfo/debuginfo.h"
#include "emu/host/host.h"
#include "emu/machine/dialect.h"
#include "emu/machine/environment.h"
#include "emu/machine/futex.h"
#include "emu/machine/launch.h"
#include "emu/machine/observer.h"
#include "emu/machine/parallel/phase.h"
#include "emu/machine/progress.h"
#include "emu/machine/residency.h"
#include "emu/machine/scheduler.h"

enum { DEFAULT_LANES = 32, DEFAULT_QUANTUM = 16384, MAX_JOBS = MAX_RESIDENT_BLOCKS };

typedef struct {
    const Target *target;
    const char *simd, *mechanism; /* NULL for the default */
    const Dialect *dialect;       /* likewise */
    /* Says where a host made a call: see Machine.caller. It may be NULL, and may return NULL. */
    const char *(*name_caller)(void *context, uint64_t caller);
    void *caller_context;
    unsigned lanes;
    uint64_t quantum;
    unsigned jobs; /* host threads */
    JitMode jit;
    /* The threads were not written for warps, and each has one to itself, of one lane. */
    bool threads_apart;
    bool adapts; /* see EngineConfig */
    bool yield, shared_sp;
    bool blames_branches; /* see Counters.branch_costs */
    /* Under a debugger, as many blocks as fit are resident, an endless loop is no livelock, and an
     * interrupted system call is made again. Between slices, the current warp is the one that
     * issues next. */
    bool debugged;
    const volatile sig_atomic_t *interrupted; /* see HostConfig; not NULL */
} MachineConfig;

/* What an environment builds a machine from. The machine takes these over. */
typedef struct {
    Isa isa;
    Program *program; /* may be NULL */
    Memory *memory;
    Host *host;
} MachineParts;

typedef enum {
    STOP_NONE,   /* the slice is over */
    STOP_NOTICE, /* a finding, or lockstep hardware would have hung; the run can go on */
    STOP_IDLE,   /* nothing is left to run until the host starts another launch */
    STOP_EXITED,
    STOP_FAULT,
    STOP_DEADLOCK,
    STOP_LIVELOCK,
} StopKind;

/* Why machine_run has returned. */
typedef struct {
    StopKind kind;
    int status;       /* for STOP_EXITED */
    const Warp *warp; /* that faulted or spins */
    GuestAddr pc;
    Fault fault;
    int signal;          /* for FAULT_SIGNAL */
    LaneMask lanes;      /* that spin, or that a finding is about */
    GuestAddr call_pc;   /* see Spin */
    bool starving;       /* spinning lanes keep others of their warp from running */
    const char *finding; /* a message */
} Stop;

typedef struct {
    uint64_t first, last;
} LaunchRange;

/* What the host says of its next launch: see rvsimt_note_order. */
typedef struct {
    uint64_t number;
    GArray *concurrent; /* of LaunchRange, or NULL */
} LaunchOrder;

struct Machine {
    /* Anyone may read these. */
    MachineConfig config; /* with the defaults filled in */
    const Target *target;
    const MechanismInfo *mechanism;
    Isa isa;
    Program *program; /* that the machine was started with; NULL on a device */
    LaunchOrder launch_order;
    GPtrArray
        *programs; /* all that are loaded: that one and its libraries, or a device's modules */
    uint64_t programs_version; /* grows when one comes or goes */
    Memory *memory;
    DebugInfo *debug_info;
    Host *host;
    ProbeSet probes;
    Environment environment;
    Warp main;     /* has no Cpu if there is no main thread */
    Warp *current; /* that is running, or ran last */
    Stop stop;
    uint64_t caller; /* the host's number for the call that it is making; a device sets it */

    /* Environments and observers may read these. A debugger goes through control.h. */
    Launch launch;
    Residency residency;
    Futexes futexes;
    Counters main_counters;
    Engine *main_engine, *warp_engine;

    /* These are for emu/machine alone. */
    Kernel main_kernel;
    Block main_block;
    Scheduler scheduler;
    Progress progress;
    Observers observers;
    PhaseRunner *phase_runner; /* NULL until the first parallel phase */
    /* The lowest thread that has exited with a status other than 0, and that status. */
    ThreadId failed_thread;
    int failed_status;
    bool pausing; /* see machine_pause */
};

/* The machine has no thread yet. Its environment fills in machine->environment, and then starts
 * the main thread or a launch. See emu/env/start.h. */
Machine *machine_new(const MachineConfig *config, const MachineParts *parts, GError **error);
void machine_free(Machine *machine);

/* `kernel` describes a launch of one thread, which has an ordinary stack. */
void machine_start_main_thread(Machine *machine, const Kernel *kernel, const WarpStacks *stack);

/* Tells of code that has been put into memory, or is about to leave it. The
 * caller keeps the program, and tells machine->debug_info, which may outlast the code. */
void machine_add_program(Machine *machine, Program *program);
void machine_remove_program(Machine *machine, Program *program);

/* The loaded program that has code at an address, or NULL. */
const Program *machine_program_at(const Machine *machine, GuestAddr address);

/* See EngineConfig. */
Engine *machine_new_engine(Machine *machine, unsigned lanes, const ProbeSet *probes,
                           Counters *counters, Engine *leader);

/* Issues up to *budget instructions, the main thread's included, and takes them off it. How a run
 * is cut into slices does not change it. An interrupted system call ends the slice. With
 * several jobs, the budget is only a guide. */
const Stop *machine_run(Machine *machine, uint64_t *budget);

/* For emu/machine alone: looks for faults that show only after a slice, and returns the stop. */
const Stop *machine_end_slice(Machine *machine);

/* Ends the slice early. A probe that calls this must also stop its warp. */
static inline void machine_pause(Machine *machine)
{
    machine->pausing = true;
}

/* Ends the slice, and all later ones too unless this is only a notice. */
static inline void machine_stop(Machine *machine, Stop stop)
{
    machine->stop = stop;
}

static inline void machine_exit(Machine *machine, int status)
{
    machine_stop(machine, (Stop){.kind = STOP_EXITED, .status = status});
}

/* Whether the machine has stopped for good, short of a debugger's help or the host's launch. */
static inline bool machine_has_ended(const Machine *machine)
{
    return machine->stop.kind > STOP_NOTICE;
}

static inline bool machine_has_main_thread(const Machine *machine)
{
    return machine->main.cpu != NULL;
}

static inline bool machine_in_launch(const Machine *machine)
{
    return machine->launch.running;
}

/* Issued so far, by the main thread and by warps. */
static inline uint64_t machine_instructions(const Machine *machine)
{
    return machine->main_counters.warp_instructions + launch_instructions(&machine->launch);
}

static inline bool machine_is_main(const Machine *machine, const Warp *warp)
{
    return warp == &machine->main;
}

static inline unsigned machine_width(const Machine *machine, const Warp *warp)
{
    return machine_is_main(machine, warp) ? 1 : machine->config.lanes;
}

static inline ThreadId machine_thread_id(const Machine *machine, const Warp *warp, unsigned lane)
{
    return machine_is_main(machine, warp) ? machine->environment.main_thread_id
                                          : warp_global_id(warp, lane);
}

/* Declares `warp` and runs the body for each warp of each resident block, in order. */
#define FOR_EACH_WARP(warp, machine)                                                               \
    for (Block *const *block_ = (machine)->residency.blocks;                                       \
         block_ < (machine)->residency.blocks + (machine)->residency.count; block_++)              \
        for (Warp * (warp) = (*block_)->warps; (warp) < (*block_)->warps + (*block_)->warp_count;  \
             (warp)++)

/* Whether some parked lane will wake, whatever the others do. */
bool machine_expects_wake(const Machine *machine);

/* The warp and lane of a live, resident thread, else NULL. */
Warp *machine_find_thread(Machine *machine, ThreadId thread, unsigned *lane);

/* How many threads of the launch are alive and resident. */
unsigned machine_count_threads(const Machine *machine);

static inline Engine *machine_engine(const Machine *machine, const Warp *warp)
{
    return machine_is_main(machine, warp) ? machine->main_engine : machine->warp_engine;
}

static inline bool machine_decode(const Machine *machine, GuestAddr pc, Instruction *instruction)
{
    return machine->target->debug->decode(machine->memory, machine->isa.xlen, pc, instruction);
}

static inline bool machine_can_run(const Machine *machine, const Warp *warp)
{
    return warp->live && machine->target->runnable_lanes(warp->cpu);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)
