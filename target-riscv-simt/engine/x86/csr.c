/* Recipes for the ways in which C libraries use fflags and frm: around each quiet comparison, and
 * in each call of a math function. Other uses of CSRs are left to the interpreter. */
#include "target-riscv-simt/engine/x86/emitter.h"

/* The flags are those in RuntimeData, and those that the host has raised since. */
static void read_flags(Emitter *e)
{
    RuntimeData *data = e->runtime->data;
    x86(e->as, X86_MXCSR_GROUP, 4, MXCSR_STORE, at_address(&data->mxcsr));
    x86_move(e->as, 4, RCX, at_address(&data->mxcsr));
    x86_alu_constant(e->as, ALU_AND, 4, in_register(RCX), MXCSR_FLAG_SETS - 1);
    x86(e->as, X86_LEA, 8, RAX, at_address(data->flags_by_mxcsr));
    x86(e->as, X86_MOVZX_BYTE, 4, RAX, indexed(RAX, RCX, 0, 0));
    x86_alu(e->as, ALU_OR, 4, RAX, THREAD_MEMBER(fflags));
}

/* The old flags are in RAX, and the new ones in RDX. Writing MXCSR is slow, and mostly they are the
 * same. */
static void write_flags(Emitter *e)
{
    RuntimeData *data = e->runtime->data;
    x86_alu(e->as, ALU_CMP, 4, RAX, in_register(RDX));
    Label unchanged = x86_jump(e->as, IF_EQUAL, NULL);
    x86(e->as, X86_STORE, 4, RDX, THREAD_MEMBER(fflags));
    x86(e->as, X86_MXCSR_GROUP, 4, MXCSR_LOAD, at_address(&data->clean_mxcsr));
    x86_patch(e->as, unchanged, e->as->next);
}

/* Of rs1 and the immediate, the one that the instruction lacks is zero. */
static void load_new_value(Emitter *e, const Op *op, unsigned bits)
{
    x86_move(e->as, 4, RDX, guest_register(e, op->rs1));
    x86_alu_constant(e->as, ALU_OR, 4, in_register(RDX), (int32_t)op->immediate);
    x86_alu_constant(e->as, ALU_AND, 4, in_register(RDX), (1 << bits) - 1);
}

/* In machine mode, these CSRs also depend on mstatus. */
static bool is_compiled(const Emitter *e, const Op *op, bool writes)
{
    return !e->engine->isa.has_machine_mode && (op->csr == CSR_FFLAGS || op->csr == CSR_FRM) &&
           (writes || op->rs1 == REG_ZERO);
}

/* `code` tells whether it writes the CSR. */
static void emit_csr_access(Emitter *e, const Op *op, const Recipe *recipe)
{
    bool writes = recipe->code;
    if (!is_compiled(e, op, writes)) {
        give_up_if(e, ALWAYS);
        return;
    }
    e->runtime->uses_floats = true;
    if (op->csr == CSR_FFLAGS)
        read_flags(e);
    else
        x86_move(e->as, 4, RAX, THREAD_MEMBER(frm));
    if (writes)
        load_new_value(e, op, op->csr == CSR_FFLAGS ? FLAG_COUNT : FRM_BITS);
    if (writes && op->csr == CSR_FFLAGS) {
        write_flags(e);
    } else if (writes) {
        x86_alu(e->as, ALU_CMP, 4, RAX, in_register(RDX));
        give_up_if(e, IF_NOT_EQUAL); /* so frm never changes in compiled code */
    }
    write_result(e, op, RAX, e->word);
}

const Recipe csr_recipes[OPERATION_COUNT] = {
    [OP_csrrs] = {emit_csr_access, .code = false},
    [OP_csrrw] = {emit_csr_access, .code = true},
    [OP_csrrwi] = {emit_csr_access, .code = true},
};
