/* Guesses why a bare-metal program hangs: most often it was built for a board with devices. The
 * evidence is gathered only now, so that a run pays nothing for it. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/env/bare/board.h"
#include "emu/env/bare/startup.h"
#include "emu/loader/symbols.h"
#include "emu/machine/machine.h"

#define WFI ((uint32_t)0x10500073)

enum {
    MARGIN = 64 << 10, /* a heap or a stack may lie this near to what the program is known to own */
    MAX_DEVICE_WORDS = 16, /* a page with more words in use holds data */
    MAX_LISTED = 8,
    MAX_LOOP_LENGTH = 256,
    MAX_STORE_DISTANCE = 16, /* bytes of code from an HTIF command to the loop that follows it */
    PAGES_PER_QUERY = 4096,
};

typedef struct {
    GuestAddr addresses[MAX_LISTED];
    unsigned count;
} AddressList;

typedef struct {
    const Machine *machine;
    const Warp *warp; /* that hangs, */
    unsigned lane;    /* and one of its lanes */
    GuestAddr sp;
    AddressList written, polled;
    bool awaits_interrupt;
    GuestAddr last_store; /* of a word or more, in the loop or just before it; else 0 */
} Survey;

static bool is_near(GuestAddr address, GuestAddr start, uint64_t size)
{
    return address - start + MARGIN < size + (uint64_t)2 * MARGIN;
}

static bool belongs_to_program(const Survey *survey, GuestAddr address)
{
    const GArray *segments = survey->machine->program->segments;
    for (guint i = 0; i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        if (is_near(address, segment->address, segment->size) ||
            is_near(address, segment->load_address, segment->file_size))
            return true;
    }
    return is_near(address, survey->sp, 0) ||
           address + MARGIN >= memory_program_end(survey->machine->memory);
}

static void note(const Survey *survey, AddressList *list, GuestAddr address)
{
    for (unsigned i = 0; i < list->count; i++) {
        if (list->addresses[i] == address)
            return;
    }
    if (list->count < MAX_LISTED && !belongs_to_program(survey, address))
        list->addresses[list->count++] = address;
}

/* RAM starts as zeros, so any other word has been written. */
static void survey_page(Survey *survey, GuestAddr page)
{
    uint32_t words[GUEST_PAGE_SIZE / sizeof(uint32_t)];
    if (!memory_peek(survey->machine->memory, page, words, sizeof words))
        return;
    unsigned used = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        used += words[i] != 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words) && used <= MAX_DEVICE_WORDS; i++) {
        if (words[i])
            note(survey, &survey->written,
                 page + i * sizeof *words + (unsigned)__builtin_ctz(words[i]) / 8);
    }
}

/* The host knows which pages were ever touched. */
static void survey_range(Survey *survey, GuestAddr first, GuestAddr end)
{
    uint64_t host_page = (uint64_t)getpagesize(), step = PAGES_PER_QUERY * host_page;
    for (GuestAddr start = first & -host_page; start < end; start += step) {
        uint8_t touched[PAGES_PER_QUERY];
        uint64_t size = MIN(step, end - start);
        if (mincore(survey->machine->memory->flat + start, size, touched) != 0)
            continue;
        for (uint64_t offset = 0; offset < size; offset += GUEST_PAGE_SIZE) {
            if (touched[offset / host_page] & 1)
                survey_page(survey, start + offset);
        }
    }
}

/* Boards keep their devices in the first 4 GiB. */
static void survey_memory(Survey *survey)
{
    const GArray *regions = survey->machine->memory->regions;
    for (guint i = 0; i < regions->len; i++) {
        Region region = g_array_index(regions, Region, i);
        survey_range(survey, region.start, MIN(region.end, (GuestAddr)1 << 32));
    }
}

typedef struct {
    GuestAddr address;
    uint64_t bytes;
    unsigned size;
} Overwritten;

static void note_store(Survey *survey, const Cpu *cpu, const Instruction *instruction)
{
    if (instruction->access == ACCESS_WRITE && instruction->size >= sizeof(uint32_t))
        survey->last_store =
            survey->machine->target->debug->address(cpu, survey->lane, instruction);
}

static void survey_code_before(Survey *survey, GuestAddr pc)
{
    Instruction earlier;
    for (unsigned distance = 2; distance <= MAX_STORE_DISTANCE && !survey->last_store;
         distance += 2) {
        if (machine_decode(survey->machine, pc - distance, &earlier))
            note_store(survey, survey->warp->cpu, &earlier);
    }
}

