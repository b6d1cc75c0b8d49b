/* Where functions keep their variables, by the DWARF that gcc writes. */
#pragma once

#include "emu/loader/program.h"

/* Its bounds count from the frame's address, which is the caller's sp. Variables of different
 * scopes may share a place, and then are one of these. */
typedef struct {
    int64_t start, end;
    const char *name; /* lasts for good */
    bool is_aggregate;
} LocalVariable;

typedef struct Locals Locals;

/* The program must last while questions are asked. */
Locals *locals_new(const Program *program);
void locals_free(Locals *locals);

/* The frame of the function that holds `pc`: its LocalVariables, by address. NULL if it has no
 * array or structure. A caller that needs it for longer than `locals` takes a reference. */
GArray *locals_frame(Locals *locals, GuestAddr pc);

/* The same for the members of the function's SIMT_SHARED, from the start of shared memory. NULL
 * unless it has exactly one. */
GArray *locals_shared(Locals *locals, GuestAddr pc);

/* Whether a variable of that frame is in scope at `pc`. If not, a temporary may have its place. */
bool locals_in_scope(Locals *locals, GuestAddr pc, const LocalVariable *variable);

/* How far above register `base` the frame's address lies at `pc`. Fails if it counts from another.
 */
bool locals_frame_offset(Locals *locals, GuestAddr pc, unsigned base, int64_t *offset);

/* If the function that holds `pc` has a SIMT_SHARED, appends what it calls this byte of that. */
bool locals_name_shared(Locals *locals, GuestAddr pc, uint64_t offset, GString *name);
