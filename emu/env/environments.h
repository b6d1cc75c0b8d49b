/* The environments that a program can run in, and what they have in common. */
#pragma once

#include "emu/env/start.h"

typedef struct {
    const char *default_mechanism; /* NULL for the target's */
    bool is_bare_metal;            /* it has machine mode, and all of memory is RAM */
    bool needs_no_warps; /* its programs cannot tell whether their threads run in lockstep */
    /* If it has a dialect, it has its own extension in the place of rvsimt's, and the dialect's
     * mechanism is the only one for that. */
    const Dialect *dialect;
    Extension own_extension;
    /* Fills in machine->environment, and starts the first threads. */
    bool (*start)(Machine *machine, const EnvironmentConfig *config, GError **error);
} EnvironmentKind;

extern const EnvironmentKind hosted_environment, bare_metal_environment, linux_environment,
    device_environment, vortex_environment;

/* device/device.c: where the break begins without a program. */
GuestAddr device_heap_start(unsigned xlen);

/* bare/board.c */
Environment bare_metal_defaults(const Machine *machine, const EnvironmentConfig *config,
                                const EnvironmentOps *ops, void *state);

/* hosted.c. The other environments start from these. */
Environment hosted_defaults(const EnvironmentOps *ops, void *state);
void hosted_handle(Machine *machine, Warp *warp, const Event *event);
bool hosted_call_changes_threads(const Machine *machine, const Warp *warp, const Event *event);
void hosted_launch_ended(Machine *machine);

/* first_threads.c */

/* One block of `threads` that begin at the program's entry point. */
Kernel kernel_at_entry(const Machine *machine, uint32_t threads);

typedef struct {
    char *const *argv, *const *envp;
    unsigned stack_permissions;
    bool passes_argv;           /* in registers, as well as on the stack */
    const Program *interpreter; /* where the thread starts, if not NULL */
} MainThreadSetup;

bool start_main_thread(Machine *machine, const MainThreadSetup *setup, GError **error);

/* Starts boot mode's warps if the configuration asks for them, else the main thread. */
bool start_first_threads(Machine *machine, const EnvironmentConfig *config,
                         unsigned stack_permissions, GError **error);