static bool is_wfi(const Machine *machine, GuestAddr pc)
{
    uint32_t bits;
    return memory_peek(machine->memory, pc, &bits, sizeof bits) && bits == WFI;
}

/* Runs a copy of the lane round its loop to see what it reads, and undoes its stores. */
static void survey_loop(Survey *survey)
{
    const Machine *machine = survey->machine;
    const DebugTarget *debug = machine->target->debug;
    g_autoptr(GArray) undo = g_array_new(FALSE, FALSE, sizeof(Overwritten));
    Cpu *cpu = debug->copy(survey->warp->cpu);
    debug->isolate(cpu, survey->lane);
    for (unsigned i = 0; i < MAX_LOOP_LENGTH; i++) {
        Instruction next;
        GuestAddr pc = machine->target->active_path(cpu).pc;
        if (!machine_decode(machine, pc, &next) || next.synchronous)
            break;
        survey->awaits_interrupt |= is_wfi(machine, pc);
        note_store(survey, cpu, &next);
        Overwritten old = {debug->address(cpu, survey->lane, &next), 0, next.size};
        if (next.access)
            note(survey, next.access == ACCESS_READ ? &survey->polled : &survey->written,
                 old.address);
        if ((next.access & ACCESS_WRITE) &&
            memory_peek(machine->memory, old.address, &old.bytes, old.size))
            g_array_prepend_val(undo, old);
        if (!debug->dry_run(machine_engine(machine, survey->warp), cpu))
            break;
    }
    for (guint i = 0; i < undo->len; i++) {
        const Overwritten *old = &g_array_index(undo, Overwritten, i);
        memory_poke(machine->memory, old->address, &old->bytes, old->size);
    }
    machine->target->cpu_free(cpu);
}

static void describe_list(GString *text, const char *verb, const AddressList *list)
{
    if (!list->count)
        return;
    g_string_append_printf(text, "  the program %s ", verb);
    for (unsigned i = 0; i < list->count; i++)
        g_string_append_printf(text, "0x%" PRIx64 ", ", list->addresses[i]);
    g_string_append(text, "outside its own memory\n");
}

static bool has_symbols(const Program *program)
{
    SymbolWalk walk = symbols_walk(program->elf);
    return symbols_next(&walk);
}

static void explain_stripped(const Survey *survey, GString *text)
{
    g_string_append(text, "  if this is an HTIF program");
    if (survey->last_store && belongs_to_program(survey, survey->last_store))
        g_string_append_printf(text, ", and wrote a command to 0x%" PRIx64,
                               survey->last_store & -sizeof(uint64_t));
    g_string_append(text, ", run its ELF file with the symbols: a stripped file or an image has no "
                          "'tohost'\n");
}

static void explain_missing_exit(const Survey *survey, GuestAddr pc, GString *text)
{
    const Machine *machine = survey->machine;
    if (board_of(machine)->semihosted || machine->program->to_host)
        return;
    if (machine_is_main(machine, survey->warp) && startup_has_ended(machine, pc))
        g_string_append(text, "  main has returned to start-up code that does not exit; with "
                              "picolibc, link with --oslib=semihost --crt0=semihost\n");
    if (!has_symbols(machine->program))
        explain_stripped(survey, text);
}

void board_explain_hang(const Machine *machine, const Warp *warp, GString *text)
{
    const DebugTarget *debug = machine->target->debug;
    Survey survey = {.machine = machine, .warp = warp};
    Path path = machine->target->active_path(warp->cpu);
    if (path.lanes) {
        survey.lane = lanes_first(path.lanes);
        debug->read_register(survey.warp->cpu, survey.lane, debug->sp, &survey.sp);
        survey_loop(&survey);
        survey_code_before(&survey, path.pc);
    }
    survey_memory(&survey);
    describe_list(text, "wrote to", &survey.written);
    describe_list(text, "keeps reading", &survey.polled);
    if (survey.written.count || survey.polled.count)
        g_string_append(text, "  rvsimt has RAM there, and no devices such as a UART or a timer; "
                              "use semihosting, HTIF or ecall to print and to exit\n");
    if (survey.awaits_interrupt)
        g_string_append(text, "  the loop waits with wfi, and rvsimt has no interrupts\n");
    explain_missing_exit(&survey, path.pc, text);
}
