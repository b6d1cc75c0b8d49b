/* The macros that turn a shape into an operation's handlers. Most make two copies from one shape,
 * each of which the compiler simplifies by what it knows of the active lanes:
 *
 *   whole and masked  In a whole warp every live lane is active, so results need no mask. A code
 *                     block is translated for one case or the other.
 *   full and partial  In a full row all LANES lanes are active, so there is no search for the first
 *                     one either. The handler finds out when it runs.
 *
 * Each copy lengthens the build, so a back end that is not SPECIALISED makes fewer. */
#pragma once

#include "target-riscv-simt/engine/handlers/lanes.h"

/* Defines what the back end's find_handler and find_access return for an operation. */
#define DEFINE_OPERATION(name, for_masked, for_whole, access)                                      \
    ALWAYS_INLINE Handler *name##_handler(bool whole)                                              \
    {                                                                                              \
        /* NOLINTNEXTLINE(bugprone-branch-clone): the two may be one */                            \
        return whole || LANES == 1 ? (for_whole) : (for_masked);                                   \
    }                                                                                              \
    G_GNUC_UNUSED ALWAYS_INLINE const AccessHandlers *name##_as_access(void)                       \
    {                                                                                              \
        return access;                                                                             \
    }

/* One handler, for an instruction that is too heavy to gain from a second copy. */
#define DEFINE_HANDLER(name, call)                                                                 \
    static Budget name##_any(OP_PARAMS)                                                            \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    DEFINE_OPERATION(name, name##_any, name##_any, NULL)

/* `call` may use `whole`, which is a constant in each copy. A lone thread is always whole. */
#if LANES == 1
#define DEFINE_WHOLE_AND_MASKED(name, call)                                                        \
    static Budget name##_whole(OP_PARAMS)                                                          \
    {                                                                                              \
        const bool whole = true;                                                                   \
        return call;                                                                               \
    }                                                                                              \
    DEFINE_OPERATION(name, name##_whole, name##_whole, NULL)
#else
#define DEFINE_WHOLE_AND_MASKED(name, call)                                                        \
    static Budget name##_masked(OP_PARAMS)                                                         \
    {                                                                                              \
        const bool whole = false;                                                                  \
        return call;                                                                               \
    }                                                                                              \
    static Budget name##_whole(OP_PARAMS)                                                          \
    {                                                                                              \
        const bool whole = true;                                                                   \
        return call;                                                                               \
    }                                                                                              \
    DEFINE_OPERATION(name, name##_masked, name##_whole, NULL)
#endif

/* Each COPIES_ macro defines name_full and name_partial. Both handle any set of active lanes. */

#define COPIES_ONE(name, call)                                                                     \
    OUT_OF_LINE Budget name##_partial(OP_PARAMS)                                                   \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    static Budget name##_full(OP_PARAMS) __attribute__((alias(#name "_partial")));

#if SPECIALISED && LANES > 1
#define COPIES_TWO(name, call)                                                                     \
    OUT_OF_LINE Budget name##_partial(OP_PARAMS)                                                   \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    static Budget name##_full(OP_PARAMS)                                                           \
    {                                                                                              \
        return likely(active_lanes(cpu) == ALL_LANES) ? (call) : name##_partial(OP_ARGS);          \
    }

/* For a shape that unrolls a loop over a full row: the partial copy leaves that to the full one. */
#define COPIES_UNROLLED(name, call)                                                                \
    OUT_OF_LINE Budget name##_full(OP_PARAMS);                                                     \
    OUT_OF_LINE Budget name##_partial(OP_PARAMS)                                                   \
    {                                                                                              \
        return likely(active_lanes(cpu) != ALL_LANES) ? (call) : name##_full(OP_ARGS);             \
    }                                                                                              \
    OUT_OF_LINE Budget name##_full(OP_PARAMS)                                                      \
    {                                                                                              \
        return likely(active_lanes(cpu) == ALL_LANES) ? (call) : name##_partial(OP_ARGS);          \
    }
#else
#define COPIES_TWO COPIES_ONE
#define COPIES_UNROLLED COPIES_ONE
#endif

#define DEFINE_FULL_AND_PARTIAL(name, call)                                                        \
    COPIES_TWO(name, call)                                                                         \
    DEFINE_OPERATION(name, name##_partial, name##_full, NULL)
