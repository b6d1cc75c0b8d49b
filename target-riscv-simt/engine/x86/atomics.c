/* Recipes for atomic operations, and for the short sequences from an lr to its sc. */
#include "target-riscv-simt/engine/x86/emitter.h"

/* Only a word that other host threads may use can change under an instruction. */
static bool is_shared(const Emitter *e)
{
    return e->engine->core.concurrent;
}

static void require_alignment(Emitter *e, const Op *op)
{
    x86_move(e->as, 4, RAX, guest_register(e, op->rs1));
    x86_alu_constant(e->as, ALU_AND, 4, in_register(RAX), op->size - 1);
    give_up_if(e, IF_NOT_EQUAL);
}

/* Replaces the word that was RAX with RDX. If it is shared, that fails unless the zero flag is set.
 */
static void replace_word(Emitter *e, Operand place, unsigned size)
{
    if (is_shared(e)) {
        x86(e->as, X86_LEA, 8, RCX, place);
        x86_call(e->as, e->runtime->swap_word[size == 8]);
    } else {
        x86(e->as, X86_STORE, size, RDX, place);
    }
}

/* In place of an AluOperation. */
enum { SWAP = ALU_CMP + 1 };

static void emit_atomic(Emitter *e, const Op *op, const Recipe *recipe)
{
    require_alignment(e, op);
    Operand place = is_shared(e) ? place_in_region(e, op) : access_place(e, op);
    x86_move(e->as, op->size, RAX, place);
    x86_move(e->as, op->size, RDX, guest_register(e, op->rs2));
    if (recipe->code != SWAP)
        x86_alu(e->as, recipe->code, op->size, RDX, in_register(RAX));
    replace_word(e, place, op->size);
    if (is_shared(e))
        give_up_if(e, IF_NOT_EQUAL);
    write_result(e, op, RAX, op->size);
}

/* ---- From an lr to its sc ----
 *
 * A sequence that only computes on registers cannot lose its reservation to its own engine, so it
 * needs no lease. If it does not get to store, its registers are put back, and the interpreter
 * issues the lr. */

/* Branches are taken not to be taken. */
static bool stays_in_registers(const Op *op)
{
    return op->opcode < OP_ILLEGAL &&
           (opcode_has(op->opcode, BRANCHES) ||
            (integer_recipes[op->opcode].emit && !opcode_has(op->opcode, DIVIDES)));
}

/* The sc that completes the sequence from `first`, the operation after `load`; or NULL. */
static const Op *find_store(const Op *load, const Op *first, const Op *end)
{
    if (load->rd == load->rs1)
        return NULL;
    const Op *op = first;
    while (op < end && op - first < MAX_SEQUENCE - 2 && stays_in_registers(op) &&
           (opcode_has(op->opcode, BRANCHES) || op->rd != load->rs1))
        op++;
    bool is_store = op < end && (op->opcode == OP_sc_w || op->opcode == OP_sc_d);
    return is_store && op->rs1 == load->rs1 && op->size == load->size ? op : NULL;
}

/* Copies the registers that the sequence writes to their backups, or back. */
static void copy_results(Emitter *e, const Op *load, const Op *first, const Op *store,
                         bool restores)
{
    for (ptrdiff_t i = 0; i <= store - first; i++) {
        const Op *op = i ? &first[i - 1] : load;
        if (opcode_has(op->opcode, BRANCHES))
            continue;
        Operand home = guest_register(e, op->rd),
                backup = at_address(&e->runtime->data->backups[i]);
        x86_move(e->as, e->word, RAX, restores ? backup : home);
        x86(e->as, X86_STORE, e->word, RAX, restores ? home : backup);
    }
}

/* The place again, after the check. The address's register has not changed. */
static Operand checked_place(Emitter *e, const Op *op)
{
    return indexed(MEMORY_BASE, source_register(e, op->rs1, RCX), 0, 0);
}

static void set_flag(Emitter *e, Operand flag, uint8_t value)
{
    x86(e->as, X86_STORE_BYTE_IMMEDIATE, 4, 0, flag);
    x86_bytes(e->as, value, 1);
}

