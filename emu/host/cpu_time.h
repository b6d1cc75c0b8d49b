/* The CPU time of a guest's threads, in nanoseconds. Threads in lockstep have no time of their own,
 * so what the emulator uses is shared equally among those that are not waiting. */
#pragma once

#include <sys/types.h>

#include "emu/cpu/syscall.h"

typedef struct CpuTime CpuTime;

/* `first` runs, and has had all the time so far. */
CpuTime *cpu_time_new(pid_t first);
void cpu_time_free(CpuTime *clocks);

/* A thread that is not known yet starts with no time. `instructions` counts all threads' so far. */
void cpu_time_note(CpuTime *clocks, pid_t id, ThreadActivity activity, uint64_t instructions);

/* The host works for the guest, which takes time but no instructions. */
void cpu_time_note_host_call(CpuTime *clocks);

/* -EINVAL if there is no such thread. */
int64_t cpu_time_of_thread(CpuTime *clocks, pid_t id);
int64_t cpu_time_of_process(void);
