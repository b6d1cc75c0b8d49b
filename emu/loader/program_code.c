/* Tells where a program has code and symbols, and reads its bytes without loading it. */
#include "emu/loader/program.h"

#include <gelf.h>
#include <string.h>

#include "emu/loader/symbols.h"

bool program_holds_code(const Program *program, GuestAddr address)
{
    for (guint index = 0; index < program->code->len; index++) {
        const CodeSegment *code = &g_array_index(program->code, CodeSegment, index);
        if (address - code->address < code->size)
            return true;
    }
    return false;
}

/* Sets *inside to whether an address lies among constants: in a section of them, or in the file's
 * headers, which the linker loads below the first section. If so, returns where they end; otherwise
 * where the next ones start, or UINT64_MAX. */
static GuestAddr constants_boundary(const Program *program, GuestAddr address, bool *inside)
{
    GuestAddr next = UINT64_MAX, first = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(program->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            (header.sh_flags & SHF_TLS) || !header.sh_size)
            continue;
        header.sh_addr += program->load_bias;
        first = MIN(first, header.sh_addr);
        if (header.sh_flags & SHF_EXECINSTR)
            continue;
        if ((*inside = address - header.sh_addr < header.sh_size))
            return MAX(header.sh_addr + header.sh_size, address + 1);
        next = header.sh_addr > address ? MIN(next, header.sh_addr) : next;
    }
    *inside = first != UINT64_MAX && address < first;
    return *inside ? first : next;
}

bool program_holds_instruction(const Program *program, GuestAddr address)
{
    bool is_constant;
    constants_boundary(program, address, &is_constant);
    return !is_constant && program_holds_code(program, address);
}

GArray *program_instructions(const Program *program)
{
    enum { MAX_PIECES = 256 }; /* each takes a pass over the sections */
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(CodeSegment));
    for (guint i = 0, budget = MAX_PIECES; i < program->code->len; i++) {
        for (CodeSegment rest = g_array_index(program->code, CodeSegment, i); rest.size && budget;
             budget--) {
            bool is_constant;
            uint64_t size = MIN(
                constants_boundary(program, rest.address, &is_constant) - rest.address, rest.size);
            if (!is_constant)
                g_array_append_vals(pieces, &(CodeSegment){rest.address, size, rest.bytes}, 1);
            rest = (CodeSegment){rest.address + size, rest.size - size, rest.bytes + size};
        }
    }
    return pieces;
}

bool program_read(const Program *program, GuestAddr address, void *to, size_t size)
{
    for (guint i = 0; i < program->segments->len; i++) {
        const Segment *segment = &g_array_index(program->segments, Segment, i);
        uint64_t offset = address - segment->address;
        if (offset < segment->file_size && size <= segment->file_size - offset)
            return memcpy(to, segment->bytes + offset, size);
    }
    return false;
}

bool program_find_symbol(const Program *program, const char *name, GuestAddr *address,
                         uint64_t *size)
{
    bool found = false;
    for (SymbolWalk walk = symbols_walk(program->elf); symbols_next(&walk);) {
        const GElf_Sym *symbol = &walk.symbol;
        unsigned type = GELF_ST_TYPE(symbol->st_info);
        if (!g_str_equal(walk.name, name) || type == STT_FILE || type == STT_TLS ||
            (found && GELF_ST_BIND(symbol->st_info) == STB_LOCAL))
            continue;
        *address = symbol->st_value + (symbol->st_shndx == SHN_ABS ? 0 : program->load_bias);
        if (size)
            *size = symbol->st_size;
        found = true;
    }
    return found;
}
