/* Recipes for the loads and stores whose addresses are affine: the same in all lanes, contiguous,
 * or at one offset in the lanes' own stacks. One scalar check then serves all lanes. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

typedef struct {
    const Op *op;
    AccessType type;
    Affine base;
    bool is_store, on_stack;
    unsigned unit; /* of its register's vector */
} Access;

/* ---- Addresses ---- */

/* Leaves in RAX the host's address of the stack row, and in RCX the offset within its words. */
static void find_stack_row(Builder *b, const Access *access)
{
    Assembler *as = b->as;
    load_scalar(b, RAX, add_constant(b, access->base, access->op->immediate), b->word);
    Operand bottom = CPU_MEMBER(stacks.bottom);
    if (b->lanes == FOR_ONE)
        bottom =
            indexed(CPU_BASE, LANE, __builtin_ctz(b->word),
                    CPU_MEMBER(rows).offset + (int32_t)(ROW_STACK_BOTTOM * b->width * b->word));
    x86_alu(as, ALU_SUB, b->word, RAX, bottom);
    x86_alu(as, ALU_CMP, 8, RAX, CPU_MEMBER(interleaved_size));
    retry_if(b, IF_ABOVE_OR_EQUAL, DOUBT_RECIPE);
    if (access->type.size > 1) {
        x86(as, X86_TEST_BYTE_IMMEDIATE, 4, 0, in_register(RAX));
        x86_bytes(as, access->type.size - 1, 1);
        retry_if(b, IF_NOT_EQUAL, DOUBT_RECIPE);
    }
    if (access->type.size < b->word) {
        x86_move(as, 4, RCX, in_register(RAX));
        x86_alu_constant(as, ALU_AND, 4, in_register(RCX), (int32_t)b->word - 1);
        x86_alu(as, ALU_SUB, 8, RAX, in_register(RCX));
    }
    x86_shift(as, SHIFT_SHL, 8, RAX, __builtin_ctz(b->width));
    x86_alu(as, ALU_ADD, 8, RAX, CPU_MEMBER(stacks.rows));
}

static Operand find_in_memory(Builder *b, const Access *access, unsigned lanes)
{
    int32_t start = (int32_t)access->op->immediate;
    CheckedRange range = {start, start + (int32_t)(lanes * access->type.size), access->is_store};
    return accessible_range(b, access->base, range);
}

/* The place of one value. It uses RCX, but no other scratch register. */
static Operand find_scalar(Builder *b, const Access *access)
{
    if (!access->on_stack)
        return find_in_memory(b, access, 1);
    find_stack_row(b, access);
    x86(b->as, X86_LEA, 8, RCX,
        indexed(RAX, access->type.size < b->word ? RCX : NO_REGISTER, 0, 0));
    return indexed(RCX, LANE, __builtin_ctz(b->word), 0);
}

static Place find_contiguous(Builder *b, const Access *access)
{
    x86(b->as, X86_LEA, 8, RAX, find_in_memory(b, access, b->groups * GROUP_LANES));
    return place_at_pointer(keep_for_run(b, RAX), access->type.size);
}

/* ---- One value ---- */

/* A doubleword on an RV32 stack lies in two rows. */
static bool is_in_two_rows(const Builder *b, const Access *access)
{
    return access->on_stack && access->type.size > b->word;
}

static Operand in_next_row(const Builder *b, Operand place)
{
    place.offset += (int32_t)(b->width * b->word);
    return place;
}

static void load_one(Builder *b, const Access *access)
{
    const Op *op = access->op;
    unsigned size = access->type.size;
    /* Other host threads could tell if this came before a load that waits in the run. */
    if (b->loads && b->runtime->engine->core.concurrent)
        flush(b);
    Operand place = find_scalar(b, access);
    if (access->type.value != FLOATING) {
        emit_scalar_load(&b->scalar, op->opcode, RAX, place);
        write_scalar(b, op->rd, save_scalar(b, RAX, 0));
        return;
    }
    x86_move(b->as, is_in_two_rows(b, access) ? 4 : size, RAX, place);
    if (is_in_two_rows(b, access)) {
        x86_move(b->as, 4, RDX, in_next_row(b, place));
        x86_shift(b->as, SHIFT_SHL, 8, RDX, 32);
        x86_alu(b->as, ALU_OR, 8, RAX, in_register(RDX));
    }
    if (size == 8) {
        x86_move_constant(b->as, RCX, NAN_BOX);
        x86_alu(b->as, ALU_CMP, 8, RAX, in_register(RCX));
        retry_if(b, IF_ABOVE_OR_EQUAL, DOUBT_RECIPE);
    }
    write_float_scalar(b, op->rd, save_scalar(b, RAX, 0), size);
}

