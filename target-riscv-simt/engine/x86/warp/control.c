/* Recipes for branches, jumps and fences. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

/* An exit after the instruction. */
static void leave_if(Builder *b, Condition condition, ExitKind kind, const Op *op)
{
    exit_if(b, condition,
            (Exit){kind, op->calls, .uncharged = 1, .target = (GuestAddr)op->immediate,
                   .next = op_next_pc(op, 8 * b->word)});
}

static Condition condition_of(const Op *op)
{
    return control_recipes[op->opcode].code;
}

static bool tests_equality(const Op *op)
{
    return op->opcode == OP_beq || op->opcode == OP_bne;
}

static bool compares_signed(const Op *op)
{
    return op->opcode == OP_blt || op->opcode == OP_bge;
}

/* Sets the host's flags as for that lane. */
static void compare_lane(Builder *b, const Op *op, unsigned lane)
{
    Affine x = value_of(b, op->rs1)->scalar, y = value_of(b, op->rs2)->scalar;
    Operand second = scalar_operand(b, add_constant(b, y, (int64_t)((uint64_t)y.stride * lane)));
    load_scalar(b, RAX, add_constant(b, x, (int64_t)((uint64_t)x.stride * lane)), b->word);
    x86_alu(b->as, ALU_CMP, b->word, RAX, second);
}

/* Leaves in RDX the lanes that take the branch. */
static void compare_vectors(Builder *b, const Op *op, unsigned unit)
{
    Vector x = read_vector(b, op->rs1, unit), y = read_vector(b, op->rs2, unit);
    flush_and_test(b, tests_equality(op) ? vector_equal(b, x, y)
                                         : vector_less(b, x, y, compares_signed(op)));
    if (op->opcode == OP_bne || op->opcode == OP_bge || op->opcode == OP_bgeu)
        x86_alu(b->as, ALU_XOR, 8, RDX, CPU_MEMBER(schedule.active.lanes));
}

/* The same for a test such as `i < n`. If the first lane and the last agree, so do the others. */
static void compare_ends(Builder *b, const Op *op)
{
    flush(b);
    x86_alu(b->as, ALU_XOR, 4, RDX, in_register(RDX));
    x86_alu(b->as, ALU_XOR, 4, RSI, in_register(RSI));
    compare_lane(b, op, 0);
    x86(b->as, X86_SET + condition_of(op), 1, 0, in_register(RSI));
    compare_lane(b, op, b->groups * GROUP_LANES - 1);
    x86(b->as, X86_SET + condition_of(op), 1, 0, in_register(RDX));
    x86_alu(b->as, ALU_CMP, 4, RDX, in_register(RSI));
    Label to_agreement = x86_jump(b->as, IF_EQUAL, NULL);
    compare_vectors(b, op, b->word);
    Label to_end = x86_jump(b->as, ALWAYS, NULL);
    x86_patch(b->as, to_agreement, b->as->next);
    x86(b->as, X86_UNARY_GROUP, 8, UNARY_NEG, in_register(RDX));
    x86_alu(b->as, ALU_AND, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    x86_patch(b->as, to_end, b->as->next);
}

static void branch(Builder *b, const Op *op)
{
    if ((GuestAddr)op->immediate == op_next_pc(op, 8 * b->word))
        return;
    bool are_scalars = guess_scalar(b, op->rs1, DOUBT_FIRST);
    are_scalars &= guess_scalar(b, op->rs2, DOUBT_SECOND);
    Affine x = value_of(b, op->rs1)->scalar, y = value_of(b, op->rs2)->scalar;
    if (are_scalars && x.stride == y.stride && (!x.stride || tests_equality(op))) {
        flush(b);
        compare_lane(b, op, 0);
        leave_if(b, condition_of(op), EXIT_JUMP, op);
        return;
    }
    if (are_scalars && !tests_equality(op) && guard_no_wrap(b, x, b->word, compares_signed(op)) &&
        guard_no_wrap(b, y, b->word, compares_signed(op)))
        compare_ends(b, op);
    else
        compare_vectors(b, op, are_words(b, op->rs1, op->rs2) ? 4 : 8);
    x86_alu(b->as, ALU_CMP, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    leave_if(b, IF_EQUAL, EXIT_JUMP, op);
    x86(b->as, X86_TEST, 8, RDX, in_register(RDX));
    leave_if(b, IF_NOT_EQUAL, EXIT_SPLIT, op);
}

static void write_link(Builder *b, const Op *op)
{
    write_scalar(b, op->rd, add_constant(b, constant((int64_t)op->pc), op->length));
}

static void jump_indirectly(Builder *b, const Op *op)
{
    int64_t stride;
    flush(b);
    if (!is_scalar(b, op->rs1) && !(b->doubts & DOUBT_FIRST) &&
        observe_stride(b, op->rs1, &stride) && !stride)
        guard_stride(b, op->rs1, 0, DOUBT_FIRST);
    if (!is_uniform(b, op->rs1)) {
        Op jump = *op;
        jump.run = b->runtime->engine->backend->find_handler(op->opcode, b->lanes == FOR_ALL);
        exit_if(b, ALWAYS,
                (Exit){EXIT_APART, .uncharged = 1,
                       .op = warp_runtime_keep(b->runtime, &jump, sizeof jump)});
        return;
    }
    load_scalar(b, RDX, add_constant(b, value_of(b, op->rs1)->scalar, op->immediate), b->word);
    x86_alu_constant(b->as, ALU_AND, 8, in_register(RDX), -2);
    write_link(b, op);
    leave_if(b, ALWAYS, EXIT_INDIRECT, op);
}

/* Short threads do little else than these, so they skip the handler that would call the helper. */
static bool raise_event_by(Builder *b, const Op *op, Helper *helper)
{
    flush(b);
    exit_if(b, ALWAYS,
            (Exit){EXIT_EVENT, .uncharged = 1, .op = warp_runtime_keep(b->runtime, op, sizeof *op),
                   .helper = helper});
    return true;
}

bool compile_control(Builder *b, const Op *op)
{
    if (op->opcode == OP_simt_exit || op->opcode == OP_simt_barrier)
        return raise_event_by(b, op, op->opcode == OP_simt_exit ? system_exit : system_barrier);
    if (opcode_has(op->opcode, BRANCHES)) {
        branch(b, op);
    } else if (op->opcode == OP_jal) {
        flush(b);
        write_link(b, op);
        leave_if(b, ALWAYS, EXIT_JUMP, op);
    } else if (opcode_has(op->opcode, ORDERS_MEMORY)) {
        flush(b);
        control_recipes[op->opcode].emit(&b->scalar, op, NULL);
    } else if (op->opcode == OP_jalr) {
        jump_indirectly(b, op);
    } else {
        return false;
    }
    return true;
}
