/* OpenCL's printf, which formats vectors too. lower/printf.c packs its arguments. */
#include <stddef.h>

#include "tools/devlib/devlib.h"

int snprintf(char *text, size_t size, const char *format, ...);
long write(int fd, const void *bytes, size_t size);
char *strchr(const char *text, int letter);
size_t strspn(const char *text, const char *letters);
void *aligned_alloc(size_t alignment, size_t size);
void free(void *block);

enum { LONGEST_FORMAT = 32 };

/* `length` counts on past `size`, as snprintf's result does. */
typedef struct {
    char *text;
    size_t size, length;
} Output;

typedef struct {
    char format[LONGEST_FORMAT]; /* for one element, as C has it */
    char letter;
    unsigned elements, bits;
} Conversion;

static void put(Output *output, char letter)
{
    if (output->length < output->size)
        output->text[output->length] = letter;
    output->length++;
}

static void put_element(Output *output, const Conversion *conversion, u64 word)
{
    size_t used = MIN(output->length, output->size), room = output->size - used;
    char *place = output->text + used;
    unsigned spare = 64 - conversion->bits;
    if (strchr("di", conversion->letter))
        word = (u64)((s64)(word << spare) >> spare);
    else if (strchr("ouxX", conversion->letter))
        word = word << spare >> spare;
    /* To a function with variable arguments, a double is a word like any other. */
    output->length += (size_t)snprintf(place, room, conversion->format, word);
}

/* Reads %[flags][width][.precision][vN][length]letter. Returns what follows, or NULL if it is bad.
 */
static const char *read_conversion(const char *text, Conversion *conversion)
{
    size_t length = 1 + strspn(text + 1, "-+ #0123456789.");
    if (length > LONGEST_FORMAT - sizeof "llx")
        return NULL;
    *conversion = (Conversion){.bits = 32};
    __builtin_memcpy(conversion->format, text, length);
    text += length;
    if (*text == 'v') {
        while (*++text >= '0' && *text <= '9')
            conversion->elements = 10 * conversion->elements + (unsigned)(*text - '0');
    }
    conversion->elements = conversion->elements ?: 1;
    for (; *text == 'h' || *text == 'l'; text++)
        conversion->bits = *text == 'h' ? conversion->bits / 2 : MIN(2 * conversion->bits, 64);
    if (!*text || !strchr("diouxXfFeEgGaAcsp", *text))
        return NULL;
    if (strchr("diouxX", *text)) {
        conversion->format[length++] = 'l';
        conversion->format[length++] = 'l';
    }
    conversion->format[length] = conversion->letter = *text;
    return text + 1;
}

static bool format_all(Output *output, const char *format, const u64 *words, u64 count)
{
    while (*format) {
        Conversion conversion;
        if (*format != '%' || format[1] == '%') {
            put(output, *format);
            format += 1 + (*format == '%');
            continue;
        }
        if (!(format = read_conversion(format, &conversion)) || conversion.elements > count)
            return false;
        for (unsigned i = 0; i < conversion.elements; i++, count--) {
            if (i)
                put(output, ',');
            put_element(output, &conversion, *words++);
        }
    }
    return true;
}

/* One write keeps each call's text whole. */
OUT_OF_LINE s32 __rvsimt_print(const char *format, const u64 *words, u64 count)
{
    char usual[512];
    Output output = {usual, sizeof usual, 0};
    if (!format_all(&output, format, words, count))
        return -1;
    if (output.length >= output.size) {
        output = (Output){aligned_alloc(16, output.length + 1), output.length + 1, 0};
        if (!output.text)
            return -1;
        format_all(&output, format, words, count);
    }
    write(1, output.text, output.length);
    if (output.text != usual)
        free(output.text);
    return 0;
}
