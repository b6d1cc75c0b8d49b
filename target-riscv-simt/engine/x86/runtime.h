/* What compiled code runs in: its memory, its registers, and the routines by which it is entered
 * and left.
 *
 * Compiled code reports nothing. At anything that it cannot do, a fault included, it leaves just
 * before the instruction, and the interpreter issues that. */
#pragma once

#include "target-riscv-simt/engine/engine.h"
#include "target-riscv-simt/engine/x86/assembler.h"
#include "target-riscv-simt/engine/x86/thread.h"

/* RAX, RCX and RDX are scratch. The other registers hold these, and the busiest guest registers. */
#define CPU_BASE RBP /* points CPU_BIAS bytes into the Thread, or into a warp's Cpu */
#define MEMORY_BASE R14
#define BUDGET R15

/* So that a one-byte offset reaches all integer registers. */
enum { CPU_BIAS = 128 };

enum { JUMP_TABLE_SIZE = 8192, REGION_TABLE_BITS = 10, MXCSR_FLAG_SETS = 64 };

/* The instructions from an lr to its sc, in a loop that RISC-V calls constrained. */
enum { MAX_SEQUENCE = 16 };

/* A range of guest addresses. */
typedef struct {
    uint64_t start, size;
} AddressWindow;

typedef struct {
    GuestAddr key; /* the PC plus 1, so that an entry of zeros matches nothing */
    Label code;
} JumpEntry;

/* All that compiled code reads and writes, besides guest memory. */
typedef struct {
    /* Set on entering. */
    Thread thread;
    const WordVersions *word_versions;

    /* Set on leaving. */
    GuestAddr pc;
    Budget budget;
    uint32_t mxcsr;
    GuestAddr missed_address; /* the last that lay outside its access's window */

    /* During such a sequence: what the lr has read, and the old values of the registers. */
    uint64_t reserved_value, backups[MAX_SEQUENCE];

    /* Constants. */
    uint32_t clean_mxcsr;
    uint8_t flags_by_mxcsr[MXCSR_FLAG_SETS];
    uint64_t sign_masks[2][2]; /* for a single and for a double, as vectors */
    uint64_t nan_box[2];

    JumpEntry jumps[JUMP_TABLE_SIZE]; /* for indirect jumps, by PC */
    /* Regions by a hash of the page: those that may be read, and those that may be written too. */
    AddressWindow regions[2][1 << REGION_TABLE_BITS];
    AddressWindow windows[]; /* one per check in the code: where it last found its addresses */
} RuntimeData;

typedef struct {
    unsigned xlen;
    Assembler as;
    Label start, first_block;
    RuntimeData *data;
    size_t window_count;
    bool knows_regions;
    /* Where compiled code keeps the guest's registers. */
    Operand homes[INTEGER_ROWS], float_homes[REGISTER_COUNT];
    bool uses_floats; /* some compiled block does */

    Label enter;
    /* These two leave for the PC in RAX. The second has the interpreter issue that instruction. */
    Label leave, leave_to_interpreter;
    /* Called with an address in RAX, an access's size less 1 in RCX, and its window's address in
     * RDX. They move the window, and set the carry flag if the access now lies within it. */
    Label move_window[2]; /* as RuntimeData.regions */
    /* For a word and a doubleword that other host threads share, at the host's address in RCX. They
     * replace RAX with RDX, under the word's version if those are kept, and then set the zero flag.
     */
    Label swap_word[2];
} Runtime;

/* NULL if the host refuses the memory. */
Runtime *runtime_new(unsigned xlen);
void runtime_free(Runtime *runtime);

/* Forgets the regions, and empties the windows. */
void runtime_forget_windows(Runtime *runtime);

/* Forgets all blocks and regions. The caller clears the entries that it has put into `jumps`. */
void runtime_flush(Runtime *runtime);

/* Whether so many bytes of code, and the windows of one block, would still fit. */
bool runtime_has_room(const Runtime *runtime, size_t bytes);

/* If an access has missed its window, tells compiled code of the region that it was for. Returns
 * whether that was news. */
bool runtime_learn_region(Runtime *runtime, const Memory *memory);

#define THREAD_MEMBER(member) in_memory(CPU_BASE, (int32_t)offsetof(Thread, member) - CPU_BIAS)

static inline JumpEntry *runtime_jump_entry(const Runtime *runtime, GuestAddr pc)
{
    return &runtime->data->jumps[pc / 2 % JUMP_TABLE_SIZE];
}

/* Runs compiled code, takes what it issues off *budget, and brings the Cpu's registers, flags and
 * PC up to date. The Cpu's active path is one lane. Returns true if the interpreter must issue the
 * next instruction. */
bool runtime_run(Runtime *runtime, Label code, Cpu *cpu, const Engine *engine, Budget *budget);
