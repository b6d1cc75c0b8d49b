/* Decoded code, and its cache. A code block, like QEMU's translation block, is a straight run of
 * instructions. It holds an array of operations, each of whose handlers tail-calls the next. */
#pragma once

#include "target-riscv-simt/warp/cpu.h"

typedef struct Op Op;
typedef struct CodeBlock CodeBlock;

/* How many more instructions may issue. Entering a block pays for all of it, and leaving early
 * refunds the rest, so most operations only pass this on. */
typedef int64_t Budget;

#define OP_PARAMS Op *op, Cpu *cpu, Budget budget
#define OP_ARGS op, cpu, budget

/* Runs this operation and those after it. Returns the budget that is left. */
typedef Budget Handler(OP_PARAMS);

/* An access's cached permission check: it is allowed whenever its base register is at least `start`
 * and less than `start + size`. */
typedef struct {
    uint64_t start, size;
    uint8_t *origin; /* adding the base register gives the host's address */
} Window;

/* Chains a direct jump to the code block at its target. */
typedef struct {
    Op *first;   /* that block's first operation */
    Budget cost; /* that block's length, less the jump's refund */
} Link;

/* One instruction, or one check or probe that the translator has put before it. */
struct Op {
    Handler *run;
    uint8_t rd, rs1, rs2, rs3; /* rows */
    union {
        uint8_t rounding;  /* of a float instruction */
        int8_t calls;      /* of a jump: see insn_call_depth_change */
        bool is_lone;      /* of an lr: see insn_is_lone_load */
        uint8_t countdown; /* of a memory access: runs until its pattern is examined again */
    };
    uint8_t refund; /* how many of the block's instructions are skipped by leaving it here */
    uint16_t opcode;
    int64_t immediate; /* a target or an auipc result is absolute */
    union {
        Link link;
        Window window; /* where an access last fell */
        unsigned csr;
        struct {
            unsigned classes;
            uint16_t opcode; /* of the instruction that it stands before */
            uint8_t kind;    /* ProbedKind */
            bool acquire, release;
        } probe;
    };
    GuestAddr pc;
    uint8_t length;
    uint8_t size; /* of an access */
    uint8_t tile; /* where a crowded access was last found */
};

/* Straight-line code up to an unconditional jump. A conditional branch that is taken leaves it
 * early. */
struct CodeBlock {
    GuestAddr pc, last_pc;
    Budget length;
    size_t op_count;
    Op ops[];
};

static inline const CodeBlock *block_of(const Op *first)
{
    return (const CodeBlock *)((const uint8_t *)first - offsetof(CodeBlock, ops));
}

enum { MAX_BLOCK_LENGTH = 64 };

/* Whether a block of `length` instructions ends before `next_pc`. Long code is cut at aligned
 * addresses, so that entering it at a new place soon leads to blocks that exist already. */
static inline bool block_is_long_enough(unsigned length, GuestAddr next_pc)
{
    return length == MAX_BLOCK_LENGTH || (length >= MAX_BLOCK_LENGTH / 2 && next_pc % 64 < 4);
}

typedef enum {
    BLOCK_MASKED,
    BLOCK_WHOLE, /* only for a warp whose lanes are all active */
    BLOCK_STEP,  /* masked, and one instruction long */
    BLOCK_KINDS,
} CodeBlockKind;

/* Operations that stand for no instruction, or for a common case of one. */
typedef enum {
    OP_FALL_THROUGH = OP_ILLEGAL + 1,
    OP_FETCH_FAULT,
    OP_PROBE,
    OP_PROBE_ACCESS,
    OP_PROBE_BLOCK, /* before cbo.zero */
    OP_FILL_TLS,
    OP_CHECK_STACK,
    OP_STEP_MECHANISM,
    OP_READ_ID,
    OP_GUARD, /* see guards.h */
    OPERATION_COUNT,
} InternalOpcode;

/* How the addresses of a warp's access relate. An operation keeps the handler for its last one. */
typedef enum {
    PATTERN_UNIFORM,
    PATTERN_CONTIGUOUS,
    PATTERN_UNIFORM_GROUPS, /* those two patterns within each 8 lanes, as in a 2-D thread block */
    PATTERN_CONTIGUOUS_GROUPS,
    PATTERN_SCATTERED,
    PATTERN_FAR_APART,       /* in several regions, such as Linux threads' stacks */
    PATTERN_CROWDED,         /* in few sets of the host's cache: see tile_cache.h */
    PATTERN_STACK_ROW,       /* each lane in its own stack, all at one offset */
    PATTERN_STACK_SCATTERED, /* ... at different offsets */
    PATTERN_COUNT,
} AccessPattern;

/* How the bytes of a load or store relate to its register. */
typedef enum { SIGNED, UNSIGNED, FLOATING } AccessValue;

/* ACCESS_READ and ACCESS_WRITE, for the handlers, which do not include memory.h. */
enum { MAY_READ = 1, MAY_WRITE = 2 };

typedef struct {
    unsigned size;
    AccessValue value;
    unsigned permission; /* MAY_READ for a load, MAY_WRITE for a store */
} AccessType;

/* The handlers of a load or store. */
typedef struct {
    AccessType access;
    Handler *patterns[PATTERN_COUNT][2]; /* the second is quicker if a row's lanes are all active */
} AccessHandlers;

static inline GuestAddr op_next_pc(const Op *op, unsigned xlen)
{
    return wrap_to_xlen(op->pc + op->length, xlen);
}

enum { RECENT_BLOCKS = 1024 };

typedef struct {
    CodeBlock *recent[BLOCK_KINDS][RECENT_BLOCKS]; /* by PC, in front of the tables */
    GHashTable *tables[BLOCK_KINDS];
    GPtrArray *blocks; /* owns them, replaced ones too, since links may lead there */
    size_t bytes;
    unsigned guards; /* the required guards; only the leader's are used, and a flush keeps them */
} CodeCache;

/* Fills empty cache slots and links. No PC equals its own and no budget covers its length, so the
 * usual checks fail on it and no test for NULL is needed. */
extern const CodeBlock no_block;

#define NO_LINK ((Link){(Op *)no_block.ops, no_block.length})

void code_cache_init(CodeCache *cache);
void code_cache_flush(CodeCache *cache);
void code_cache_clear(CodeCache *cache);

static inline CodeBlock **code_cache_recent(CodeCache *cache, CodeBlockKind kind, GuestAddr pc)
{
    return &cache->recent[kind][pc / 2 % RECENT_BLOCKS];
}

/* The block at `pc`, with no later instruction at or above `limit`. */
CodeBlock *code_cache_find(Engine *engine, CodeBlockKind kind, GuestAddr pc, GuestAddr limit);

/* Decodes such a block. `size` is that of the allocation. */
CodeBlock *translate_block(Engine *engine, CodeBlockKind kind, GuestAddr pc, GuestAddr limit,
                           size_t *size);
