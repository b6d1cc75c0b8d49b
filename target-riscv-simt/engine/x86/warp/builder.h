/* The state of the compiler while it emits code for a warp, and what its recipes have to work with.
 *
 * Scalar code is emitted at once. Vector operations gather in a fused run, and are emitted when
 * that is flushed. Nothing that the guest can see changes between two flushes, so a guard that
 * fails goes back to the last one, the checkpoint, and the interpreter takes over from there. */
#pragma once

#include "target-riscv-simt/engine/x86/emitter.h"
#include "target-riscv-simt/engine/x86/warp/exit.h"
#include "target-riscv-simt/isa/encoding.h"

/* A value for each lane of a group. On RV64, an integer of 4 bytes is a sign-extended word. */
typedef struct {
    NodeId parts[2]; /* 8-byte values take two of the host's vectors */
    uint8_t unit;    /* bytes per lane; 0 if there is no value */
} Vector;

typedef struct {
    WarpState state;
    const WarpState *kept; /* a copy for exits, once one needs it */
    GuestAddr pc;
    unsigned issued;
} Checkpoint;

enum { INEXACT_BIT = 0 };

/* Predicates of VCMPPS. The second and the third signal on any NaN, as in RISC-V. */
enum { COMPARE_EQUAL, COMPARE_LESS, COMPARE_LESS_OR_EQUAL, COMPARE_UNORDERED, COMPARE_UNEQUAL };

/* What the float operations of a fused run must check. */
typedef struct {
    bool may_raise;              /* an exception, which shows in MXCSR */
    bool rounds, uses_frm;       /* only to nearest even */
    bool may_be_exact;           /* some lane may lack the inexact flag */
    Vector inexact[2], wrong[2]; /* lanes with their sign bit set; by unit */
    /* The results from which no other was computed. Any NaN in the run reaches one of them. */
    Vector ends[MAX_BLOCK_LENGTH];
    unsigned end_count;
    bool is_zero_when_off[MAX_NODES]; /* by a Vector's first part */
} FloatChecks;

struct Builder {
    WarpRuntime *runtime;
    Assembler *as;
    LaneSet lanes;
    unsigned word, width, groups; /* bytes in a register; lanes in a row; groups in use */
    WarpState state;

    /* The fused run so far. */
    Vector pending[GUEST_REGISTERS]; /* what it writes */
    RegisterSet read_first, written; /* by its instructions */
    unsigned scalar_count;
    bool loads;
    Checkpoint checkpoint;

    /* The instruction that is being compiled. The Cpu stands just before it. */
    const Cpu *cpu;
    GuestAddr pc;
    unsigned issued; /* before it, in this version */
    unsigned doubts;
    bool is_fresh[SLOT_COUNT]; /* the slots that it has taken */
    RegisterSet varying;       /* guessed at in vain since they were written */

    Version *version;
    GPtrArray *exits;
    GArray *window_misses; /* of ColdPath, each with the index of its exit in `uncharged` */
    Emitter scalar;        /* for the recipes of a lone thread */
    Operand homes[INTEGER_ROWS];

    FloatChecks floats;
    Run run;
};

/* ---- values.c: registers ---- */

/* A runtime has one at a time. */
Builder *builder_new(WarpRuntime *runtime, LaneSet lanes, const WarpState *state);
void builder_free(Builder *b);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

static inline const Value *value_of(const Builder *b, unsigned reg)
{
    return &b->state.registers[reg];
}

static inline bool is_scalar(const Builder *b, unsigned reg)
{
    return value_of(b, reg)->form == IN_SCALAR;
}

static inline bool is_uniform(const Builder *b, unsigned reg)
{
    return is_scalar(b, reg) && !value_of(b, reg)->scalar.stride;
}

/* A register's value in the first active lane, as the Cpu has it now. */
static inline uint64_t observed(const Builder *b, unsigned row)
{
    return cpu_integer(b->cpu, row, lanes_first(b->cpu->schedule.active.lanes));
}

