/* Rows of lanes, for one XLEN, one row width (LANES) and one vector unit (SIMD_HEADER).
 *
 * The engine computes with plain loops over all lanes, which the compiler vectorises and unrolls. A
 * Row is such a loop's result, and stays in vector registers. Only masks need the vector unit's own
 * header, which gives:
 *   Vector               a vector register
 *   vector_blend         `new` in `lanes` and `old` elsewhere, for the index-th vector of a row
 *   vector_signs         the sign bit of each unit, in `count` neighbouring vectors
 *   vector_unit_release  makes ready to call code that was compiled for no vector unit */
#pragma once

#include "target-riscv-simt/engine/core.h"
#include "target-riscv-simt/warp/flow.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
/* For a large step that many handlers share. Inlining it is quicker to run and slower to build. */
#if SPECIALISED || LANES == 1
#define SHARED_STEP ALWAYS_INLINE
#else
#define SHARED_STEP G_GNUC_UNUSED OUT_OF_LINE
#endif
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Only an unrolled loop keeps a Row in registers. In a back end that is not SPECIALISED, a flag of
 * the build unrolls just the loops over rows that can fit there. */
#if SPECIALISED
#define UNROLL_ROW _Pragma("GCC unroll 16")
#else
#define UNROLL_ROW
#endif

#include SIMD_HEADER

#if XLEN == 32
typedef uint32_t xreg;
typedef int32_t sxreg;
#else
typedef uint64_t xreg;
typedef int64_t sxreg;
#endif

#define ALL_LANES lanes_below(LANES)

/* No lane depends on another, even when two operands are the same register, so the compiler need
 * not check for overlap. */
#ifdef __clang__
#define FOR_ALL_LANES(lane) for (size_t lane = 0; (lane) < LANES; (lane)++)
#else
#define FOR_ALL_LANES(lane) _Pragma("GCC ivdep") for (size_t lane = 0; (lane) < LANES; (lane)++)
#endif

/* With one lane, a row of 4-byte units is only 4-byte aligned, though the union has doubles. */
#if LANES == 1
#define ROW_LAYOUT __attribute__((aligned(4)))
#else
#define ROW_LAYOUT
#endif

typedef union {
    xreg x[LANES];
    uint32_t u32[LANES];
    uint64_t u64[LANES];
    float f32[LANES];
    double f64[LANES];
#if LANES > 1
    Vector vectors[sizeof(uint64_t) * LANES / sizeof(Vector)];
#endif
} Row ROW_LAYOUT;

/* `unit` is the bytes per lane. Callers pass a constant, so these reduce to one case. */

ALWAYS_INLINE uint64_t unit_read(const void *from, unsigned unit)
{
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    switch (unit) {
    case 1:
        return memcpy(&u8, from, 1), u8;
    case 2:
        return memcpy(&u16, from, 2), u16;
    case 4:
        return memcpy(&u32, from, 4), u32;
    default:
        return memcpy(&u64, from, 8), u64;
    }
}

ALWAYS_INLINE void unit_write(void *to, unsigned unit, uint64_t value)
{
    switch (unit) {
    case 1:
        memcpy(to, &(uint8_t){value}, 1);
        break;
    case 2:
        memcpy(to, &(uint16_t){value}, 2);
        break;
    case 4:
        memcpy(to, &(uint32_t){value}, 4);
        break;
    default:
        memcpy(to, &value, 8);
    }
}

ALWAYS_INLINE uint64_t row_get(const Row *row, unsigned unit, size_t lane)
{
    return unit == 8 ? row->u64[lane] : row->u32[lane];
}

ALWAYS_INLINE void row_set(Row *row, unsigned unit, size_t lane, uint64_t value)
{
    if (unit == 8)
        row->u64[lane] = value;
    else
        row->u32[lane] = (uint32_t)value;
}

