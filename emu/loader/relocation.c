/* Moves a module away from the addresses that it was linked for.
 *
 * There are two kinds. A position-independent file lists what the loader must fill in. A file from
 * rvsimt-cc --module is fully linked, and lists all that the linker has filled in (--emit-relocs);
 * of that, only the absolute addresses change. The distance is whole pages, so the low 12 bits of
 * an address stay as they are. */
#include "emu/loader/program.h"

#include <gelf.h>
#include <string.h>

#include "emu/base/error.h"

typedef struct {
    Program *program;
    uint64_t distance;
    GElf_Rela entry;
    GElf_Sym symbol;
    const char *symbol_name;
    GError **error;
} Relocation;

static bool refuse_damaged(const Relocation *r)
{
    return error_set(r->error, ERROR_PROGRAM, "%s has a corrupt relocation; build or copy it again",
                     r->program->path);
}

/* The file's bytes at the relocation's address, or NULL. The program owns them. */
static uint8_t *find_place(const Relocation *r, size_t size)
{
    const GArray *segments = r->program->segments;
    for (guint i = 0; i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        uint64_t offset = r->entry.r_offset - segment->address;
        if (offset < segment->file_size && size <= segment->file_size - offset)
            return (uint8_t *)segment->bytes + offset;
    }
    return NULL;
}

static bool store(const Relocation *r, size_t size, uint64_t value)
{
    uint8_t *place = find_place(r, size);
    return place ? memcpy(place, &value, size) != NULL : refuse_damaged(r);
}

static bool add(const Relocation *r, size_t size, uint64_t amount)
{
    const uint8_t *place = find_place(r, size);
    uint64_t value = 0;
    if (place)
        memcpy(&value, place, size);
    return store(r, size, value + amount);
}

/* How far the symbol moves: a number does not, nor does a weak symbol that nobody has defined. */
static uint64_t symbol_distance(const Relocation *r)
{
    return r->symbol.st_shndx == SHN_ABS || r->symbol.st_shndx == SHN_UNDEF ? 0 : r->distance;
}

static bool refuse_type(const Relocation *r)
{
    return error_set(r->error, ERROR_PROGRAM,
                     "%s has a relocation of type %u, which rvsimt cannot apply; build it with "
                     "rvsimt-cc --module, and without -fPIC",
                     r->program->path, (unsigned)GELF_R_TYPE(r->entry.r_info));
}

/* lui and auipc hold bits 31 to 12 of an address in those same bits of their own. */
static bool correct_linked(const Relocation *r)
{
    switch (GELF_R_TYPE(r->entry.r_info)) {
    case R_RISCV_32:
    case R_RISCV_HI20:
        return add(r, sizeof(uint32_t), symbol_distance(r));
    case R_RISCV_64:
        return add(r, sizeof(uint64_t), symbol_distance(r));
    case R_RISCV_PCREL_HI20:
        return add(r, sizeof(uint32_t), symbol_distance(r) - r->distance);
    case R_RISCV_RVC_LUI:
        return !symbol_distance(r) || refuse_type(r);
    case R_RISCV_GOT_HI20:
    case R_RISCV_TLS_GD_HI20:
        return refuse_type(r);
    default: /* relative to the PC, gp or tp; a difference; or the low bits */
        return true;
    }
}

static bool fill_in_dynamic(const Relocation *r)
{
    size_t word = r->program->xlen / 8;
    uint64_t value = r->symbol.st_value + (uint64_t)r->entry.r_addend;
    if (GELF_R_SYM(r->entry.r_info) && r->symbol.st_shndx == SHN_UNDEF &&
        GELF_ST_BIND(r->symbol.st_info) != STB_WEAK)
        return error_set(r->error, ERROR_PROGRAM,
                         "%s uses '%.200s' and does not define it; link that into it",
                         r->program->path, r->symbol_name ?: "");
    switch (GELF_R_TYPE(r->entry.r_info)) {
    case R_RISCV_NONE:
        return true;
    case R_RISCV_RELATIVE:
        return store(r, word, (uint64_t)r->entry.r_addend + r->distance);
    case R_RISCV_32:
        return store(r, sizeof(uint32_t), value + symbol_distance(r));
    case R_RISCV_64:
    case R_RISCV_JUMP_SLOT:
        return store(r, word, value + symbol_distance(r));
    case R_RISCV_TLS_TPREL32:
    case R_RISCV_TLS_TPREL64:
        return store(r, word, value);
    default:
        return refuse_type(r);
    }
}

static bool apply_section(Relocation r, Elf_Scn *section, const GElf_Shdr *header,
                          bool (*apply)(const Relocation *))
{
    Elf *elf = r.program->elf;
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    GElf_Shdr table_header = {0};
    gelf_getshdr(table, &table_header);
    Elf_Data *entries = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    if (!entries)
        return refuse_damaged(&r);
    for (int index = 0; gelf_getrela(entries, index, &r.entry); index++) {
        uint64_t number = GELF_R_SYM(r.entry.r_info);
        r.symbol = (GElf_Sym){0};
        if (number && (number > INT_MAX || !gelf_getsym(symbols, (int)number, &r.symbol)))
            return refuse_damaged(&r);
        r.symbol_name = elf_strptr(elf, table_header.sh_link, r.symbol.st_name);
        if (!apply(&r))
            return false;
    }
    return true;
}

/* The debugging sections are not loaded, and stay as they are: their readers add the load bias. */
static bool is_loaded(Elf *elf, size_t section)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(elf, section), &header) && header.sh_flags & SHF_ALLOC;
}

bool program_relocate(Program *program, uint64_t distance, GError **error)
{
    Relocation r = {.program = program, .distance = distance, .error = error};
    GElf_Ehdr file;
    gelf_getehdr(program->elf, &file);
    bool is_dynamic = file.e_type == ET_DYN;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            is_loaded(program->elf, is_dynamic ? elf_ndxscn(section) : header.sh_info) &&
            !apply_section(r, section, &header, is_dynamic ? fill_in_dynamic : correct_linked))
            return false;
    }
    program_shift(program, distance);
    return true;
}
