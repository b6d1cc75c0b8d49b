/* Turns an ELF file's headers into a Program, checking each as it goes. */
#include "emu/loader/program.h"

#include <inttypes.h>
#include <string.h>

#include "emu/base/abi.h"
#include "emu/base/error.h"
#include "emu/loader/elf_file.h"
#include "emu/loader/symbols.h"

/* No linker makes nearly so many. The limit bounds the work that a corrupt file can cause. */
enum { MAX_PROGRAM_HEADERS = 1024 };

static bool refuse_damaged(const Program *program, const char *symptom, GError **error)
{
    return error_set(error, ERROR_PROGRAM, "%s is truncated or corrupt: %s; build or copy it again",
                     program->path, symptom);
}

static bool in_file(const Program *program, uint64_t offset, uint64_t size)
{
    return size == 0 || (offset <= program->file_size && size <= program->file_size - offset);
}

static bool read_abi_version(Program *program, const char *field, size_t size, GError **error)
{
    uint32_t version;
    if (size < sizeof version)
        return refuse_damaged(program, "its rvsimt note has no version", error);
    memcpy(&version, field, sizeof version);
    if (version > RVSIMT_ABI_VERSION)
        return error_set(error, ERROR_PROGRAM,
                         "%s needs version %u of the guest ABI, and this rvsimt has version %u; "
                         "update rvsimt, or build the program again with this rvsimt-cc",
                         program->path, version, RVSIMT_ABI_VERSION);
    program->kind = PROGRAM_RVSIMT;
    return true;
}

static bool read_notes(Program *program, Elf_Data *notes, GError **error)
{
    GElf_Nhdr note;
    size_t offset = 0, name, field;
    while (notes && (offset = gelf_getnote(notes, offset, &note, &name, &field))) {
        const char *bytes = notes->d_buf;
        if (note.n_type == RVSIMT_NOTE_TYPE && note.n_namesz == sizeof RVSIMT_NOTE_OWNER &&
            memcmp(bytes + name, RVSIMT_NOTE_OWNER, note.n_namesz) == 0)
            return read_abi_version(program, bytes + field, note.n_descsz, error);
        if (note.n_type == NT_GNU_ABI_TAG && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(bytes + name, ELF_NOTE_GNU, note.n_namesz) == 0 &&
            program->kind == PROGRAM_BARE_METAL)
            program->kind = PROGRAM_LINUX;
    }
    return true;
}

/* A linker script may keep a note's section and give it no program header. */
static bool read_note_sections(Program *program, GError **error)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE &&
            !read_notes(program, elf_getdata(section, NULL), error))
            return false;
    }
    return true;
}

static bool read_note_segment(Program *program, const GElf_Phdr *header, GError **error)
{
    if (!in_file(program, header->p_offset, header->p_filesz))
        return refuse_damaged(program, "a note lies beyond its end", error);
    Elf_Data *notes =
        elf_getdata_rawchunk(program->elf, (int64_t)header->p_offset, header->p_filesz, ELF_T_NHDR);
    return read_notes(program, notes, error);
}

static unsigned permissions_from_flags(unsigned flags)
{
    unsigned permissions = (flags & PF_R ? ACCESS_READ : 0) | (flags & PF_X ? ACCESS_EXECUTE : 0) |
                           (flags & PF_W ? ACCESS_READ | ACCESS_WRITE : 0);
    return permissions ? permissions : ACCESS_ALL; /* riscv-tests' segments have no flags */
}

static bool read_segment(Program *program, const GElf_Phdr *header, GError **error)
{
    if (!in_file(program, header->p_offset, header->p_filesz))
        return refuse_damaged(program, "a segment lies beyond its end", error);
    if (header->p_filesz > header->p_memsz)
        return refuse_damaged(program, "a segment is smaller than its contents", error);
    if (header->p_memsz == 0)
        return true;

    Segment segment = {
        .address = header->p_vaddr,
        .load_address = header->p_paddr,
        .size = header->p_memsz,
        .file_size = header->p_filesz,
        .file_offset = header->p_offset,
        .permissions = permissions_from_flags(header->p_flags),
        .bytes = (const uint8_t *)program->file_bytes + (header->p_filesz ? header->p_offset : 0),
    };
    g_array_append_val(program->segments, segment);
    program->alignment = MAX(program->alignment, header->p_align);
    return true;
}

static bool read_interpreter(Program *program, const GElf_Phdr *header, GError **error)
{
    if (!header->p_filesz || !in_file(program, header->p_offset, header->p_filesz))
        return refuse_damaged(program, "the name of its dynamic loader lies beyond its end", error);
    g_free(program->interpreter);
    program->interpreter =
        g_strndup(program->file_bytes + header->p_offset, MIN(header->p_filesz, PATH_MAX));
    program->kind = PROGRAM_LINUX;
    return true;
}

