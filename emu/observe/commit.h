/* An observer that turns each instruction into a Commit, for the commit log and for single steps.
 */
#pragma once

#include "emu/cpu/commit.h"
#include "emu/machine/machine.h"

typedef void CommitHandler(void *context, const Warp *warp, const Commit *commit);

typedef struct {
    Observer observer; /* for machine_add_observer or machine_step */
    const Machine *machine;
    Recorder *recorder;
    CommitHandler *handler;
    void *context;
} CommitObserver;

/* A commit stays valid until the observer sees another instruction. */
CommitObserver *commit_observer_new(const Machine *machine, CommitHandler *handler, void *context);
void commit_observer_free(CommitObserver *commits);
