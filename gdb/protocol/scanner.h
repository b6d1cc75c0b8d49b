/* Reads a packet from left to right. Each function takes what it is named for, or fails. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *next, *end;
} Scanner;

static inline bool scan_end(const Scanner *scanner)
{
    return scanner->next == scanner->end;
}

bool scan_text(Scanner *scanner, const char *text);

/* In hex, of at most 64 bits. */
bool scan_number(Scanner *scanner, uint64_t *number);

/* Two numbers with a comma between them. */
bool scan_pair(Scanner *scanner, uint64_t *first, uint64_t *second);

/* Gives 0 for "any" and for "all". */
bool scan_thread(Scanner *scanner, uint64_t *thread);

/* These append to `bytes`: the pairs of hex digits that follow, or the packet's escaped rest. */
void scan_hex_bytes(Scanner *scanner, GByteArray *bytes);
bool scan_binary(Scanner *scanner, GByteArray *bytes);

/* Pairs of hex digits as a new string. NULL if they spell a NUL. */
char *scan_hex_string(Scanner *scanner);
