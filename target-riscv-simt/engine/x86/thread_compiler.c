/* The compiler for a lone thread: decides what to compile, links compiled blocks, and switches
 * between them and the interpreter.
 *
 * The interpreter counts nothing for this. It comes back here every MAX_CHAIN instructions, and the
 * PCs at which it does are a sample of where the time goes. */
#include "target-riscv-simt/engine/compiler.h"

#include "target-riscv-simt/engine/x86/emitter.h"
#include "target-riscv-simt/warp/flow.h"

enum {
    /* Leaving compiled code and coming back takes as long as interpreting so many instructions. */
    ROUND_TRIP_COST = 12,
    FIRST_CREDIT = 8 * ROUND_TRIP_COST,
    MAX_CREDIT = 1 << 12,
    MAX_TARGETS = 1 << 18,
    LARGEST_BLOCK = 64 << 10, /* in bytes of code */
};

/* A PC at which a block has been compiled, or may be. */
typedef struct {
    Label code;            /* NULL until then */
    bool was_visited;      /* a block is compiled at the second visit */
    GSList *waiting_jumps; /* the ends of the jumps to patch then */
} JumpTarget;

typedef struct {
    Compiler base;
    Engine *engine;
    bool eager;
    Runtime *runtime;    /* NULL until the first block */
    bool is_refused;     /* the host has no executable memory for it */
    GHashTable *targets; /* of JumpTarget, by PC */
    bool has_stack_rows; /* as all the threads of its engine have, or none */
    bool came_from_code; /* else from the interpreter */
    /* What compiled code has gained lately, in instructions. Code that is full of probes, or of
     * instructions without a recipe, runs faster if it stays in the interpreter. */
    Budget credit;
} ThreadCompiler;

static void jump_target_free(gpointer data)
{
    JumpTarget *target = data;
    g_slist_free(target->waiting_jumps);
    g_free(target);
}

static void forget_jump_entry(gpointer pc, gpointer target, gpointer runtime)
{
    if (((JumpTarget *)target)->code)
        *runtime_jump_entry(runtime, GPOINTER_TO_SIZE(pc)) = (JumpEntry){0};
}

static void flush(Compiler *base)
{
    ThreadCompiler *compiler = (ThreadCompiler *)base;
    if (compiler->runtime) {
        g_hash_table_foreach(compiler->targets, forget_jump_entry, compiler->runtime);
        runtime_flush(compiler->runtime);
    }
    g_hash_table_remove_all(compiler->targets);
}

/* ---- Compiling ---- */

static JumpTarget *target_at(ThreadCompiler *compiler, GuestAddr pc)
{
    JumpTarget *target = g_hash_table_lookup(compiler->targets, GSIZE_TO_POINTER(pc));
    if (!target) {
        target = g_new0(JumpTarget, 1);
        g_hash_table_insert(compiler->targets, GSIZE_TO_POINTER(pc), target);
    }
    return target;
}

static void link_jump(ThreadCompiler *compiler, const BlockExit *exit)
{
    JumpTarget *target = target_at(compiler, exit->target);
    if (target->code)
        x86_patch(&compiler->runtime->as, exit->jump_end, target->code);
    else
        target->waiting_jumps = g_slist_prepend(target->waiting_jumps, (gpointer)exit->jump_end);
}

static void compile(ThreadCompiler *compiler, JumpTarget *target, GuestAddr pc)
{
    Engine *engine = compiler->engine;
    const CodeBlock *block = code_cache_find(engine, BLOCK_WHOLE, pc, UINT64_MAX);
    g_autoptr(GArray) exits = g_array_new(FALSE, FALSE, sizeof(BlockExit));
    target->code = emit_block(compiler->runtime, engine, compiler->has_stack_rows, block, exits);
    for (guint i = 0; i < exits->len; i++)
        link_jump(compiler, &g_array_index(exits, BlockExit, i));
    for (const GSList *jump = target->waiting_jumps; jump; jump = jump->next)
        x86_patch(&compiler->runtime->as, jump->data, target->code);
    g_clear_slist(&target->waiting_jumps, NULL);
}

static bool get_runtime(ThreadCompiler *compiler)
{
    if (!compiler->runtime && !compiler->is_refused) {
        compiler->runtime = runtime_new(compiler->engine->xlen);
        compiler->is_refused = !compiler->runtime;
    }
    return compiler->runtime;
}

