/* Names, source lines and backtraces for the addresses of a machine's programs. Nothing is read
 * before it is asked for. Text from a guest's file comes back with control characters escaped. */
#pragma once

#include "emu/cpu/target.h"

typedef struct DebugInfo DebugInfo;

/* `debug` lets backtraces pass through code without call frame information, and may be NULL. */
DebugInfo *debuginfo_new(const DebugTarget *debug);
void debuginfo_free(DebugInfo *info);

/* A program is borrowed until it is removed. Programs must not overlap. */
void debuginfo_add(DebugInfo *info, const Program *program);
void debuginfo_remove(DebugInfo *info, const Program *program);

/* The strings that these return live as long as `info`, and repeated questions are cheap. */

/* The function that holds `pc`, else its address in hex. Valid UTF-8. A lambda is
 * "lambda at file:line". */
const char *debuginfo_function(DebugInfo *info, GuestAddr pc);

/* "file:line", else "symbol+0x10", else the address. Code inlined from an artificial function, as
 * those of <simt.h> are, counts as its caller's line. */
const char *debuginfo_location(DebugInfo *info, GuestAddr pc);

/* The line of debuginfo_location, for those who want to read it. The strings are not escaped, and
 * live as long as their program. */
typedef struct {
    const char *file;   /* NULL if the line is unknown */
    const char *folder; /* in which it was compiled, or NULL */
    unsigned line;
    bool library;
} SourceLine;

SourceLine debuginfo_source_line(DebugInfo *info, GuestAddr pc);

/* The line that pays for the code at `pc`: the innermost that is the user's, and not that of an
 * inlined header of the system or of rvsimt. If there is none, `library` is set. */
SourceLine debuginfo_charged_line(DebugInfo *info, GuestAddr pc);
const char *debuginfo_charged_location(DebugInfo *info, GuestAddr pc);

/* "name" or "name+8" for an address within a variable or function, else NULL. */
const char *debuginfo_symbol(DebugInfo *info, GuestAddr address);

/* Finds the static variable that holds an address, and appends what C calls that part of it, such
 * as "bodies[3].mass". */
bool debuginfo_variable(DebugInfo *info, GuestAddr address, GString *part);

/* Of that part, and of all that holds it: bits of QUALIFIER_ATOMIC and QUALIFIER_VOLATILE. */
enum { QUALIFIER_ATOMIC = 1, QUALIFIER_VOLATILE = 2 };
unsigned debuginfo_qualifiers(DebugInfo *info, GuestAddr address);

/* The bounds of the symbol that holds an address. */
bool debuginfo_extent(DebugInfo *info, GuestAddr address, GuestAddr *start, GuestAddr *end);

typedef struct {
    GuestAddr pc;
    const char *function;
    const char *location; /* as from debuginfo_location; for a caller, the line of its call */
    bool inlined;         /* into the next frame */
    bool library;         /* part of the C library or the guest runtime, not of the user's code */
    bool has_line;
} Frame;

/* A thread's frames, innermost first, as an array of Frame that the caller frees. It ends at main
 * or the kernel, where the stack cannot be followed further, or after max_frames. `registers` holds
 * the integer registers by DWARF number. */
GArray *debuginfo_backtrace(DebugInfo *info, const Memory *memory, GuestAddr pc,
                            const uint64_t registers[UNWIND_REGISTERS], unsigned max_frames);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugInfo, debuginfo_free)
