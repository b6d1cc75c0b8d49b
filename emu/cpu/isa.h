/* Which variant of the instruction set a machine has. */
#pragma once

#include <stdbool.h>

typedef struct {
    unsigned xlen;
    bool has_machine_mode;
    bool is_embedded;                             /* RV32E */
    bool floats_in_integers, doubles_in_integers; /* Zfinx, Zdinx */
} Isa;
