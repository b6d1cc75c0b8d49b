/* An entry is a size, then an address and that many bytes; or a size of 0, then a result. Numbers
 * take seven bits to a byte, so a printed character costs two bytes. */
#include "emu/host/journal.h"

#include <errno.h>

enum { DIGIT_BITS = 7, MORE_DIGITS = 1 << DIGIT_BITS };

void journal_init(Journal *journal)
{
    *journal = (Journal){.bytes = g_string_new(NULL)};
}

void journal_clear(Journal *journal)
{
    g_string_free(journal->bytes, TRUE);
}

static void put_bytes(Journal *journal, const void *bytes, size_t size)
{
    journal->overflowed |= journal->bytes->len + size > journal->capacity;
    if (journal->overflowed)
        return;
    g_string_append_len(journal->bytes, bytes, (gssize)size);
    journal->position += size;
}

static void put_number(Journal *journal, uint64_t number)
{
    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        put_bytes(journal, &(uint8_t){number % MORE_DIGITS | MORE_DIGITS}, 1);
    put_bytes(journal, &(uint8_t){number}, 1);
}

void journal_add_store(Journal *journal, GuestAddr address, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    put_number(journal, size);
    put_number(journal, address);
    put_bytes(journal, bytes, size);
}

void journal_add_result(Journal *journal, int64_t result)
{
    put_number(journal, 0);
    put_number(journal, (uint64_t)result);
}

/* NULL if the journal ends too soon. */
static const uint8_t *take_bytes(Journal *journal, size_t size)
{
    size_t offset = journal->position - journal->start;
    if (size > journal->bytes->len - offset)
        return NULL;
    journal->position += size;
    return (const uint8_t *)journal->bytes->str + offset;
}

static bool take_number(Journal *journal, uint64_t *number)
{
    *number = 0;
    const uint8_t *digit;
    for (unsigned shift = 0; shift < 64 && (digit = take_bytes(journal, 1)); shift += DIGIT_BITS) {
        *number |= (uint64_t)(*digit % MORE_DIGITS) << shift;
        if (*digit < MORE_DIGITS)
            return true;
    }
    return false;
}

int64_t journal_replay(Journal *journal, Memory *memory)
{
    uint64_t size, value;
    while (take_number(journal, &size) && take_number(journal, &value)) {
        if (size == 0)
            return (int64_t)value;
        const uint8_t *bytes = take_bytes(journal, size);
        if (bytes)
            memory_write(memory, value, bytes, size);
    }
    return -EIO;
}

/* Copies what is left, since a string never gives back its room. */
void journal_forget_before(Journal *journal, uint64_t position)
{
    GString *old = journal->bytes;
    size_t gone = position - journal->start;
    if (gone == 0)
        return;
    journal->bytes = g_string_new_len(old->str + gone, (gssize)(old->len - gone));
    journal->start = position;
    g_string_free(old, TRUE);
}

void journal_forget_future(Journal *journal)
{
    g_string_truncate(journal->bytes, journal->position - journal->start);
}
