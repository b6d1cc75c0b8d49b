/* The compiler for warps: decides what to compile, links versions, tells the mechanism of splits
 * and merges, and switches between compiled code and the interpreter. */
#include "emu/cpu/float_environment.h"
#include "target-riscv-simt/engine/compiler.h"
#include "target-riscv-simt/engine/x86/warp/versions.h"
#include "target-riscv-simt/warp/flow.h"

enum {
    /* A PC is compiled when it has gathered this much heat. It gets 1 whenever a warp stands there
     * without code, and more if the interpreter has just run for long. */
    HOT = 32,
    SAMPLE_HEAT = 16,
    /* A link or a sequel saves less than a first version does, but may cost a version too. */
    USES_TO_LINK = 512,
    MAX_INDIRECT_LINKS = 8,
    /* A guard is given up after failing this often in a row, each time within so many
     * instructions. */
    FAILURES_TO_DOUBT = 8,
    FAILURE_INTERVAL = 4096,
    /* Handing over to the interpreter loses what compiling gains on so many instructions. */
    HANDOVER_COST = 5,
    MAX_DEBT = 256,
    REST_LENGTH = 16 * MAX_CHAIN,
};

typedef enum { FROM_OUTSIDE, FROM_CODE, FROM_INTERPRETER } Origin;

typedef struct {
    Compiler base;
    Engine *engine;
    bool eager, is_refused;
    LaneMask all_lanes;    /* 0 if the last group is not full */
    uint64_t stack_stride; /* that the code was compiled for */
    uint64_t clock;        /* instructions that compiled code has issued */
    Origin origin;         /* of the warp that runs next */
    Label checked_end;     /* of the code, when it was last seen to have room */
    /* The clock up to which compiled code has yet to pay for its handovers. If that gets far ahead,
     * as in code that is full of probes, the interpreter takes over for a while. */
    uint64_t paid_at;
    Budget rest_left;
    Versions versions;
} Dispatcher;

static LaneSet lane_set(const Dispatcher *d, const Cpu *cpu)
{
    LaneMask active = cpu->schedule.active.lanes;
    return active == d->all_lanes ? FOR_ALL : active & (active - 1) ? FOR_SOME : FOR_ONE;
}

/* The interpreter computes in lanes that are off too, and so raises flags that mean nothing. */
static void clear_host_flags(void)
{
#ifdef __x86_64__
    _mm_setcsr(MXCSR_DEFAULT);
#endif
}

static Budget interpret(Dispatcher *d, Cpu *cpu, Budget most)
{
    return most ? d->engine->backend->run(cpu, d->engine, MIN(most, MAX_CHAIN)) : 0;
}

/* ---- Compiling ---- */

static bool get_runtime(Dispatcher *d)
{
    if (!d->versions.runtime && !d->is_refused) {
        d->versions.runtime = warp_runtime_new(d->engine, exit_prepare);
        d->is_refused = !d->versions.runtime;
    }
    return d->versions.runtime;
}

static Label recent_code(Dispatcher *d, const Cpu *cpu)
{
    GuestAddr pc = cpu->schedule.active.pc;
    const JumpEntry *entry = versions_recent(&d->versions, lane_set(d, cpu), pc);
    return entry->key == pc + 1 ? entry->code : NULL;
}

/* For a warp that has no recent code. It may return having issued nothing, if there is some now. */
static Budget run_cold(Dispatcher *d, Cpu *cpu, Budget budget)
{
    LaneSet lanes = lane_set(d, cpu);
    GuestAddr pc = cpu->schedule.active.pc;
    Site *site = versions_site(&d->versions, lanes, pc);
    WarpState context;
    if (site->versions || site->heat >= HOT || d->eager) {
        state_forget_all(&context, lanes);
        const Version *version = site_find(site, &context);
        if (version) {
            *versions_recent(&d->versions, lanes, pc) = (JumpEntry){pc + 1, version->code};
            return 0;
        }
    }
    if ((site->heat >= HOT || d->eager) && get_runtime(d)) {
        Budget left = budget;
        record_version(&d->versions, lanes, &context, cpu, &left);
        d->origin = FROM_CODE;
        return budget - left;
    }
    /* A turn can end anywhere, which says nothing about that place. */
    bool is_near_code = d->origin == FROM_CODE || site->is_inner;
    site->heat +=
        d->origin == FROM_INTERPRETER ? SAMPLE_HEAT : d->origin == FROM_CODE || !site->is_inner;
    Budget issued = interpret(d, cpu, is_near_code ? MIN(budget, MAX_BLOCK_LENGTH) : budget);
    d->origin = issued > MAX_CHAIN / 2 ? FROM_INTERPRETER : FROM_OUTSIDE;
    return issued;
}

