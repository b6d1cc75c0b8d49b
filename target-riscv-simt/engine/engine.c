/* Creates engines, and runs a warp on one until its budget is spent or an event occurs. */
#include "target-riscv-simt/engine/engine.h"

#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/reconverge/mechanisms.h"
#include "target-riscv-simt/warp/flow.h"

enum { MAX_CODE_BYTES = 64 << 20 };

static bool reads_instret(const CodeSegment *segment)
{
    /* csrrs or csrrc, or their immediate forms, on either half */
    const uint32_t mask = 0xf7f0207f, reading = 0x2073;
    for (uint64_t offset = segment->address % 2; offset + 4 <= segment->size; offset += 2) {
        uint32_t bits;
        memcpy(&bits, segment->bytes + offset, sizeof bits);
        bits &= mask;
        if (bits == ((uint32_t)CSR_INSTRET << 20 | reading) ||
            bits == ((uint32_t)CSR_MINSTRET << 20 | reading))
            return true;
    }
    return false;
}

static void init_core(Engine *engine, const EngineConfig *config)
{
    EngineCore *core = &engine->core;
    core->counters = config->counters;
    core->concurrent = config->leader != NULL;
    core->tiles = (TileCache){.width = engine->backend->width, .engine = engine};
    core->flat = config->memory->flat;
    core->memory_size = config->memory->size;
    core->shared_start = memory_shared_start(config->memory);
    core->shared_span = MEMORY_SHARED_SPAN;
    code_cache_init(&core->code);
}

bool compiler_suits_host(void)
{
    return backend_host_has("avx2");
}

static void make_compilers(Engine *engine, const EngineConfig *config)
{
    if (config->jit == JIT_NEVER || !compiler_suits_host())
        return;
    engine->thread_compiler = thread_compiler_new(engine, config->jit == JIT_ALWAYS);
    bool wants_vectors = config->jit == JIT_ALWAYS || !g_str_equal(config->simd, "portable");
    /* The structured mechanisms have a say in every branch. */
    if (config->lanes > 1 && wants_vectors && !engine->mechanism->nesting)
        engine->warp_compiler = warp_compiler_new(engine, config->jit == JIT_ALWAYS);
}

#define FOR_EACH_COMPILER(compiler, engine)                                                        \
    for (Compiler * compilers_[] = {(engine)->thread_compiler, (engine)->warp_compiler, NULL},     \
                    **next_ = compilers_, *(compiler);                                             \
         ((compiler) = *next_++);)

Engine *engine_new(const EngineConfig *config)
{
    Engine *engine = g_aligned_alloc0(1, sizeof(Engine), _Alignof(Engine));
    engine->memory = config->memory;
    engine->isa = config->isa;
    engine->nanoseconds = config->nanoseconds;
    engine->clock_context = config->clock_context;
    engine->probes = config->probes;
    engine->jit = config->jit;
    engine->leader = config->leader ? config->leader : engine;
    engine->xlen = config->isa.xlen;
    engine->lanes = config->lanes;
    engine->backend = backend_find(config->simd, config->isa.xlen, config->lanes);
    /* A lone thread has nothing to reconverge, and the default costs it nothing. */
    engine->mechanism = mechanism_find(config->lanes > 1 ? config->mechanism : NULL, NULL);
    if (config->adapts && config->lanes > 1)
        engine->mechanism = &adaptive_mechanism;
    if (isa_has(&config->isa, EXTENSION_XVORTEX)) /* its instructions work on that one's state */
        engine->mechanism = &vortex_mechanism;
    engine->shared_sp = config->shared_sp && config->lanes > 1 && !engine->mechanism->nesting;
    engine->watches_sp = engine->shared_sp || engine->mechanism->watches_sp;
    engine->for_main_thread = config->for_main_thread;
    init_core(engine, config);
    engine->graph = config->leader ? NULL : flow_graph_new();
    engine->core.counts_missed = engine->leader->core.counts_missed;
    engine->aimed_ops = g_ptr_array_new();
    make_compilers(engine, config);
    return engine;
}

void engine_free(Engine *engine)
{
    FOR_EACH_COMPILER (compiler, engine)
        compiler->free(compiler);
    g_ptr_array_unref(engine->aimed_ops);
    code_cache_clear(&engine->core.code);
    tile_cache_clear(&engine->core.tiles);
    g_clear_pointer(&engine->graph, flow_graph_free);
    g_aligned_free(engine);
}

void engine_add_program(Engine *engine, const Program *program)
{
    flow_graph_add(engine->graph, program);
    for (guint i = 0; i < program->code->len && engine->lanes > 1; i++)
        engine->core.counts_missed |= reads_instret(&g_array_index(program->code, CodeSegment, i));
}

void engine_remove_program(Engine *engine, const Program *program)
{
    flow_graph_remove(engine->graph, program);
}

