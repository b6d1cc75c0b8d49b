#include "target-riscv-simt/isa/csr.h"

#include "target-riscv-simt/isa/encoding.h"

enum { FIRST_READ_ONLY_CSR = 0xc00 };

static const struct {
    const char *name;
    unsigned number;
    Xlens xlens;
} csrs[] = {
#define CSR(identifier, name, number, xlens) {name, number, xlens},
#include "target-riscv-simt/isa/csrs.def"
};

const char *csr_name(unsigned number, unsigned xlen)
{
    for (size_t i = 0; i < G_N_ELEMENTS(csrs); i++) {
        if (csrs[i].number == number && (csrs[i].xlens & xlen))
            return csrs[i].name;
    }
    return NULL;
}

bool insn_is_csr_access(const Insn *insn)
{
    return insn->opcode >= OP_csrrw && insn->opcode <= OP_csrrci;
}

static bool writes_csr(const Insn *insn)
{
    return insn->opcode == OP_csrrw || insn->opcode == OP_csrrwi || insn->rs1.number != REG_ZERO ||
           insn->immediate != 0;
}

bool insn_csr_access_is_legal(const Insn *insn, unsigned xlen)
{
    return csr_name(insn->csr, xlen) && (insn->csr < FIRST_READ_ONLY_CSR || !writes_csr(insn));
}
