/* What compiled warps run in: their memory, and the routines by which they are entered and left. */
#pragma once

#include "target-riscv-simt/engine/x86/runtime.h"
#include "target-riscv-simt/engine/x86/warp/run.h"
#include "target-riscv-simt/engine/x86/warp/state.h"

/* CPU_BASE, MEMORY_BASE and BUDGET are as for a lone thread. RAX, RCX, RDX and RSI are scratch. */
#define DATA_BASE R13 /* points at the WarpData */
#define LANE R12      /* the first active lane */

enum { MAX_RUN_SCALARS = 4 * MAX_BLOCK_LENGTH + GUEST_REGISTERS, CONSTANT_BYTES = 2 << 20 };

/* The flags in MXCSR, other than inexact, that have a counterpart in RISC-V. */
enum { MXCSR_EXCEPTIONS = 0x1d };

/* All that compiled code reads and writes, besides the Cpu, guest memory and its windows. */
typedef struct {
    Budget budget; /* set on leaving */
    uint32_t mxcsr, clean_mxcsr;
    uint64_t zero;
    uint8_t byte_of_lane[VECTOR_BYTES], bit_of_lane[VECTOR_BYTES]; /* in a mask */
    uint64_t slots[SLOT_COUNT];
    uint64_t run_scalars[MAX_RUN_SCALARS]; /* what one fused run broadcasts, and its pointers */
    _Alignas(ROW_ALIGNMENT) uint32_t words[REGISTER_COUNT * MAX_LANES]; /* see IN_WORDS */
    uint8_t active[MAX_LANES];                     /* for FOR_SOME: all ones, or zero */
    uint64_t addresses[MAX_LANES];                 /* of the next gather */
    uint64_t backups[GUEST_REGISTERS * MAX_LANES]; /* rows as they were before a run */
    uint8_t spills[MAX_NODES][VECTOR_BYTES];
    uint8_t constants[CONSTANT_BYTES];
} WarpData;

#define DATA_MEMBER(member) in_memory(DATA_BASE, offsetof(WarpData, member))
#define CPU_MEMBER(member) in_memory(CPU_BASE, (int32_t)offsetof(Cpu, member) - CPU_BIAS)

typedef struct Builder Builder;
typedef struct Exit Exit;

typedef struct {
    Engine *engine;
    Runtime *base; /* has the memory for code, and the windows */
    WarpData *data;
    Builder *builder; /* is large, and so is used again */
    Label enter[LANE_SET_COUNT];
    /* These two take an Exit in RAX. The second emits that exit's code first, and goes on there. */
    Label leave, prepare_exit;
    GHashTable *constants; /* from GBytes to their offset in the WarpData */
    size_t constant_bytes;
    GPtrArray *gather_windows; /* which lie among the constants */
    GPtrArray *records;        /* all that is allocated on behalf of compiled code */
    size_t record_bytes;
} WarpRuntime;

/* NULL if the host refuses the memory. */
WarpRuntime *warp_runtime_new(Engine *engine, Label (*prepare_exit)(Exit *exit));
void warp_runtime_free(WarpRuntime *runtime);
void warp_runtime_flush(WarpRuntime *runtime);

/* Whether the largest possible version, and a few exits, would still fit. */
bool warp_runtime_has_room(const WarpRuntime *runtime);

/* A copy that lasts until the next flush. */
void *warp_runtime_keep(WarpRuntime *runtime, const void *record, size_t size);

/* The same for whole vectors that compiled code reads. These return an offset from DATA_BASE. */
int32_t warp_runtime_variable(WarpRuntime *runtime, const void *bytes, size_t size);
int32_t warp_runtime_constant(WarpRuntime *runtime, const void *bytes, size_t size);

typedef struct {
    Exit *exit;
    uint64_t result; /* what the code had in RDX */
} Departure;

/* clang's sanitizer would look for a type signature in front of the entrance. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static inline Departure
warp_runtime_run(const WarpRuntime *runtime, LaneSet lanes, Label code, Cpu *cpu, Budget budget)
{
    typedef Departure Entrance(uint8_t *, uint8_t *, Label, Budget, WarpData *, size_t);
    return ((Entrance *)runtime->enter[lanes])(
        (uint8_t *)cpu + CPU_BIAS, runtime->engine->core.flat, code, budget, runtime->data,
        lanes_first(cpu->schedule.active.lanes));
}
