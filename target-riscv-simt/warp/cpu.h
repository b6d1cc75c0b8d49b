/* The state of one warp. It is one flat allocation with no pointers into itself, so copying its
 * bytes copies the warp. */
#pragma once

#include "emu/cpu/isa.h"
#include "target-riscv-simt/float/softfloat.h"
#include "target-riscv-simt/isa/csr.h"
#include "target-riscv-simt/warp/blame.h"
#include "target-riscv-simt/warp/mechanism.h"

/* Only named here, so that the handlers do not depend on the headers that define them. */
typedef struct FlowGraph FlowGraph;
typedef struct Kernel Kernel;
typedef struct ThreadOrigin ThreadOrigin;
typedef struct WarpStart WarpStart;

/* A register is a row: an array with one value per lane. Two more integer rows follow x31. */
enum {
    ROW_SINK = REGISTER_COUNT, /* takes the writes to x0 */
    ROW_STACK_BOTTOM,
    INTEGER_ROWS,
};

enum { FLAG_COUNT = 5, FRM_BITS = 3, ROW_ALIGNMENT = 64 };

/* simt.coord's numbers, to which an axis is added. */
enum { COORD_THREAD = 0, COORD_BLOCK = 4, COORD_BLOCK_SIZE = 8, COORD_GRID_SIZE = 12 };
enum { ID_COUNT = ID_CSR_COUNT + COORD_GRID_SIZE + 3 };

/* Lanes that wait at one collective instruction with the same members. */
typedef struct {
    LaneMask lanes, members;
    uint16_t opcode;
    uint8_t rd, rs1;
} Arrival;

/* A thread's last lr. See engine/helpers/reservation.c. */
typedef struct {
    GuestAddr address;
    uint64_t value;
    const Engine *engine;
    uint64_t ticket;   /* from that engine's monitor; 0 for none */
    uint32_t version;  /* see word_versions.h */
    uint32_t priority; /* how many of its leases in a row ran out before the sc */
} Reservation;

/* The registers that a thread starts with. sp and tp count from the bottom of its own stack. */
typedef struct {
    uint64_t ra, gp, a0;
    uint64_t sp_offset, tp_offset;
    bool has_tls; /* otherwise tp is 0 */
} StartRegisters;

/* Sets them in every lane. Each back end has one, in vector code. */
typedef void RegisterStarter(Cpu *cpu, const StartRegisters *registers);

/* What all the warps of one engine have in common. */
typedef struct {
    Isa isa;
    unsigned lanes, width;
    const Mechanism *mechanism;
    FlowGraph *graph;
    bool shared_sp, watches_sp;
    RegisterStarter *start_registers;
} CpuConfig;

struct Cpu {
    Schedule schedule;
    LaneMask live, parked;
    LaneMask all_lanes; /* of a full warp */
    LaneMask issuing;   /* see Target.take_issuing_lanes */
    uint64_t issued;
    Engine *engine; /* that runs it, or ran it last */
    const Mechanism *mechanism;
    FlowGraph *graph; /* if the mechanism needs one */
    bool shared_sp, watches_sp;
    WarpStacks stacks;
    uint64_t interleaved_size; /* stacks.size, or 0 if they have no rows */

    /* fflags and frm, as one mask per bit. */
    LaneMask flags[FLAG_COUNT], frm[FRM_BITS];
    /* By an instruction's rm field, the lanes that it rounds to nearest even. */
    LaneMask nearest[ROUND_DYNAMIC + 1];
    /* A float register has a row of singles and a row of doubles. The lanes in which it holds a
     * NaN-boxed single have their value in the first; the others in the second. */
    LaneMask boxed[REGISTER_COUNT];

    const Kernel *kernel;
    uint64_t ids[ID_COUNT]; /* lane 0's values of the id CSRs, and then of simt.coord */
    bool is_one_row;        /* its lanes differ only in x */
    bool tls_pending;       /* thread-local storage is filled when tp is first read */
    LaneMask reserving;     /* the lanes whose Reservation means something */
    unsigned parked_count, arrival_count;

    unsigned xlen;
    unsigned width; /* lanes in a row: at least as many as the warp has */
    size_t size, mechanism_offset;
    size_t machine_csrs_offset; /* 0 if it has no machine mode */
    unsigned call_register;     /* holds the number of a system call */
    Isa isa;
    RegisterStarter *start_registers;

    Path parked_paths[MAX_LANES];
    Arrival arrivals[MAX_LANES];
    Reservation reservations[MAX_LANES];
    bool counts_missed;
    uint64_t missed[MAX_LANES];      /* instructions issued without this lane */
    GuestAddr initial_sp[MAX_LANES]; /* see warp/stack_use.h */
    Blame blame;

    /* The integer rows, the singles, the doubles; the mechanism's state; machine mode's. */
    _Alignas(ROW_ALIGNMENT) uint8_t rows[];
};

