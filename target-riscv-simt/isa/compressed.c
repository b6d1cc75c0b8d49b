/* C, Zcb and Zcmop: each row says which base instruction it stands for, and where its fields are.
 */
#include "target-riscv-simt/isa/encoding.h"

#include <pthread.h>

/* A register is a fixed one, a 5-bit field at bit 7 or 2, or a 3-bit field there (x8 to x15). */
typedef enum { X0, RA, SP, FULL_7, FULL_2, SHORT_7, SHORT_2 } RegisterField;

typedef enum {
    NONE,
    SMALL,
    SHIFT,
    UPPER,
    SP_ADJUST,
    SP_OFFSET,
    BYTE,
    HALF,
    WORD,
    DOUBLE,
    SP_LOAD_WORD,
    SP_LOAD_DOUBLE,
    SP_STORE_WORD,
    SP_STORE_DOUBLE,
    JUMP,
    BRANCH,
    LOW_BYTE, /* the constant 0xff */
    ALL_ONES,
} ImmediateField;

/* Which combination of fields the manual reserves. */
typedef enum { ALWAYS, NOT_ZERO_IMMEDIATE, NOT_ZERO_RD, NOT_ZERO_RS1, SHIFT_IN_RANGE } Condition;

enum { _ = -1, IMMEDIATE_BITS = 11 };

/* clang-format off */
/* For instruction bits 12 down to 2, the bit of the immediate that each holds. */
static const struct {
    int8_t bit[IMMEDIATE_BITS];
    bool is_signed; /* by instruction bit 12 */
} immediates[] = {
    [NONE]            = {{ _, _, _, _, _,  _,  _,  _,  _,  _,  _}, false},
    [SMALL]           = {{ 5, _, _, _, _,  _,  4,  3,  2,  1,  0}, true},
    [SHIFT]           = {{ 5, _, _, _, _,  _,  4,  3,  2,  1,  0}, false},
    [UPPER]           = {{17, _, _, _, _,  _, 16, 15, 14, 13, 12}, true},
    [SP_ADJUST]       = {{ 9, _, _, _, _,  _,  4,  6,  8,  7,  5}, true},
    [SP_OFFSET]       = {{ 5, 4, 9, 8, 7,  6,  2,  3,  _,  _,  _}, false},
    [BYTE]            = {{ _, _, _, _, _,  _,  0,  1,  _,  _,  _}, false},
    [HALF]            = {{ _, _, _, _, _,  _,  _,  1,  _,  _,  _}, false},
    [WORD]            = {{ 5, 4, 3, _, _,  _,  2,  6,  _,  _,  _}, false},
    [DOUBLE]          = {{ 5, 4, 3, _, _,  _,  7,  6,  _,  _,  _}, false},
    [SP_LOAD_WORD]    = {{ 5, _, _, _, _,  _,  4,  3,  2,  7,  6}, false},
    [SP_LOAD_DOUBLE]  = {{ 5, _, _, _, _,  _,  4,  3,  8,  7,  6}, false},
    [SP_STORE_WORD]   = {{ 5, 4, 3, 2, 7,  6,  _,  _,  _,  _,  _}, false},
    [SP_STORE_DOUBLE] = {{ 5, 4, 3, 8, 7,  6,  _,  _,  _,  _,  _}, false},
    [JUMP]            = {{11, 4, 9, 8, 10, 6,  7,  3,  2,  1,  5}, true},
    [BRANCH]          = {{ 8, 4, 3, _, _,  _,  7,  6,  2,  1,  5}, true},
};

