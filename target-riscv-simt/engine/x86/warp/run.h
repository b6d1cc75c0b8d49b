/* A fused run: the vector operations of several instructions, as a graph. It is carried out for one
 * group of eight lanes after another, so that values stay in the host's registers meanwhile. */
#pragma once

#include "target-riscv-simt/engine/x86/warp/avx2.h"

enum { GROUP_LANES = 8, VECTOR_BYTES = 32, MAX_NODES = 2048 };

/* A run that loops over its groups has in this the first lane, less the number of lanes. */
#define GROUP_START R11

/* An index into Run.nodes; 0 stands for none. */
typedef uint16_t NodeId;

/* Where a group's bytes are: at base + (index << shift) + offset + group * step. A step is 0,
 * or 8 times a power of two; a place with one has no index. */
typedef struct {
    int32_t offset, step;
    bool is_indirect; /* the base is a pointer, which is stored at `base` + `pointer` */
    uint8_t base, index, shift;
    int32_t pointer;
} Place;

typedef enum {
    /* These two read memory that nobody else writes, whenever that suits. */
    NODE_ROW,
    NODE_BROADCAST, /* or any other load that cannot be an operand */
    NODE_LOAD,      /* from guest memory: once, and in order */
    /* The same for `extra` bytes at each lane's own address, plus Place.pointer. The addresses are
     * at the place. Smaller values fill the low bytes of their words. */
    NODE_GATHER,
    NODE_GROUP_LOAD, /* a load from the first of those addresses */
    NODE_UNARY,
    NODE_BINARY,
    NODE_SHIFT,   /* by `immediate`; `extra` is a VectorShift */
    NODE_EXTRACT, /* the upper 128 bits */
    NODE_BLEND,   /* the second input where the third is set, and elsewhere the first */
    NODE_FUSED,   /* multiplies two inputs, and adds the third */
    /* The run consists of these two, and of what they need. */
    NODE_STORE,
    /* Gathers the lanes' sign bits in the general register `extra`, from bit `immediate` on. */
    NODE_COLLECT,
} NodeKind;

/* One instruction of the host. */
typedef struct {
    uint32_t opcode;
    uint8_t kind, extra, immediate;
    bool has_immediate;
    NodeId in[4]; /* ends with 0 */
    Place place;
} Node;

typedef struct {
    unsigned count; /* nodes[1] to nodes[count] are in use */
    /* Nodes after this one are carried out as soon as their inputs are ready. That keeps the stores
     * of results, which are added last, from tying up registers. */
    unsigned last_in_order;
    Node nodes[MAX_NODES];
} Run;

static inline void run_clear(Run *run)
{
    run->count = 0;
    run->last_in_order = MAX_NODES;
}

/* Returns an earlier node if that computes the same. */
NodeId run_add(Run *run, Node node);

/* Emits the run for each group. It uses RAX, GROUP_START and all vector registers, and may spill up
 * to MAX_NODES vectors to `spills`. It leaves out what is collected only into `unwanted`. The code
 * is a loop, unless the run is short and `is_hot`. */
void run_emit(const Run *run, Assembler *as, unsigned groups, Operand spills, HostRegister unwanted,
              bool is_hot);
