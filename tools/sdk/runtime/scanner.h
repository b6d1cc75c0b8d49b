/* What the two parts of scanf share: the input, and text that is collected from it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { NOT_READ = EOF - 1 };

/* A character is looked at first, and taken only if it belongs to the field. */
typedef struct {
    FILE *file;
    int next;     /* looked at but not taken; or EOF, or NOT_READ */
    size_t taken; /* in this call of scanf */
    size_t limit; /* the value of `taken` at which the field is full */
} Scanner;

/* EOF at the end of the input or of the field. */
static inline int peek(Scanner *scanner)
{
    if (scanner->taken == scanner->limit)
        return EOF;
    if (scanner->next == NOT_READ)
        scanner->next = fgetc(scanner->file);
    return scanner->next;
}

/* Takes the character that `peek` gave. */
static inline unsigned char take(Scanner *scanner)
{
    unsigned char character = scanner->next;

    scanner->next = NOT_READ;
    scanner->taken++;
    return character;
}

/* Bytes that move to the heap when they outgrow their first place. */
typedef struct {
    char *bytes;
    size_t length, capacity;
    bool is_on_heap, is_incomplete; /* for lack of memory */
} Text;

void __simt_text_append(Text *text, char byte);

/* ---- scan_numbers.c. Each returns whether the field was a number. ---- */

typedef enum { AS_FLOAT, AS_DOUBLE, AS_LONG_DOUBLE } FloatType;

/* A base of 0 is chosen by the prefix. */
bool __simt_scan_integer(Scanner *scanner, unsigned base, bool is_signed, uintmax_t *value);

/* `target` may be NULL. */
bool __simt_scan_float(Scanner *scanner, FloatType type, void *target);
