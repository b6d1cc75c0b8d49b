/* The whole emulated machine: a program, its memory, its main thread and the warps of its launches.
 * It runs in slices, and can be looked at between any two instructions. */
#pragma once

#include "emu/cpu/debug_target.h"
#include "emu/debuginfo/debuginfo.h"
#include "emu/env/linux/process.h"
#include "emu/host/host.h"
#include "emu/machine/futex.h"
#include "emu/machine/launch.h"
#include "emu/machine/parallel/phase.h"
#include "emu/machine/progress.h"
#include "emu/machine/residency.h"
#include "emu/machine/scheduler.h"

enum { DEFAULT_LANES = 32, DEFAULT_QUANTUM = 16384, MAX_JOBS = MAX_RESIDENT_BLOCKS };

typedef struct {
    const Target *target;
    const char *simd, *mechanism; /* NULL for the default */
    unsigned lanes;
    unsigned boot_warps; /* 0 for hosted mode */
    uint64_t quantum;
    unsigned jobs; /* host threads; with more than one, no probe may be added */
    bool yield, shared_sp;
    bool blames_branches; /* see Counters.branch_costs */
    /* As many blocks as fit are resident, an endless loop is no livelock, an interrupted system
     * call is made again, and between slices the current warp is the one that issues next. */
    bool debugged;
    char *const *argv, *const *envp; /* argv[0] is the program's path */
    int stdio[3];
    ImageOptions image;
    unsigned cpus;       /* that a Linux guest sees; 0 for a warp's worth */
    uint64_t memory_cap; /* see HostConfig */
    const char *sandbox;
    const volatile sig_atomic_t *interrupted; /* see HostConfig; not NULL */
} MachineConfig;

typedef enum {
    STOP_NONE,   /* the slice is over */
    STOP_NOTICE, /* a finding, or lockstep hardware would have hung; the run can go on */
    STOP_EXITED,
    STOP_FAULT,
    STOP_DEADLOCK,
    STOP_LIVELOCK,
} StopKind;

typedef struct {
    StopKind kind;
    int status;          /* for EXITED */
    const Warp *warp;    /* that faulted or spins, */
    GuestAddr pc;        /* where, */
    Fault fault;         /* and why */
    LaneMask lanes;      /* that spin, or that a finding is about */
    GuestAddr call_pc;   /* see Spin */
    bool starving;       /* spinning lanes keep others of their warp from running */
    const char *finding; /* a message */
} Stop;

/* What --check needs to hear of, beyond its probes. */
typedef struct {
    void (*barrier_passed)(void *context, const Block *block);
    int64_t (*note)(void *context, unsigned lane, const Syscall *call); /* RVSIMT_SYS_CHECK */
    void *context;
} CheckHooks;

struct Machine {
    MachineConfig config; /* with the defaults filled in */
    const Target *target;
    const MechanismInfo *mechanism;
    Isa isa;
    Program *program;
    Memory *memory;
    DebugInfo *debug_info;
    Host *host;
    ProbeSet probes;
    CheckHooks checking;

    Engine *main_engine; /* NULL in boot mode */
    Kernel main_kernel;
    Block main_block;
    Warp main;
    Counters main_counters;

    Engine *warp_engine;
    Launch launch;
    Residency residency;
    Scheduler scheduler;
    Futexes futexes;
    Progress progress;
    Process *process; /* of a Linux program, else NULL */
    bool semihosted;  /* these three are the board's */
    uint64_t end_checked_until;
    Probe end_probe;
    PhaseRunner *phase_runner; /* NULL until the first parallel phase */

    Warp *current;          /* that is running, or ran last */
    ThreadId failed_thread; /* the lowest that has exited with a status other than 0, */
    int failed_status;      /* and that status */
    Stop stop;
    bool pausing; /* see machine_pause */
};

Machine *machine_new(const MachineConfig *config, GError **error);
void machine_free(Machine *machine);

/* See EngineConfig. */
Engine *machine_new_engine(Machine *machine, unsigned lanes, const ProbeSet *probes,
                           Counters *counters, Engine *leader);

/* Issues up to *budget instructions, the main thread's included, and takes them off it. How a run
 * is cut into slices does not change it. An interrupted system call ends the slice. With
 * several jobs, the budget is only a guide. */
const Stop *machine_run(Machine *machine, uint64_t *budget);

/* Ends the slice early. A probe that calls this must also stop its warp. */
static inline void machine_pause(Machine *machine)
{
    machine->pausing = true;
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
    return machine_is_main(machine, warp) && !machine->process ? MAIN_THREAD
                                                               : warp_global_id(warp, lane);
}

/* Whether some parked lane will wake, whatever the others do. */
bool machine_expects_wake(const Machine *machine);

/* The warp and lane of a live, resident thread, else NULL. */
Warp *machine_find_thread(Machine *machine, ThreadId thread, unsigned *lane);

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