static bool read_program_header(Program *program, int index, GError **error)
{
    GElf_Phdr header;
    if (!gelf_getphdr(program->elf, index, &header))
        return refuse_damaged(program, "its program headers cannot be read", error);
    switch (header.p_type) {
    case PT_LOAD:
        return read_segment(program, &header, error);
    case PT_NOTE:
        return read_note_segment(program, &header, error);
    case PT_TLS:
        program->tls =
            (TlsTemplate){header.p_vaddr, header.p_filesz, header.p_memsz, header.p_align};
        return true;
    case PT_INTERP:
        return read_interpreter(program, &header, error);
    case PT_GNU_STACK:
        program->has_executable_stack = header.p_flags & PF_X;
        return true;
    default:
        return true;
    }
}

static bool has_relocations(const Program *program)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            return true;
    }
    return false;
}

typedef enum { AS_PROGRAM, AS_MODULE, AS_LIBRARY } Use;

/* rvsimt-cc --module links an executable that has no entry point and keeps its relocations. */
static bool check_use(Program *program, const GElf_Ehdr *header, Use use, GError **error)
{
    bool is_module = header->e_entry == 0 && header->e_type == ET_EXEC && has_relocations(program);
    if (use == AS_MODULE) {
        program->kind = PROGRAM_RVSIMT;
        program->is_movable = is_module || header->e_type == ET_DYN;
    } else if (use == AS_LIBRARY) {
        program->kind = PROGRAM_LINUX;
        program->is_movable = header->e_type == ET_DYN;
    } else if (header->e_type == ET_DYN && header->e_entry == 0) {
        return error_set(error, ERROR_PROGRAM,
                         "%s is a shared library, not a program; link it without -shared",
                         program->path);
    } else if (is_module &&
               program_find_symbol(program, "__simt_kernel_return", &(GuestAddr){0}, NULL)) {
        return error_set(error, ERROR_PROGRAM,
                         "%s is a module, which has no main; load it with rvsimt_load_module, or "
                         "build it without --module",
                         program->path);
    }
    return true;
}

static bool read_headers(Program *program, Use use, GError **error)
{
    GElf_Ehdr header;
    if (!program->elf || !gelf_getehdr(program->elf, &header))
        return refuse_damaged(program, "its headers cannot be read", error);
    if (header.e_phnum > MAX_PROGRAM_HEADERS)
        return refuse_damaged(program, "it has too many program headers", error);
    if (!check_use(program, &header, use, error))
        return false;

    program->xlen = gelf_getclass(program->elf) == ELFCLASS32 ? 32 : 64;
    program->entry = header.e_entry;
    program->is_embedded = header.e_flags & EF_RISCV_RVE;
    program->header_count = header.e_phnum;
    for (int index = 0; index < header.e_phnum; index++) {
        if (!read_program_header(program, index, error))
            return false;
    }
    if (use == AS_MODULE && program->interpreter)
        return error_set(
            error, ERROR_PROGRAM,
            "%s is a dynamically linked program; build a module with rvsimt-cc --module",
            program->path);
    return read_note_sections(program, error);
}

static int compare_segments(const void *a, const void *b)
{
    const Segment *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

void program_shift(Program *program, uint64_t distance)
{
    GuestAddr *optional[] = {&program->global_pointer, &program->to_host, &program->from_host,
                             &program->headers};
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++)
        *optional[i] += *optional[i] ? distance : 0;
    program->load_bias += distance;
    program->entry += distance;
    program->tls.image += distance;
    program->start += distance;
    program->end += distance;
    for (guint index = 0; index < program->segments->len; index++) {
        Segment *segment = &g_array_index(program->segments, Segment, index);
        segment->address += distance;
        segment->load_address += distance;
    }
    for (guint index = 0; index < program->code->len; index++)
        g_array_index(program->code, CodeSegment, index).address += distance;
}

/* A position-independent program is linked at 0. Linux moves it, so that null pointers fault. */
static void choose_load_bias(Program *program)
{
    enum { BIAS = 4 << 20 }; /* a multiple of any usual alignment */
    GElf_Ehdr header;
    gelf_getehdr(program->elf, &header);
    if (header.e_type == ET_DYN && program->start < GUEST_PAGE_SIZE)
        program_shift(program, BIAS);
}

static void survey_segments(Program *program)
{
    g_array_sort(program->segments, compare_segments);
    for (guint index = 0; index < program->segments->len; index++) {
        Segment *segment = &g_array_index(program->segments, Segment, index);
        if (program->kind != PROGRAM_BARE_METAL)
            segment->load_address = segment->address;
        program->start = index ? program->start : segment->address;
        program->end = MAX(program->end, segment->address + segment->size);
        if (segment->file_size == 0)
            continue;
        program->end = MAX(program->end, segment->load_address + segment->file_size);
        if (segment->permissions & ACCESS_EXECUTE) {
            CodeSegment code = {segment->address, segment->file_size, segment->bytes};
            g_array_append_val(program->code, code);
        }
    }
}

static bool check_entry(const Program *program, GError **error)
{
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = &g_array_index(program->segments, Segment, index);
        bool inside = program->entry - segment->address < segment->file_size ||
                      program->entry - segment->load_address < segment->file_size;
        if (inside && (segment->permissions & ACCESS_EXECUTE) && program->entry % 2 == 0)
            return true;
    }
    return error_set(error, ERROR_PROGRAM,
                     "the entry point of %s, 0x%" PRIx64 ", is not an instruction of its code; "
                     "define _start in an executable section, or name the entry with -Wl,-e,SYMBOL",
                     program->path, program->entry);
}

