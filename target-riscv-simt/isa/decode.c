/* Decodes an instruction by matching its bits against the rows of insns.def. */
#include "target-riscv-simt/float/softfloat.h"
#include "target-riscv-simt/isa/encoding.h"

#include <pthread.h>

static const struct {
    const char *name, *pattern, *operands;
    Xlens xlens;
} rows[] = {
#define INSN(name, pattern, operands, xlens, ...) {#name, pattern, operands, xlens},
#include "target-riscv-simt/isa/insns.def"
};

enum { GROUPS = 1 << 8 };

/* The major opcode and funct3, which leave few rows to try. */
static unsigned group_of(uint32_t bits)
{
    return bit_field(bits, 6, 2) << 3 | bit_field(bits, 14, 12);
}

typedef struct {
    Pattern patterns[OP_ILLEGAL];
    Insn blanks[OP_ILLEGAL];
    uint16_t firsts[GROUPS]; /* no earlier row matches in the group */
} Tables;

static Insn make_blank(Opcode opcode)
{
    Insn insn = {.opcode = opcode,
                 .form = EXTENSION_I,
                 .name = rows[opcode].name,
                 .operands = rows[opcode].operands};
    for (const char *letter = insn.operands; *letter; letter++) {
        Register *reg = insn_register(&insn, *letter);
        if (reg)
            reg->file = g_ascii_isupper(*letter) ? FILE_FLOAT : FILE_INTEGER;
    }
    return insn;
}

static Tables filled;

static void fill_tables(void)
{
    Tables *tables = &filled;
    for (Opcode opcode = OP_ILLEGAL; opcode-- > 0;) {
        Pattern pattern = tables->patterns[opcode] = pattern_parse(rows[opcode].pattern);
        tables->blanks[opcode] = make_blank(opcode);
        for (uint32_t funct3 = 0; funct3 < 8; funct3++)
            tables->firsts[group_of(pattern.match | (funct3 << 12 & ~pattern.mask))] = opcode;
    }
}

static const Tables *tables(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return &filled;
}

Register *insn_register(Insn *insn, char letter)
{
    switch (letter) {
    case 'd':
    case 'D':
    case 'k':
    case 'e':
        return &insn->rd;
    case 's':
    case 'S':
        return &insn->rs1;
    case 't':
    case 'T':
    case 'l':
        return &insn->rs2;
    default:
        return letter == 'R' ? &insn->rs3 : NULL;
    }
}

Insn insn_blank(Opcode opcode)
{
    return tables()->blanks[opcode];
}

static int32_t branch_offset(uint32_t bits)
{
    return sign_extend(bit_field(bits, 31, 31) << 12 | bit_field(bits, 7, 7) << 11 |
                           bit_field(bits, 30, 25) << 5 | bit_field(bits, 11, 8) << 1,
                       13);
}

static int32_t jump_offset(uint32_t bits)
{
    return sign_extend(bit_field(bits, 31, 31) << 20 | bit_field(bits, 19, 12) << 12 |
                           bit_field(bits, 20, 20) << 11 | bit_field(bits, 30, 21) << 1,
                       21);
}

static void decode_field(Insn *insn, char letter, uint32_t bits)
{
    switch (letter) {
    case 'i':
    case 'p':
        insn->immediate = sign_extend(bit_field(bits, 31, 20), 12);
        break;
    case 'o':
        insn->immediate = sign_extend(bit_field(bits, 31, 25) << 5 | bit_field(bits, 11, 7), 12);
        break;
    case 'u':
        insn->immediate = (int32_t)(bits & 0xfffff000);
        break;
    case 'b':
        insn->immediate = branch_offset(bits);
        break;
    case 'j':
        insn->immediate = jump_offset(bits);
        break;
    case 'h':
    case 'n':
        insn->immediate = (int32_t)bit_field(bits, 25, 20) & (letter == 'h' ? 63 : 31);
        break;
    case 'z':
    case 'f':
        insn->immediate = (int32_t)bit_field(bits, 19, 15);
        break;
    case 'c':
        insn->csr = bit_field(bits, 31, 20);
        break;
    case 'm':
    case 'M':
        insn->rounding = bit_field(bits, 14, 12);
        break;
    default:
        break;
    }
}

