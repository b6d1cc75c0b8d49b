/* Encodes x86-64 instructions. It knows their formats; callers bring the opcodes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A place in compiled code, by the address at which it runs. */
typedef const uint8_t *Label;

typedef struct {
    Label next;
    uintptr_t to_writable; /* added to a Label, it gives where those bytes can be written */
} Assembler;

/* clang-format off */
typedef enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, NO_REGISTER,
} HostRegister;
/* clang-format on */

/* An instruction's r/m operand. A vector register is given by its number, like a general one. */
typedef struct {
    enum { IN_REGISTER, IN_MEMORY, AT_ADDRESS } kind;
    uint8_t base, index, shift;
    int32_t offset;
    const void *address; /* within 2 GiB of the code; the instruction must have no immediate */
} Operand;

static inline Operand in_register(unsigned reg)
{
    return (Operand){.kind = IN_REGISTER, .base = reg};
}

/* At base + (index << shift) + offset. */
static inline Operand indexed(HostRegister base, HostRegister index, unsigned shift, int32_t offset)
{
    return (Operand){
        .kind = IN_MEMORY, .base = base, .index = index, .shift = shift, .offset = offset};
}

static inline Operand in_memory(HostRegister base, int32_t offset)
{
    return indexed(base, NO_REGISTER, 0, offset);
}

static inline Operand at_address(const void *address)
{
    return (Operand){.kind = AT_ADDRESS, .address = address};
}

static inline bool is_register(Operand operand, unsigned reg)
{
    return operand.kind == IN_REGISTER && operand.base == reg;
}

/* The operations that share the encodings of add. */
typedef enum { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } AluOperation;

typedef enum { SHIFT_ROL, SHIFT_ROR, SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 } ShiftOperation;

/* clang-format off */
typedef enum {
    IF_OVERFLOW, IF_NO_OVERFLOW,
    IF_BELOW, IF_ABOVE_OR_EQUAL, IF_EQUAL, IF_NOT_EQUAL, IF_BELOW_OR_EQUAL, IF_ABOVE,
    IF_SIGN, IF_NO_SIGN, IF_PARITY, IF_NO_PARITY,
    IF_LESS, IF_GREATER_OR_EQUAL, IF_LESS_OR_EQUAL, IF_GREATER, ALWAYS,
} Condition;
/* clang-format on */

/* Opcodes for x86(), with any prefix in front. Those that end in _GROUP take the operation in place
 * of a register. Add a Condition to X86_CMOV and X86_SET. */
enum {
    X86_MOVSXD = 0x63,
    X86_IMUL_IMMEDIATE = 0x69,
    X86_TEST = 0x85,
    X86_STORE_BYTE = 0x88,
    X86_STORE = 0x89,
    X86_LOAD = 0x8b,
    X86_LEA = 0x8d,
    X86_STORE_BYTE_IMMEDIATE = 0xc6,
    X86_STORE_IMMEDIATE = 0xc7,
    X86_SHIFT_BY_CL_GROUP = 0xd3,
    X86_LOCK = 0xf0, /* a prefix, for x86_bytes */
    X86_TEST_BYTE_IMMEDIATE = 0xf6,
    X86_UNARY_GROUP = 0xf7,
    X86_INDIRECT_GROUP = 0xff,
    X86_CMOV = 0x0f40,
    X86_SET = 0x0f90,
    X86_MXCSR_GROUP = 0x0fae,
    X86_IMUL = 0x0faf,
    X86_CMPXCHG = 0x0fb1,
    X86_MOVZX_BYTE = 0x0fb6,
    X86_MOVZX_HALF = 0x0fb7,
    X86_MOVSX_BYTE = 0x0fbe,
    X86_MOVSX_HALF = 0x0fbf,
    X86_POPCNT = 0xf30fb8,
    X86_TZCNT = 0xf30fbc,
    X86_LZCNT = 0xf30fbd,
};

enum { UNARY_NOT = 2, UNARY_NEG, UNARY_MUL, UNARY_IMUL, UNARY_DIV, UNARY_IDIV };
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4, MXCSR_LOAD = 2, MXCSR_STORE = 3 };

/* Opcodes for x86_vex(): the implied prefix, the opcode map and the opcode. */
#define VEX(prefix, map, opcode) ((prefix) << 16 | (map) << 8 | (opcode))
enum { PREFIX_NONE, PREFIX_66, PREFIX_F3, PREFIX_F2 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { VEX_256 = 1 << 18, VEX_W = 1 << 23 }; /* may be added to such an opcode */
enum {
    X86_VMOVSD = VEX(PREFIX_F2, MAP_0F, 0x10),
    X86_VMOVSD_STORE = VEX(PREFIX_F2, MAP_0F, 0x11),
    X86_ANDN = VEX(PREFIX_NONE, MAP_0F38, 0xf2),
    X86_VEX_MXCSR_GROUP = VEX(PREFIX_NONE, MAP_0F, 0xae),
};

/* A size is that of the operands, in bytes. */
void x86(Assembler *as, unsigned opcode, unsigned size, unsigned reg, Operand operand);

/* A size of 8 sets VEX.W. `second` is the register in VEX.vvvv, or 0 if there is none. */
void x86_vex(Assembler *as, unsigned opcode, unsigned size, unsigned reg, unsigned second,
             Operand operand);

/* The low `count` bytes of a value: an immediate, or an instruction without operands. */
void x86_bytes(Assembler *as, uint64_t value, unsigned count);

/* Does nothing if the operand is that register. */
void x86_move(Assembler *as, unsigned size, HostRegister to, Operand from);
void x86_move_constant(Assembler *as, HostRegister to, uint64_t value);
void x86_alu(Assembler *as, AluOperation operation, unsigned size, HostRegister to, Operand from);
void x86_alu_into(Assembler *as, AluOperation operation, unsigned size, Operand to,
                  HostRegister from);
void x86_alu_constant(Assembler *as, AluOperation operation, unsigned size, Operand to,
                      int32_t value);
void x86_shift(Assembler *as, ShiftOperation operation, unsigned size, HostRegister reg,
               unsigned count);
void x86_push(Assembler *as, HostRegister reg);
void x86_pop(Assembler *as, HostRegister reg);
void x86_call(Assembler *as, Label target);
void x86_return(Assembler *as);

/* Clears the vector registers' upper halves, which would slow down code that is not AVX. */
void x86_release_vectors(Assembler *as);

/* Returns the jump's end. A target of NULL is to be set later, by passing that to x86_patch. */
Label x86_jump(Assembler *as, Condition condition, Label target);
void x86_patch(const Assembler *as, Label jump_end, Label target);

/* Pads with instructions that trap, so control must not fall through here. */
void x86_align(Assembler *as, unsigned alignment);
