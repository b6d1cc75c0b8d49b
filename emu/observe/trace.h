/* --trace: one line per warp instruction. */
#pragma once

#include <stdio.h>

#include "emu/machine/machine.h"

typedef struct Trace Trace;

/* Writes to `file` from now on. The caller checks it for errors, and frees the machine first. */
Trace *trace_new(Machine *machine, FILE *file);
void trace_free(Trace *trace);

/* The two halves of a line: "WARP PC MASK", and the rest with its newline. */
void trace_describe_issue(GString *line, const Machine *machine, const Warp *warp, Path path);
char *trace_describe_instruction(const Machine *machine, GuestAddr pc);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)
