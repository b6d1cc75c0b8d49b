/* All that the handlers see of their engine and of guest memory. They take long to compile, so this
 * header includes neither engine.h nor any of the machine's headers but its plain types. */
#pragma once

#include "emu/cpu/probed_access.h"
#include "target-riscv-simt/engine/backend.h"
#include "target-riscv-simt/engine/page_cache.h"
#include "target-riscv-simt/engine/tile_cache.h"
#include "target-riscv-simt/engine/word_versions.h"

/* The first member of an Engine. */
typedef struct {
    Counters *counters;
    Budget counted;     /* the budget at which the counters were last brought up to date */
    bool counts_missed; /* only instret needs a count per lane, and few programs read it */
    bool concurrent;    /* other host threads may be using guest memory */
    TileCache tiles;
    const Op *tiles_checked_for; /* see must_check_tiles */
    Budget tiles_checked_at;

    /* Copied from the Memory, in which they never change. */
    uint8_t *flat;
    GuestAddr memory_size;
    GuestAddr shared_start, shared_span; /* where the thread blocks' shared memory lies */

    WordVersions *versions; /* NULL unless atomic writes must lock them */
    ProbedAccess probed;
    CodeCache code;
    PageCache pages;
    _Alignas(ROW_ALIGNMENT) uint64_t scratch_row[MAX_LANES]; /* see row_begin */
} EngineCore;

static inline EngineCore *core_of(const Cpu *cpu)
{
    return (EngineCore *)cpu->engine;
}

/* The lock that an atomic write to this word must hold, or NULL. */
static inline WordVersion *core_word_version(const EngineCore *core, GuestAddr address)
{
    return core->versions ? word_version(core->versions, address) : NULL;
}

/* Charges instructions to the live lanes that are not active: see Cpu.missed. */
void engine_count_missed(Cpu *cpu, uint64_t instructions);

/* Adds the instructions since the last call to the counters. Call it before the set of active lanes
 * changes, since it charges them all to the current set. */
static inline __attribute__((always_inline)) void core_count_issued(Cpu *cpu, Budget budget)
{
    EngineCore *core = core_of(cpu);
    LaneMask active = cpu->schedule.active.lanes;
    uint64_t issued = (uint64_t)(core->counted - budget);
    core->counted = budget;
    Counters *counters = core->counters;
    counters->warp_instructions += issued;
    counters->thread_instructions += issued * lanes_count(active);
    cpu->issued += issued;
    cpu->issuing |= active;
    if (__builtin_expect(core->counts_missed, 0))
        engine_count_missed(cpu, issued);
}

/* The rest is in core_memory.c. */

/* Points an access's window at the region that holds `address`, if that has these permissions. */
void engine_move_window(const Engine *engine, Op *op, GuestAddr address, unsigned permissions);

/* A PageCache entry for the page at this address. */
GuestAddr engine_page_entry(const Engine *engine, GuestAddr page);

/* Whether the access is known to be allowed. It may be allowed even so if this returns false: it
 * may lie across two pages, or in a page that two regions share. */
static inline bool core_page_allows(const Cpu *cpu, GuestAddr address, unsigned size,
                                    unsigned permission)
{
    GuestAddr page = cached_page_of(address), *entry = page_cache_slot(&core_of(cpu)->pages, page);
    if (cached_page_of(*entry) != page || !(*entry & permission))
        *entry = engine_page_entry(cpu->engine, page);
    return (*entry & permission) && address - page + size <= CACHED_PAGE_SIZE;
}

/* See memory_locate. */
uint8_t *engine_locate(const Engine *engine, GuestAddr address);
