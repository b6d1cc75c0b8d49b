/* The macros that turn a shape into an operation's handlers. Most make two copies from one shape,
 * each of which the compiler simplifies by what it knows of the active lanes:
 *
 *   whole and masked  In a whole warp every lane is active, so results need no mask. A code
 *                     block is translated for one case or the other.
 *   full and partial  In a full row all LANES lanes are active, so there is no search for the first
 *                     one either. The handler finds out when it runs.
 *
 * Each copy lengthens the build, so a back end that is not SPECIALISED makes fewer. */
#pragma once

#include "target-riscv-simt/engine/handlers/lanes.h"

/* What the back end's find_handler and find_access return for an operation. The compiler folds
 * these constants into the code, so they need no relocation at start-up. */
typedef struct {
    Handler *masked, *whole;
    const AccessHandlers *access;
} Operation;

#define DEFINE_OPERATION(name, ...) static const Operation name##_operation = {__VA_ARGS__};
#define HANDLER_OF(name, is_whole)                                                                 \
    ((is_whole) || LANES == 1 ? name##_operation.whole : name##_operation.masked)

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

/* For arithmetic, where `whole` only saves the mask, and so may as well be tested at run time. */
#if SPECIALISED
#define DEFINE_ARITHMETIC DEFINE_WHOLE_AND_MASKED
#else
#define DEFINE_ARITHMETIC(name, call)                                                              \
    static Budget name##_any(OP_PARAMS)                                                            \
    {                                                                                              \
        const bool whole = is_whole(cpu);                                                          \
        return call;                                                                               \
    }                                                                                              \
    DEFINE_OPERATION(name, name##_any, name##_any, NULL)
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