/* The row that holds a value of this form. `reg` may also be a float register. */
Place home_of(const Builder *b, unsigned reg, const Value *value);
unsigned home_unit(const Builder *b, unsigned reg, const Value *value);
Place backup_of(const Builder *b, unsigned reg, unsigned unit);

/* An integer register is cut or sign-extended to `unit`. A float register must have that format. */
Vector read_vector(Builder *b, unsigned reg, unsigned unit);

/* These take ROW_SINK for x0. */
void write_vector(Builder *b, unsigned row, Vector value);
void write_scalar(Builder *b, unsigned row, Affine value);

void write_float_vector(Builder *b, unsigned number, Vector value);
void write_float_scalar(Builder *b, unsigned number, Affine value, unsigned format);

/* Each of these flushes first. The first moves all scalars to their registers' own slots. The
 * second also brings these registers up to date in the Cpu. Both keep RDX. */
void store_scalars(Builder *b);
void settle(Builder *b, RegisterSet registers);

/* Notes in the Cpu which format a float register has in the active lanes. */
void mark_format(Builder *b, unsigned reg);

/* ---- scalars.c ---- */

Operand slot_operand(const Builder *b, unsigned slot);

/* A slot that stays free of other values until the instruction is done. */
unsigned new_slot(Builder *b);

/* Puts lane 0's value into a general register, or takes it from one. */
void load_scalar(Builder *b, HostRegister to, Affine value, unsigned size);
Affine save_scalar(Builder *b, HostRegister from, int64_t stride);

/* Lane 0's value of an integer. It may use RAX. */
Operand scalar_operand(Builder *b, Affine value);
Affine add_constant(Builder *b, Affine value, int64_t more);

/* Keeps a general register for the present fused run, and returns its offset from DATA_BASE. */
int32_t keep_for_run(Builder *b, HostRegister from);

/* Applies a lone thread's recipe to the values of lane 0. The result has a stride of 0. */
Affine apply_scalar_recipe(Builder *b, const Op *op, Affine first, Affine second);

/* Guards that a range of offsets from lane 0's value is accessible, and returns its start. That
 * may use RCX, but no other scratch register. */
Operand accessible_range(Builder *b, Affine base, CheckedRange range);

/* ---- vectors.c ---- */

Vector vector_unary(Builder *b, unsigned opcode, Vector x);
Vector vector_binary(Builder *b, unsigned opcode, Vector x, Vector y);
/* `y` may be no value, for an instruction with one operand. */
Vector vector_with_immediate(Builder *b, unsigned opcode, Vector x, Vector y, unsigned immediate);
Vector vector_fused(Builder *b, unsigned opcode, Vector x, Vector y, Vector addend);
/* `y` in the lanes whose `mask` has its sign bit set, and `x` elsewhere. */
Vector vector_blend(Builder *b, Vector x, Vector y, Vector mask);
Vector vector_blend_bytes(Builder *b, Vector x, Vector y, Vector mask);

/* On integers of either unit. Comparisons give all ones or zero. */
Vector vector_add(Builder *b, Vector x, Vector y);
Vector vector_subtract(Builder *b, Vector x, Vector y);
Vector vector_not(Builder *b, Vector x);
Vector vector_equal(Builder *b, Vector x, Vector y);
Vector vector_less(Builder *b, Vector x, Vector y, bool is_signed);
Vector vector_shift(Builder *b, VectorShift shift, Vector x, unsigned count);
Vector vector_shift_each(Builder *b, VectorShift shift, Vector x, Vector counts);

/* From 4 bytes to 8, and back, with an instruction that converts four values. */
Vector vector_widen(Builder *b, unsigned opcode, Vector x);
Vector vector_narrow_with(Builder *b, unsigned opcode, Vector x);
/* Extends the low `size` bytes of words. */
Vector vector_extend(Builder *b, Vector x, unsigned size, bool is_signed);
/* Cuts or sign-extends integers. */
Vector vector_resize(Builder *b, Vector x, unsigned unit);

