/* To find jump tables, it follows addresses through the registers: from lui or auipc, past the
 * addition of an index, through the load, to the jump. It goes in the order of addresses and not of
 * execution, which is right for the code that compilers make. */
#include "target-riscv-simt/graph/sweep.h"

#include "emu/base/abi.h"
#include "target-riscv-simt/isa/insn.h"

typedef struct {
    enum { UNKNOWN, CONSTANT, INDEXED, ENTRY, RELATIVE_ENTRY } kind;
    GuestAddr address; /* the constant, or the table's */
} Value;

static Value sum_of(Value a, Value b)
{
    if (a.kind == ENTRY || b.kind == ENTRY)
        return (Value){RELATIVE_ENTRY, (a.kind == ENTRY ? a : b).address};
    /* An index that began as a constant looks like one, but a smaller one. */
    GuestAddr base = MAX(a.kind == CONSTANT ? a.address : 0, b.kind == CONSTANT ? b.address : 0);
    return (Value){base ? INDEXED : UNKNOWN, base};
}

static Value evaluate(const Insn *insn, GuestAddr pc, const Value *registers)
{
    Value a = registers[insn->rs1.number], b = registers[insn->rs2.number];
    GuestAddr immediate = (GuestAddr)(int64_t)insn->immediate;
    switch (insn->opcode) {
    case OP_lui:
        return (Value){CONSTANT, immediate};
    case OP_auipc:
        return (Value){CONSTANT, pc + immediate};
    case OP_addi:
    case OP_addiw:
        return a.kind == UNKNOWN ? a : (Value){a.kind, a.address + immediate};
    case OP_add:
        return insn->rs1.number == REG_ZERO ? b : sum_of(a, b);
    case OP_sh2add:
    case OP_sh2add_uw:
        return sum_of(b, (Value){UNKNOWN, 0});
    case OP_lw:
    case OP_lwu:
        return a.kind == INDEXED ? (Value){ENTRY, a.address + immediate} : (Value){UNKNOWN, 0};
    default:
        return (Value){UNKNOWN, 0};
    }
}

/* Only auipc just before a jump makes its target certain. */
static void classify_indirect(const Insn *insn, Value base, bool after_auipc,
                              ControlTransfer *transfer)
{
    int calls = insn_call_depth_change(insn);
    if (after_auipc) {
        transfer->kind = calls > 0 ? TRANSFER_CALL : TRANSFER_JUMP;
        transfer->target = base.address + (GuestAddr)(int64_t)insn->immediate;
    } else if (calls == 0 && base.kind >= ENTRY) {
        *transfer = (ControlTransfer){TRANSFER_TABLE, transfer->pc,    transfer->next,
                                      base.address,   transfer->bound, base.kind == RELATIVE_ENTRY};
    } else {
        transfer->kind = calls > 0 ? TRANSFER_CALL : TRANSFER_RETURN;
        transfer->target = NO_TARGET;
    }
}

static bool classify(const Insn *insn, const Insn *before, const Value *registers,
                     ControlTransfer *transfer)
{
    Value call = registers[REG_A7];
    bool exits = call.kind == CONSTANT &&
                 (call.address == RVSIMT_SYS_EXIT || call.address == RVSIMT_SYS_EXIT_GROUP);
    transfer->target = transfer->pc + (GuestAddr)(int64_t)insn->immediate;
    if (insn_is_branch(insn))
        transfer->kind = TRANSFER_BRANCH;
    else if (insn->opcode == OP_jal)
        transfer->kind = insn_call_depth_change(insn) > 0 ? TRANSFER_CALL : TRANSFER_JUMP;
    else if (insn->opcode == OP_jalr)
        classify_indirect(insn, registers[insn->rs1.number],
                          before->opcode == OP_auipc && register_is(before->rd, insn->rs1.number),
                          transfer);
    else if (insn->opcode == OP_simt_exit || (insn->opcode == OP_ecall && exits))
        transfer->kind = TRANSFER_EXIT;
    else if (insn->opcode == OP_ILLEGAL)
        transfer->kind = TRANSFER_TRAP;
    else
        return false;
    return true;
}

/* The constant of an unsigned comparison, such as guards a jump table. */
static uint64_t bound_of(const Insn *branch, const Value *registers)
{
    Value a = registers[branch->rs1.number], b = registers[branch->rs2.number];
    if (branch->opcode != OP_bltu && branch->opcode != OP_bgeu)
        return UINT64_MAX;
    return a.kind == CONSTANT   ? MAX(a.address, b.kind == CONSTANT ? b.address : 0)
           : b.kind == CONSTANT ? b.address
                                : UINT64_MAX;
}

static void sweep_segment(const CodeSegment *segment, unsigned xlen, GArray *transfers)
{
    Value registers[REGISTER_COUNT] = {{CONSTANT, 0}};
    Insn insn = {.opcode = OP_ILLEGAL};
    uint64_t bound = UINT64_MAX;
    for (uint64_t offset = segment->address % 2; offset + 2 <= segment->size;
         offset += insn.length) {
        uint32_t bits = 0;
        memcpy(&bits, segment->bytes + offset, MIN(sizeof bits, segment->size - offset));
        Insn before = insn;
        insn = insn_as_plain(insn_decode(bits, xlen));
        ControlTransfer transfer = {.pc = segment->address + offset,
                                    .next = segment->address + offset + insn.length,
                                    .bound = bound};
        if (classify(&insn, &before, registers, &transfer)) {
            if (transfer.target != NO_TARGET)
                transfer.target = wrap_to_xlen(transfer.target, xlen);
            g_array_append_val(transfers, transfer);
            bound = bound_of(&insn, registers);
            if (!insn_is_branch(&insn))
                registers[REG_A7].kind = UNKNOWN;
        }
        if (insn.rd.file == FILE_INTEGER && insn.rd.number != REG_ZERO)
            registers[insn.rd.number] = evaluate(&insn, transfer.pc, registers);
    }
}

GArray *sweep_code(const GArray *code, unsigned xlen)
{
    GArray *transfers = g_array_new(FALSE, FALSE, sizeof(ControlTransfer));
    for (guint i = 0; i < code->len; i++)
        sweep_segment(&g_array_index(code, CodeSegment, i), xlen, transfers);
    return transfers;
}

GArray *sweep_function_starts(const CodeSegment *segment, unsigned xlen, size_t spacing)
{
    enum { OPCODE_AND_RD = 0xfff, JAL_RA = 0x0ef };
    size_t count = segment->size / spacing + 1;
    g_autofree uint64_t *firsts = memset(g_new(uint64_t, count), 0xff, count * sizeof *firsts);
    uint32_t bits;
    for (uint64_t offset = segment->address % 2; offset + sizeof bits <= segment->size;
         offset += (bits & 3) == 3 ? 4 : 2) {
        memcpy(&bits, segment->bytes + offset, sizeof bits);
        if ((bits & OPCODE_AND_RD) != JAL_RA)
            continue;
        uint64_t callee = offset + (uint64_t)(int64_t)insn_decode(bits, xlen).immediate;
        if (callee < segment->size)
            firsts[callee / spacing] = MIN(firsts[callee / spacing], callee);
    }
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(GuestAddr));
    for (size_t i = 0; i < count; i++) {
        if (firsts[i] != UINT64_MAX)
            g_array_append_vals(starts, &(GuestAddr){segment->address + firsts[i]}, 1);
    }
    return starts;
}
