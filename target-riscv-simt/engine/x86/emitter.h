/* Turns the operations of one code block into x86-64 code for one lane.
 *
 * Each opcode has a recipe, or else is left to the interpreter. A recipe may give up on an
 * instruction at run time, but only before it has changed anything. */
#pragma once

#include "target-riscv-simt/engine/x86/runtime.h"

/* A jump from one block to another. */
typedef struct {
    Label jump_end;
    GuestAddr target;
} BlockExit;

/* Emits a block, and returns its entry. It adds the block's direct jumps to `exits`. They lead out
 * of compiled code until the caller patches them. */
Label emit_block(Runtime *runtime, Engine *engine, bool has_stack_rows, const CodeBlock *block,
                 GArray *exits);

/* ---- For the files that hold the recipes ---- */

/* The offsets from a register's present value that are known to be accessible. */
typedef struct {
    int32_t start, end;
    bool writable;
} CheckedRange;

/* Where a jump in the body leads when the instruction cannot simply go on. */
typedef struct {
    Label jump_end;
    GuestAddr pc;
    unsigned uncharged;
    /* For an access that has missed its window, else NULL: */
    AddressWindow *window;
    CheckedRange range;
    Label retry;
} ColdPath;

typedef struct {
    Runtime *runtime;
    Assembler *as;
    unsigned word;        /* the size of a register */
    const Operand *homes; /* of the integer registers, by row */
    Engine *engine;
    bool has_stack_rows; /* the thread's stack is interleaved with others */
    const Op *last_op;
    GuestAddr pc;       /* of the instruction being emitted */
    unsigned uncharged; /* instructions before it that have yet to come off the budget */
    GArray *cold_paths, *exits;

    /* What is known at this point in the block. */
    CheckedRange checked[INTEGER_ROWS];
    bool is_single[REGISTER_COUNT]; /* the float register is NaN-boxed */
    bool rounds_to_nearest;         /* frm has been checked */
} Emitter;

typedef struct Recipe Recipe;

struct Recipe {
    void (*emit)(Emitter *e, const Op *op, const Recipe *recipe);
    unsigned code; /* what it means depends on `emit`: mostly an opcode or a Condition */
    unsigned size; /* of the operands; 0 for that of a register */
    enum { WITH_IMMEDIATE = 1, IS_SIGNED = 2, ROUNDS = 4, ROUNDS_ANY_WAY = 8 } form;
};

/* By Opcode. An opcode is in at most one of them. */
extern const Recipe integer_recipes[OPERATION_COUNT], access_recipes[OPERATION_COUNT],
    atomic_recipes[OPERATION_COUNT], float_recipes[OPERATION_COUNT], csr_recipes[OPERATION_COUNT],
    control_recipes[OPERATION_COUNT];

/* Whether a recipe of this form can round in the way that an instruction names. */
bool suits_rounding(unsigned form, unsigned rounding);

/* The control byte of the host's instructions that round to a whole number. frm must be known to
 * round to nearest. */
enum { HOST_NEVER_INEXACT = 8 };

static inline unsigned host_rounding(unsigned rounding)
{
    static const uint8_t controls[ROUND_DYNAMIC + 1] = {
        [ROUND_DOWN] = 1, [ROUND_UP] = 2, [ROUND_TO_ZERO] = 3};
    return controls[rounding];
}

static inline Operand guest_register(const Emitter *e, unsigned row)
{
    return e->homes[row];
}

static inline unsigned operand_size(const Emitter *e, const Recipe *recipe)
{
    return recipe->size ?: e->word;
}

/* The host register that holds a guest's, which is loaded into `scratch` if it has none. */
HostRegister source_register(Emitter *e, unsigned row, HostRegister scratch);

/* Where to compute a value for rd: its own host register, or else RAX. */
HostRegister result_register(const Emitter *e, const Op *op);

/* Puts a value into rd. One that is smaller than a register is sign-extended. */
void write_result(Emitter *e, const Op *op, HostRegister value, unsigned size);
void write_constant(Emitter *e, const Op *op, uint64_t value);

/* Leaves the instruction to the interpreter if the condition holds. */
void give_up_if(Emitter *e, Condition condition);

/* Sets the flags for a conditional branch, and returns the condition on which it is taken. */
Condition compare_for_branch(Emitter *e, const Op *op);

/* Ends the block with a jump to `pc`, after so many instructions from the present one on. */
void leave_block_after(Emitter *e, unsigned instructions, GuestAddr pc);

/* Gives up unless a range of offsets from a register is accessible. Afterwards, the register is
 * where source_register(e, row, RCX) would put it. */
void check_range(Emitter *e, unsigned row, CheckedRange range);

/* Moves the window that an access has missed, and tries again. It goes on if that is of no use. */
void emit_window_miss(Emitter *e, const ColdPath *miss);

/* access.c. The load of an integer instruction, without any check. */
void emit_scalar_load(Emitter *e, Opcode opcode, HostRegister to, Operand place);

/* access.c. Checks a load or store, and returns its place. That may use RCX, but no other
 * scratch register. */
Operand access_place(Emitter *e, const Op *op);

/* access.c. The same for an access that is left to the interpreter if it is to an interleaved
 * stack. */
Operand place_in_region(Emitter *e, const Op *op);

/* access.c. For a doubleword on RV32: how far above that place its upper word lies. */
int32_t upper_word_offset(const Emitter *e, const Op *op);
