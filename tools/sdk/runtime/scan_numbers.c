/* The numbers that scanf reads. Like glibc's, it takes "1e+" for 1 and the integer "0x" for 0,
 * though C lets both fail: it could not put those characters back. */
#include "scanner.h"

#include <ctype.h>
#include <stdlib.h>

enum { NO_DIGIT = 16, SHORT_NUMBER = 48 };

/* Takes the next character if it is `wanted`, or its capital. */
static bool accept(Scanner *scanner, char wanted)
{
    int next = peek(scanner);

    return (next >= 'A' && next <= 'Z' ? next - 'A' + 'a' : next) == wanted && take(scanner);
}

static bool accept_word(Scanner *scanner, const char *word)
{
    while (*word && accept(scanner, *word))
        word++;
    return !*word;
}

static char take_sign(Scanner *scanner)
{
    return peek(scanner) == '-' || peek(scanner) == '+' ? take(scanner) : '+';
}

static unsigned digit_value(int character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    character |= 'a' - 'A';
    return character >= 'a' && character <= 'f' ? character - 'a' + 10 : NO_DIGIT;
}

/* ---- Integers ---- */

/* The base of a number whose leading zero has been taken. */
static unsigned take_prefix(Scanner *scanner, unsigned base)
{
    if ((base == 0 || base == 16) && accept(scanner, 'x'))
        return 16;
    if (base == 2)
        accept(scanner, 'b');
    return base ?: 8;
}

bool __simt_scan_integer(Scanner *scanner, unsigned base, bool is_signed, uintmax_t *value)
{
    bool is_negative = take_sign(scanner) == '-', has_digits = accept(scanner, '0');
    bool overflows = false;
    uintmax_t magnitude = 0,
              largest = is_signed ? (uintmax_t)INTMAX_MAX + is_negative : UINTMAX_MAX;

    base = has_digits ? take_prefix(scanner, base) : base ?: 10;
    for (; digit_value(peek(scanner)) < base; has_digits = true) {
        overflows |= __builtin_mul_overflow(magnitude, base, &magnitude);
        overflows |= __builtin_add_overflow(magnitude, digit_value(take(scanner)), &magnitude);
    }
    *value = overflows || magnitude > largest ? largest : is_negative ? -magnitude : magnitude;
    return has_digits;
}

/* ---- Floating-point numbers, which are copied for strtod ---- */

static void append_word(Text *text, const char *word)
{
    while (*word)
        __simt_text_append(text, *word++);
}

static bool copy_digits(Scanner *scanner, unsigned base, Text *text)
{
    size_t start = scanner->taken;

    while (digit_value(peek(scanner)) < base)
        __simt_text_append(text, take(scanner));
    return scanner->taken != start;
}

static bool copy_infinity(Scanner *scanner, Text *text)
{
    append_word(text, "inf");
    return accept_word(scanner, "nf") && (!accept(scanner, 'i') || accept_word(scanner, "nity"));
}

static bool copy_nan(Scanner *scanner, Text *text)
{
    append_word(text, "nan");
    if (!accept_word(scanner, "an"))
        return false;
    if (!accept(scanner, '('))
        return true;
    for (int next; (next = peek(scanner)) == '_' || isalnum(next);)
        take(scanner);
    return accept(scanner, ')');
}

/* The copy always has an exponent: picolibc 1.8's strtod misreads "0x1.8" without one. */
static bool copy_finite(Scanner *scanner, Text *text)
{
    bool has_zero = accept(scanner, '0'), is_hex = has_zero && accept(scanner, 'x');
    unsigned base = is_hex ? 16 : 10;
    char exponent = is_hex ? 'p' : 'e';

    append_word(text, is_hex ? "0x0" : "0");
    bool has_digits = copy_digits(scanner, base, text) || (has_zero && !is_hex);
    if (accept(scanner, '.')) {
        __simt_text_append(text, '.');
        has_digits |= copy_digits(scanner, base, text);
    }
    if (!has_digits)
        return false;

    bool has_exponent = accept(scanner, exponent);
    __simt_text_append(text, exponent);
    if (has_exponent)
        __simt_text_append(text, take_sign(scanner));
    if (!has_exponent || !copy_digits(scanner, 10, text))
        __simt_text_append(text, '0');
    return true;
}

static void convert(const char *number, FloatType type, void *target)
{
    if (type == AS_FLOAT)
        *(float *)target = strtof(number, NULL);
    else if (type == AS_DOUBLE)
        *(double *)target = strtod(number, NULL);
    else
        *(long double *)target = strtold(number, NULL);
}

bool __simt_scan_float(Scanner *scanner, FloatType type, void *target)
{
    char on_stack[SHORT_NUMBER];
    Text text = {.bytes = on_stack, .capacity = sizeof on_stack};

    __simt_text_append(&text, take_sign(scanner));
    bool matches = accept(scanner, 'i')   ? copy_infinity(scanner, &text)
                   : accept(scanner, 'n') ? copy_nan(scanner, &text)
                                          : copy_finite(scanner, &text);
    __simt_text_append(&text, '\0');
    matches = matches && !text.is_incomplete;
    if (matches && target)
        convert(text.bytes, type, target);
    if (text.is_on_heap)
        free(text.bytes);
    return matches;
}