/* With these bounds, no sum of a module's addresses and sizes can overflow. */
static bool check_extent(const Program *program, GError **error)
{
    enum { ADDRESS_BITS = 48, MAX_ALIGNMENT = 1 << 28 };
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = &g_array_index(program->segments, Segment, index);
        if ((segment->address | segment->size) >> ADDRESS_BITS)
            return refuse_damaged(program, "a segment lies beyond all memory", error);
    }
    if (program->alignment > MAX_ALIGNMENT || program->alignment & (program->alignment - 1))
        return refuse_damaged(program, "a segment has an impossible alignment", error);
    if ((program->tls.image_size | program->tls.size | program->tls.alignment) > UINT32_MAX)
        return refuse_damaged(program, "its thread-local storage is too large", error);
    return true;
}

static void read_symbols(Program *program)
{
    for (SymbolWalk walk = symbols_walk(program->elf); symbols_next(&walk);) {
        GuestAddr address = walk.symbol.st_value + program->load_bias;
        if (g_str_equal(walk.name, "__global_pointer$"))
            program->global_pointer = address;
        else if (g_str_equal(walk.name, "tohost"))
            program->to_host = address;
        else if (g_str_equal(walk.name, "fromhost"))
            program->from_host = address;
        program->has_semihosting |= g_str_equal(walk.name, "sys_semihost");
    }
}

/* The RISC-V attributes section holds the -march string, which tells of Zfinx and Zdinx. */
static void read_attributes(Program *program)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RISCV_ATTRIBUTES ||
            !header.sh_size || !in_file(program, header.sh_offset, header.sh_size))
            continue;
        const char *text = program->file_bytes + header.sh_offset;
        program->floats_in_integers = memmem(text, header.sh_size, "_zfinx", strlen("_zfinx"));
        program->doubles_in_integers = memmem(text, header.sh_size, "_zdinx", strlen("_zdinx"));
    }
}

static void find_loaded_headers(Program *program)
{
    GElf_Ehdr header;
    gelf_getehdr(program->elf, &header);
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = &g_array_index(program->segments, Segment, index);
        uint64_t offset = header.e_phoff - segment->file_offset;
        if (offset < segment->file_size)
            program->headers = segment->address + offset;
    }
}

/* Takes over the bytes. */
static Program *parse(const char *path, char *bytes, size_t size, Use use, GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->path = g_strdup(path);
    program->segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    program->code = g_array_new(FALSE, FALSE, sizeof(CodeSegment));
    program->file_bytes = bytes;
    program->file_size = size;
    program->alignment = GUEST_PAGE_SIZE;

    elf_version(EV_CURRENT);
    program->elf = elf_memory(program->file_bytes, program->file_size);
    if (!read_headers(program, use, error))
        return NULL;
    if (program->segments->len == 0) {
        error_set(error, ERROR_PROGRAM, "%s holds nothing to load; link it with some code",
                  program->path);
        return NULL;
    }
    survey_segments(program);
    if (use == AS_PROGRAM)
        choose_load_bias(program);
    if (!(use == AS_PROGRAM ? check_entry : check_extent)(program, error))
        return NULL;
    read_symbols(program);
    read_attributes(program);
    find_loaded_headers(program);
    if (program->kind == PROGRAM_BARE_METAL)
        program_guess_kind(program);
    return g_steal_pointer(&program);
}

Program *program_open(const char *path, const ImageOptions *image, GError **error)
{
    size_t size;
    char *bytes = elf_file_read(path, image ?: &(ImageOptions){0}, &size, error);
    return bytes ? parse(path, bytes, size, AS_PROGRAM, error) : NULL;
}

Program *program_from_bytes(const char *name, const void *bytes, size_t size,
                            const ImageOptions *image, GError **error)
{
    char *copy = elf_file_copy(name, bytes, image ?: &(ImageOptions){0}, &size, error);
    return copy ? parse(name, copy, size, AS_PROGRAM, error) : NULL;
}

Program *program_open_module(const char *path, GError **error)
{
    size_t size;
    char *bytes = elf_file_read(path, NULL, &size, error);
    return bytes ? parse(path, bytes, size, AS_MODULE, error) : NULL;
}

Program *program_module_from_bytes(const char *name, const void *bytes, size_t size, GError **error)
{
    char *copy = elf_file_copy(name, bytes, NULL, &size, error);
    return copy ? parse(name, copy, size, AS_MODULE, error) : NULL;
}

Program *program_open_library(const char *path, GError **error)
{
    size_t size;
    char *bytes = elf_file_read(path, NULL, &size, error);
    return bytes ? parse(path, bytes, size, AS_LIBRARY, error) : NULL;
}

void program_free(Program *program)
{
    if (!program)
        return;
    elf_end(program->elf);
    g_array_unref(program->code);
    g_array_unref(program->segments);
    g_free(program->file_bytes);
    g_free(program->interpreter);
    g_free(program->path);
    g_free(program);
}
