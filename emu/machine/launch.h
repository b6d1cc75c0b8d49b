/* Launches: checking a request, starting and finishing it, and the tally per kernel. */
#pragma once

#include "emu/base/archive.h"
#include "emu/machine/parallel/jobs.h"

enum { MAX_BLOCK_SIZE = 1024 };

/* All launches of one kernel. */
typedef struct {
    GuestAddr entry;
    const char *name; /* NULL until launch_retire_kernels */
    uint64_t launches, threads;
    Counters counters;
    int64_t microseconds;
    Pace pace;
} KernelTally;

typedef enum {
    LAUNCH_GRID, /* from machine_launch */
    LAUNCH_SOLE, /* from launch_sole */
    LAUNCH_OPEN, /* from launch_open */
} LaunchKind;

typedef struct {
    bool running;
    LaunchKind kind;
    uint64_t count; /* of launches so far */
    Kernel kernel;
    uint64_t caller;         /* see Machine */
    uint64_t arguments_size; /* see LaunchRequest */
    GByteArray *tls_image;
    uint32_t blocks_started, blocks_ended;
    int64_t start_time; /* by g_get_monotonic_time */
    Counters counters;  /* of the running launch, since it was last tallied */
    int64_t tally_time;
    uint64_t tallied_instructions;
    KernelTally *tally;
    GPtrArray *tallies; /* in the order of first launches */
    GHashTable *tallies_by_entry;
} Launch;

void launch_init(Launch *launch);
void launch_clear(Launch *launch);
void launch_archive(Launch *launch, Archive *archive);

typedef struct {
    GuestAddr entry;
    uint64_t argument;
    uint64_t arguments_size;  /* if a host has copied its arguments to that address, else 0 */
    GuestAddr return_address; /* where an instruction must end the thread */
    GuestAddr global_pointer;
    unsigned float_mode;
    uint32_t grid[3], block[3];
    uint32_t shared_size; /* bytes per block */
    uint32_t stack_size;  /* bytes per thread */
    /* Each thread's local storage is a copy of the image, filled up with zeros to tls_size. */
    GuestAddr tls_image;
    uint32_t tls_image_size, tls_size, tls_alignment;
} LaunchRequest;

/* Starts a kernel, for the guest or for the host; no other may be running. Returns 0, or -EINVAL
 * for a bad geometry, -EFAULT for a bad address, or -ENOMEM if not even one block fits. */
int machine_launch(Machine *machine, const LaunchRequest *request);

/* Starts the only launch that the machine will have, which is one block of any size. Fails if the
 * host has no room for its stacks. */
bool launch_sole(Machine *machine, const Kernel *kernel, uint64_t stack_size);

/* Starts a launch whose blocks are all resident, and empty. The environment adds threads to them,
 * which bring their own stacks. */
void launch_open(Machine *machine, const Kernel *kernel);

/* Its last block has ended. */
void launch_finish(Machine *machine);

/* Ends the launch, if there is one, wherever its threads are, and forgets their statuses. Their
 * unfinished lines are printed. */
void launch_drop(Machine *machine);

/* The addresses of a program's kernels may be used for others from now on. Their tallies are kept
 * under their names, or else forgotten. */
void launch_retire_kernels(Machine *machine, const Program *program, bool keep);

const char *launch_kernel_name(const Machine *machine, const KernelTally *tally);

/* Brings the tallies up to date with a launch that is still running. */
void launch_tally(Launch *launch);

void counters_add(Counters *sum, const Counters *more);
/* The same, and `more` starts again from nothing. */
void counters_move(Counters *sum, Counters *more);

/* Issued by the warps of all launches so far. */
static inline uint64_t launch_instructions(const Launch *launch)
{
    return launch->tallied_instructions + launch->counters.warp_instructions;
}
