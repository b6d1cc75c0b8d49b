#include "emu/loader/image.h"

#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/loader/layout.h"

#define NO_ENTRY UINT64_MAX

enum { MAX_IMAGE_SIZE = 1 << 28 };

typedef struct {
    const char *path, *next, *end;
    unsigned line;
    unsigned xlen; /* 0 for 32 */
    GuestAddr offset, entry;
    bool in_comment; /* the file has ended inside a block comment */
    Layout *layout;
    GError **error;
} Reader;

static bool refuse(const Reader *r, const char *problem)
{
    return error_set(r->error, ERROR_PROGRAM,
                     "%s:%u: %s; save the image again, or name its kind with --format", r->path,
                     r->line, problem);
}

static bool add_bytes(Reader *r, GuestAddr address, const void *bytes, size_t size)
{
    GuestAddr start, end;
    if (__builtin_add_overflow(address, r->offset, &start) ||
        __builtin_add_overflow(start, size, &end))
        return refuse(r, "the address is too large");
    layout_add(r->layout, start, bytes, size);
    return true;
}

static bool comes(const Reader *r, const char *text)
{
    return (size_t)(r->end - r->next) >= strlen(text) && memcmp(r->next, text, strlen(text)) == 0;
}

/* A line ends in LF, CRLF or CR. */
static void advance(Reader *r)
{
    r->line += comes(r, "\n") || (comes(r, "\r") && !comes(r, "\r\n"));
    r->next++;
}

static void skip_line(Reader *r)
{
    for (unsigned line = r->line; r->next < r->end && r->line == line;)
        advance(r);
}

static void skip_block_comment(Reader *r)
{
    for (r->next += strlen("/*"); r->next < r->end && !comes(r, "*/");)
        advance(r);
    r->in_comment = r->next == r->end;
    r->next += r->in_comment ? 0 : strlen("*/");
}

/* Returns whether anything follows the white space and the comments. */
static bool skip_blanks(Reader *r)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf", dos_end_of_file[] = "\x1a";
    while (r->next < r->end) {
        if (comes(r, "//") || comes(r, "#") || comes(r, ";")) {
            skip_line(r);
        } else if (comes(r, "/*")) {
            skip_block_comment(r);
        } else if (comes(r, byte_order_mark)) {
            r->next += strlen(byte_order_mark);
        } else if (g_ascii_isspace(*r->next) || comes(r, dos_end_of_file)) {
            advance(r);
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

typedef struct {
    GuestAddr address;
    bool is_segment; /* if so, offsets wrap round after 64 KiB */
} Base;

static bool add_record(Reader *r, Base base, const uint8_t *record)
{
    uint64_t offset = big_endian(record + ADDRESS), size = record[COUNT];
    uint64_t first = base.is_segment ? MIN(size, UINT16_MAX + 1 - offset) : size;
    return add_bytes(r, base.address + offset, record + PAYLOAD, first) &&
           add_bytes(r, base.address, record + PAYLOAD + first, size - first);
}

/* For a record that sets the base or the entry point. */
static bool note_address(Reader *r, Base *base, const uint8_t *record)
{
    unsigned type = record[TYPE];
    bool is_base = type == SEGMENT_BASE || type == LINEAR_BASE, is_segment = type <= SEGMENT_START;
    GuestAddr upper = big_endian(record + PAYLOAD) << (is_segment ? 4 : 16);
    if (type > LINEAR_START)
        return refuse(r, "there is no such type of record");
    if (record[COUNT] != (is_base ? 2 : 4))
        return refuse(r, "the record has the wrong length for its type");
    if (is_base)
        *base = (Base){upper, is_segment};
    else
        r->entry = r->offset + upper + big_endian(record + PAYLOAD + 2);
    return true;
}

static bool read_intel(Reader *r)
{
    Base base = {0};
    while (skip_blanks(r)) {
        uint8_t record[RECORD_SIZE] = {0};
        if (!read_record(r, record))
            return false;
        if (record[TYPE] == END)
            return !skip_blanks(r) || !comes(r, ":") ||
                   refuse(r, "this record comes after the end record, as when files are joined");
        if (!(record[TYPE] == DATA ? add_record(r, base, record) : note_address(r, &base, record)))
            return false;
    }
    return refuse(r, "the image is truncated: it has no end record");
}

/* ---- Verilog hex ---- */

/* As for $readmemh, an @address counts words and not bytes. The number of digits in the first word
 * gives the size of all. */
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
        GuestAddr address;
        if (__builtin_mul_overflow(index++, size, &address))
            return refuse(r, "the address is too large");
        if (!add_bytes(r, address, &word, size))
            return false;
    }
    return !r->in_comment || refuse(r, "the file ends within a comment");
}

