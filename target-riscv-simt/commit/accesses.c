/* Records the lanes' loads and stores. */
#include "target-riscv-simt/commit/recorder.h"
#include "target-riscv-simt/engine/helpers/helpers.h"

static uint64_t access_bits(const Commit *commit)
{
    return UINT64_MAX >> (64 - 8 * commit->access_size);
}

static void cut_to_access(const Commit *commit, uint64_t *to, const uint64_t *from)
{
    uint64_t bits = access_bits(commit);
    for (size_t lane = 0, count = lanes_last(commit->lanes) + 1; lane < count; lane++)
        to[lane] = from[lane] & bits;
}

static uint64_t peek(const Recorder *recorder, unsigned lane)
{
    const Commit *commit = &recorder->commit;
    uint64_t value = 0;
    memory_peek(recorder->engine->memory, commit->addresses[lane], &value, commit->access_size);
    return value;
}

static uint64_t atomic_result(const Insn *insn, uint64_t old, uint64_t operand, unsigned size)
{
    unsigned spare = 64 - 8 * size;
    bool is_less = (int64_t)(old << spare) < (int64_t)(operand << spare);
    switch (insn->opcode) {
    case OP_amoadd_w:
    case OP_amoadd_d:
        return (old + operand) << spare >> spare;
    case OP_amoxor_w:
    case OP_amoxor_d:
        return old ^ operand;
    case OP_amoand_w:
    case OP_amoand_d:
        return old & operand;
    case OP_amoor_w:
    case OP_amoor_d:
        return old | operand;
    case OP_amomin_w:
    case OP_amomin_d:
        return is_less ? old : operand;
    case OP_amomax_w:
    case OP_amomax_d:
        return is_less ? operand : old;
    case OP_amominu_w:
    case OP_amominu_d:
        return MIN(old, operand);
    case OP_amomaxu_w:
    case OP_amomaxu_d:
        return MAX(old, operand);
    default:
        return operand;
    }
}

/* Lanes take effect in ascending order, and memory keeps only the last one's value. So the values
 * in between are computed here, from the operands that `stored` holds on entry. */
static void predict_atomic(Recorder *recorder)
{
    Commit *commit = &recorder->commit;
    FOR_EACH_LANE (lane, commit->lanes) {
        LaneMask earlier = commit->lanes & (lane_bit(lane) - 1);
        while (earlier && commit->addresses[lanes_last(earlier)] != commit->addresses[lane])
            earlier &= ~lane_bit(lanes_last(earlier));
        commit->loaded[lane] = earlier ? commit->stored[lanes_last(earlier)] : peek(recorder, lane);
        commit->stored[lane] = atomic_result(recorder->insn, commit->loaded[lane],
                                             commit->stored[lane], commit->access_size);
    }
}

/* The instruction may overwrite the registers that hold its address and its operand. */
void recorder_begin_access(Recorder *recorder, const Cpu *cpu)
{
    Commit *commit = &recorder->commit;
    const Insn *insn = recorder->insn;
    uint64_t offset = (uint64_t)insn->immediate, bits = wrap_to_xlen(UINT64_MAX, cpu->xlen);
    commit->access_size = insn_access_size(insn);
    rows_read_integers(cpu, insn->rs1.number, commit->lanes, commit->addresses);
    for (size_t lane = 0, count = offset ? lanes_last(commit->lanes) + 1 : 0; lane < count; lane++)
        commit->addresses[lane] = (commit->addresses[lane] + offset) & bits;

    commit->loading = insn_has(insn, LOADS) ? commit->lanes : 0;
    if (!insn_has(insn, STORES))
        return;
    commit->storing = commit->lanes;
    (insn->rs2.file == FILE_FLOAT ? rows_read_floats : rows_read_integers)(
        cpu, insn->rs2.number, commit->lanes, commit->stored);
    cut_to_access(commit, commit->stored, commit->stored);
    if (commit->loading)
        predict_atomic(recorder);
    else if (insn_has(insn, EXCLUSIVE) && insn->rd.number == REG_ZERO)
        commit->storing = reservation_holders(
            &(Op){.rs1 = insn->rs1.number, .size = commit->access_size}, cpu, recorder->engine);
}

void recorder_finish_access(Recorder *recorder, const uint64_t *results)
{
    Commit *commit = &recorder->commit;
    if (!commit->loading) {
        FOR_EACH_LANE (lane, results ? commit->lanes : 0) /* an sc gives 0 if it has stored */
            commit->storing &= ~((LaneMask)(results[lane] != 0) << lane);
    } else if (results) {
        cut_to_access(commit, commit->loaded, results);
    } else if (!commit->storing) {
        FOR_EACH_LANE (lane, commit->lanes)
            commit->loaded[lane] = peek(recorder, lane);
    }
}
