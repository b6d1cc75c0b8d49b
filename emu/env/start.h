/* Builds a machine with the environment that a program needs, ready to run. */
#pragma once

#include "emu/machine/machine.h"

typedef struct {
    char *const *argv, *const *envp; /* these must outlast the machine */
    unsigned boot_warps; /* if not 0, so many warps start at the entry point, and no main thread */
    unsigned cpus;       /* that the guest sees; 0 for as many as a warp has lanes */
    /* See HostConfig. */
    int stdio[3];
    uint64_t memory_cap;
    const char *sandbox;
} EnvironmentConfig;

/* Takes the program over, even if it fails. */
Machine *start_program(const MachineConfig *machine_config, const EnvironmentConfig *config,
                       Program *program, GError **error);