/* Stores a truth value as a vector comparison would: all ones, or zero. */
ALWAYS_INLINE void row_set_truth(Row *row, unsigned unit, size_t lane, bool truth)
{
    if (unit == 8)
        row->u64[lane] = truth ? UINT64_MAX : 0;
    else
        row->u32[lane] = truth ? UINT32_MAX : 0;
}

#if LANES > 1

#define FOR_EACH_VECTOR(index, unit)                                                               \
    UNROLL_ROW for (size_t index = 0; (index) < (size_t)LANES * (unit) / sizeof(Vector); (index)++)

ALWAYS_INLINE void row_copy(Row *to, const Row *from, unsigned unit)
{
    FOR_EACH_VECTOR (index, unit)
        to->vectors[index] = from->vectors[index];
}

ALWAYS_INLINE void row_blend(Row *to, const Row *from, unsigned unit, LaneMask lanes)
{
    FOR_EACH_VECTOR (index, unit)
        to->vectors[index] =
            vector_blend(to->vectors[index], from->vectors[index], lanes, index, unit);
}

ALWAYS_INLINE LaneMask row_signs(const Row *row, unsigned unit)
{
    return vector_signs(row->vectors, (size_t)LANES * unit / sizeof(Vector), unit);
}

/* The lanes, active or not, in which `condition` holds. `unit` is that of its operands. */
#define LANES_WHERE(lane, unit, condition)                                                         \
    ({                                                                                             \
        Row truth;                                                                                 \
        FOR_ALL_LANES (lane)                                                                       \
            row_set_truth(&truth, unit, lane, condition);                                          \
        row_signs(&truth, unit);                                                                   \
    })

#else /* A lone thread: the same code, with no vectors and no masks. */

ALWAYS_INLINE void row_copy(Row *to, const Row *from, unsigned unit)
{
    unit_write(to, unit, row_get(from, unit, 0));
}

ALWAYS_INLINE void row_blend(Row *to, const Row *from, unsigned unit, LaneMask lanes)
{
    if (lanes)
        row_copy(to, from, unit);
}

ALWAYS_INLINE LaneMask row_signs(const Row *row, unsigned unit)
{
    return row_get(row, unit, 0) >> (8 * unit - 1);
}

#define LANES_WHERE(lane, unit, condition)                                                         \
    ({                                                                                             \
        const size_t lane = 0;                                                                     \
        (LaneMask)(bool)(condition);                                                               \
    })

#endif

ALWAYS_INLINE LaneMask active_lanes(const Cpu *cpu)
{
    return LANES == 1 ? 1 : cpu->schedule.active.lanes;
}

/* True only where the compiler knows that all of a row's lanes are active: see copies.h. */
ALWAYS_INLINE bool known_full(LaneMask lanes)
{
    return __builtin_constant_p(lanes) && lanes == ALL_LANES;
}

/* Whether to take a shortcut for full rows. A back end without a copy for them tests at run time.
 */
ALWAYS_INLINE bool treat_as_full(LaneMask lanes)
{
    return SPECIALISED ? known_full(lanes) : lanes == ALL_LANES;
}

ALWAYS_INLINE bool is_whole(const Cpu *cpu)
{
    return LANES == 1 || known_full(active_lanes(cpu)) || active_lanes(cpu) == cpu->all_lanes;
}

/* Whether `truth` is set in all of `lanes`. For a full row, ANDing the vectors together is cheaper
 * than building a lane mask. */
ALWAYS_INLINE bool row_all(const Row *truth, unsigned unit, LaneMask lanes)
{
#if LANES > 1
    if (treat_as_full(lanes)) {
        Vector all = truth->vectors[0];
        FOR_EACH_VECTOR (index, unit)
            all &= truth->vectors[index];
        return vector_signs(&all, 1, 4) == lanes_below(sizeof(Vector) / 4);
    }
#endif
    return !(lanes & ~row_signs(truth, unit));
}

