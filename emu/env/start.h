/* Builds a machine with the environment that a program needs, ready to run. */
#pragma once

#include "emu/base/signal_inbox.h"
#include "emu/machine/machine.h"

typedef struct {
    char *const *argv, *const *envp; /* these must outlast the machine */
    const Isa *isa; /* NULL for all that rvsimt has, in the variant that the program is built for */
    unsigned boot_warps; /* if not 0, so many warps start at the entry point, and no main thread */
    unsigned vortex_cores;   /* if not 0, the machine is a Vortex with `boot_warps` to a core */
    unsigned cpus;           /* that the guest sees; 0 for as many as a warp has lanes */
    bool keeps_unloaded;     /* a device keeps the names of modules, for reports at the end */
    bool may_leave_lockstep; /* nobody is interested in the warps */
    /* Threads that need no warps take very short turns, so that work spreads over them as on real
     * cores. */
    bool mingles_threads;
    const char *sysroot; /* of a Linux program, or NULL for the default */
    SignalInbox *inbox;  /* may be NULL */
    /* See HostConfig. */
    int stdio[3];
    uint64_t memory_cap;
    const char *sandbox;
} EnvironmentConfig;

/* Takes the program over, even if it fails. */
Machine *start_program(const MachineConfig *machine_config, const EnvironmentConfig *config,
                       Program *program, GError **error);

/* The instruction set that a program was built for, without machine mode. */
Isa isa_of_program(const Program *program);

/* A machine without a program: see emu/env/device.h. */
Machine *start_device(const MachineConfig *machine_config, const EnvironmentConfig *config, Isa isa,
                      GError **error);
