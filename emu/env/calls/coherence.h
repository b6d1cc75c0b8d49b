/* Keeps mapped files coherent with the system calls that reach files in other ways. */
#pragma once

#include "emu/env/calls/calls.h"

/* Makes a call through the journal, with mappings and their files in step before and after. */
int64_t call_beside_mappings(Host *host, SyscallHandler *handler, ThreadId thread,
                             const Syscall *call);
