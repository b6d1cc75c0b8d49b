/* Puts a program's segments into guest memory. */
#include "emu/loader/program.h"

#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/memory/pages.h"
#include "emu/memory/space.h"

static const Segment *segment_at(const Program *program, guint index)
{
    return &g_array_index(program->segments, Segment, index);
}

static bool check_fit(const Program *program, const Memory *memory, GuestAddr start, uint64_t size,
                      GError **error)
{
    GuestAddr limit = memory_program_end(memory);
    if (size == 0 || (start <= limit && size <= limit - start))
        return true;
    return error_set(
        error, ERROR_PROGRAM,
        "%s does not fit in memory: it has a segment of %" PRIu64 " bytes at 0x%" PRIx64
        ", and a program must end below 0x%" PRIx64 "; link it lower or make its arrays smaller%s",
        program->path, size, start, limit, program->xlen == 32 ? ", or build it for RV64" : "");
}

static bool map(Memory *memory, GuestAddr start, GuestAddr end, unsigned permissions,
                GError **error)
{
    return memory_map(memory, start, end - start, permissions) ||
           space_refuse(error, "the program's code and data");
}

static bool uses_first_page(const Program *program)
{
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = segment_at(program, index);
        if (segment->address < GUEST_PAGE_SIZE ||
            (segment->file_size && segment->load_address < GUEST_PAGE_SIZE))
            return true;
    }
    return false;
}

static bool map_ram(const Program *program, Memory *memory, GError **error)
{
    GuestAddr start = uses_first_page(program) ? 0 : GUEST_PAGE_SIZE;
    return memory_reserve(memory, start, memory_shared_start(memory) - start, ACCESS_ALL) ||
           space_refuse(error, "the program's RAM");
}

/* Each segment is widened to whole pages, but not into a neighbour or into page 0. Then data, bss
 * and the heap have no gaps between them, and form one region. */
static bool map_segments(const Program *program, Memory *memory, GError **error)
{
    GuestAddr taken = GUEST_PAGE_SIZE;
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = segment_at(program, index);
        GuestAddr start = segment->address, end = start + segment->size;
        bool last = index + 1 == program->segments->len;
        GuestAddr next = last ? memory->size : segment_at(program, index + 1)->address;

        start = MIN(start, MAX(page_floor(start), taken));
        end = MAX(end, MIN(page_ceiling(end), next));
        if (!map(memory, start, end, segment->permissions, error))
            return false;
        taken = MAX(taken, end);
    }
    return true;
}

/* A bare-metal segment may be stored at one address and run at another, as with data in ROM. It is
 * written to both, so the program works whether or not its start-up code copies it. The stored
 * copies are written last, so that they stay intact where the two overlap. */
static void fill_segments(const Program *program, Memory *memory)
{
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = segment_at(program, index);
        if (segment->address != segment->load_address)
            memory_poke(memory, segment->address, segment->bytes, segment->file_size);
    }
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = segment_at(program, index);
        memory_poke(memory, segment->load_address, segment->bytes, segment->file_size);
    }
}

bool program_load(const Program *program, Memory *memory, GError **error)
{
    for (guint index = 0; index < program->segments->len; index++) {
        const Segment *segment = segment_at(program, index);
        if (!check_fit(program, memory, segment->address, segment->size, error) ||
            !check_fit(program, memory, segment->load_address, segment->file_size, error))
            return false;
    }
    bool mapped = program->kind == PROGRAM_BARE_METAL ? map_ram(program, memory, error)
                                                      : map_segments(program, memory, error);
    if (!mapped)
        return false;
    fill_segments(program, memory);
    return !memory->exhausted || space_refuse(error, "the program's code and data");
}