/* Puts into RAX what a store stores, from a scalar or from the only lane. */
static void load_stored_value(Builder *b, const Access *access)
{
    unsigned reg = access->op->rs2 + (access->type.value == FLOATING ? FIRST_FLOAT : 0);
    const Value *value = value_of(b, reg);
    unsigned size = value->format ?: b->word;
    if (value->form == IN_SCALAR) {
        load_scalar(b, RAX, value->scalar, size);
    } else {
        Place row = home_of(b, reg, value);
        x86_move(b->as, size, RAX, indexed(row.base, row.index, row.shift, row.offset));
    }
    if (size < access->type.size) {
        x86_move_constant(b->as, RDX, NAN_BOX);
        x86_alu(b->as, ALU_OR, 8, RAX, in_register(RDX));
    }
}

static void store_one(Builder *b, const Access *access)
{
    unsigned size = is_in_two_rows(b, access) ? 4 : access->type.size;
    Operand place = find_scalar(b, access);
    load_stored_value(b, access);
    x86(b->as, size == 1 ? X86_STORE_BYTE : X86_STORE, size, RAX, place);
    if (is_in_two_rows(b, access)) {
        x86_shift(b->as, SHIFT_SHR, 8, RAX, 32);
        x86(b->as, X86_STORE, 4, RAX, in_next_row(b, place));
    }
}

/* ---- A value for each lane ---- */

/* `value` has at least 4 bytes, to which a smaller one has been extended. */
static void write_loaded(Builder *b, const Access *access, Vector value)
{
    if (access->type.value == FLOATING)
        write_float_bits(b, access->op->rd, value);
    else if (access->type.value == UNSIGNED && access->type.size == 4)
        write_vector(b, access->op->rd, vector_widen(b, VPMOVZXDQ, value));
    else
        write_vector(b, access->op->rd, value);
}

static Vector stored_vector(Builder *b, const Access *access, unsigned unit)
{
    if (access->type.value != FLOATING)
        return read_vector(b, access->op->rs2, unit);
    return vector_resize(b, read_float_bits(b, access->op->rs2, access->type.size), unit);
}

static bool load_scattered(Builder *b, const Access *access)
{
    Vector value = gather(b, access->op, access->type.value == SIGNED);
    if (value.unit)
        write_loaded(b, access, value);
    return value.unit;
}

static void load_contiguous(Builder *b, const Access *access)
{
    unsigned opcode = load_opcode(access->type.size, access->type.value == SIGNED);
    write_loaded(b, access, vector_load(b, opcode, find_contiguous(b, access), access->unit));
}

/* Moves the low bytes of all eight words to the start of the vector. */
static Vector pack(Builder *b, Vector words, unsigned size)
{
    uint8_t bytes[VECTOR_BYTES] = {0};
    for (unsigned i = 0; i < 4 * size; i++)
        bytes[i] = bytes[VECTOR_BYTES / 2 + i] = i / size * 4 + i % size;
    const uint32_t order[2][GROUP_LANES] = {{0, 4}, {0, 1, 4, 5}};
    return vector_binary(b, VPERMD, vector_table(b, order[size - 1]),
                         vector_binary(b, VPSHUFB, words, vector_table(b, bytes)));
}

static void store_contiguous(Builder *b, const Access *access)
{
    unsigned size = access->type.size;
    Place place = find_contiguous(b, access);
    Vector value = stored_vector(b, access, access->unit);
    if (size >= 4)
        vector_store(b, VMOVDQU_STORE, place, value);
    else
        vector_store(b, size == 1 ? VMOVQ_STORE_128 : VMOVDQU_STORE_128, place,
                     pack(b, value, size));
}

typedef struct {
    Place lower, upper; /* the second serves doublewords on RV32 */
    Vector shift;       /* where a smaller value lies in its word, in bits */
} StackRows;

static StackRows find_stack_rows(Builder *b, const Access *access)
{
    find_stack_row(b, access);
    StackRows rows = {.lower = place_at_pointer(keep_for_run(b, RAX), b->word)};
    rows.upper = rows.lower;
    rows.upper.offset += (int32_t)(b->width * b->word);
    if (access->type.size < b->word) {
        x86_shift(b->as, SHIFT_SHL, 4, RCX, 3);
        rows.shift = vector_of_scalar(b, save_scalar(b, RCX, 0), b->word);
    }
    return rows;
}

static void load_from_stacks(Builder *b, const Access *access)
{
    unsigned size = access->type.size;
    StackRows rows = find_stack_rows(b, access);
    Vector value = vector_load(b, VMOVDQU, rows.lower, b->word);
    if (size > b->word) {
        Vector upper = vector_widen(b, VPMOVZXDQ, vector_load(b, VMOVDQU, rows.upper, 4));
        value = vector_binary(b, VPOR, vector_widen(b, VPMOVZXDQ, value),
                              vector_shift(b, VECTOR_SLL, upper, 32));
    } else if (size < b->word) {
        value = vector_extend(
            b, vector_resize(b, vector_shift_each(b, VECTOR_SRL, value, rows.shift), 4), size,
            access->type.value == SIGNED);
    }
    write_loaded(b, access, value);
}

