/* scanf's formats. picolibc's own lets threads take each other's characters, and that of 1.8 loses
 * the one at which a conversion fails. */
#include "runtime.h"
#include "scanner.h"
#include "stream.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* ---- Text ---- */

static bool grow(Text *text)
{
    size_t capacity = 2 * text->capacity + 32;
    char *bytes = realloc(text->is_on_heap ? text->bytes : NULL, capacity);

    if (!bytes)
        return false;
    if (!text->is_on_heap && text->length > 0)
        memcpy(bytes, text->bytes, text->length);
    text->bytes = bytes;
    text->capacity = capacity;
    text->is_on_heap = true;
    return true;
}

void __simt_text_append(Text *text, char byte)
{
    if (text->length < text->capacity || grow(text))
        text->bytes[text->length++] = byte;
    else
        text->is_incomplete = true;
}

/* ---- Reading the format ---- */

typedef enum { CHAR, SHORT, PLAIN, LONG, LONG_LONG } Length;

typedef struct {
    size_t position; /* of the argument, from 1; or 0 for the next one */
    size_t width;    /* or 0 */
    bool discards, allocates;
    Length length;
    char letter;
    const char *set, *set_end; /* what stands between [ and ] */
} Conversion;

static bool is_space(int character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool skip(const char **format, char wanted)
{
    return **format == wanted && ++*format;
}

static size_t parse_number(const char **format)
{
    size_t number = 0;

    while (**format >= '0' && **format <= '9')
        number = 10 * number + (*(*format)++ - '0');
    return number;
}

static Length parse_length(const char **format)
{
    if (skip(format, 'h'))
        return skip(format, 'h') ? CHAR : SHORT;
    if (skip(format, 'l'))
        return skip(format, 'l') ? LONG_LONG : LONG;
    if (skip(format, 'z') || skip(format, 't'))
        return LONG;
    return skip(format, 'j') || skip(format, 'L') || skip(format, 'q') ? LONG_LONG : PLAIN;
}

/* Parses what follows a %. Returns the rest of the format, or NULL if that ends too soon. */
static const char *parse_conversion(const char *format, Conversion *conversion)
{
    const char *after_number = format;
    size_t position = parse_number(&after_number);

    if (skip(&after_number, '$')) {
        conversion->position = position;
        format = after_number;
    }
    conversion->discards = skip(&format, '*');
    conversion->width = parse_number(&format);
    conversion->allocates = skip(&format, 'm');
    conversion->length = parse_length(&format);
    conversion->letter = *format++;
    if (conversion->letter != '[')
        return conversion->letter ? format : NULL;

    conversion->set = format;
    skip(&format, '^');
    skip(&format, ']');
    conversion->set_end = strchr(format, ']');
    return conversion->set_end ? conversion->set_end + 1 : NULL;
}

/* ---- Characters and strings ---- */

static bool is_in_set(const Conversion *conversion, int character)
{
    const bool is_negated = *conversion->set == '^';
    const unsigned char *first = (const unsigned char *)conversion->set + is_negated;
    const unsigned char *end = (const unsigned char *)conversion->set_end;

    for (const unsigned char *item = first; item < end; item++) {
        bool is_range = *item == '-' && item > first && item + 1 < end && item[-1] <= item[1];

        if (is_range ? character >= item[-1] && character <= item[1] : character == *item)
            return !is_negated;
    }
    return is_negated;
}

static bool belongs(const Conversion *conversion, int character)
{
    if (character == EOF)
        return false;
    if (conversion->letter == '[')
        return is_in_set(conversion, character);
    return conversion->letter == 'c' || !is_space(character);
}

/* In the C locale, the only one, a wide character is its byte and zeros. */
static void append_character(Text *text, const Conversion *conversion, char character)
{
    __simt_text_append(text, character);
    for (size_t i = 1; conversion->length == LONG && i < sizeof(wchar_t); i++)
        __simt_text_append(text, 0);
}

static bool scan_text(Scanner *scanner, const Conversion *conversion, void *target)
{
    Text text = conversion->allocates ? (Text){0} : (Text){.bytes = target, .capacity = SIZE_MAX};

    if (!belongs(conversion, peek(scanner)))
        return false;
    do {
        char character = take(scanner);

        if (target)
            append_character(&text, conversion, character);
    } while (belongs(conversion, peek(scanner)));
    if (target && conversion->letter != 'c')
        append_character(&text, conversion, '\0');

    if (text.is_incomplete)
        free(text.bytes);
    else if (text.is_on_heap)
        *(void **)target = text.bytes;
    return !text.is_incomplete;
}

/* ---- Conversions ---- */

static void store_integer(void *target, Length length, uintmax_t value)
{
    static const uint8_t sizes[] = {
        [CHAR] = sizeof(char), [SHORT] = sizeof(short),         [PLAIN] = sizeof(int),
        [LONG] = sizeof(long), [LONG_LONG] = sizeof(long long),
    };

    if (target)
        memcpy(target, &value, sizes[length]); /* the low bytes come first */
}

static bool scan_integer(Scanner *scanner, char letter, Length length, void *target)
{
    unsigned base = strchr("xXp", letter) ? 16
                    : letter == 'o'       ? 8
                    : letter == 'b'       ? 2
                    : letter == 'i'       ? 0
                                          : 10;
    uintmax_t value;

    if (!__simt_scan_integer(scanner, base, letter == 'd' || letter == 'i', &value))
        return false;
    store_integer(target, letter == 'p' ? LONG : length, value);
    return true;
}

static bool scan_field(Scanner *scanner, const Conversion *conversion, void *target)
{
    const char letter = conversion->letter;
    const Length length = conversion->length;

    if (strchr("diuxXobp", letter))
        return scan_integer(scanner, letter, length, target);
    if (strchr("sc[", letter))
        return scan_text(scanner, conversion, target);
    if (strchr("fgeaFGEA", letter))
        return __simt_scan_float(scanner,
                                 length == LONG_LONG ? AS_LONG_DOUBLE
                                 : length == LONG    ? AS_DOUBLE
                                                     : AS_FLOAT,
                                 target);
    return false;
}

/* ---- Directives ---- */

typedef enum { MATCHED, STORED, MISMATCH, NO_INPUT } Outcome;

static void skip_space(Scanner *scanner)
{
    while (is_space(peek(scanner)))
        take(scanner);
}

static Outcome match(Scanner *scanner, unsigned char wanted)
{
    if (peek(scanner) != wanted)
        return peek(scanner) == EOF ? NO_INPUT : MISMATCH;
    take(scanner);
    return MATCHED;
}

static Outcome convert(Scanner *scanner, const Conversion *conversion, void *target)
{
    size_t width = conversion->width ?: conversion->letter == 'c';

    if (conversion->letter == 'n') {
        store_integer(target, conversion->length, scanner->taken);
        return MATCHED;
    }
    if (conversion->letter != 'c' && conversion->letter != '[')
        skip_space(scanner);
    if (conversion->letter == '%')
        return match(scanner, '%');
    if (peek(scanner) == EOF)
        return NO_INPUT;

    scanner->limit = width ? scanner->taken + width : SIZE_MAX;
    bool matches = scan_field(scanner, conversion, target);
    scanner->limit = SIZE_MAX;
    return !matches ? MISMATCH : conversion->discards ? MATCHED : STORED;
}

static void *find_target(const Conversion *conversion, va_list *arguments)
{
    va_list counted;
    void *target = NULL;

    if (conversion->discards || conversion->letter == '%')
        return NULL;
    if (!conversion->position)
        return va_arg(*arguments, void *);

    va_copy(counted, *arguments);
    for (size_t i = 0; i < conversion->position; i++)
        target = va_arg(counted, void *);
    va_end(counted);
    return target;
}

static Outcome obey_directive(Scanner *scanner, const char **format, va_list *arguments)
{
    const char first = *(*format)++;
    Conversion conversion = {0};

    if (is_space(first)) {
        skip_space(scanner);
        return MATCHED;
    }
    if (first != '%')
        return match(scanner, first);
    *format = parse_conversion(*format, &conversion);
    return *format ? convert(scanner, &conversion, find_target(&conversion, arguments)) : MISMATCH;
}

/* picolibc's scanf, sscanf and the rest all come here. */
REPLACEABLE int vfscanf(FILE *file, const char *format, va_list given)
{
    Scanner scanner = {.file = file, .next = NOT_READ, .limit = SIZE_MAX};
    Outcome outcome = MATCHED;
    va_list arguments;
    int stored = 0;

    va_copy(arguments, given);
    __simt_file_lock(file);
    while ((outcome == MATCHED || outcome == STORED) && *format) {
        outcome = obey_directive(&scanner, &format, &arguments);
        stored += outcome == STORED;
    }
    if (scanner.next >= 0)
        __simt_file_unread(file, scanner.next);
    __simt_file_unlock(file);
    va_end(arguments);
    return outcome == NO_INPUT && stored == 0 ? EOF : stored;
}