Vector vector_constant(Builder *b, int64_t value, unsigned unit);
/* The same 32 bytes for every group. */
Vector vector_table(Builder *b, const void *bytes);
Vector vector_of_scalar(Builder *b, Affine value, unsigned unit);
/* What is at this offset from DATA_BASE. */
Vector vector_broadcast(Builder *b, int32_t offset, unsigned unit);
/* All ones in the active lanes, and zero in the others. */
Vector vector_active(Builder *b, unsigned unit);

Vector vector_read_row(Builder *b, Place row, unsigned unit);
void vector_write_row(Builder *b, Place row, Vector x);
/* The same for the active lanes alone. */
void vector_update_row(Builder *b, Place row, Vector x);

/* Guest memory, at a pointer that keep_for_run has kept. */
Place place_at_pointer(int32_t pointer, unsigned size);
/* The load of eight neighbouring values, which extends small ones to words. */
unsigned load_opcode(unsigned size, bool is_signed);
Vector vector_load(Builder *b, unsigned opcode, Place place, unsigned unit);
void vector_store(Builder *b, unsigned opcode, Place place, Vector x);
void vector_collect(Builder *b, HostRegister to, Vector x);

/* ---- flush.c ---- */

/* Emits the fused run. No Vector is valid after that. */
void flush(Builder *b);

/* The same, and it leaves in RDX the active lanes in which `condition` has its sign bit set. */
void flush_and_test(Builder *b, Vector condition);

void set_checkpoint(Builder *b);

/* ---- guards.c ---- */

/* An exit that is taken if the condition holds, with the present state. Nothing may be pending. */
Exit *exit_if(Builder *b, Condition condition, Exit exit);

/* Goes back to the checkpoint if the condition holds. */
Exit *retry_if(Builder *b, Condition condition, unsigned doubt);

/* Turns the ways in which a lone thread's recipe gives up into retries. */
void adopt_cold_paths(Builder *b);

/* Whether the Cpu has an affine value in this register, and with which stride. */
bool observe_stride(const Builder *b, unsigned reg, int64_t *stride);

/* Guards that a register is affine with that stride, and so makes it a scalar. */
void guard_stride(Builder *b, unsigned reg, int64_t stride, unsigned doubt);

/* Makes a register a scalar if that is likely to hold and to pay. Returns whether it is one. */
bool guess_scalar(Builder *b, unsigned reg, unsigned doubt);

/* Makes sure of a float register's format, by a guard if need be. Returns that format, or 0 if the
 * lanes differ in it. */
unsigned find_format(Builder *b, unsigned number);

/* ---- The recipes. Each returns false, and leaves the registers' values alone, if it has none for
 * the operation or its operands. ---- */

bool compile_integer(Builder *b, const Op *op);
bool compile_float(Builder *b, const Op *op);
bool compile_access(Builder *b, const Op *op);
bool compile_control(Builder *b, const Op *op);

/* integer.c. Guards that the low `size` bytes of an affine value do not wrap between the first lane
 * and the last. Returns false if that cannot be expected. */
bool guard_no_wrap(Builder *b, Affine value, unsigned size, bool is_signed);

/* integer.c. Whether both registers are known to be sign-extended words, by a guard if need be. */
bool are_words(Builder *b, unsigned first, unsigned second);

/* float.c. A float register's low 4 or all 8 bytes, once find_format has succeeded. */
Vector read_float_bits(Builder *b, unsigned number, unsigned size);
/* Writes any bits. Doubles that turn out to be NaN-boxed singles make the run fail. */
void write_float_bits(Builder *b, unsigned number, Vector bits);

/* access.c. Whether the access needs the interpreter's tiles. */
bool access_is_crowded(const Builder *b, const Op *op);

/* gather.c. What a load reads, extended to at least 4 bytes; or no value if it has no recipe. */
Vector gather(Builder *b, const Op *op, bool is_signed);

/* call.c. Has the interpreter's handler carry out an operation that does not jump. */
void call_handler(Builder *b, const Op *op);

/* call.c. The registers that an operation reads and writes. */
RegisterSet sources_of(const Op *op);
RegisterSet destination_of(const Op *op);
