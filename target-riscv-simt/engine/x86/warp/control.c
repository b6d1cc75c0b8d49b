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

static void branch_on_scalars(Builder *b, const Op *op)
{
    flush(b);
    Operand second = scalar_operand(b, value_of(b, op->rs2)->scalar);
    load_scalar(b, RAX, value_of(b, op->rs1)->scalar, b->word);
    x86_alu(b->as, ALU_CMP, b->word, RAX, second);
    leave_if(b, condition_of(op), EXIT_JUMP, op);
}

static void branch_on_vectors(Builder *b, const Op *op)
{
    unsigned unit = are_words(b, op->rs1, op->rs2) ? 4 : 8;
    Vector x = read_vector(b, op->rs1, unit), y = read_vector(b, op->rs2, unit);
    bool is_signed = op->opcode == OP_blt || op->opcode == OP_bge;
    flush_and_test(b, tests_equality(op) ? vector_equal(b, x, y) : vector_less(b, x, y, is_signed));
    if (op->opcode == OP_bne || op->opcode == OP_bge || op->opcode == OP_bgeu)
        x86_alu(b->as, ALU_XOR, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    x86_alu(b->as, ALU_CMP, 8, RDX, CPU_MEMBER(schedule.active.lanes));
    leave_if(b, IF_EQUAL, EXIT_JUMP, op);
    x86(b->as, X86_TEST, 8, RDX, in_register(RDX));
    leave_if(b, IF_NOT_EQUAL, EXIT_SPLIT, op);
}

static void branch(Builder *b, const Op *op)
{
    if ((GuestAddr)op->immediate == op_next_pc(op, 8 * b->word))
        return;
    bool are_scalars = guess_scalar(b, op->rs1, DOUBT_FIRST);
    are_scalars &= guess_scalar(b, op->rs2, DOUBT_SECOND);
    int64_t stride = value_of(b, op->rs1)->scalar.stride;
    if (are_scalars && stride == value_of(b, op->rs2)->scalar.stride &&
        (!stride || tests_equality(op)))
        branch_on_scalars(b, op);
    else
        branch_on_vectors(b, op);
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
        exit_if(b, ALWAYS, (Exit){EXIT_APART, .uncharged = 1, .jump = warp_runtime_keep(b->runtime, &jump, sizeof jump)});
        return;
    }
    load_scalar(b, RDX, add_constant(b, value_of(b, op->rs1)->scalar, op->immediate), b->word);
    x86_alu_constant(b->as, ALU_AND, 8, in_register(RDX), -2);
    write_link(b, op);
    leave_if(b, ALWAYS, EXIT_INDIRECT, op);
}

bool compile_control(Builder *b, const Op *op)
{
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