/* The code for a PC, which is compiled now if it has become hot. NULL if there is none. */
static Label find_code(ThreadCompiler *compiler, GuestAddr pc)
{
    const Runtime *runtime = compiler->runtime;
    if (runtime && runtime_jump_entry(runtime, pc)->key == pc + 1)
        return runtime_jump_entry(runtime, pc)->code;
    if (g_hash_table_size(compiler->targets) > MAX_TARGETS ||
        (runtime && !runtime_has_room(runtime, LARGEST_BLOCK)))
        flush(&compiler->base);

    JumpTarget *target = target_at(compiler, pc);
    bool is_hot = target->was_visited || compiler->eager;
    target->was_visited = true;
    if (!is_hot || !get_runtime(compiler))
        return NULL;
    if (!target->code)
        compile(compiler, target, pc);
    *runtime_jump_entry(compiler->runtime, pc) = (JumpEntry){pc + 1, target->code};
    return target->code;
}

/* ---- Running ---- */

static Budget interpret(ThreadCompiler *compiler, Cpu *cpu, Budget budget, Budget most)
{
    return compiler->engine->backend->run(cpu, compiler->engine, MIN(budget, most));
}

static void tell_of_calls(Cpu *cpu, Counters *counters, int64_t calls)
{
    for (; calls && !flow_is_converged(cpu); calls -= calls > 0 ? 1 : -1)
        flow_step(cpu, counters, &(Path){cpu->schedule.active.pc, cpu->schedule.active.lanes}, 1,
                  calls > 0 ? 1 : -1);
}

static Budget run_code(ThreadCompiler *compiler, Cpu *cpu, Label code, Budget budget)
{
    Budget left = budget;
    bool needs_interpreter = runtime_run(compiler->runtime, code, cpu, compiler->engine, &left);
    Budget issued = budget - left;
    cpu->engine = compiler->engine;
    core_of(cpu)->counted = budget;
    core_count_issued(cpu, left);
    tell_of_calls(cpu, core_of(cpu)->counters, compiler->runtime->data->thread.calls);
    compiler->came_from_code = true;
    if (!compiler->eager)
        compiler->credit = MIN(compiler->credit + issued - ROUND_TRIP_COST, MAX_CREDIT);
    return issued + (needs_interpreter && left ? interpret(compiler, cpu, left, 1) : 0);
}

static Budget run(Compiler *base, Cpu *cpu, Budget budget)
{
    ThreadCompiler *compiler = (ThreadCompiler *)base;
    GuestAddr pc = cpu->schedule.active.pc;
    /* A debugger can set an odd PC, which the jump table could not tell from its neighbour. */
    if ((budget < MAX_BLOCK_LENGTH && !compiler->eager) || pc % 2 || compiler->is_refused)
        return interpret(compiler, cpu, budget, MAX_CHAIN);
    if (compiler->credit < 0) {
        compiler->credit = FIRST_CREDIT;
        compiler->came_from_code = false;
        return interpret(compiler, cpu, budget, MAX_CHAIN);
    }
    compiler->has_stack_rows = cpu->interleaved_size;
    Label code = find_code(compiler, pc);
    if (code)
        return run_code(compiler, cpu, code, budget);
    /* A rare branch out of compiled code is likely to lead back soon. */
    Budget most = compiler->came_from_code ? MAX_BLOCK_LENGTH : MAX_CHAIN;
    compiler->came_from_code = false;
    return interpret(compiler, cpu, budget, most);
}

static void forget_windows(Compiler *base)
{
    Runtime *runtime = ((ThreadCompiler *)base)->runtime;
    if (runtime)
        runtime_forget_windows(runtime);
}

static void free_compiler(Compiler *base)
{
    ThreadCompiler *compiler = (ThreadCompiler *)base;
    g_clear_pointer(&compiler->runtime, runtime_free);
    g_hash_table_unref(compiler->targets);
    g_free(compiler);
}

Compiler *thread_compiler_new(Engine *engine, bool eager)
{
    ThreadCompiler *compiler = g_new0(ThreadCompiler, 1);
    compiler->base = (Compiler){run, flush, forget_windows, free_compiler};
    compiler->engine = engine;
    compiler->eager = eager;
    compiler->targets = g_hash_table_new_full(NULL, NULL, NULL, jump_target_free);
    return &compiler->base;
}
