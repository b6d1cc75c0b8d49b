/* Calls the interpreter's handler for an operation that has no recipe. */
#include "target-riscv-simt/engine/x86/warp/builder.h"

enum { WENT_ON = -1 };

static RegisterSet register_bit(Register reg, unsigned number)
{
    if (reg.file == FILE_NONE || number == ROW_SINK)
        return 0;
    return (RegisterSet)1 << (number + (reg.file == FILE_FLOAT ? FIRST_FLOAT : 0));
}

RegisterSet sources_of(const Op *op)
{
    if (op->opcode >= OP_ILLEGAL)
        return 0;
    Insn blank = insn_blank(op->opcode);
    return register_bit(blank.rs1, op->rs1) | register_bit(blank.rs2, op->rs2) |
           register_bit(blank.rs3, op->rs3);
}

RegisterSet destination_of(const Op *op)
{
    return register_bit(insn_blank(op->opcode == OP_READ_ID ? OP_csrrs : op->opcode).rd, op->rd);
}

/* Stands after the operation, in place of the next. */
static Budget return_to_code(Op *op G_GNUC_UNUSED, Cpu *cpu, Budget budget G_GNUC_UNUSED)
{
    EngineCore *core = core_of(cpu);
    if (core->tiles.open)
        tile_cache_close_all(&core->tiles);
    core->tiles_checked_for = NULL;
    return WENT_ON;
}

/* Whether the handler may use more than its operands, or change which lanes are active. */
static bool reaches_further(const Op *op)
{
    return opcode_has(op->opcode, SYNCHRONOUS | ENDS_BLOCK | EXCLUSIVE) ||
           opcode_extension(op->opcode) == EXTENSION_ZICSR;
}

void call_handler(Builder *b, const Op *op)
{
    Assembler *as = b->as;
    /* An access that faults looks at sp, to tell a stack overflow from a stray pointer. */
    RegisterSet sp = opcode_has(op->opcode, LOADS | STORES) ? (RegisterSet)1 << REG_SP : 0;
    settle(b, reaches_further(op) ? ~(RegisterSet)0 : sources_of(op) | sp);
    Op ops[] = {*op, {.run = return_to_code}};
    ops[0].run = b->runtime->engine->backend->find_handler(op->opcode, b->lanes == FOR_ALL);
    ops[0].refund = 0;
    x86_move_constant(as, RDI, (uintptr_t)warp_runtime_keep(b->runtime, ops, sizeof ops));
    x86(as, X86_LEA, 8, RSI, in_memory(CPU_BASE, -CPU_BIAS));
    x86(as, X86_LEA, 8, RDX, in_memory(BUDGET, -(int32_t)b->issued - 1));
    x86(as, X86_INDIRECT_GROUP, 4, INDIRECT_CALL, in_memory(RDI, offsetof(Op, run)));
    x86_move(as, 8, RDX, in_register(RAX));
    x86(as, X86_TEST, 8, RAX, in_register(RAX));
    exit_if(b, opcode_has(op->opcode, ENDS_BLOCK) ? ALWAYS : IF_NO_SIGN,
            (Exit){.kind = EXIT_HANDLED});

    /* Handlers compute in lanes that are off too, and so raise flags that mean nothing. */
    bool computes_floats = (sources_of(op) | destination_of(op)) >> FIRST_FLOAT &&
                           !opcode_has(op->opcode, LOADS | STORES);
    computes_floats |= op->opcode == OP_simt_amofadd_w || op->opcode == OP_simt_amofadd_d;
    if (computes_floats)
        x86_vex(as, X86_VEX_MXCSR_GROUP, 4, MXCSR_LOAD, 0, DATA_MEMBER(clean_mxcsr));
    RegisterSet written = destination_of(op);
    if (opcode_has(op->opcode, WRITES_MASK))
        written = (RegisterSet)(uint32_t)(written | written << 1);
    FOR_EACH_LANE (reg, written)
        b->state.registers[reg] = unknown_value(b->lanes, reg);
}
