/* Tells a Linux program from a bare-metal one when no note does, as with musl, Zig and Go. */
#include "emu/loader/program.h"

#include <string.h>

#include "emu/base/error.h"

/* Every Linux runtime makes one of these calls as it starts, and newlib makes none. */
enum { SET_TID_ADDRESS = 96, RT_SIGACTION = 134, CLONE = 220 };

enum {
    ECALL = 0x00000073,
    LOAD_A7 = 0x00000893, /* li a7, with the number in the top twelve bits */
    REACH = 64,           /* bytes from there to the ecall */
};

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    return *(uint32_t *)memcpy(&word, bytes, sizeof word);
}

static bool loads_linux_call(uint32_t word)
{
    uint32_t number = word >> 20;
    return (word & 0xfffff) == LOAD_A7 &&
           (number == SET_TID_ADDRESS || number == RT_SIGACTION || number == CLONE);
}

static bool makes_linux_call(const CodeSegment *code)
{
    uint64_t reach_end = 0;
    for (uint64_t offset = 0; offset + sizeof(uint32_t) <= code->size; offset += 2) {
        uint32_t word = word_at(code->bytes + offset);
        if (loads_linux_call(word))
            reach_end = offset + REACH;
        else if (word == ECALL && offset < reach_end)
            return true;
    }
    return false;
}

/* A Linux runtime reads its own program headers, so they are loaded. Linker scripts for boards
 * leave them out, also of a kernel that has Linux programs inside it. */
void program_guess_kind(Program *program)
{
    if (program->xlen != 64 || !program->headers || program->to_host || program->has_semihosting)
        return;
    for (guint i = 0; i < program->code->len && !program->kind_is_guessed; i++)
        program->kind_is_guessed = makes_linux_call(&g_array_index(program->code, CodeSegment, i));
    if (program->kind_is_guessed)
        program->kind = PROGRAM_LINUX;
}

bool program_take_as(Program *program, ProgramKind kind, GError **error)
{
    const char *obstacle = program->kind == PROGRAM_RVSIMT                 ? "comes from rvsimt-cc"
                           : kind != PROGRAM_LINUX && program->interpreter ? "is dynamically linked"
                           : kind == PROGRAM_LINUX && program->xlen != 64
                               ? "is for RV32, and Linux programs are for RV64"
                               : NULL;
    if (obstacle)
        return error_set(error, ERROR_OPTION, "%s %s; leave out --machine", program->path,
                         obstacle);
    program->kind = kind;
    program->kind_is_guessed = false;
    return true;
}
