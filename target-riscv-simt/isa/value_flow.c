#include "target-riscv-simt/isa/value_flow.h"

#include "target-riscv-simt/isa/csr.h"

/* How many instructions may lie between a load and the store that copies its value. */
enum { COPY_REACH = 32 };

/* How far to look for the uses of a result. */
enum { USE_REACH = 12 };

static uint8_t integer(Register reg)
{
    return reg.file == FILE_INTEGER ? reg.number : 0;
}

static bool same_register(Register a, Register b)
{
    return a.file == b.file && a.number == b.number;
}

static GuestAddr find_copier(const Memory *memory, unsigned xlen, GuestAddr pc, const Insn *load)
{
    Insn next = *load;
    for (unsigned i = 0; i < COPY_REACH && insn_fetch(memory, pc += next.length, xlen, &next);
         i++) {
        if (insn_memory_use(&next) == MEMORY_STORE && same_register(next.rs2, load->rd))
            return insn_access_size(&next) == insn_access_size(load) ? pc : 0;
        if (insn_has(&next, BRANCHES | JUMPS | SYNCHRONOUS) || same_register(next.rd, load->rd))
            break;
    }
    return 0;
}

static FlowKind kind_of_access(const Insn *insn, unsigned xlen)
{
    bool is_word = insn_access_size(insn) == xlen / 8;
    if (insn_memory_use(insn) == MEMORY_STORE)
        return is_word && insn->rs2.file == FILE_INTEGER ? FLOW_STORE : FLOW_NONE;
    if (!integer(insn->rd))
        return FLOW_NONE;
    return !is_word ? FLOW_NUMBER : insn_memory_use(insn) == MEMORY_LOAD ? FLOW_LOAD : FLOW_OPAQUE;
}

static FlowKind kind_of_jump(const Insn *insn)
{
    if (integer(insn->rd))
        return insn->rd.number == REG_RA ? FLOW_CALL : FLOW_NUMBER;
    return insn_call_depth_change(insn) ? FLOW_NONE : FLOW_JUMP;
}

static FlowKind kind_of_arithmetic(const Insn *insn)
{
    switch (insn->opcode) {
    case OP_lui:
    case OP_auipc:
        return FLOW_UPPER;
    case OP_addi:
    case OP_addiw:
        return FLOW_OFFSET;
    case OP_andi:
        return insn->immediate < 0 ? FLOW_OFFSET : FLOW_NUMBER;
    case OP_add:
        return FLOW_SUM;
    case OP_add_uw:
    case OP_sh1add:
    case OP_sh2add:
    case OP_sh3add:
    case OP_sh1add_uw:
    case OP_sh2add_uw:
    case OP_sh3add_uw:
        return FLOW_INDEXING;
    case OP_sub:
        return FLOW_DIFFERENCE;
    case OP_or:
    case OP_ori:
        return FLOW_OR;
    case OP_and:
    case OP_andn:
    case OP_orn:
    case OP_xor:
    case OP_xori:
    case OP_xnor:
    case OP_bclri:
    case OP_bseti:
    case OP_binvi:
    case OP_min:
    case OP_minu:
    case OP_max:
    case OP_maxu:
        return FLOW_MIXTURE;
    case OP_czero_eqz:
        return FLOW_IF_SET;
    case OP_czero_nez:
        return FLOW_IF_CLEAR;
    case OP_fmv_x_w:
    case OP_fmv_x_d:
        return FLOW_OPAQUE;
    default:
        if (insn_is_csr_access(insn) && insn->csr == CSR_SHARED)
            return FLOW_SHARED;
        return insn_has(insn, SHUFFLES) ? FLOW_OPAQUE : FLOW_NUMBER;
    }
}

static bool is_comparison(const Insn *insn)
{
    return insn->opcode == OP_flt_s || insn->opcode == OP_fle_s || insn->opcode == OP_feq_s ||
           insn->opcode == OP_flt_d || insn->opcode == OP_fle_d || insn->opcode == OP_feq_d;
}

/* Whether the result is overwritten before it can become part of a pointer. One of a comparison
 * that only decides a branch is taken for that too. */
static bool is_passing(const Memory *memory, unsigned xlen, GuestAddr pc, const Insn *insn)
{
    Insn next = *insn;
    for (unsigned i = 0; i < USE_REACH && insn_fetch(memory, pc += next.length, xlen, &next); i++) {
        bool is_read = same_register(next.rs1, insn->rd) || same_register(next.rs2, insn->rd);
        if (insn_has(&next, BRANCHES | JUMPS | SYNCHRONOUS | STRUCTURED))
            return is_read && insn_is_branch(&next) && is_comparison(insn);
        if (is_read && (insn_memory_use(&next) || kind_of_arithmetic(&next) != FLOW_NUMBER))
            return false;
        if (same_register(next.rd, insn->rd))
            return true;
    }
    return false;
}

ValueFlow value_flow(const Memory *memory, unsigned xlen, GuestAddr pc)
{
    Insn insn;
    if (!insn_fetch(memory, pc, xlen, &insn))
        return (ValueFlow){FLOW_NONE};
    insn = insn_as_plain(insn);
    ValueFlow flow = {FLOW_NONE, integer(insn.rd), integer(insn.rs1), integer(insn.rs2),
                      .constant = insn.opcode == OP_andi ? 0 : insn.immediate};
    MemoryUse use = insn_memory_use(&insn);
    if (use) {
        Register data = use == MEMORY_LOAD ? insn.rd : insn.rs2;
        flow.kind = kind_of_access(&insn, xlen);
        flow.constant = use == MEMORY_ATOMIC ? 0 : insn.immediate;
        flow.accesses_memory = true;
        flow.copier = use == MEMORY_LOAD ? find_copier(memory, xlen, pc, &insn) : 0;
        flow.data = data.number + (data.file == FILE_FLOAT ? REGISTER_COUNT : 0);
    } else if (insn_has(&insn, JUMPS)) {
        flow.kind = kind_of_jump(&insn);
        flow.constant += insn.opcode == OP_jal ? (int64_t)pc : 0;
    } else if (insn.opcode == OP_ecall) {
        flow = (ValueFlow){FLOW_OPAQUE, .result = REG_A0};
    } else if (flow.result) {
        flow.kind = kind_of_arithmetic(&insn);
        flow.is_passing = !insn_has(&insn, SYNCHRONOUS) && is_passing(memory, xlen, pc, &insn);
    }
    if (flow.kind == FLOW_INDEXING)
        flow.first = flow.second;
    if (flow.kind == FLOW_SUM && !flow.first) /* c.mv */
        flow = (ValueFlow){FLOW_OFFSET, flow.result, flow.second, .is_passing = flow.is_passing};
    return flow;
}
