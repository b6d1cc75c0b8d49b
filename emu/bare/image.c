#include "emu/bare/image.h"

#include <inttypes.h>

#include "emu/error.h"

#define NO_ENTRY UINT64_MAX

enum { MAX_PIECES = 1024, MAX_GAP = 256, MAX_IMAGE_SIZE = 1 << 28 };

typedef struct {
    const char *path, *next, *end;
    unsigned line;
    GuestAddr offset, entry;
    GArray *pieces; /* of ImagePiece */
    GError **error;
} Reader;

static bool refuse(const Reader *r, const char *problem)
{
    return error_set(r->error, "%s:%u: %s; save the image again, or name its kind with --format",
                     r->path, r->line, problem);
}

static bool add_bytes(Reader *r, GuestAddr address, const void *bytes, size_t size)
{
    static const uint8_t zeros[MAX_GAP];
    address += r->offset;
    ImagePiece *last =
        r->pieces->len ? &g_array_index(r->pieces, ImagePiece, r->pieces->len - 1) : NULL;
    uint64_t gap = last ? address - last->address - last->bytes->len : UINT64_MAX;
    if (!last || gap > MAX_GAP || last->bytes->len > MAX_IMAGE_SIZE / MAX_PIECES * 16) {
        if (r->pieces->len == MAX_PIECES)
            return refuse(r, "the image is in too many pieces");
        g_array_append_vals(r->pieces, &(ImagePiece){address, g_byte_array_new()}, 1);
        last = &g_array_index(r->pieces, ImagePiece, r->pieces->len - 1);
        gap = 0;
    }
    g_byte_array_append(g_byte_array_append(last->bytes, zeros, (guint)gap), bytes, (guint)size);
    return true;
}

static bool comes(const Reader *r, const char *text)
{
    return (size_t)(r->end - r->next) >= strlen(text) && memcmp(r->next, text, strlen(text)) == 0;
}

static void skip_until(Reader *r, const char *text)
{
    for (; r->next < r->end && !comes(r, text); r->next++)
        r->line += *r->next == '\n';
}

/* Returns whether anything follows the white space and the comments. */
static bool skip_blanks(Reader *r)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf", dos_end_of_file[] = "\x1a";
    while (r->next < r->end) {
        if (comes(r, "//") || comes(r, "#") || comes(r, ";")) {
            skip_until(r, "\n");
        } else if (comes(r, "/*")) {
            skip_until(r, "*/");
            r->next = r->next < r->end ? r->next + 2 : r->end;
        } else if (comes(r, byte_order_mark)) {
            r->next += strlen(byte_order_mark);
        } else if (g_ascii_isspace(*r->next) || comes(r, dos_end_of_file)) {
            r->line += *r->next++ == '\n';
        } else {
            return true;
        }
    }
    return false;
}

/* Returns how many digits it took. */
static unsigned read_hex(Reader *r, unsigned most, uint64_t *value)
{
    unsigned digits = 0;
    for (*value = 0; r->next < r->end && digits < most; r->next++) {
        if (g_ascii_isxdigit(*r->next))
            *value = *value << 4 | (unsigned)g_ascii_xdigit_value(*r->next), digits++;
        else if (*r->next != '_')
            break;
    }
    return digits;
}

/* ---- Intel HEX ---- */

enum { DATA, END, SEGMENT_BASE, SEGMENT_START, LINEAR_BASE, LINEAR_START };
enum { COUNT, ADDRESS, TYPE = 3, PAYLOAD, RECORD_SIZE = PAYLOAD + UINT8_MAX + 1 };

static bool read_record(Reader *r, uint8_t record[RECORD_SIZE])
{
    uint8_t sum = 0;
    if (*r->next++ != ':')
        return refuse(r, "an Intel HEX record must begin with a colon");
    for (unsigned i = 0; i == COUNT || i <= (unsigned)PAYLOAD + record[COUNT]; i++) {
        uint64_t byte;
        if (read_hex(r, 2, &byte) != 2)
            return refuse(r, "the record is cut short");
        sum += record[i] = (uint8_t)byte;
    }
    return !sum || refuse(r, "the record's checksum is wrong");
}

static uint64_t big_endian(const uint8_t *bytes)
{
    return (uint64_t)bytes[0] << 8 | bytes[1];
}

