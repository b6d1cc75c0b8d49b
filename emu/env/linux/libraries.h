/* A Linux program's shared libraries. Its dynamic loader maps them like any file. rvsimt only
 * watches for that, so that backtraces, mechanisms and debuggers know their code. */
#pragma once

#include "emu/env/syscalls.h"
#include "emu/machine/machine.h"

typedef struct {
    Program *program;
    struct stat file; /* as it was when it was read */
    bool is_loaded;
} Library;

typedef struct {
    /* Of Library, with the dynamic loader first. Under a debugger those that have gone stay here,
     * since their time may come back.
     */
    GPtrArray *known;
} Libraries;

void libraries_init(Libraries *libraries);
void libraries_clear(Libraries *libraries);
void libraries_archive(Machine *machine, Archive *archive);

/* Takes over a program that is in memory at its addresses. */
void libraries_add(Machine *machine, Program *program);

/* Follows a system call that has succeeded. */
void libraries_note_call(const ThreadCall *call, int64_t result);

/* Libraries.known, or NULL unless the machine runs a dynamic executable. */
const GPtrArray *libraries_of(const Machine *machine);
