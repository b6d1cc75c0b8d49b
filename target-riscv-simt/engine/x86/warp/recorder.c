/* Records a version: compiles one instruction after another, while the interpreter issues them. */
#include "target-riscv-simt/engine/x86/warp/builder.h"
#include "target-riscv-simt/engine/x86/warp/versions.h"

/* The nodes that leave room for one more instruction, and for storing every register. */
enum { FULL_RUN = MAX_NODES / 3, MAX_VERSION_BYTES = 256 << 10, VERSION_ALIGNMENT = 32 };

/* The operands of the checks on entry, which are known only at the end. */
typedef struct {
    Label length_end, last_pc_end;
} Heading;

static Heading emit_heading(Builder *b)
{
    Heading heading = {0};
    x86_align(b->as, VERSION_ALIGNMENT);
    b->version->code = b->as->next;
    x86_alu_constant(b->as, ALU_CMP, 8, in_register(BUDGET), INT32_MAX);
    heading.length_end = b->as->next;
    b->version->entrance = exit_if(b, IF_LESS, (Exit){EXIT_INTERPRET, .count = MAX_CHAIN});
    if (b->lanes != FOR_ALL) {
        x86_move_constant(b->as, RAX, INT64_MAX);
        heading.last_pc_end = b->as->next;
        x86_alu(b->as, ALU_CMP, 8, RAX, CPU_MEMBER(schedule.limit));
        exit_if(b, IF_ABOVE_OR_EQUAL, (Exit){.kind = EXIT_JOIN});
    }
    return heading;
}

static void fill_in(const Builder *b, Label end, uint64_t value, unsigned size)
{
    if (end)
        x86_bytes(&(Assembler){end - size, b->as->to_writable}, value, size);
}

/* Until an exit is first taken, it leads to a call that emits its code. */
static void emit_cold_paths(Builder *b)
{
    for (guint i = 0; i < b->window_misses->len; i++) {
        const ColdPath *miss = &g_array_index(b->window_misses, ColdPath, i);
        x86_patch(b->as, miss->jump_end, b->as->next);
        emit_window_miss(&b->scalar, miss);
        ((Exit *)b->exits->pdata[miss->uncharged])->jump_end = x86_jump(b->as, ALWAYS, NULL);
    }
    for (guint i = 0; i < b->exits->len; i++) {
        const Exit *exit = b->exits->pdata[i];
        x86_patch(b->as, exit->jump_end, b->as->next);
        x86_move_constant(b->as, RAX, (uintptr_t)exit);
        x86_jump(b->as, ALWAYS, b->runtime->prepare_exit);
    }
}

/* ---- Instructions ---- */

/* The instruction's operation. NULL if it comes with others, such as a probe or a guard. */
static const Op *find_operation(Builder *b)
{
    const CodeBlock *block = code_cache_find(b->runtime->engine, BLOCK_STEP, b->pc, UINT64_MAX);
    const Op *op = block->ops, *last = &block->ops[block->op_count - 1];
    last -= last->opcode == OP_FALL_THROUGH;
    if (op->opcode == OP_FILL_TLS && !(b->doubts & DOUBT_RECIPE)) {
        x86(b->as, X86_TEST_BYTE_IMMEDIATE, 4, 0, CPU_MEMBER(tls_pending));
        x86_bytes(b->as, 1, 1);
        retry_if(b, IF_NOT_EQUAL, DOUBT_RECIPE);
        op++;
    }
    bool goes_on = last + 1 < block->ops + block->op_count;
    if (op != last || (op->opcode >= OP_ILLEGAL && op->opcode != OP_READ_ID))
        return NULL;
    return goes_on || opcode_has(op->opcode, ENDS_BLOCK) ? op : NULL;
}

static bool apply_recipe(Builder *b, const Op *op)
{
    if (op->opcode == OP_READ_ID)
        return compile_integer(b, op);
    if (b->doubts & DOUBT_RECIPE && !opcode_has(op->opcode, BRANCHES | JUMPS))
        return false;
    return compile_control(b, op) || compile_access(b, op) || compile_float(b, op) ||
           compile_integer(b, op);
}

static void leave_to_interpreter(Builder *b, unsigned count)
{
    flush(b);
    exit_if(b, ALWAYS, (Exit){EXIT_INTERPRET, .count = count});
}

/* Returns the operation, or NULL if the version has ended before it. */
static const Op *compile_instruction(Builder *b)
{
    memset(b->is_fresh, 0, sizeof b->is_fresh);
    if (!b->run.count || b->run.count > FULL_RUN)
        flush(b);
    const Op *op = find_operation(b);
    if (!op) {
        leave_to_interpreter(b, 1);
        return NULL;
    }
    if (!apply_recipe(b, op)) {
        if (access_is_crowded(b, op)) {
            leave_to_interpreter(b, MAX_CHAIN);
            return NULL;
        }
        call_handler(b, op);
    }
    b->read_first |= sources_of(op) & ~b->written;
    b->written |= destination_of(op);
    b->varying |= destination_of(op);
    return op;
}

/* Has the interpreter issue the instruction. Returns whether the same lanes stand at the next. */
static bool issue(Builder *b, Cpu *cpu, Budget *budget)
{
    Engine *engine = b->runtime->engine;
    LaneMask lanes = cpu->schedule.active.lanes;
    bool is_within_limit = b->lanes == FOR_ALL || b->pc < cpu->schedule.limit;
    *budget -= engine->backend->run(cpu, engine, 1);
    return is_within_limit && engine->event.kind == EVENT_NONE &&
           cpu->schedule.active.pc == b->pc && cpu->schedule.active.lanes == lanes &&
           !monitor_is_watching(&engine->monitor);
}

/* Returns the PC of the last instruction. */
static GuestAddr record_instructions(Versions *versions, Builder *b, Cpu *cpu, Budget *budget)
{
    for (Site *site = versions_site(versions, b->lanes, b->pc);;) {
        GuestAddr pc = b->pc;
        b->doubts = site->doubts;
        const Op *op = compile_instruction(b);
        if (!op)
            return pc;
        bool has_left = op->opcode != OP_READ_ID && opcode_has(op->opcode, ENDS_BLOCK);
        b->pc = op_next_pc(op, cpu->xlen);
        b->issued++;
        bool goes_on = issue(b, cpu, budget);
        if (has_left)
            return pc;
        site = versions_site(versions, b->lanes, b->pc);
        if (!goes_on || !*budget || site->is_join || b->pc < pc ||
            block_is_long_enough(b->issued, b->pc) ||
            b->as->next - b->version->code > MAX_VERSION_BYTES) {
            flush(b);
            exit_if(b, ALWAYS, (Exit){EXIT_JUMP, .target = b->pc});
            return pc;
        }
        site->is_inner = true;
    }
}

Version *record_version(Versions *versions, LaneSet lanes, const WarpState *context, Cpu *cpu,
                        Budget *budget)
{
    g_autoptr(Builder) b = builder_new(versions->runtime, lanes, context);
    Site *site = versions_site(versions, lanes, cpu->schedule.active.pc);
    b->version = site->versions = warp_runtime_keep(
        b->runtime, &(Version){.context = *context, .next = site->versions}, sizeof(Version));
    b->cpu = cpu;
    b->pc = cpu->schedule.active.pc;
    Heading heading = emit_heading(b);
    GuestAddr last_pc = record_instructions(versions, b, cpu, budget);
    fill_in(b, heading.length_end, b->issued, 4);
    fill_in(b, heading.last_pc_end, last_pc, 8);
    emit_cold_paths(b);
    return b->version;
}
