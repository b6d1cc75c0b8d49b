/* Which variant of the instruction set a machine has. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define EXTENSION(identifier, ...) EXTENSION_##identifier,
#include "emu/cpu/extensions.def"
    EXTENSION_UPPER_REGISTERS, /* x16 to x31, which the E base leaves out */
    EXTENSION_NONE,            /* of an illegal instruction */
} Extension;

typedef uint64_t ExtensionSet;

#define EXTENSION_BIT(identifier) extension_bit(EXTENSION_##identifier)

static inline ExtensionSet extension_bit(Extension extension)
{
    return (ExtensionSet)1 << extension;
}

/* The bytes that Zicbom's and Zicboz's instructions work on. */
enum { CACHE_BLOCK_SIZE = 64 };

typedef struct {
    unsigned xlen;
    ExtensionSet extensions;
    bool has_machine_mode;
    bool is_embedded;                             /* RV32E */
    bool floats_in_integers, doubles_in_integers; /* Zfinx and Zdinx, which count as F and D */
} Isa;

static inline bool isa_has(const Isa *isa, Extension extension)
{
    return isa->extensions & extension_bit(extension);
}

/* With every extension that a machine has unless it is told otherwise. */
Isa isa_default(unsigned xlen);

/* Reads a string such as "rv32imac_zba" or "rva22u64_zfa". */
bool isa_parse(const char *text, Isa *isa, GError **error);

/* Of I or E, M, A, F, D and C. Bit 0 stands for A and bit 25 for Z, as in misa and AT_HWCAP. */
uint64_t isa_letters(const Isa *isa);

/* Appends its name, and that of the single-letter extension which it is part of, if any. */
void extension_describe(Extension extension, GString *text);
