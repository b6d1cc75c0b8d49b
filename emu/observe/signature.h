/* --signature: the memory in which an architectural test leaves its results, as RISCOF reads it. */
#pragma once

#include <stdio.h>

#include "emu/machine/machine.h"

typedef struct {
    GuestAddr begin, end;
} Signature;

/* Finds begin_signature and end_signature in the machine's program. */
bool signature_find(const Machine *machine, Signature *signature, GError **error);

/* Writes a 32-bit word per line, in hex. Fails if the program has unmapped that memory. The caller
 * checks the file for errors. */
bool signature_write(const Machine *machine, const Signature *signature, FILE *file);