/* A version for where the warp stands. If it has to be recorded, that spends some of *budget. */
static const Version *get_version(Dispatcher *d, WarpState context, Cpu *cpu, Budget *budget)
{
    LaneSet lanes = lane_set(d, cpu);
    const Site *site = versions_site(&d->versions, lanes, cpu->schedule.active.pc);
    site_limit_context(site, lanes, &context);
    return site_find(site, &context) ?: record_version(&d->versions, lanes, &context, cpu, budget);
}

static void link_exit(Dispatcher *d, Exit *exit, Cpu *cpu, Budget *budget)
{
    GuestAddr pc = cpu->schedule.active.pc;
    const Version *version = get_version(d, exit_context(exit), cpu, budget);
    exit_link(exit, pc, version->code, &version->context);
    exit->links++;
    exit->uses = 0;
}

static void add_sequel(Dispatcher *d, Exit *exit, Cpu *cpu, Budget *budget)
{
    GuestAddr pc = cpu->schedule.active.pc;
    exit->sequel =
        (JumpEntry){pc + 1, get_version(d, exit_sequel_context(exit), cpu, budget)->code};
    exit->uses = 0;
}

/* ---- Exits ---- */

static bool is_hot(const Dispatcher *d, Exit *exit)
{
    return ++exit->uses >= USES_TO_LINK || d->eager;
}

/* What is to be done after an exit. */
typedef enum { GO_ON, LINK, ADD_SEQUEL } Task;

/* With no budget left, the handler returns as soon as it has moved the lanes. */
static void jump_apart(Dispatcher *d, const Exit *exit, Cpu *cpu, Budget left)
{
    d->engine->core.counted -= left;
    exit->op->run(exit->op, cpu, 0);
    d->engine->core.counted += left;
}

/* Moves the active path, and finds the code for the next one, if there is some. */
static inline __attribute__((always_inline)) Task follow(Dispatcher *d, Departure departure,
                                                         Cpu *cpu, Budget left, Label *code)
{
    Exit *exit = departure.exit;
    Schedule *schedule = &cpu->schedule;
    LaneMask lanes = schedule->active.lanes;
    GuestAddr target = exit->kind == EXIT_INDIRECT ? departure.result : exit->target;
    if (exit->kind == EXIT_APART) {
        jump_apart(d, exit, cpu, left);
    } else if (exit->kind != EXIT_SPLIT && flow_may_skip_mechanism(cpu, target, exit->calls)) {
        schedule->active.pc = target;
        if (exit->links < (exit->kind == EXIT_JUMP ? 1 : MAX_INDIRECT_LINKS) &&
            (exit->lanes == FOR_ALL || !exit->calls) && is_hot(d, exit))
            return LINK;
    } else {
        LaneMask taken = exit->kind == EXIT_SPLIT ? departure.result : lanes;
        Path paths[] = {{target, taken}, {exit->next, lanes & ~taken}};
        core_count_issued(cpu, left);
        schedule->active.pc = exit->pc;
        flow_step(cpu, d->engine->core.counters, paths, 1 + (taken != lanes), exit->calls);
        /* What is known of the registers holds for fewer lanes too. */
        if (!(schedule->active.lanes & ~lanes) && lane_set(d, cpu) == FOR_SOME) {
            *code = exit->sequel.code;
            if (exit->sequel.key == schedule->active.pc + 1)
                return GO_ON;
            if (!exit->sequel.key && is_hot(d, exit))
                return ADD_SEQUEL;
        }
    }
    *code = recent_code(d, cpu);
    return GO_ON;
}

