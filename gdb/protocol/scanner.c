#include "gdb/protocol/scanner.h"

bool scan_text(Scanner *scanner, const char *text)
{
    size_t length = strlen(text);
    if ((size_t)(scanner->end - scanner->next) < length || memcmp(scanner->next, text, length) != 0)
        return false;
    scanner->next += length;
    return true;
}

/* -1 if there is none so far ahead. */
static int digit_at(const Scanner *scanner, ptrdiff_t ahead)
{
    return scanner->end - scanner->next > ahead ? g_ascii_xdigit_value(scanner->next[ahead]) : -1;
}

bool scan_number(Scanner *scanner, uint64_t *number)
{
    const char *start = scanner->next;
    *number = 0;
    for (int digit; (digit = digit_at(scanner, 0)) >= 0; scanner->next++) {
        if (*number >> 60)
            return false;
        *number = *number << 4 | (unsigned)digit;
    }
    return scanner->next > start;
}

bool scan_pair(Scanner *scanner, uint64_t *first, uint64_t *second)
{
    return scan_number(scanner, first) && scan_text(scanner, ",") && scan_number(scanner, second);
}

bool scan_thread(Scanner *scanner, uint64_t *thread)
{
    *thread = 0;
    return scan_text(scanner, "-1") || scan_number(scanner, thread);
}

void scan_hex_bytes(Scanner *scanner, GByteArray *bytes)
{
    for (int high, low; (high = digit_at(scanner, 0)) >= 0 && (low = digit_at(scanner, 1)) >= 0;
         scanner->next += 2)
        g_byte_array_append(bytes, &(uint8_t){(uint8_t)(high << 4 | low)}, 1);
}

bool scan_binary(Scanner *scanner, GByteArray *bytes)
{
    while (!scan_end(scanner)) {
        bool escaped = scan_text(scanner, "}");
        if (scan_end(scanner))
            return false;
        uint8_t byte = (uint8_t)*scanner->next++ ^ (escaped ? 0x20 : 0);
        g_byte_array_append(bytes, &byte, 1);
    }
    return true;
}

char *scan_hex_string(Scanner *scanner)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    scan_hex_bytes(scanner, bytes);
    g_byte_array_append(bytes, (const uint8_t *)"", 1);
    const char *text = (const char *)bytes->data;
    return strlen(text) == bytes->len - 1 ? g_strdup(text) : NULL;
}
