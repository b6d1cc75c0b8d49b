/* A Linux program's threads, as lanes.
 *
 * The first runs as the main thread while it is alone. With its first clone it moves to lane 0 of
 * warp 0, in a launch whose blocks fill and empty as threads come and go. */
#pragma once

#include "emu/warp.h"

enum { MAX_PROCESS_THREADS = 1024, HIGHEST_SIGNAL = 64 };

/* Linux's struct sigaction. */
typedef struct {
    uint64_t handler, flags, mask;
} SignalAction;

typedef struct {
    uint64_t births_due; /* see launch_instructions; 0 unless new threads wait to start */
    /* What the kernel clears and wakes when each thread exits. */
    GuestAddr exit_words[MAX_PROCESS_THREADS];
    /* What one system call instruction has asked for, by the lane that asked. */
    LaneMask cloning;
    struct {
        ThreadId child;
        Syscall call;
    } clones[MAX_LANES];
    SignalAction actions[HIGHEST_SIGNAL + 1];
    Probe call_probe, entry_probe; /* see gathering.c */
} Process;

Process *process_new(Machine *machine);
void process_free(Process *process);

/* Serves the calls that concern threads and signals. Returns false for the others. */
bool process_call(Machine *machine, Warp *warp, unsigned lane, const Syscall *call,
                  int64_t *result);

/* Whether a signal, from 1 to HIGHEST_SIGNAL, has no effect. */
bool process_ignores(const Process *process, uint64_t signal);

/* A thread is about to exit. */
void process_thread_exits(Machine *machine, ThreadId thread);

/* A warp's system calls are done, and its lanes have moved on to `pc`. `waits`: some were parked or
 * have ended. */
void process_calls_made(Machine *machine, Warp *warp, GuestAddr pc, bool waits);

/* Between turns. Starts new threads if it is time or `idle`, and makes a lone first thread the main
 * thread again. */
void process_tend(Machine *machine, bool idle);

/* gathering.c */
void gathering_init(Machine *machine, Process *process);
/* Some of the warp's lanes have been woken. */
void gathering_begin(Warp *warp);
void gathering_review(Machine *machine, Warp *warp, uint64_t issued);