static inline size_t rows_singles_offset(unsigned xlen, unsigned width)
{
    return (size_t)INTEGER_ROWS * width * (xlen / 8);
}

static inline size_t rows_doubles_offset(unsigned xlen, unsigned width)
{
    return rows_singles_offset(xlen, width) + sizeof(float) * REGISTER_COUNT * width;
}

static inline void *cpu_mechanism_state(const Cpu *cpu)
{
    return (uint8_t *)cpu + cpu->mechanism_offset;
}

Cpu *cpu_new(const CpuConfig *config, const WarpStacks *stacks);
Cpu *cpu_copy(const Cpu *cpu);
void cpu_free(Cpu *cpu);
void cpu_start(Cpu *cpu, const WarpStart *start);
void cpu_add_thread(Cpu *cpu, unsigned lane, GuestAddr pc, const ThreadOrigin *origin);
void cpu_fill_tls(Cpu *cpu);

/* One lane at a time, for all that is not on the fast path. Values are zero-extended. */

static inline uint64_t cpu_integer(const Cpu *cpu, unsigned row, unsigned lane)
{
    size_t index = (size_t)row * cpu->width + lane;
    const void *rows = cpu->rows;
    return cpu->xlen == 32 ? ((const uint32_t *)rows)[index] : ((const uint64_t *)rows)[index];
}

/* x0 must be given as ROW_SINK. */
static inline void cpu_set_integer(Cpu *cpu, unsigned row, unsigned lane, uint64_t value)
{
    size_t index = (size_t)row * cpu->width + lane;
    void *rows = cpu->rows;
    if (cpu->xlen == 32)
        ((uint32_t *)rows)[index] = (uint32_t)value;
    else
        ((uint64_t *)rows)[index] = value;
}

/* A lane mask takes a pair of registers on RV32. */
LaneMask cpu_mask(const Cpu *cpu, unsigned row, unsigned lane);
void cpu_set_mask(Cpu *cpu, unsigned row, LaneMask lanes, LaneMask value);

#define NAN_BOX 0xffffffff00000000

/* All 64 bits of a float register. */
uint64_t cpu_float(const Cpu *cpu, unsigned reg, unsigned lane);
void cpu_set_float(Cpu *cpu, unsigned reg, unsigned lane, uint64_t value);

static inline unsigned read_bit_masks(const LaneMask *masks, unsigned count, unsigned lane)
{
    unsigned value = 0;
    _Pragma("GCC unroll 8") for (unsigned bit = 0; bit < count; bit++) value |=
        (masks[bit] >> lane & 1) << bit;
    return value;
}

static inline unsigned cpu_flags(const Cpu *cpu, unsigned lane)
{
    return read_bit_masks(cpu->flags, FLAG_COUNT, lane);
}

static inline unsigned cpu_frm(const Cpu *cpu, unsigned lane)
{
    return read_bit_masks(cpu->frm, FRM_BITS, lane);
}

void cpu_set_flags(Cpu *cpu, LaneMask lanes, unsigned flags);
void cpu_set_frm(Cpu *cpu, LaneMask lanes, unsigned frm);

/* The number under which cpu_id has a CSR's value, or 0 if it is no id. A Vortex core is a block
 * with a row for each warp. */
static inline unsigned csr_as_id(unsigned csr)
{
    enum { COORDINATES = CSR_GLOBAL_ID + ID_CSR_COUNT };
    switch (csr) {
    case CSR_MHARTID:
        return CSR_GLOBAL_ID;
    case CSR_VX_LANE:
        return CSR_LANE_ID;
    case CSR_VX_WARP:
        return CSR_WARP_ID;
    case CSR_VX_CORE:
        return CSR_BLOCK_ID;
    case CSR_VX_LANES:
        return CSR_WARP_SIZE;
    case CSR_VX_WARPS:
        return COORDINATES + COORD_BLOCK_SIZE + 1;
    case CSR_VX_CORES:
        return COORDINATES + COORD_GRID_SIZE;
    case CSR_VX_LOCAL:
        return CSR_SHARED;
    default:
        return csr - CSR_GLOBAL_ID < ID_CSR_COUNT ? csr : 0;
    }
}

static inline bool id_csr_counts_lanes(unsigned csr)
{
    return csr == CSR_GLOBAL_ID || csr == CSR_THREAD_ID || csr == CSR_LANE_ID;
}

static inline uint64_t cpu_id(const Cpu *cpu, unsigned csr, unsigned lane)
{
    return cpu->ids[csr - CSR_GLOBAL_ID] + (id_csr_counts_lanes(csr) ? lane : 0);
}

/* Whether the address is in the lane's stack. The top counts, since sp points there when it is
 * empty. */
static inline bool cpu_stack_holds(const Cpu *cpu, unsigned lane, GuestAddr address)
{
    return address - cpu_integer(cpu, ROW_STACK_BOTTOM, lane) <= cpu->stacks.size;
}
