/* Learns a function's frame from its first instructions. Debian's glibc has no call frame
 * information for most of its functions, and neither has C that was built without -g. */
#pragma once

#include "emu/cpu/debug_target.h"
#include "emu/debuginfo/debuginfo.h"

/* Offsets are from the frame's address, which is the caller's sp. */
typedef struct {
    int64_t sp_offset;
    bool has_frame_pointer; /* if so, that register holds the frame's address */
    uint32_t saved;         /* bit i: register i is in the frame, at slots[i] */
    int64_t slots[UNWIND_REGISTERS];
} Prologue;

/* What the function at `start` has done by the time it comes to `end`. */
Prologue prologue_read(const DebugTarget *debug, const Memory *memory, unsigned xlen,
                       GuestAddr start, GuestAddr end);