static void note_failure(Dispatcher *d, Exit *exit, const Cpu *cpu)
{
    if (exit->window)
        gather_window_aim(exit->window, d->engine, cpu);
    if (runtime_learn_region(d->versions.runtime->base, d->engine->memory))
        return;
    exit->uses = d->clock - exit->last_use < FAILURE_INTERVAL ? exit->uses + 1 : 1;
    exit->last_use = d->clock;
    if (exit->uses < (d->eager ? 2 : FAILURES_TO_DOUBT))
        return;
    for (GuestAddr pc = exit->first_suspect; pc <= exit->last_suspect; pc += 2)
        versions_site(&d->versions, exit->lanes, pc)->doubts |= exit->doubt;
    versions_retire(&d->versions, exit->version);
}

/* A failed run may have overwritten registers, so it must be issued to its end. */
static Budget retry(Dispatcher *d, Exit *exit, Cpu *cpu, Budget budget)
{
    note_failure(d, exit, cpu);
    Budget count = MIN(budget, exit->count), issued = 0;
    while (issued < count && d->engine->event.kind == EVENT_NONE)
        issued += interpret(d, cpu, count - issued);
    return issued;
}

/* Lanes that have reconverged at a PC once are likely to do so again. */
static Budget stop_at_join(Dispatcher *d, const Exit *exit, Cpu *cpu, Budget budget)
{
    if (cpu->schedule.limit > exit->pc) {
        versions_site(&d->versions, exit->lanes, cpu->schedule.limit)->is_join = true;
        versions_retire(&d->versions, exit->version);
    }
    return interpret(d, cpu, MIN(budget, 1));
}

/* Returns what it issues. */
static Budget hand_over(Dispatcher *d, Exit *exit, Cpu *cpu, Budget budget)
{
    d->paid_at = MAX(d->paid_at, d->clock) + HANDOVER_COST;
    if (d->paid_at - d->clock > MAX_DEBT && !d->eager) {
        d->paid_at = d->clock;
        d->rest_left = REST_LENGTH;
    }
    if (exit->kind == EXIT_RETRY)
        return retry(d, exit, cpu, budget);
    if (exit->kind == EXIT_JOIN)
        return stop_at_join(d, exit, cpu, budget);
    return interpret(d, cpu, MIN(budget, exit->count));
}

/* ---- Running ---- */

/* Returns what it issues. */
static Budget do_task(Dispatcher *d, Task task, Exit *exit, Cpu *cpu, Budget budget)
{
    Budget left = budget;
    if (exit->kind > EXIT_APART && exit->kind != EXIT_HANDLED)
        cpu->schedule.active.pc = exit->pc;
    bool may_record = left >= MAX_BLOCK_LENGTH || (d->eager && left);
    if (exit->kind == EXIT_EVENT)
        exit->helper(exit->op, cpu, d->engine);
    else if ((task == LINK || exit->kind == EXIT_RETIRED) && may_record)
        link_exit(d, exit, cpu, &left);
    else if (task == ADD_SEQUEL && may_record)
        add_sequel(d, exit, cpu, &left);
    else if (exit->kind > EXIT_RETIRED && exit->kind != EXIT_HANDLED)
        left -= hand_over(d, exit, cpu, left);
    bool ends_turn = d->engine->event.kind != EVENT_NONE || left < MAX_BLOCK_LENGTH;
    d->origin = ends_turn ? FROM_OUTSIDE : FROM_CODE;
    return budget - left;
}

static void note_issued(Dispatcher *d, Cpu *cpu, Budget budget, Budget left)
{
    core_count_issued(cpu, left);
    d->clock += (uint64_t)(budget - left);
}

/* Goes on from a first departure, through splits and merges. Any exit may emit a little code, so
 * this then returns, for `run` to see that there is still room. */
