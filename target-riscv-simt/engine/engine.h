/* The part of the engine that is compiled once. The handlers are in engine/. */
#pragma once

#include "emu/cpu/target.h"
#include "target-riscv-simt/engine/backend.h"
#include "target-riscv-simt/engine/monitor.h"
#include "target-riscv-simt/engine/page_cache.h"
#include "target-riscv-simt/engine/tile_cache.h"
#include "target-riscv-simt/engine/word_versions.h"
#include "target-riscv-simt/isa/fetch.h"

/* What a leader has in common with the engines that name it. Either it runs or they do. */
typedef struct {
    atomic_bool others_ran;
    uint64_t era; /* grows when the leader runs again after them */
    /* Versions slow atomic operations down, so they are kept only once some warp has issued an lr.
     * If that happens on a concurrent engine, they are kept from the next era on. */
    atomic_bool wants_versions;
    bool keeps_versions;
    WordVersions versions;
} Sharing;

struct Engine {
    Counters *counters;
    Budget counted;     /* the budget at which the counters were last brought up to date */
    bool counts_missed; /* only instret needs a count per lane, and few programs read it */
    bool in_dry_run;    /* probes must not hear of it */
    TileCache tiles;
    const Op *way_made_for; /* see must_make_way */
    Budget way_made_at;
    const Backend *backend;
    const Mechanism *mechanism;
    bool shared_sp, watches_sp, for_main_thread;
    Isa isa;
    const Program *program;
    FlowGraph *graph; /* NULL until it is needed */
    Memory *memory;
    uint64_t (*nanoseconds)(void *context);
    void *clock_context;
    const ProbeSet *probes;
    unsigned xlen, lanes;
    Event event;
    ProbedAccess probed;

    uint64_t code_version; /* see refresh_code */
    CodeCache code;
    PageCache pages;

    Engine *leader; /* itself, unless it is concurrent */
    bool concurrent;
    uint64_t era; /* in which it last ran */
    Monitor monitor;
    Sharing sharing;
};

/* The lock that an atomic write to this word must hold, or NULL. */
static inline WordVersion *engine_word_version(const Engine *engine, GuestAddr address)
{
    Sharing *sharing = &engine->leader->sharing;
    return engine->concurrent && sharing->keeps_versions ? word_version(&sharing->versions, address)
                                                         : NULL;
}

Engine *engine_new(const EngineConfig *config);
void engine_free(Engine *engine);

FlowGraph *engine_graph(Engine *engine);

/* What a dry run must leave as it was. Neither probes nor counters hear of one. */
typedef struct {
    Counters counters;
    Monitor monitor;
} SavedEngineState;

SavedEngineState *engine_begin_dry_run(Engine *engine);
void engine_end_dry_run(Engine *engine, SavedEngineState *saved);

/* See Target.run. */
const Event *engine_run(Engine *engine, Cpu *cpu, uint64_t *budget);

void engine_count_missed(Cpu *cpu, uint64_t instructions);
