/* Decoded instructions, and the table that describes them. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"
#include "target-riscv-simt/float/softfloat.h"
#include "target-riscv-simt/isa/opcodes.h"

enum { REG_ZERO = 0, REG_RA = 1, REG_SP = 2, REG_GP = 3, REG_TP = 4, REG_T0 = 5 };
enum { REG_A0 = 10, REG_A1 = 11, REG_A7 = 17, REGISTER_COUNT = 32 };

typedef enum { FILE_NONE, FILE_INTEGER, FILE_FLOAT } RegisterFile;

typedef struct {
    uint8_t file; /* RegisterFile */
    uint8_t number;
} Register;

/* A compressed instruction decodes to its expansion; only `bits`, `length` and the text differ. */
typedef struct {
    Opcode opcode;
    uint32_t bits;
    unsigned length;
    Register rd, rs1, rs2, rs3;
    uint8_t rounding;
    uint8_t form; /* the Extension that has this encoding of it: not I if it is compressed */
    uint16_t csr;
    int32_t immediate;
    const char *name, *operands; /* as in insns.def */
} Insn;

Insn insn_decode(uint32_t bits, unsigned xlen);

/* Appends the text that `objdump -M no-aliases` would print. */
void insn_disassemble(const Insn *insn, GuestAddr pc, unsigned xlen, GString *text);

/* As the ABI has it. */
const char *register_name(Register reg);

/* +1 for a call, -1 for a return, else 0. */
int insn_call_depth_change(const Insn *insn);

/* Whether it has any of these properties. */
static inline bool insn_has(const Insn *insn, unsigned any_of)
{
    return opcode_has(insn->opcode, any_of);
}

typedef enum { MEMORY_NONE, MEMORY_LOAD, MEMORY_STORE, MEMORY_ATOMIC } MemoryUse;

static inline MemoryUse insn_memory_use(const Insn *insn)
{
    if (insn_has(insn, ATOMIC))
        return MEMORY_ATOMIC;
    return insn_has(insn, LOADS)    ? MEMORY_LOAD
           : insn_has(insn, STORES) ? MEMORY_STORE
                                    : MEMORY_NONE;
}

/* The bytes that a load, store or atomic instruction accesses. */
unsigned insn_access_size(const Insn *insn);

static inline bool insn_is_branch(const Insn *insn)
{
    return insn_has(insn, BRANCHES);
}

static inline bool insn_uses_floats(const Insn *insn)
{
    return insn->rd.file == FILE_FLOAT || insn->rs1.file == FILE_FLOAT ||
           insn->rs2.file == FILE_FLOAT;
}

/* The formats of an instruction's float operands, and of its float result. */
static inline FloatFormat opcode_format_in(unsigned opcode)
{
    return opcode_has(opcode, DOUBLE_IN) ? FLOAT_DOUBLE
           : opcode_has(opcode, HALF_IN) ? FLOAT_HALF
                                         : FLOAT_SINGLE;
}

static inline FloatFormat opcode_format_out(unsigned opcode)
{
    return opcode_has(opcode, DOUBLE_OUT) ? FLOAT_DOUBLE
           : opcode_has(opcode, HALF_OUT) ? FLOAT_HALF
                                          : FLOAT_SINGLE;
}

/* requirements.c. The extensions that it needs and the machine lacks. */
ExtensionSet insn_missing_extensions(const Insn *insn, const Isa *isa);

static inline bool insn_is_structured(const Insn *insn)
{
    return insn_has(insn, STRUCTURED);
}

/* Turns a structured instruction into the plain branch, jump or nop that does the same for one
 * thread. Other instructions are returned unchanged. */
Insn insn_as_plain(Insn insn);

static inline bool register_is(Register reg, unsigned integer_number)
{
    return reg.file == FILE_INTEGER && reg.number == integer_number;
}

static inline uint64_t wrap_to_xlen(uint64_t value, unsigned xlen)
{
    return xlen == 32 ? (uint32_t)value : value;
}
