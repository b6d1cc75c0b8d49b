/* Copying and filling by the word. Debian's picolibc is built for size, and goes by the byte. */
#include "runtime.h"

#include <string.h>

typedef unsigned long __attribute__((may_alias)) Word;

static bool is_word_aligned(uintptr_t address)
{
    return address % sizeof(Word) == 0;
}

/* Safe when `to` lies below an overlapping `from`. */
static void copy_upwards(char *to, const char *from, size_t size)
{
    char *end = to + size;

    if (is_word_aligned((uintptr_t)to | (uintptr_t)from))
        for (char *stop = end - size % sizeof(Word); to != stop;
             to += sizeof(Word), from += sizeof(Word))
            *(Word *)to = *(const Word *)from;
    while (to != end)
        *to++ = *from++;
}

static void copy_downwards(char *to, const char *from, size_t size)
{
    if (is_word_aligned((uintptr_t)to | (uintptr_t)from | size))
        for (; size > 0; size -= sizeof(Word))
            ((Word *)(to + size))[-1] = ((const Word *)(from + size))[-1];
    while (size-- > 0)
        to[size] = from[size];
}

REPLACEABLE void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    copy_upwards(to, from, size);
    return to;
}

REPLACEABLE void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        copy_upwards(to, from, size);
    else
        copy_downwards(to, from, size);
    return to;
}

REPLACEABLE void *memset(void *destination, int value, size_t size)
{
    const Word pattern = (unsigned char)value * (~(Word)0 / 0xff);
    char *to = destination, *end = to + size;

    while (to != end && !is_word_aligned((uintptr_t)to))
        *to++ = value;
    for (char *stop = end - (size_t)(end - to) % sizeof(Word); to != stop; to += sizeof(Word))
        *(Word *)to = pattern;
    while (to != end)
        *to++ = value;
    return destination;
}
