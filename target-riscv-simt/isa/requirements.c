/* Which extensions an instruction needs, for a machine that has only some. */
#include "target-riscv-simt/isa/csr.h"

static ExtensionSet for_formats(const Insn *insn)
{
    bool is_in_zfhmin = opcode_extension(insn->opcode) == EXTENSION_ZFHMIN;
    return (insn_has(insn, DOUBLE_IN | DOUBLE_OUT) ? EXTENSION_BIT(D) : 0) |
           (insn_has(insn, HALF_IN | HALF_OUT) && !is_in_zfhmin ? EXTENSION_BIT(ZFH) : 0);
}

static ExtensionSet for_csr(unsigned csr)
{
    if (csr_is_float(csr))
        return EXTENSION_BIT(F);
    if (csr_is_vortexs(csr))
        return EXTENSION_BIT(XVORTEX);
    if (!csr_is_counter(csr) || csr_is_machine_level(csr))
        return 0;
    return csr_counter(csr) < COUNTER_HPM ? EXTENSION_BIT(ZICNTR) : EXTENSION_BIT(ZIHPM);
}

static ExtensionSet for_register(Register reg)
{
    bool is_upper = reg.file == FILE_INTEGER && reg.number >= REGISTER_COUNT / 2;
    return is_upper ? EXTENSION_BIT(UPPER_REGISTERS) : 0;
}

ExtensionSet insn_missing_extensions(const Insn *insn, const Isa *isa)
{
    if (insn->opcode == OP_ILLEGAL)
        return 0;
    ExtensionSet needed =
        extension_bit(opcode_extension(insn->opcode)) | extension_bit(insn->form) |
        for_formats(insn) | (insn_is_csr_access(insn) ? for_csr(insn->csr) : 0) |
        for_register(insn->rd) | for_register(insn->rs1) | for_register(insn->rs2);
    return needed & ~isa->extensions;
}