/* The same for any of `lanes`. */
ALWAYS_INLINE bool row_any(const Row *truth, unsigned unit, LaneMask lanes)
{
#if LANES > 1
    if (known_full(lanes)) {
        Vector any = truth->vectors[0];
        FOR_EACH_VECTOR (index, unit)
            any |= truth->vectors[index];
        return vector_signs(&any, 1, 4);
    }
#endif
    return lanes & row_signs(truth, unit);
}

/* Whether `condition` holds in every active lane. */
#define IN_ACTIVE_LANES(cpu, lane, unit, condition)                                                \
    (LANES == 1 ? LANES_WHERE(lane, unit, condition) != 0 : ({                                     \
        Row truth;                                                                                 \
        FOR_ALL_LANES (lane)                                                                       \
            row_set_truth(&truth, unit, lane, condition);                                          \
        row_all(&truth, unit, active_lanes(cpu));                                                  \
    }))

/* A result takes two steps. row_begin returns the row to compute it in, given a `local` one, and
 * row_end makes the active lanes of `to` hold it. So a lane's result may depend on only that lane
 * of `to`. */
#if SPECIALISED || LANES == 1

ALWAYS_INLINE Row *row_begin(const Cpu *cpu G_GNUC_UNUSED, Row *to G_GNUC_UNUSED, Row *local,
                             bool whole G_GNUC_UNUSED)
{
    return local;
}

ALWAYS_INLINE void row_end(const Cpu *cpu, Row *to, const Row *result, unsigned unit, bool whole)
{
    if (whole)
        row_copy(to, result, unit);
    else
        row_blend(to, result, unit, active_lanes(cpu));
}

/* Writes the active lanes of a result that has been computed already. */
#define row_commit row_end

#else

/* The same in less code: all handlers share one blend. They cannot pass it their own Row, because a
 * local whose address escapes would turn their tail call into a call. */
OUT_OF_LINE void blend_scratch_row(const Cpu *cpu, Row *to, unsigned unit)
{
    const Row *scratch = (const Row *)core_of(cpu)->scratch_row;
    if (unit == 8)
        row_blend(to, scratch, 8, active_lanes(cpu));
    else
        row_blend(to, scratch, 4, active_lanes(cpu));
}

ALWAYS_INLINE Row *row_begin(const Cpu *cpu, Row *to, Row *local G_GNUC_UNUSED, bool whole)
{
    return whole ? to : (Row *)core_of(cpu)->scratch_row;
}

ALWAYS_INLINE void row_end(const Cpu *cpu, Row *to, const Row *result G_GNUC_UNUSED, unsigned unit,
                           bool whole)
{
    if (!whole)
        blend_scratch_row(cpu, to, unit);
}

ALWAYS_INLINE void row_commit(const Cpu *cpu, Row *to, const Row *result, unsigned unit, bool whole)
{
    row_copy(row_begin(cpu, to, NULL, whole), result, unit);
    row_end(cpu, to, result, unit, whole);
}

#endif

/* Registers. A Row pointer to 4-byte units covers only the first half of the type. */

ALWAYS_INLINE Row *integer_row(Cpu *cpu, size_t row)
{
    return (Row *)(cpu->rows + row * LANES * sizeof(xreg));
}

ALWAYS_INLINE Row *float_row(Cpu *cpu, size_t reg, unsigned unit)
{
    size_t offset = unit == 8 ? rows_doubles_offset(XLEN, LANES) : rows_singles_offset(XLEN, LANES);
    return (Row *)((uint8_t *)cpu + reg * LANES * unit + (offsetof(Cpu, rows) + offset));
}

#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
static const _Alignas(ROW_ALIGNMENT) struct {
    xreg x[MAX_LANES];
} lane_numbers = {{EIGHT_FROM(0), EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24), EIGHT_FROM(32),
                   EIGHT_FROM(40), EIGHT_FROM(48), EIGHT_FROM(56)}};
#undef EIGHT_FROM