Cpu *engine_new_cpu(const Engine *engine, const WarpStacks *stacks)
{
    CpuConfig config = {
        .isa = engine->isa,
        .lanes = engine->lanes,
        .width = engine->backend->width,
        .mechanism = engine->mechanism,
        .graph = engine->graph,
        .shared_sp = engine->shared_sp,
        .watches_sp = engine->watches_sp,
        .start_registers = engine->backend->start_registers,
    };
    return cpu_new(&config, stacks);
}

void engine_count_missed(Cpu *cpu, uint64_t instructions)
{
    cpu->counts_missed = true;
    FOR_EACH_LANE (lane, cpu->live & ~cpu->schedule.active.lanes)
        cpu->missed[lane] += instructions;
}

SavedEngineState *engine_begin_dry_run(Engine *engine)
{
    SavedEngineState *saved = g_new(SavedEngineState, 1);
    saved->counters = *engine->core.counters;
    saved->monitor =
        engine->monitor.tickets ? g_memdup2(&engine->monitor, sizeof engine->monitor) : NULL;
    engine->in_dry_run = true;
    engine->core.counters->branch_costs = NULL;
    return saved;
}

void engine_end_dry_run(Engine *engine, SavedEngineState *saved)
{
    engine->in_dry_run = false;
    if (saved->monitor)
        engine->monitor = *saved->monitor;
    else if (engine->monitor.tickets)
        memset(&engine->monitor, 0, sizeof engine->monitor);
    g_free(saved->monitor);
    *engine->core.counters = saved->counters;
    g_free(saved);
}

static G_NO_INLINE void forget(Engine *engine, bool code_too)
{
    engine_forget_windows(engine);
    if (code_too)
        code_cache_flush(&engine->core.code);
    FOR_EACH_COMPILER (compiler, engine)
        (code_too ? compiler->flush : compiler->forget_windows)(compiler);
    engine->code_version = engine->memory->version + engine->probes->version;
    engine->data_version = engine->memory->data_version;
    unsigned dense = PROBE_ANY | PROBE_RUNS | PROBE_LOADS | PROBE_STORES;
    engine->is_watched =
        engine->jit == JIT_HOT &&
        probes_cover(engine->probes, 0, dense | (engine->for_main_thread ? PROBE_IN_MAIN : 0));
}

/* Decoded code depends on the instructions and on the probes. Their counters only grow, so the sum
 * changes whenever one does. */
static inline void refresh_code(Engine *engine)
{
    if (engine->memory->version + engine->probes->version != engine->code_version ||
        engine->core.code.bytes > MAX_CODE_BYTES)
        forget(engine, true);
    else if (engine->memory->data_version != engine->data_version)
        forget(engine, false);
}

/* A new epoch begins whenever the leader runs after a parallel phase. Engines do not see each
 * other's stores, so each drops its reservations when it first runs in an epoch. */
static G_NO_INLINE void enter_epoch(Engine *engine)
{
    Sharing *sharing = &engine->leader->sharing;
    if (engine->core.concurrent && !sharing->others_ran) {
        sharing->others_ran = true;
    } else if (!engine->core.concurrent && sharing->others_ran) {
        sharing->others_ran = false;
        sharing->keeps_versions |= sharing->wants_versions;
        sharing->epoch++;
    }
    if (engine->epoch != sharing->epoch) {
        engine->epoch = sharing->epoch;
        monitor_end_all(&engine->monitor);
    }
    bool locks_words = engine->core.concurrent && sharing->keeps_versions;
    engine->core.versions = locks_words ? &sharing->versions : NULL;
}

/* Issues at least one instruction, or raises an event. Returns how many it issued. */
static inline Budget run_some(Engine *engine, Cpu *cpu, uint64_t budget)
{
    if (monitor_is_watching(&engine->monitor))
        return reservation_step(engine, cpu);
    Compiler *compiler = flow_runs_alone(cpu, engine->core.counters) ? engine->thread_compiler
                                                                     : engine->warp_compiler;
    if (compiler && !engine->in_dry_run && !engine->is_watched)
        return compiler->run(compiler, cpu, (Budget)MIN(budget, INT32_MAX));
    return engine->backend->run(cpu, engine, (Budget)MIN(budget, MAX_CHAIN));
}

const Event *engine_run(Engine *engine, Cpu *cpu, uint64_t *budget)
{
    if (engine->core.concurrent || engine->sharing.others_ran)
        enter_epoch(engine);
    engine->event.kind = EVENT_NONE;
    flow_note_peaks(cpu, engine->core.counters);
    /* The end of a budget is spent one instruction at a time, which is slow, so a concurrent engine
     * leaves it unspent. */
    uint64_t least = engine->core.concurrent ? MAX_BLOCK_LENGTH : 1;
    while (*budget >= least && cpu->schedule.active.lanes) {
        refresh_code(engine);
        *budget -= run_some(engine, cpu, *budget);
        if (engine->event.kind != EVENT_NONE)
            break;
    }
    return &engine->event;
}