static bool operand_is_legal(const Insn *insn, char letter, unsigned xlen)
{
    switch (letter) {
    case 'h':
        return (unsigned)insn->immediate < xlen;
    case 'n':
        return insn->immediate < 16 && insn->immediate % 4 != 3;
    case 'k':
        return xlen == 64 || insn->rd.number + 1 < REGISTER_COUNT;
    case 'l':
        return xlen == 64 || insn->rs2.number + 1 < REGISTER_COUNT;
    default:
        return insn->rounding <= ROUND_NEAREST_AWAY || insn->rounding == ROUND_DYNAMIC;
    }
}

static bool decode_operands(Insn *insn, uint32_t bits, unsigned xlen)
{
    insn->rd.number = insn->rd.file ? bit_field(bits, 11, 7) : 0;
    insn->rs1.number = insn->rs1.file ? bit_field(bits, 19, 15) : 0;
    insn->rs2.number = insn->rs2.file ? bit_field(bits, 24, 20) : 0;
    insn->rs3.number = insn->rs3.file ? bit_field(bits, 31, 27) : 0;
    for (const char *letter = insn->operands; *letter; letter++) {
        decode_field(insn, *letter, bits);
        if (!operand_is_legal(insn, *letter, xlen))
            return false;
    }
    return true;
}

static bool full_size_decode(uint32_t bits, unsigned xlen, Insn *insn)
{
    const Pattern *pattern = tables()->patterns;
    for (Opcode opcode = tables()->firsts[group_of(bits)]; opcode < OP_ILLEGAL; opcode++) {
        if ((bits & pattern[opcode].mask) == pattern[opcode].match && (rows[opcode].xlens & xlen)) {
            *insn = insn_blank(opcode);
            return decode_operands(insn, bits, xlen);
        }
    }
    return false;
}

Insn insn_decode(uint32_t bits, unsigned xlen)
{
    Insn insn;
    bool compressed = is_compressed(bits);
    if (!(compressed ? compressed_decode(bits, xlen, &insn) : full_size_decode(bits, xlen, &insn)))
        insn = (Insn){.opcode = OP_ILLEGAL, .name = "illegal", .operands = ""};
    insn.bits = compressed ? (uint16_t)bits : bits;
    insn.length = compressed ? 2 : 4;
    return insn;
}

Insn insn_as_plain(Insn insn)
{
    if (!insn_is_structured(&insn))
        return insn;
    if (insn.opcode == OP_simt_if || insn.opcode == OP_simt_while) {
        insn.opcode = OP_beq;
        insn.rs2 = (Register){FILE_INTEGER, REG_ZERO};
    } else {
        insn.opcode = insn.opcode == OP_simt_else || insn.opcode == OP_simt_done ? OP_jal : OP_lui;
        insn.rd = (Register){FILE_INTEGER, REG_ZERO};
    }
    return insn;
}

static bool is_link_register(Register reg)
{
    return reg.number == REG_RA || reg.number == REG_T0;
}

int insn_call_depth_change(const Insn *insn)
{
    if (!insn_has(insn, JUMPS))
        return 0;
    if (is_link_register(insn->rd))
        return 1;
    return insn->rd.number == REG_ZERO && is_link_register(insn->rs1) ? -1 : 0;
}

/* It reads the instruction's row, not its bits, so compressed forms need no case. */
unsigned insn_access_size(const Insn *insn)
{
    uint32_t match = tables()->patterns[insn->opcode].match;
    if (opcode_extension(insn->opcode) == EXTENSION_XSIMT) /* funct3 is the same in all of those */
        return 4u << bit_field(match, 27, 27);
    return 1u << bit_field(match, 13, 12);
}
