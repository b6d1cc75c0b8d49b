/* Works out the likeliest reason why an instruction is illegal. */
#include "target-riscv-simt/isa/explain.h"

#include "target-riscv-simt/isa/csr.h"
#include "target-riscv-simt/isa/lacking.h"

static void append_removed(GString *text, const Insn *insn, ExtensionSet missing)
{
    g_string_append(text, "it needs ");
    for (ExtensionSet left = missing; left; left &= left - 1) {
        g_string_append(text, left == missing ? "" : " and ");
        extension_describe(__builtin_ctzll(left), text);
    }
    g_string_append(text, ", which --isa has left out; widen --isa, or narrow -march");
    if (insn->form == EXTENSION_ZCD && insn->opcode == OP_fsd && register_is(insn->rs1, REG_SP))
        g_string_append(text, ". Zcmp and Zcmt, which rvsimt lacks, have this encoding too");
}

static void append_lacking(GString *text, const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(extension, -1);
    if (g_str_equal(extension, "V"))
        g_string_append(text, "rvsimt has no vector extension; leave 'v' out of -march");
    else if (*extension == 'S' || *extension == 'H')
        g_string_append_printf(text,
                               "it belongs to the privileged extension %s, which rvsimt lacks; "
                               "it has only machine and user mode",
                               extension);
    else
        g_string_append_printf(text,
                               "it belongs to %s, which rvsimt lacks; leave '%s' out of -march",
                               extension, lower);
}

static const char *other_reason(const Insn *insn, unsigned xlen)
{
    Extension extension = opcode_extension(insn->opcode);
    bool is_valid_access = insn_is_csr_access(insn) && insn_csr_access_is_legal(insn, xlen);
    if (insn_uses_floats(insn) || (is_valid_access && csr_is_float(insn->csr)))
        return "floats are off; set mstatus.FS first. Under Zfinx, float loads and stores do not "
               "exist, and doubles need Zdinx and RV64";
    if (extension == EXTENSION_PRIVILEGED || is_valid_access)
        return "it needs machine mode; the thread is in user mode, or the program is not a "
               "bare-metal one";
    if (extension == EXTENSION_ZICBOM || extension == EXTENSION_ZICBOZ)
        return "the thread is in user mode; enable the instruction in menvcfg first";
    if (insn_is_csr_access(insn) && csr_name(insn->csr, xlen))
        return "it writes to a read-only CSR";
    if (insn_is_csr_access(insn))
        return "rvsimt has no such CSR; its manual lists those that it has";
    if (xlen == 32 && insn_decode(insn->bits, 64).opcode != OP_ILLEGAL)
        return "it exists only on RV64; build with --rv64";
    return "no standard extension that rvsimt knows has it; check -march, and that this is code";
}

static void append_reason(GString *text, const Insn *insn, const Isa *isa)
{
    enum { UNIMP = 0xc0001073 }; /* a write to the read-only `cycle` */
    ExtensionSet missing = insn_missing_extensions(insn, isa);
    bool is_unknown =
        insn->opcode == OP_ILLEGAL || (insn_is_csr_access(insn) && !csr_name(insn->csr, isa->xlen));
    const char *lacking = is_unknown ? lacking_extension_of(insn) : NULL;
    if (insn->bits == 0 || insn->bits == UNIMP)
        g_string_append(text, "this is 'unimp' or empty memory; the thread ran past its code or "
                              "through a bad pointer");
    else if (missing & EXTENSION_BIT(XVORTEX))
        g_string_append(text,
                        "it belongs to the Vortex GPU; run the program with --machine vortex");
    else if (missing & EXTENSION_BIT(XSIMT))
        g_string_append(text, "it belongs to rvsimt's own SIMT extension; leave out --machine");
    else if (missing)
        append_removed(text, insn, missing);
    else if (lacking)
        append_lacking(text, lacking);
    else
        g_string_append(text, other_reason(insn, isa->xlen));
}

void insn_explain_illegal(const Insn *insn, const Isa *isa, GString *text)
{
    g_string_append_printf(text, "0x%0*x", 2 * (int)insn->length, insn->bits);
    if (insn->opcode != OP_ILLEGAL) {
        g_string_append(text, " (");
        insn_disassemble(insn, 0, isa->xlen, text);
        g_string_append_c(text, ')');
    }
    g_string_append(text, ": ");
    append_reason(text, insn, isa);
}
