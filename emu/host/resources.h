/* The inside of a Host, for the system calls that work on it. Others use host.h. */
#pragma once

#include <sys/resource.h>
#include <sys/stat.h>

#include "emu/host/cpu_time.h"
#include "emu/host/descriptors.h"
#include "emu/host/file_mask.h"
#include "emu/host/heap/heap.h"
#include "emu/host/host.h"
#include "emu/host/path_guard.h"

/* One try at a Linux thread's call. If the call has to wait, it lists what for and returns
 * must_wait(). The thread is then parked, and the call is tried again. */
typedef struct {
    bool may_block;  /* nothing else could happen meanwhile, so a call may wait in the host */
    bool is_last;    /* its time is up */
    uint64_t done;   /* bytes that earlier tries have written */
    GArray *awaited; /* of struct pollfd, with the guest's numbers or UNWATCHABLE */
} Attempt;

/* In place of a descriptor, for what poll cannot see, such as a lock. */
enum { UNWATCHABLE = -1 };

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
    int folder; /* the host's descriptor of the guest's working folder */
    PathBounds bounds;
    /* A name that begins with `sysroot_scope` is first sought under this folder, if not NULL. */
    char *sysroot;
    const char *sysroot_scope;
    /* Gives the contents of a file that the guest's own state makes up, or NULL. It may be NULL. */
    GBytes *(*make_up_file)(void *context, const char *name);
    void *make_up_context;
    int made_up;        /* the host's descriptor of the last such file, or -1 */
    int64_t start_time; /* by g_get_monotonic_time */
    /* The guest has its own of these two, so that they do not bear on the emulator's outputs. */
    FileMask umask;
    struct rlimit limits[RLIM_NLIMITS];
    CpuTime *cpu_time;
    pid_t caller;     /* the id of the thread that is making a call */
    Attempt *attempt; /* NULL unless that is a Linux thread */
    bool flat_ram;
    int semihosting_error;

    GHashTable *warnings; /* that have been given */
    void (*warn)(void *context, const char *text);
    void *warn_context;
};

/* Guest buffers pass through host->staging, as those on a stack are not contiguous. A transfer of
 * up to this size is one call of the host's, and so is as atomic as on Linux. */
enum { STAGING_SIZE = 1 << 20 };
