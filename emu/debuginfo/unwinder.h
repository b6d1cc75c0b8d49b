/* Steps from a stack frame to its caller's, by call frame information where there is some. */
#pragma once

#include <elfutils/libdw.h>

#include "emu/debuginfo/debuginfo.h"

/* Starts the names of the guest runtime's internal functions. */
#define RUNTIME_PREFIX "__simt_"

enum { REGISTER_RA = 1, REGISTER_SP = 2, REGISTER_T0 = 5 };

typedef struct {
    GuestAddr pc;
    bool is_caller; /* if so, `pc` is a return address */
    uint32_t known; /* bit i: registers[i] has been recovered */
    uint64_t registers[UNWIND_REGISTERS];
} FrameState;

/* An address within the instruction that the frame is executing. A call that does not return may
 * be the last of its function, so a return address itself can belong to the next. */
static inline GuestAddr frame_site(const FrameState *frame)
{
    return frame->pc - frame->is_caller;
}

typedef struct Unwinder Unwinder;

/* Borrows its arguments. `debug` and `dwarf` may be NULL; `symbols` is a symbol table. */
Unwinder *unwinder_new(const Program *program, const DebugTarget *debug, Dwarf *dwarf,
                       const GArray *symbols);
void unwinder_free(Unwinder *unwinder);

/* Replaces `frame` with its caller's, which may lie in another program or in none. Fails where the
 * stack cannot be followed, and at a kernel. */
bool unwinder_step(const Unwinder *unwinder, const Memory *memory, FrameState *frame);

/* If the frame is the one that a signal's handler returns to, replaces it with the one that the
 * signal has interrupted. */
void unwinder_leave_handler(const Memory *memory, FrameState *frame);