/* Returns how many jumps it has put into `failures`. */
static size_t emit_attempt(Emitter *e, const Op *load, const Op *first, const Op *store,
                           Label *failures)
{
    Operand seen = at_address(&e->runtime->data->reserved_value);
    size_t count = 0;
    x86_move(e->as, load->size, RAX, checked_place(e, load));
    x86(e->as, X86_STORE, 8, RAX, seen);
    write_result(e, load, RAX, load->size);
    for (const Op *op = first; op < store; op++) {
        if (opcode_has(op->opcode, BRANCHES))
            failures[count++] = x86_jump(e->as, compare_for_branch(e, op), NULL);
        else
            integer_recipes[op->opcode].emit(e, op, &integer_recipes[op->opcode]);
    }
    x86_move(e->as, 8, RAX, seen);
    x86_move(e->as, store->size, RDX, guest_register(e, store->rs2));
    replace_word(e, checked_place(e, store), store->size);
    if (is_shared(e))
        failures[count++] = x86_jump(e->as, IF_NOT_EQUAL, NULL);
    write_constant(e, store, 0);
    set_flag(e, THREAD_MEMBER(reservation), RESERVATION_ENDED);
    set_flag(e, THREAD_MEMBER(wants_lease), false);
    return count;
}

/* In a warp, the monitor must see the store for the sake of lanes that stand between their lr and
 * sc. */
static void emit_sequence(Emitter *e, const Op *load)
{
    const CodeBlock *rest =
        code_cache_find(e->engine, BLOCK_WHOLE, op_next_pc(load, 8 * e->word), UINT64_MAX);
    const Op *first = rest->ops, *store = find_store(load, first, first + rest->op_count);
    if (store && e->engine->lanes == 1 && !e->has_stack_rows) {
        unsigned length = (unsigned)(store - first) + 2;
        x86_alu_constant(e->as, ALU_CMP, 8, in_register(BUDGET), (int32_t)(e->uncharged + length));
        give_up_if(e, IF_LESS);
        require_alignment(e, store);
        check_range(e, store->rs1, (CheckedRange){0, store->size, .writable = true});
        copy_results(e, load, first, store, false);

        Label failures[MAX_SEQUENCE];
        size_t count = emit_attempt(e, load, first, store, failures);
        leave_block_after(e, length, op_next_pc(store, 8 * e->word));
        while (count)
            x86_patch(e->as, failures[--count], e->as->next);
        copy_results(e, load, first, store, true);
    }
    give_up_if(e, ALWAYS);
}

static void emit_lone_load(Emitter *e, const Op *load)
{
    x86(e->as, X86_TEST_BYTE_IMMEDIATE, 4, 0, THREAD_MEMBER(wants_lease));
    x86_bytes(e->as, true, 1);
    give_up_if(e, IF_NOT_EQUAL);
    require_alignment(e, load);
    emit_scalar_load(e, load->size == 8 ? OP_ld : OP_lw, RAX, access_place(e, load));
    x86_move(e->as, e->word, RDX, guest_register(e, load->rs1));
    x86(e->as, X86_STORE, 8, RDX, THREAD_MEMBER(reserved_address));
    write_result(e, load, RAX, e->word);
    if (e->word == 4)
        x86(e->as, X86_MOVSXD, 8, RAX, in_register(RAX));
    x86(e->as, X86_STORE, 8, RAX, THREAD_MEMBER(reserved_value));
    set_flag(e, THREAD_MEMBER(reservation), RESERVATION_MADE);
    leave_block_after(e, 1, op_next_pc(load, 8 * e->word));
}

static void emit_load_reserved(Emitter *e, const Op *op, const Recipe *recipe G_GNUC_UNUSED)
{
    (op->is_lone ? emit_lone_load : emit_sequence)(e, op);
}

#define ATOMICS(name, operation)                                                                   \
    [OP_##name##_w] = {emit_atomic, .code = (operation)},                                          \
    [OP_##name##_d] = {emit_atomic, .code = (operation)}

const Recipe atomic_recipes[OPERATION_COUNT] = {
    [OP_lr_w] = {.emit = emit_load_reserved},
    [OP_lr_d] = {.emit = emit_load_reserved},
    ATOMICS(amoswap, SWAP),
    ATOMICS(amoadd, ALU_ADD),
    ATOMICS(amoand, ALU_AND),
    ATOMICS(amoor, ALU_OR),
    ATOMICS(amoxor, ALU_XOR),
};
