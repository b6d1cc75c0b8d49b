/* The inside of a Host, for the system calls that work on it. Others use host.h. */
#pragma once

#include <sys/resource.h>
#include <sys/stat.h>

#include "emu/host/cpu_time.h"
#include "emu/host/descriptors.h"
#include "emu/host/file_mask.h"
#include "emu/host/heap/heap.h"
#include "emu/host/host.h"

struct Host {
    Memory *memory;
    unsigned xlen;
    Interrupt interrupted;
    Console *console;
    Heap *heap;
    DescriptorTable descriptors;
    Journal *journal; /* or NULL */
    char *staging;    /* STAGING_SIZE bytes and a page more, aligned to a page */

    char *const *argv;
    unsigned cpus;
    int folder, sandbox; /* host descriptors: the guest's working folder, and its bound or -1 */
    int64_t start_time;  /* by g_get_monotonic_time */
    /* The guest has its own of these two, so that they do not bear on the emulator's outputs. */
    FileMask umask;
    struct rlimit limits[RLIM_NLIMITS];
    CpuTime *cpu_time;
    pid_t caller; /* the id of the thread that is making a call */
    bool flat_ram;
    int semihosting_error;

    GHashTable *warnings; /* that have been given */
    void (*warn)(void *context, const char *text);
    void *warn_context;
};

/* Guest buffers pass through host->staging, as those on a stack are not contiguous. A transfer of
 * up to this size is one call of the host's, and so is as atomic as on Linux. */
enum { STAGING_SIZE = 1 << 20 };