/* ---- Vortex's kernels ---- */

/* The image follows its first and last address. What it leaves out of that range is zero. */
static bool read_vxbin(Reader *r, const ImageOptions *options)
{
    uint64_t range[2] = {0}, size = (uint64_t)(r->end - r->next);
    memcpy(range, r->next, MIN(size, sizeof range));
    if (!options->is_for_vortex)
        return error_set(r->error, ERROR_PROGRAM,
                         "%s is a kernel for the Vortex GPU; run it with --machine vortex",
                         r->path);
    if (size <= sizeof range || range[1] < range[0] || size - sizeof range > range[1] - range[0])
        return error_set(r->error, ERROR_PROGRAM,
                         "%s is corrupt: its image does not fit the addresses in its header; make "
                         "it again with Vortex's vxbin.py",
                         r->path);
    r->xlen = r->xlen ?: range[0] > UINT32_MAX ? 64 : 32;
    return add_bytes(r, range[0], r->next + sizeof range, size - sizeof range);
}

/* ---- All formats ---- */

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
    if (has_suffix_of(path, (const char *const[]){".vxbin", NULL}))
        return "vxbin";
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

static bool read_image(Reader *r, const char *format, const ImageOptions *options)
{
    static const GuestAddr vortex_start = 0x80000000;
    if (r->end - r->next > MAX_IMAGE_SIZE)
        return error_set(r->error, ERROR_PROGRAM,
                         "%s is too large for an image; load the ELF file instead", r->path);
    if (g_str_equal(format, "raw"))
        return add_bytes(r, options->is_for_vortex && !r->offset ? vortex_start : 0, r->next,
                         (size_t)(r->end - r->next));
    if (g_str_equal(format, "vxbin"))
        return read_vxbin(r, options);
    if (!g_str_equal(format, "ihex") && !g_str_equal(format, "verilog"))
        return error_set(r->error, ERROR_OPTION,
                         "--format takes raw, ihex, verilog or vxbin, not '%s'", format);
    if (comes(r, "\xff\xfe") || comes(r, "\xfe\xff"))
        return error_set(r->error, ERROR_PROGRAM, "%s is UTF-16 text; save it as ASCII or UTF-8",
                         r->path);
    return (*format == 'i' ? read_intel : read_verilog)(r);
}

static GByteArray *write_elf(const Reader *r, const ImageOptions *options)
{
    g_autoptr(GArray) pieces = layout_pieces(r->layout);
    if (!pieces) {
        error_set(r->error, ERROR_PROGRAM,
                  "%s is in too many distant pieces; load the ELF file instead", r->path);
        return NULL;
    }
    GuestAddr lowest = pieces->len ? g_array_index(pieces, ImagePiece, 0).address : 0;
    GuestAddr highest =
        pieces->len ? g_array_index(pieces, ImagePiece, pieces->len - 1).address : 0;
    GuestAddr entry = options->has_entry     ? options->entry
                      : r->entry != NO_ENTRY ? r->entry
                                             : lowest;
    if (r->xlen != 64 && MAX(highest, entry) > UINT32_MAX) {
        error_set(r->error, ERROR_PROGRAM,
                  "%s has the address 0x%" PRIx64 ", which needs --xlen 64", r->path,
                  MAX(highest, entry));
        return NULL;
    }
    return image_write_elf(r->xlen, entry, pieces);
}

char *image_to_elf(const char *path, const char *bytes, size_t *size, const ImageOptions *options,
                   GError **error)
{
    g_autoptr(Layout) layout = layout_new();
    Reader r = {.path = path,
                .next = bytes,
                .end = bytes + *size,
                .line = 1,
                .xlen = options->xlen ?: options->usual_xlen,
                .offset = options->address,
                .entry = NO_ENTRY,
                .layout = layout,
                .error = error};
    const char *format = options->format ?: guess_format(path, bytes, *size) ?: "verilog";
    GByteArray *file = read_image(&r, format, options) ? write_elf(&r, options) : NULL;
    if (!file)
        return NULL;
    *size = file->len;
    return (char *)g_byte_array_free(file, FALSE);
}
