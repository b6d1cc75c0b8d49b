/* A guest program: its ELF file, checked, and loaded into memory. */
#pragma once

#include <libelf.h>

#include "emu/loader/image.h"
#include "emu/memory/memory.h"

typedef enum {
    PROGRAM_BARE_METAL, /* all memory is RAM */
    PROGRAM_RVSIMT,     /* from rvsimt-cc: it has only the memory that it maps, with permissions */
    PROGRAM_LINUX,      /* its memory is like PROGRAM_RVSIMT's */
} ProgramKind;

typedef struct {
    GuestAddr address;
    uint64_t size;
    const uint8_t *bytes;
} CodeSegment;

/* A loadable segment that is not empty. */
typedef struct {
    GuestAddr address;
    GuestAddr load_address; /* where bare-metal start-up code expects to find the file's bytes */
    uint64_t size, file_size, file_offset;
    unsigned permissions;
    const uint8_t *bytes;
} Segment;

/* Each thread's local storage starts as a copy of the image, filled up with zeros to `size`. */
typedef struct {
    GuestAddr image;
    uint64_t image_size, size, alignment;
} TlsTemplate;

typedef struct {
    char *path;
    Elf *elf; /* reads from file_bytes, so no descriptor stays open */
    ProgramKind kind;
    bool kind_is_guessed; /* it could be for Linux or for bare metal, and nothing says which */
    char *interpreter;    /* the path of its dynamic loader, or NULL */
    bool has_executable_stack;
    unsigned xlen;
    /* What is added to the addresses in the file: not 0 if the program is position-independent.
     * The addresses in this structure include it. */
    GuestAddr load_bias;
    GuestAddr entry;
    GuestAddr global_pointer;     /* 0 without the symbol */
    GuestAddr to_host, from_host; /* HTIF's words, or 0 */
    bool has_semihosting;
    bool is_embedded;                             /* RV32E */
    bool floats_in_integers, doubles_in_integers; /* Zfinx, Zdinx */
    GuestAddr headers;                            /* where the program headers are loaded, or 0 */
    unsigned header_count;
    TlsTemplate tls;
    bool is_movable;    /* it is a module or a library that can be moved, */
    uint64_t alignment; /* by a multiple of this */
    GuestAddr start;    /* of the lowest segment */
    GuestAddr end;      /* of the highest segment; a program's heap starts here */
    GArray *segments;   /* of Segment, by address */
    GArray *code;       /* of CodeSegment: the file's bytes of each executable segment */
    char *file_bytes;
    size_t file_size;
} Program;

/* `image` may be NULL, for no options. */
Program *program_open(const char *path, const ImageOptions *image, GError **error);
/* The same for a file in memory, which it copies. `name` takes the place of the path. */
Program *program_from_bytes(const char *name, const void *bytes, size_t size,
                            const ImageOptions *image, GError **error);
void program_free(Program *program);

/* The same two for a module, which is an ELF file that needs no entry point. */
Program *program_open_module(const char *path, GError **error);
Program *program_module_from_bytes(const char *name, const void *bytes, size_t size,
                                   GError **error);

/* The same for a Linux program's shared library or dynamic loader, at the addresses in the file. */
Program *program_open_library(const char *path, GError **error);

/* kind.c. The first decides on a program that has no note to tell its kind. The second is for a
 * user who knows better. */
void program_guess_kind(Program *program);
bool program_take_as(Program *program, ProgramKind kind, GError **error);

/* Adds `distance` to every address in the structure. */
void program_shift(Program *program, uint64_t distance);

/* relocation.c: shifts a movable module, and corrects the addresses in its bytes. It can be done
 * once. On RV64 the module must end up below 2 GiB, which is as far as `lui` reaches. */
bool program_relocate(Program *program, uint64_t distance, GError **error);

/* Finds a function, variable or label. A global one is preferred. `size` may be NULL. */
bool program_find_symbol(const Program *program, const char *name, GuestAddr *address,
                         uint64_t *size);

static inline bool program_spans(const Program *program, GuestAddr address)
{
    return address >= program->start && address < program->end;
}

/* Whether the address lies in one of the `code` segments. */
bool program_holds_code(const Program *program, GuestAddr address);

/* The same, but false for the constants that the linker puts into those segments. */
bool program_holds_instruction(const Program *program, GuestAddr address);

/* An array of CodeSegment, by address: `code` without the constants. */
GArray *program_instructions(const Program *program);

/* Reads the file's bytes for an address. Fails if it has none. */
bool program_read(const Program *program, GuestAddr address, void *to, size_t size);

/* Maps and fills the segments. A bare-metal program also gets RAM up to memory_shared_start(). */
bool program_load(const Program *program, Memory *memory, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)
