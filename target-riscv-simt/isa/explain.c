/* Works out the likeliest reason why an instruction is illegal. */
#include "target-riscv-simt/isa/explain.h"

#include "target-riscv-simt/isa/csr.h"
#include "target-riscv-simt/isa/encoding.h"

static bool is_vector(uint32_t bits)
{
    unsigned major = bit_field(bits, 6, 0), width = bit_field(bits, 14, 12);
    bool float_access = major == MAJOR_LOAD_FP || major == MAJOR_STORE_FP;
    return major == MAJOR_VECTOR || (float_access && (width == 0 || width >= 5));
}

static const char *reason(const Insn *insn, unsigned xlen)
{
    enum { UNIMP = 0xc0001073 }; /* a write to the read-only `cycle` */
    if (insn->bits == 0 || insn->bits == UNIMP)
        return "this is 'unimp' or empty memory; the thread ran past its code or through a bad "
               "pointer";
    bool is_valid_access = insn_is_csr_access(insn) && insn_csr_access_is_legal(insn, xlen);
    if (insn_uses_floats(insn) || (is_valid_access && csr_is_float(insn->csr)))
        return "floats are off; set mstatus.FS first. Under Zfinx, float loads and stores do not "
               "exist, and doubles need Zdinx and RV64";
    if (opcode_extension(insn->opcode) == EXTENSION_PRIVILEGED || is_valid_access)
        return "it needs machine mode; the thread is in user mode, or the program is not a "
               "bare-metal one";
    if (insn_is_csr_access(insn) && csr_name(insn->csr, xlen))
        return "it writes to a read-only CSR";
    if (insn_is_csr_access(insn))
        return "rvsimt has no such CSR; its manual lists those that it has";
    if (is_vector(insn->bits))
        return "rvsimt has no vector extension; leave 'v' out of -march";
    if (xlen == 32 && insn_decode(insn->bits, 64).opcode != OP_ILLEGAL)
        return "it exists only on RV64; build with --rv64";
    return "rvsimt runs I, M, A, F, D, C, Zicsr, Zifencei, Zba, Zbb, Zbs and Zicond; check -march";
}

void insn_explain_illegal(const Insn *insn, unsigned xlen, GString *text)
{
    g_string_append_printf(text, "0x%0*x", 2 * (int)insn->length, insn->bits);
    if (insn->opcode != OP_ILLEGAL) {
        g_string_append(text, " (");
        insn_disassemble(insn, 0, xlen, text);
        g_string_append_c(text, ')');
    }
    g_string_append_printf(text, ": %s", reason(insn, xlen));
}
