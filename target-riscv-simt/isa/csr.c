/* The CSRs' names, and which accesses to them are legal, from csrs.def. */
#include "target-riscv-simt/isa/csr.h"

#include "target-riscv-simt/isa/encoding.h"

enum { FIRST_READ_ONLY_CSR = 0xc00 };

static const struct {
    const char *name;
    unsigned number;
    Xlens xlens;
} csrs[] = {
#define CSR(identifier, name, number, xlens) {name, number, xlens},
#define CSR_SERIES(...)
#include "target-riscv-simt/isa/csrs.def"
};

static const struct {
    const char *prefix, *suffix;
    unsigned base, first, last, step;
    Xlens xlens;
} series[] = {
#define CSR(...)
#define CSR_SERIES(...) {__VA_ARGS__},
#include "target-riscv-simt/isa/csrs.def"
};

static const char *name_in_series(unsigned number, unsigned xlen)
{
    for (size_t i = 0; i < G_N_ELEMENTS(series); i++) {
        unsigned index = number - series[i].base;
        if (index >= series[i].first && index <= series[i].last &&
            (index - series[i].first) % series[i].step == 0 && (series[i].xlens & xlen)) {
            g_autofree char *name =
                g_strdup_printf("%s%u%s", series[i].prefix, index, series[i].suffix);
            return g_intern_string(name);
        }
    }
    return NULL;
}

const char *csr_name(unsigned number, unsigned xlen)
{
    for (size_t i = 0; i < G_N_ELEMENTS(csrs); i++) {
        if (csrs[i].number == number && (csrs[i].xlens & xlen))
            return csrs[i].name;
    }
    return name_in_series(number, xlen);
}

bool insn_is_csr_access(const Insn *insn)
{
    return opcode_extension(insn->opcode) == EXTENSION_ZICSR;
}

bool insn_writes_csr(const Insn *insn)
{
    bool replaces = insn->opcode == OP_csrrw || insn->opcode == OP_csrrwi;
    return insn_is_csr_access(insn) &&
           (replaces || insn->rs1.number != REG_ZERO || insn->immediate != 0);
}

bool insn_csr_access_is_legal(const Insn *insn, unsigned xlen)
{
    return csr_name(insn->csr, xlen) && (insn->csr < FIRST_READ_ONLY_CSR || !insn_writes_csr(insn));
}
