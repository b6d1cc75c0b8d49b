#include "target-riscv-simt/engine/x86/assembler.h"

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { NO_OFFSET = 0, BYTE_OFFSET = 0x40, WORD_OFFSET = 0x80, DIRECT = 0xc0 }; /* ModRM.mod */

static void write_at(const Assembler *as, Label place, uint64_t value, unsigned count)
{
    uint8_t *to = (uint8_t *)place + as->to_writable;
    for (unsigned i = 0; i < count; i++)
        to[i] = (uint8_t)(value >> 8 * i);
}

void x86_bytes(Assembler *as, uint64_t value, unsigned count)
{
    write_at(as, as->next, value, count);
    as->next += count;
}

static void byte(Assembler *as, unsigned value)
{
    x86_bytes(as, value, 1);
}

/* The REX bits that hold the top bits of the register numbers. */
static unsigned extension_bits(unsigned reg, Operand operand)
{
    bool has_index = operand.kind == IN_MEMORY && operand.index != NO_REGISTER;
    return (reg & 8 ? REX_R : 0) | (has_index && operand.index & 8 ? REX_X : 0) |
           (operand.base & 8 ? REX_B : 0);
}

/* RSP's number as a base means that an index byte follows, and as an index that there is none.
 * RBP's as a base, without an offset, means an address relative to the instruction. */
static void memory_operand(Assembler *as, unsigned reg_bits, Operand operand)
{
    unsigned base = operand.base & 7;
    unsigned mode = !operand.offset && base != RBP             ? NO_OFFSET
                    : operand.offset == (int8_t)operand.offset ? BYTE_OFFSET
                                                               : WORD_OFFSET;
    if (operand.index == NO_REGISTER && base != RSP) {
        byte(as, mode | reg_bits | base);
    } else {
        unsigned index = operand.index == NO_REGISTER ? RSP : operand.index & 7;
        byte(as, mode | reg_bits | RSP);
        byte(as, operand.shift << 6 | index << 3 | base);
    }
    if (mode != NO_OFFSET)
        x86_bytes(as, (uint32_t)operand.offset, mode == BYTE_OFFSET ? 1 : 4);
}

static void distance_to(Assembler *as, const void *target)
{
    x86_bytes(as, (uintptr_t)target - (uintptr_t)(as->next + 4), 4);
}

static void operands(Assembler *as, unsigned reg, Operand operand)
{
    unsigned reg_bits = (reg & 7) << 3;
    if (operand.kind == IN_REGISTER) {
        byte(as, DIRECT | reg_bits | (operand.base & 7));
    } else if (operand.kind == IN_MEMORY) {
        memory_operand(as, reg_bits, operand);
    } else {
        byte(as, NO_OFFSET | reg_bits | RBP);
        distance_to(as, operand.address);
    }
}

void x86(Assembler *as, unsigned opcode, unsigned size, unsigned reg, Operand operand)
{
    enum { HALF_WORD_PREFIX = 0x66 };
    unsigned rex = (size == 8 ? REX_W : 0) | extension_bits(reg, operand);
    if (size == 2)
        byte(as, HALF_WORD_PREFIX);
    if (opcode >> 16)
        byte(as, opcode >> 16);
    /* Without REX, the byte registers 4 to 7 would be AH to BH. */
    if (rex || size == 1 || opcode == X86_MOVSX_BYTE)
        byte(as, REX | rex);
    if (opcode >> 8)
        byte(as, opcode >> 8);
    byte(as, opcode);
    operands(as, reg, operand);
}

void x86_vex(Assembler *as, unsigned opcode, unsigned size, unsigned reg, unsigned second,
             Operand operand)
{
    enum { THREE_BYTE_VEX = 0xc4, TWO_BYTE_VEX = 0xc5, W = 0x80 };
    unsigned extensions = extension_bits(reg, operand), map = opcode >> 8 & 3;
    unsigned last = (size == 8 ? W : 0) | (~second & 15) << 3 | opcode >> 16;
    if (map == MAP_0F && !(last & W) && !(extensions & ~REX_R)) {
        byte(as, TWO_BYTE_VEX);
        byte(as, !extensions << 7 | last);
    } else {
        byte(as, THREE_BYTE_VEX);
        byte(as, (~extensions & 7) << 5 | map);
        byte(as, last);
    }
    byte(as, opcode);
    operands(as, reg, operand);
}

void x86_move(Assembler *as, unsigned size, HostRegister to, Operand from)
{
    if (!is_register(from, to))
        x86(as, X86_LOAD, size, to, from);
}

/* For the instructions that hold a register's number in their opcode. */
static void short_form(Assembler *as, unsigned opcode, unsigned rex, HostRegister reg)
{
    if (rex || reg & 8)
        byte(as, REX | rex | (reg & 8 ? REX_B : 0));
    byte(as, opcode + (reg & 7));
}

void x86_move_constant(Assembler *as, HostRegister to, uint64_t value)
{
    enum { MOVE_IMMEDIATE = 0xb8 };
    bool is_wide = value > UINT32_MAX;
    if (is_wide && (int64_t)value == (int32_t)value) {
        x86(as, X86_STORE_IMMEDIATE, 8, 0, in_register(to));
        x86_bytes(as, value, 4);
    } else {
        short_form(as, MOVE_IMMEDIATE, is_wide ? REX_W : 0, to);
        x86_bytes(as, value, is_wide ? 8 : 4);
    }
}

void x86_alu(Assembler *as, AluOperation operation, unsigned size, HostRegister to, Operand from)
{
    x86(as, operation << 3 | 3, size, to, from);
}

void x86_alu_into(Assembler *as, AluOperation operation, unsigned size, Operand to,
                  HostRegister from)
{
    x86(as, operation << 3 | 1, size, from, to);
}

void x86_alu_constant(Assembler *as, AluOperation operation, unsigned size, Operand to,
                      int32_t value)
{
    enum { WITH_WORD = 0x81, WITH_BYTE = 0x83 };
    bool is_small = value == (int8_t)value;
    x86(as, is_small ? WITH_BYTE : WITH_WORD, size, operation, to);
    x86_bytes(as, (uint32_t)value, is_small ? 1 : 4);
}

void x86_shift(Assembler *as, ShiftOperation operation, unsigned size, HostRegister reg,
               unsigned count)
{
    x86(as, 0xc1, size, operation, in_register(reg));
    byte(as, count);
}

void x86_push(Assembler *as, HostRegister reg)
{
    short_form(as, 0x50, 0, reg);
}

void x86_pop(Assembler *as, HostRegister reg)
{
    short_form(as, 0x58, 0, reg);
}

void x86_call(Assembler *as, Label target)
{
    byte(as, 0xe8);
    distance_to(as, target);
}

void x86_return(Assembler *as)
{
    byte(as, 0xc3);
}

void x86_release_vectors(Assembler *as)
{
    x86_bytes(as, 0x77f8c5, 3); /* vzeroupper */
}

Label x86_jump(Assembler *as, Condition condition, Label target)
{
    if (condition != ALWAYS)
        byte(as, 0x0f);
    byte(as, condition == ALWAYS ? 0xe9 : 0x80 + condition);
    distance_to(as, target);
    return as->next;
}

void x86_patch(const Assembler *as, Label jump_end, Label target)
{
    write_at(as, jump_end - 4, (uint64_t)(target - jump_end), 4);
}

void x86_align(Assembler *as, unsigned alignment)
{
    enum { INT3 = 0xcc };
    while ((uintptr_t)as->next % alignment)
        byte(as, INT3);
}
