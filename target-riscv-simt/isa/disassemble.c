/* Prints an instruction as objdump does, from its row's name and operand letters. */
#include <inttypes.h>

#include "target-riscv-simt/float/softfloat.h"
#include "target-riscv-simt/isa/csr.h"
#include "target-riscv-simt/isa/encoding.h"

const char *register_name(Register reg)
{
    static const char integer_names[REGISTER_COUNT][5] = {
        "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
        "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
        "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
    static const char float_names[REGISTER_COUNT][5] = {
        "ft0", "ft1", "ft2", "ft3", "ft4",  "ft5",  "ft6", "ft7", "fs0",  "fs1", "fa0",
        "fa1", "fa2", "fa3", "fa4", "fa5",  "fa6",  "fa7", "fs2", "fs3",  "fs4", "fs5",
        "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};
    return (reg.file == FILE_FLOAT ? float_names : integer_names)[reg.number];
}

/* Each kind of may-be-operation is a numbered series. -1 for other instructions. */
static int number_in_series(const Insn *insn)
{
    uint32_t upper = bit_field(insn->bits, 30, 30) << 2 | bit_field(insn->bits, 27, 26);
    if (insn->opcode == OP_mop_r)
        return (int)(upper << 2 | bit_field(insn->bits, 21, 20));
    if (insn->opcode == OP_mop_rr)
        return (int)upper;
    return insn->form == EXTENSION_ZCMOP ? (int)bit_field(insn->bits, 11, 7) : -1;
}

static void append_mnemonic(GString *text, const Insn *insn)
{
    static const char *const orderings[] = {"", ".rl", ".aq", ".aqrl"};
    for (const char *c = insn->name; *c && !g_str_has_prefix(c, "__"); c++)
        g_string_append_c(text, *c == '_' ? '.' : *c);
    if (insn_has(insn, ATOMIC))
        g_string_append(text, orderings[bit_field(insn->bits, 26, 25)]);
    if (number_in_series(insn) >= 0)
        g_string_append_printf(text, ".%d", number_in_series(insn));
}

static void append_float_constant(GString *text, unsigned index)
{
    uint64_t bits = float_listed_constant(FLOAT_DOUBLE, index);
    double value;
    memcpy(&value, &bits, sizeof value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%a", value);
    g_string_append(text, index == FLOAT_LEAST_NORMAL_INDEX ? "min" : digits);
}

static void append_rounding(GString *text, unsigned rounding, Rounding implied)
{
    static const char *const names[] = {"rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"};
    if (rounding != implied)
        g_string_append_printf(text, ",%s", names[rounding]);
}

static void append_fence_set(GString *text, unsigned set)
{
    if (set == 0)
        g_string_append(text, "unknown");
    for (unsigned i = 0; i < 4; i++) {
        if (set & 8 >> i)
            g_string_append_c(text, "iorw"[i]);
    }
}

static void append_csr(GString *text, unsigned number)
{
    const char *name = csr_name(number, ANY);
    if (name)
        g_string_append(text, name);
    else
        g_string_append_printf(text, "0x%x", number);
}

static void append_operand(GString *text, const Insn *insn, char letter, GuestAddr target)
{
    const Register *reg = insn_register((Insn *)insn, letter);
    if (reg) {
        g_string_append(text, register_name(*reg));
        return;
    }
    switch (letter) {
    case 'i':
    case 'o':
    case 'z':
    case 'n':
        g_string_append_printf(text, "%d", insn->immediate);
        break;
    case 'h':
    case 'u':
        g_string_append_printf(text, "0x%x", (uint32_t)insn->immediate >> (letter == 'u' ? 12 : 0));
        break;
    case 'b':
    case 'j':
        g_string_append_printf(text, "%" PRIx64, target);
        break;
    case 'f':
        append_float_constant(text, (unsigned)insn->immediate);
        break;
    case 'c':
        append_csr(text, insn->csr);
        break;
    case 'm':
    case 'M':
        append_rounding(text, insn->rounding, letter == 'm' ? ROUND_DYNAMIC : ROUND_NEAREST_EVEN);
        break;
    case 'p':
        append_fence_set(text, bit_field(insn->bits, 27, 24));
        g_string_append_c(text, ',');
        append_fence_set(text, bit_field(insn->bits, 23, 20));
        break;
    case 'q':
        break;
    default:
        g_string_append_c(text, letter);
    }
}

void insn_disassemble(const Insn *insn, GuestAddr pc, unsigned xlen, GString *text)
{
    append_mnemonic(text, insn);
    if (insn->operands[0])
        g_string_append_c(text, ' ');
    for (const char *letter = insn->operands; *letter; letter++)
        append_operand(text, insn, *letter, wrap_to_xlen(pc + insn->immediate, xlen));
}