static G_NO_INLINE Budget run_on(Dispatcher *d, Departure departure, Cpu *cpu, Budget budget)
{
    const WarpRuntime *runtime = d->versions.runtime;
    Budget left = runtime->data->budget;
    Task task = GO_ON;
    Label code;
    while (departure.exit->kind <= EXIT_APART &&
           (task = follow(d, departure, cpu, left, &code)) == GO_ON && code &&
           runtime->base->as.next == d->checked_end &&
           !flow_runs_alone(cpu, d->engine->core.counters)) {
        departure = warp_runtime_run(runtime, lane_set(d, cpu), code, cpu, left);
        left = runtime->data->budget;
    }
    note_issued(d, cpu, budget, left);
    return budget - left + do_task(d, task, departure.exit, cpu, left);
}

static inline Budget run_code(Dispatcher *d, Cpu *cpu, Label code, Budget budget)
{
    const WarpRuntime *runtime = d->versions.runtime;
    cpu->engine = d->engine;
    d->engine->core.counted = budget;
    clear_host_flags();
    Departure departure = warp_runtime_run(runtime, lane_set(d, cpu), code, cpu, budget);
    if (departure.exit->kind != EXIT_EVENT)
        return run_on(d, departure, cpu, budget);
    Budget left = runtime->data->budget;
    note_issued(d, cpu, budget, left);
    cpu->schedule.active.pc = departure.exit->pc;
    departure.exit->helper(departure.exit->op, cpu, d->engine);
    d->origin = FROM_OUTSIDE;
    return budget - left;
}

static Budget rest(Dispatcher *d, Cpu *cpu, Budget budget)
{
    Budget issued = interpret(d, cpu, budget);
    d->rest_left -= MIN(d->rest_left, issued);
    d->origin = FROM_OUTSIDE;
    return issued;
}

static G_NO_INLINE Budget run_with_care(Dispatcher *d, Cpu *cpu, Budget budget)
{
    if ((budget < MAX_BLOCK_LENGTH && !d->eager) || d->is_refused)
        return interpret(d, cpu, budget);
    if (d->rest_left)
        return rest(d, cpu, budget);
    if (cpu->stacks.stride != d->stack_stride || !versions_have_room(&d->versions))
        versions_flush(&d->versions);
    d->stack_stride = cpu->stacks.stride;
    d->checked_end = d->versions.runtime ? d->versions.runtime->base->as.next : NULL;
    Label code = d->versions.runtime ? recent_code(d, cpu) : NULL;
    return code ? run_code(d, cpu, code, budget) : run_cold(d, cpu, budget);
}

static Budget run(Compiler *compiler, Cpu *cpu, Budget budget)
{
    Dispatcher *d = (Dispatcher *)compiler;
    Label code = recent_code(d, cpu);
    if (code && budget >= MAX_BLOCK_LENGTH && !d->rest_left &&
        cpu->stacks.stride == d->stack_stride &&
        d->versions.runtime->base->as.next == d->checked_end)
        return run_code(d, cpu, code, budget);
    return run_with_care(d, cpu, budget);
}

static void flush_code(Compiler *compiler)
{
    versions_flush(&((Dispatcher *)compiler)->versions);
}

static void forget_windows(Compiler *compiler)
{
    WarpRuntime *runtime = ((Dispatcher *)compiler)->versions.runtime;
    if (runtime) {
        runtime_forget_windows(runtime->base);
        gather_windows_forget(runtime);
    }
}

static void free_dispatcher(Compiler *compiler)
{
    versions_clear(&((Dispatcher *)compiler)->versions);
    g_free(compiler);
}

Compiler *warp_compiler_new(Engine *engine, bool eager)
{
    Dispatcher *d = g_new0(Dispatcher, 1);
    d->base = (Compiler){run, flush_code, forget_windows, free_dispatcher};
    d->engine = engine;
    d->eager = eager;
    d->all_lanes = engine->lanes % GROUP_LANES ? 0 : lanes_below(engine->lanes);
    versions_init(&d->versions);
    return &d->base;
}