static bool read_intel(Reader *r)
{
    GuestAddr base = 0;
    while (skip_blanks(r)) {
        uint8_t record[RECORD_SIZE] = {0};
        if (!read_record(r, record))
            return false;
        unsigned type = record[TYPE], shift = type <= SEGMENT_START ? 4 : 16;
        if (type == END)
            return true;
        if (type > LINEAR_START)
            return refuse(r, "there is no such type of record");
        if (type == SEGMENT_BASE || type == LINEAR_BASE)
            base = big_endian(record + PAYLOAD) << shift;
        else if (type != DATA)
            r->entry = r->offset + (big_endian(record + PAYLOAD) << shift) +
                       big_endian(record + PAYLOAD + 2);
        else if (!add_bytes(r, base + big_endian(record + ADDRESS), record + PAYLOAD,
                            record[COUNT]))
            return false;
    }
    return refuse(r, "the image is truncated: it has no end record");
}

/* ---- Verilog hex ---- */

/* As for $readmemh, an address counts words. The first word shows their size. */
static bool read_verilog(Reader *r)
{
    uint64_t index = 0, word, size = 0;
    while (skip_blanks(r)) {
        bool is_address = *r->next == '@';
        r->next += is_address;
        unsigned digits = read_hex(r, 16, is_address ? &index : &word);
        if (!digits || (r->next < r->end && g_ascii_isalnum(*r->next)))
            return refuse(r, "this is not a hex word of at most 64 bits, nor an @address");
        if (is_address)
            continue;
        size = size ?: (digits + 1) / 2;
        if (digits > 2 * size)
            return refuse(r, "this word is wider than the first");
        if (!add_bytes(r, index++ * size, &word, size))
            return false;
    }
    return true;
}

/* ---- Any of them ---- */

static bool has_suffix_of(const char *path, const char *const *suffixes)
{
    g_autofree char *suffix = g_ascii_strdown(strrchr(path, '.') ?: "", -1);
    return g_strv_contains(suffixes, suffix);
}

static const char *guess_format(const char *path, const char *bytes, size_t size)
{
    static const char *const raw[] = {".bin", ".raw", ".img", NULL};
    static const char *const hex[] = {".hex",  ".ihex", ".ihx", ".vhex", ".vh",
                                      ".vmem", ".mem",  ".v",   NULL};
    Reader r = {.next = bytes, .end = bytes + size};
    if (has_suffix_of(path, raw))
        return "raw";
    bool marked = skip_blanks(&r) && r.end - r.next > 1 && (*r.next == ':' || *r.next == '@') &&
                  g_ascii_isxdigit(r.next[1]) && !memchr(bytes, '\0', size);
    if (!marked && !has_suffix_of(path, hex))
        return NULL;
    return comes(&r, ":") ? "ihex" : "verilog";
}

bool image_is_meant(const char *path, const char *head, size_t size, const ImageOptions *options)
{
    return options->format || guess_format(path, head, size);
}

static bool read_image(Reader *r, const char *format)
{
    if (r->end - r->next > MAX_IMAGE_SIZE)
        return error_set(r->error, "%s is too large for an image; load the ELF file instead",
                         r->path);
    if (g_str_equal(format, "raw"))
        return add_bytes(r, 0, r->next, (size_t)(r->end - r->next));
    if (g_str_equal(format, "ihex") || g_str_equal(format, "verilog"))
        return (*format == 'i' ? read_intel : read_verilog)(r);
    return error_set(r->error, "--format takes raw, ihex or verilog, not '%s'", format);
}

static void piece_clear(void *piece)
{
    g_byte_array_unref(((ImagePiece *)piece)->bytes);
}

char *image_to_elf(const char *path, const char *bytes, size_t *size, const ImageOptions *options,
                   GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(ImagePiece));
    g_array_set_clear_func(pieces, piece_clear);
    Reader r = {path, bytes, bytes + *size, 1, options->address, NO_ENTRY, pieces, error};
    if (!read_image(&r, options->format ?: guess_format(path, bytes, *size) ?: "verilog"))
        return NULL;
    GuestAddr lowest = NO_ENTRY, highest = 0;
    for (guint i = 0; i < pieces->len; i++) {
        lowest = MIN(lowest, g_array_index(pieces, ImagePiece, i).address);
        highest = MAX(highest, g_array_index(pieces, ImagePiece, i).address);
    }
    GuestAddr entry = options->has_entry ? options->entry : r.entry != NO_ENTRY ? r.entry : lowest;
    if (pieces->len && options->xlen != 64 && MAX(highest, entry) > UINT32_MAX) {
        error_set(error, "%s has the address 0x%" PRIx64 ", which needs --xlen 64", path,
                  MAX(highest, entry));
        return NULL;
    }
    GByteArray *file = image_write_elf(options->xlen, entry, pieces);
    *size = file->len;
    return (char *)g_byte_array_free(file, FALSE);
}