static const struct {
    const char *name, *pattern, *operands;
    Xlens xlens;
    Opcode expansion;
    RegisterField rd, rs1, rs2;
    ImmediateField immediate;
    Condition condition;
    Extension extension;
} rows[] = {
    {"c_mop",      "011 0 0...1 00000 01", "",       ANY,  OP_addi,       X0,      X0,      X0,      NONE,     ALWAYS, EXTENSION_ZCMOP},

    {"c_addi4spn", "000 . ..... ..... 00", "d,s,i",  ANY,  OP_addi,   SHORT_2, SP,      X0,      SP_OFFSET,       NOT_ZERO_IMMEDIATE, EXTENSION_ZCA},
    {"c_fld",      "001 . ..... ..... 00", "D,i(s)", ANY,  OP_fld,    SHORT_2, SHORT_7, X0,      DOUBLE,          ALWAYS,             EXTENSION_ZCD},
    {"c_lw",       "010 . ..... ..... 00", "d,i(s)", ANY,  OP_lw,     SHORT_2, SHORT_7, X0,      WORD,            ALWAYS,             EXTENSION_ZCA},
    {"c_flw",      "011 . ..... ..... 00", "D,i(s)", RV32, OP_flw,    SHORT_2, SHORT_7, X0,      WORD,            ALWAYS,             EXTENSION_ZCF},
    {"c_ld",       "011 . ..... ..... 00", "d,i(s)", RV64, OP_ld,     SHORT_2, SHORT_7, X0,      DOUBLE,          ALWAYS,             EXTENSION_ZCA},
    {"c_fsd",      "101 . ..... ..... 00", "T,o(s)", ANY,  OP_fsd,    X0,      SHORT_7, SHORT_2, DOUBLE,          ALWAYS,             EXTENSION_ZCD},
    {"c_sw",       "110 . ..... ..... 00", "t,o(s)", ANY,  OP_sw,     X0,      SHORT_7, SHORT_2, WORD,            ALWAYS,             EXTENSION_ZCA},
    {"c_fsw",      "111 . ..... ..... 00", "T,o(s)", RV32, OP_fsw,    X0,      SHORT_7, SHORT_2, WORD,            ALWAYS,             EXTENSION_ZCF},
    {"c_sd",       "111 . ..... ..... 00", "t,o(s)", RV64, OP_sd,     X0,      SHORT_7, SHORT_2, DOUBLE,          ALWAYS,             EXTENSION_ZCA},

    {"c_addi",     "000 . ..... ..... 01", "d,i",    ANY,  OP_addi,   FULL_7,  FULL_7,  X0,      SMALL,           ALWAYS,             EXTENSION_ZCA},
    {"c_jal",      "001 . ..... ..... 01", "j",      RV32, OP_jal,    RA,      X0,      X0,      JUMP,            ALWAYS,             EXTENSION_ZCA},
    {"c_addiw",    "001 . ..... ..... 01", "d,i",    RV64, OP_addiw,  FULL_7,  FULL_7,  X0,      SMALL,           NOT_ZERO_RD,        EXTENSION_ZCA},
    {"c_li",       "010 . ..... ..... 01", "d,i",    ANY,  OP_addi,   FULL_7,  X0,      X0,      SMALL,           ALWAYS,             EXTENSION_ZCA},
    {"c_addi16sp", "011 . 00010 ..... 01", "d,i",    ANY,  OP_addi,   SP,      SP,      X0,      SP_ADJUST,       NOT_ZERO_IMMEDIATE, EXTENSION_ZCA},
    {"c_lui",      "011 . ..... ..... 01", "d,u",    ANY,  OP_lui,    FULL_7,  X0,      X0,      UPPER,           NOT_ZERO_IMMEDIATE, EXTENSION_ZCA},
    {"c_srli64",   "100 0 00... 00000 01", "d",      ANY,  OP_srli,   SHORT_7, SHORT_7, X0,      NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_srli",     "100 . 00... ..... 01", "d,h",    ANY,  OP_srli,   SHORT_7, SHORT_7, X0,      SHIFT,           SHIFT_IN_RANGE,     EXTENSION_ZCA},
    {"c_srai64",   "100 0 01... 00000 01", "d",      ANY,  OP_srai,   SHORT_7, SHORT_7, X0,      NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_srai",     "100 . 01... ..... 01", "d,h",    ANY,  OP_srai,   SHORT_7, SHORT_7, X0,      SHIFT,           SHIFT_IN_RANGE,     EXTENSION_ZCA},
    {"c_andi",     "100 . 10... ..... 01", "d,i",    ANY,  OP_andi,   SHORT_7, SHORT_7, X0,      SMALL,           ALWAYS,             EXTENSION_ZCA},
    {"c_sub",      "100 0 11... 00... 01", "d,t",    ANY,  OP_sub,    SHORT_7, SHORT_7, SHORT_2, NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_xor",      "100 0 11... 01... 01", "d,t",    ANY,  OP_xor,    SHORT_7, SHORT_7, SHORT_2, NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_or",       "100 0 11... 10... 01", "d,t",    ANY,  OP_or,     SHORT_7, SHORT_7, SHORT_2, NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_and",      "100 0 11... 11... 01", "d,t",    ANY,  OP_and,    SHORT_7, SHORT_7, SHORT_2, NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_subw",     "100 1 11... 00... 01", "d,t",    RV64, OP_subw,   SHORT_7, SHORT_7, SHORT_2, NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_addw",     "100 1 11... 01... 01", "d,t",    RV64, OP_addw,   SHORT_7, SHORT_7, SHORT_2, NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_j",        "101 . ..... ..... 01", "j",      ANY,  OP_jal,    X0,      X0,      X0,      JUMP,            ALWAYS,             EXTENSION_ZCA},
    {"c_beqz",     "110 . ..... ..... 01", "s,b",    ANY,  OP_beq,    X0,      SHORT_7, X0,      BRANCH,          ALWAYS,             EXTENSION_ZCA},
    {"c_bnez",     "111 . ..... ..... 01", "s,b",    ANY,  OP_bne,    X0,      SHORT_7, X0,      BRANCH,          ALWAYS,             EXTENSION_ZCA},

    {"c_slli64",   "000 0 ..... 00000 10", "d",      ANY,  OP_slli,   FULL_7,  FULL_7,  X0,      NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_slli",     "000 . ..... ..... 10", "d,h",    ANY,  OP_slli,   FULL_7,  FULL_7,  X0,      SHIFT,           SHIFT_IN_RANGE,     EXTENSION_ZCA},
    {"c_fldsp",    "001 . ..... ..... 10", "D,i(s)", ANY,  OP_fld,    FULL_7,  SP,      X0,      SP_LOAD_DOUBLE,  ALWAYS,             EXTENSION_ZCD},
    {"c_lwsp",     "010 . ..... ..... 10", "d,i(s)", ANY,  OP_lw,     FULL_7,  SP,      X0,      SP_LOAD_WORD,    NOT_ZERO_RD,        EXTENSION_ZCA},
    {"c_flwsp",    "011 . ..... ..... 10", "D,i(s)", RV32, OP_flw,    FULL_7,  SP,      X0,      SP_LOAD_WORD,    ALWAYS,             EXTENSION_ZCF},
    {"c_ldsp",     "011 . ..... ..... 10", "d,i(s)", RV64, OP_ld,     FULL_7,  SP,      X0,      SP_LOAD_DOUBLE,  NOT_ZERO_RD,        EXTENSION_ZCA},
    {"c_jr",       "100 0 ..... 00000 10", "s",      ANY,  OP_jalr,   X0,      FULL_7,  X0,      NONE,            NOT_ZERO_RS1,       EXTENSION_ZCA},
    {"c_mv",       "100 0 ..... ..... 10", "d,t",    ANY,  OP_add,    FULL_7,  X0,      FULL_2,  NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_ebreak",   "100 1 00000 00000 10", "",       ANY,  OP_ebreak, X0,      X0,      X0,      NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_jalr",     "100 1 ..... 00000 10", "s",      ANY,  OP_jalr,   RA,      FULL_7,  X0,      NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_add",      "100 1 ..... ..... 10", "d,t",    ANY,  OP_add,    FULL_7,  FULL_7,  FULL_2,  NONE,            ALWAYS,             EXTENSION_ZCA},
    {"c_fsdsp",    "101 . ..... ..... 10", "T,o(s)", ANY,  OP_fsd,    X0,      SP,      FULL_2,  SP_STORE_DOUBLE, ALWAYS,             EXTENSION_ZCD},
    {"c_swsp",     "110 . ..... ..... 10", "t,o(s)", ANY,  OP_sw,     X0,      SP,      FULL_2,  SP_STORE_WORD,   ALWAYS,             EXTENSION_ZCA},
    {"c_fswsp",    "111 . ..... ..... 10", "T,o(s)", RV32, OP_fsw,    X0,      SP,      FULL_2,  SP_STORE_WORD,   ALWAYS,             EXTENSION_ZCF},
    {"c_sdsp",     "111 . ..... ..... 10", "t,o(s)", RV64, OP_sd,     X0,      SP,      FULL_2,  SP_STORE_DOUBLE, ALWAYS,             EXTENSION_ZCA},

    {"c_lbu",      "100 0 00... ..... 00", "d,i(s)", ANY,  OP_lbu,        SHORT_2, SHORT_7, X0,      BYTE,     ALWAYS, EXTENSION_ZCB},
    {"c_lhu",      "100 0 01... 0.... 00", "d,i(s)", ANY,  OP_lhu,        SHORT_2, SHORT_7, X0,      HALF,     ALWAYS, EXTENSION_ZCB},
    {"c_lh",       "100 0 01... 1.... 00", "d,i(s)", ANY,  OP_lh,         SHORT_2, SHORT_7, X0,      HALF,     ALWAYS, EXTENSION_ZCB},
    {"c_sb",       "100 0 10... ..... 00", "t,o(s)", ANY,  OP_sb,         X0,      SHORT_7, SHORT_2, BYTE,     ALWAYS, EXTENSION_ZCB},
    {"c_sh",       "100 0 11... 0.... 00", "t,o(s)", ANY,  OP_sh,         X0,      SHORT_7, SHORT_2, HALF,     ALWAYS, EXTENSION_ZCB},
    {"c_zext_b",   "100 1 11... 11000 01", "d",      ANY,  OP_andi,       SHORT_7, SHORT_7, X0,      LOW_BYTE, ALWAYS, EXTENSION_ZCB},
    {"c_sext_b",   "100 1 11... 11001 01", "d",      ANY,  OP_sext_b,     SHORT_7, SHORT_7, X0,      NONE,     ALWAYS, EXTENSION_ZCB},
    {"c_zext_h",   "100 1 11... 11010 01", "d",      RV32, OP_zext_h__32, SHORT_7, SHORT_7, X0,      NONE,     ALWAYS, EXTENSION_ZCB},
    {"c_zext_h",   "100 1 11... 11010 01", "d",      RV64, OP_zext_h__64, SHORT_7, SHORT_7, X0,      NONE,     ALWAYS, EXTENSION_ZCB},
    {"c_sext_h",   "100 1 11... 11011 01", "d",      ANY,  OP_sext_h,     SHORT_7, SHORT_7, X0,      NONE,     ALWAYS, EXTENSION_ZCB},
    {"c_zext_w",   "100 1 11... 11100 01", "d",      RV64, OP_add_uw,     SHORT_7, SHORT_7, X0,      NONE,     ALWAYS, EXTENSION_ZCB},
    {"c_not",      "100 1 11... 11101 01", "d",      ANY,  OP_xori,       SHORT_7, SHORT_7, X0,      ALL_ONES, ALWAYS, EXTENSION_ZCB},
    {"c_mul",      "100 1 11... 10... 01", "d,t",    ANY,  OP_mul,        SHORT_7, SHORT_7, SHORT_2, NONE,     ALWAYS, EXTENSION_ZCB},
};
/* clang-format on */

static Pattern parsed[G_N_ELEMENTS(rows)];

static void parse_patterns(void)
{
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
        parsed[row] = pattern_parse(rows[row].pattern);
}

static const Pattern *patterns(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_patterns);
    return parsed;
}

static uint8_t register_number(RegisterField field, uint16_t bits)
{
    switch (field) {
    case FULL_7:
        return bit_field(bits, 11, 7);
    case FULL_2:
        return bit_field(bits, 6, 2);
    case SHORT_7:
        return 8 + bit_field(bits, 9, 7);
    case SHORT_2:
        return 8 + bit_field(bits, 4, 2);
    default:
        return field; /* X0, RA and SP are their own numbers */
    }
}

static int32_t immediate_value(ImmediateField field, uint16_t bits)
{
    if (field == LOW_BYTE || field == ALL_ONES)
        return field == LOW_BYTE ? UINT8_MAX : -1;
    const int8_t *bit = immediates[field].bit;
    uint32_t value = 0;
    for (unsigned i = 0; i < IMMEDIATE_BITS; i++) {
        if (bit[i] != _)
            value |= bit_field(bits, 12 - i, 12 - i) << bit[i];
    }
    return immediates[field].is_signed ? sign_extend(value, bit[0] + 1) : (int32_t)value;
}

static bool holds(Condition condition, const Insn *insn, unsigned xlen)
{
    switch (condition) {
    case NOT_ZERO_IMMEDIATE:
        return insn->immediate != 0;
    case NOT_ZERO_RD:
        return insn->rd.number != 0;
    case NOT_ZERO_RS1:
        return insn->rs1.number != 0;
    case SHIFT_IN_RANGE:
        return (unsigned)insn->immediate < xlen;
    default:
        return true;
    }
}

bool compressed_decode(uint16_t bits, unsigned xlen, Insn *insn)
{
    const Pattern *pattern = patterns();
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        if ((bits & pattern[row].mask) != pattern[row].match || !(rows[row].xlens & xlen))
            continue;
        *insn = insn_blank(rows[row].expansion);
        insn->name = rows[row].name;
        insn->operands = rows[row].operands;
        insn->form = rows[row].extension;
        insn->rd.number = register_number(rows[row].rd, bits);
        insn->rs1.number = register_number(rows[row].rs1, bits);
        insn->rs2.number = register_number(rows[row].rs2, bits);
        insn->immediate = immediate_value(rows[row].immediate, bits);
        return holds(rows[row].condition, insn, xlen);
    }
    return false;
}
