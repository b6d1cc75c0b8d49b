/* The blocks of a launch that exist at one time. They take turns in a bounded number of slots, each
 * with its warps, their stacks and its shared memory, so memory does not depend on the grid. */
#pragma once

#include "emu/base/archive.h"
#include "emu/machine/warp.h"

enum { MAX_RESIDENT_THREADS = 2048, MAX_RESIDENT_BLOCKS = 64 };

typedef struct {
    unsigned slot_count;
    Block slots[MAX_RESIDENT_BLOCKS];
    /* The resident ones by id, then the free ones, latest first. */
    Block *blocks[MAX_RESIDENT_BLOCKS];
    unsigned count;       /* of resident ones */
    unsigned thread_step; /* see Block */

    /* These outlast a launch, so that the next of the same shape finds them ready. */
    Warp *warps; /* one per set of stacks in Memory; each gets its Cpu when first used */
    uint32_t shared_size;
    unsigned shared_mapped; /* slots */
    bool shared_span_is_open;
} Residency;

/* Makes room for the machine's launch. Fails if not even one block fits. With a `stack_size` of 0,
 * every block gets a slot without stacks. */
bool residency_prepare(Machine *machine, uint64_t stack_size);
void residency_clear(Machine *machine);

GuestAddr residency_shared_address(const Machine *machine, unsigned slot);

/* For --check, which reports an access between two slots and lets the run go on. */
void residency_open_shared_span(Machine *machine);

typedef struct {
    uint64_t block;
    uint32_t thread; /* within the block */
} ThreadPlace;

/* Where the thread with this global id belongs in the running launch. */
ThreadPlace residency_place_of(const Machine *machine, ThreadId thread);

bool residency_can_admit(const Machine *machine);

/* Starts the next block, as the last resident one. */
void residency_admit(Machine *machine);

/* For a parallel phase: starts a block in a free slot, touching nothing else; and at its end, puts
 * `blocks` in order again. */
void residency_start_block(const Machine *machine, Block *block, uint32_t id);
void residency_sort(Residency *residency);

void residency_start_empty_block(const Machine *machine, Block *block, uint32_t id);

/* The index-th resident block has ended. */
void residency_retire(Machine *machine, unsigned index);

/* Ends every resident block, with whatever threads it still has. */
void residency_evict_all(Machine *machine);

/* Saves or loads the blocks, the warps and their Cpus. Loading may move the warps. */
void residency_archive(Machine *machine, Archive *archive);

/* Saves a pointer to a warp, which may be the main thread or NULL, and returns it. When loading,
 * returns where the saved warp is now. */
Warp *residency_archive_warp(Machine *machine, Archive *archive, const Warp *warp);
