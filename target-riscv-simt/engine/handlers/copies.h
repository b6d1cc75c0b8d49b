/* The ways in which a shape becomes an operation's handlers: one copy, or two that each know more.
 */
#pragma once

#include "target-riscv-simt/engine/handlers/lanes.h"

/* What the back end's find_handler and find_access say of an operation. */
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

/* Defines an instruction's handlers. `whole` is true in the copy for whole warps. */
#define DEFINE_HANDLER_PAIR(name, call)                                                            \
    static Budget name##_masked(OP_PARAMS)                                                         \
    {                                                                                              \
        const bool whole = LANES == 1;                                                             \
        return call;                                                                               \
    }                                                                                              \
    static Budget name##_whole(OP_PARAMS)                                                          \
    {                                                                                              \
        const bool whole = true;                                                                   \
        return call;                                                                               \
    }                                                                                              \
    DEFINE_OPERATION(name, name##_masked, name##_whole, NULL)

/* The same for an instruction that is too heavy to gain from a second copy. */
#define DEFINE_HANDLER(name, call)                                                                 \
    static Budget name##_any(OP_PARAMS)                                                            \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    DEFINE_OPERATION(name, name##_any, name##_any, NULL)

/* Two copies of a handler. The one for rows whose lanes are all active loses its masks, and the
 * search for the first lane. Either is right for any lanes. */
#define DEFINE_FULL_AND_PARTIAL(name, call)                                                        \
    OUT_OF_LINE Budget name##_partial(OP_PARAMS)                                                   \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    static Budget name##_full(OP_PARAMS)                                                           \
    {                                                                                              \
        return likely(active_lanes(cpu) == ALL_LANES) ? (call) : name##_partial(OP_ARGS);          \
    }

#define DEFINE_HANDLER_BY_FULLNESS(name, call)                                                     \
    DEFINE_FULL_AND_PARTIAL(name, call)                                                            \
    DEFINE_OPERATION(name, name##_partial, name##_full, NULL)