/* `bytes` marks the bytes to replace; without it, all are. */
static void update_stack_row(Builder *b, Place row, Vector value, Vector bytes)
{
    if (b->lanes == FOR_SOME) {
        Vector active = vector_active(b, b->word);
        bytes = bytes.unit ? vector_binary(b, VPAND, bytes, active) : active;
    }
    if (bytes.unit)
        value = vector_blend_bytes(b, vector_load(b, VMOVDQU, row, b->word), value, bytes);
    vector_store(b, VMOVDQU_STORE, row, value);
}

static void store_to_stacks(Builder *b, const Access *access)
{
    unsigned size = access->type.size;
    StackRows rows = find_stack_rows(b, access);
    Vector value = stored_vector(b, access, MAX(size, b->word)), bytes = {0};
    if (size > b->word) {
        update_stack_row(b, rows.upper, vector_resize(b, vector_shift(b, VECTOR_SRL, value, 32), 4),
                         bytes);
        value = vector_resize(b, value, 4);
    } else if (size < b->word) {
        Vector low_bytes = vector_constant(b, ((int64_t)1 << 8 * size) - 1, b->word);
        value = vector_shift_each(b, VECTOR_SLL, value, rows.shift);
        bytes = vector_shift_each(b, VECTOR_SLL, low_bytes, rows.shift);
    }
    update_stack_row(b, rows.lower, value, bytes);
}

/* ---- The choice ---- */

static bool is_on_stack(const Builder *b, const Op *op)
{
    uint64_t offset = observed(b, op->rs1) + op->immediate - observed(b, ROW_STACK_BOTTOM);
    return wrap_to_xlen(offset, 8 * b->word) < b->cpu->interleaved_size;
}

/* The host's masked stores are slower than the interpreter's loop. */
static bool has_recipe(const Builder *b, const Access *access, int64_t stride)
{
    unsigned source = access->op->rs2 + (access->type.value == FLOATING ? FIRST_FLOAT : 0);
    if (b->lanes == FOR_ONE)
        return true;
    if (access->on_stack)
        return stride == (int64_t)b->cpu->stacks.stride;
    if (!stride)
        return !access->is_store || is_uniform(b, source);
    return stride == access->type.size && (!access->is_store || b->lanes == FOR_ALL);
}

static bool find_base(Builder *b, Access *access)
{
    unsigned reg = access->op->rs1;
    int64_t stride = value_of(b, reg)->scalar.stride;
    if (b->lanes == FOR_ONE)
        guess_scalar(b, reg, DOUBT_FIRST);
    if (is_scalar(b, reg) ? !has_recipe(b, access, stride)
                          : b->doubts & DOUBT_FIRST || !observe_stride(b, reg, &stride) ||
                                !has_recipe(b, access, stride))
        return false;
    if (!is_scalar(b, reg))
        guard_stride(b, reg, stride, DOUBT_FIRST);
    access->base = value_of(b, reg)->scalar;
    return true;
}

bool compile_access(Builder *b, const Op *op)
{
    const AccessHandlers *handlers = b->runtime->engine->backend->find_access(op->opcode);
    if (!handlers)
        return false;
    Access access = {op, handlers->access, .is_store = handlers->access.permission == MAY_WRITE,
                     .on_stack = is_on_stack(b, op), .unit = MAX(handlers->access.size, 4)};
    bool is_float = access.type.value == FLOATING;
    if (is_float && (access.is_store ? !find_format(b, op->rs2)
                                     : access.type.size == 8 && b->doubts & DOUBT_FLOATS))
        return false;
    if (!find_base(b, &access))
        return !access.is_store && !access_is_crowded(b, op) && load_scattered(b, &access);

    /* A store is a run of its own: no retry could undo it, and other lanes' loads come first. */
    if (access.is_store)
        flush(b);
    if (!access.base.stride)
        (access.is_store ? store_one : load_one)(b, &access);
    else if (access.on_stack)
        (access.is_store ? store_to_stacks : load_from_stacks)(b, &access);
    else
        (access.is_store ? store_contiguous : load_contiguous)(b, &access);
    if (access.is_store)
        flush(b);
    return true;
}

bool access_is_crowded(const Builder *b, const Op *op)
{
    const Engine *engine = b->runtime->engine;
    if (engine->core.concurrent || !engine->backend->find_access(op->opcode) || is_on_stack(b, op))
        return false;
    LaneMask active = b->cpu->schedule.active.lanes;
    unsigned crowd = 0;
    FOR_EACH_LANE (lane, active) {
        uint64_t distance = cpu_integer(b->cpu, op->rs1, lane) - observed(b, op->rs1);
        crowd += distance && distance % CROWDING_STRIDE == 0;
    }
    return is_a_crowd(crowd, lanes_count(active));
}
