/* Puts a machine, and those that gdb's `run` starts after it, behind a stub. */
#pragma once

#include "emu/machine/machine.h"
#include "gdb/gdbstub.h"

typedef struct {
    uint64_t history_limit; /* in bytes */
    uint64_t max_instructions;
    /* Makes a machine in place of the last. `argv` is as for GdbTarget.restart. */
    Machine *(*restart)(void *context, char *const *argv, GError **error);
    /* The program has ended with this exit status, or was killed, which counts as 0. */
    void (*ended)(void *context, int status);
    /* Says why gdb's `run` has failed, which the protocol cannot tell gdb. */
    void (*complain)(void *context, const GError *error);
    void *context;
} DebuggerConfig;

typedef enum {
    DEBUGGER_STOPPED,
    DEBUGGER_RUNNING,
    DEBUGGER_HOSTS_TURN, /* a device's launch is over, and gdb waits for the next */
    DEBUGGER_IDLE,       /* there is no program */
    DEBUGGER_DETACHED,   /* the machine is to run on by itself */
} DebuggerState;

typedef struct Debugger Debugger;

/* The machine must have been made with `debugged` set. */
Debugger *debugger_new(Machine *machine, const DebuggerConfig *config, GError **error);
void debugger_free(Debugger *debugger);

GdbStub *debugger_stub(Debugger *debugger);
DebuggerState debugger_state(const Debugger *debugger);

/* Runs the machine for a moment, if gdb has resumed it. Due after each gdbstub_receive too. */
void debugger_advance(Debugger *debugger);

/* Call one of these before the host changes a device: the second if it loads or unloads a module.
 */
void debugger_host_will_act(Debugger *debugger);
void debugger_host_will_change_modules(Debugger *debugger);

/* Ends a program that is running, and tells gdb that it has exited with `status`. */
void debugger_end_program(Debugger *debugger, int status);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Debugger, debugger_free)
