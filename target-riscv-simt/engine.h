/* The part of the engine that is compiled once. The handlers are in engine/. */
#pragma once

#include <pthread.h>

#include "target-riscv-simt/backend.h"
#include "target-riscv-simt/page_cache.h"
#include "target-riscv-simt/tile_cache.h"

/* The last successful store-conditional to a word. */
typedef struct {
    GuestAddr address;
    uint64_t time;
} ConditionalStore;

enum { CONDITIONAL_STORE_BITS = 10 };

/* Hashed by address. A collision forgets a store, and leaves only the comparison of values. */
typedef struct {
    uint64_t clock;
    ConditionalStore stores[1 << CONDITIONAL_STORE_BITS];
} Monitor;

struct Engine {
    Counters *counters;
    Fuel counted;       /* the fuel at which the counters were last brought up to date */
    bool counts_missed; /* only instret needs a count per lane, and few programs read it */
    bool rehearsing;    /* a forecast is running, and probes must not hear of it */
    TileCache tiles;
    const Op *way_made_for; /* see must_make_way */
    Fuel way_made_at;
    const Backend *backend;
    const Mechanism *mechanism;
    bool shared_sp, watches_sp, for_main_thread;
    const Program *program;
    FlowGraph *graph; /* NULL until it is needed */
    Memory *memory;
    Host *host;
    const ProbeSet *probes;
    unsigned xlen, lanes;
    Event event;
    ProbedAccess probed;

    uint64_t code_version; /* see refresh_code */
    CodeCache code;
    PageCache pages;

    /* Engines that run at the same time all use their leader's monitor, under its lock. */
    Engine *leader;
    bool concurrent;
    pthread_mutex_t monitor_lock; /* not a GMutex, which TSan cannot see */
    Monitor monitor;
};

Engine *engine_new(const EngineConfig *config);
void engine_free(Engine *engine);

FlowGraph *engine_graph(Engine *engine);

/* What a rehearsal must leave as it was. Neither probes nor counters hear of one. */
typedef struct {
    Counters counters;
    Monitor monitor;
} Backstage;

Backstage *engine_begin_rehearsal(Engine *engine);
void engine_end_rehearsal(Engine *engine, Backstage *saved);

/* See Target.run. */
const Event *engine_run(Engine *engine, Cpu *cpu, uint64_t *budget);

void engine_count_missed(Cpu *cpu, uint64_t instructions);
