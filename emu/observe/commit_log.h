/* --log-commits: Spike's commit log, with a line for each lane that completes an instruction. */
#pragma once

#include <stdio.h>

#include "emu/machine/machine.h"

typedef struct CommitLog CommitLog;

/* Writes to `file` from now on. The caller checks it for errors, and frees the machine first. */
CommitLog *commit_log_new(Machine *machine, FILE *file);
void commit_log_free(CommitLog *log);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommitLog, commit_log_free)
