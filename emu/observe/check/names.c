/* What a programmer would call a place in memory. */
#include <inttypes.h>

#include "emu/base/text.h"
#include "emu/diagnostics/describe.h"
#include "emu/loader/symbols.h"
#include "emu/observe/check/checker.h"

/* `words` are the variable's name, and the stride of each dimension. */
static void append_element(GString *name, char **words, int64_t byte)
{
    g_autofree char *variable = text_printable(*words);
    g_string_append(name, variable);
    for (int64_t stride; *++words && (stride = g_ascii_strtoll(*words, NULL, 10)) > 0;) {
        int64_t index = byte / stride - (byte % stride < 0);
        g_string_append_printf(name, "[%" PRId64 "]", index);
        byte -= index * stride;
    }
}

/* By the symbols that name_shared_variable leaves, in tools/lower. */
bool names_of_shared(Checker *checker, GuestAddr inside, int64_t further, GString *name)
{
    const Machine *machine = checker->machine;
    const Warp *warp = machine->current;
    GuestAddr entry = warp->block->kernel->entry;
    const Listing *listing = code_listing(checker, entry);
    if (!listing || !warp->live)
        return false;
    g_autofree char *prefix = g_strconcat(
        "__rvsimt_shared ", debuginfo_symbol(machine->debug_info, entry) ?: "", " ", NULL);
    GuestAddr gp = checker_read_register(checker, lanes_first(warp->live),
                                         machine->target->debug->global_pointer);
    for (SymbolWalk walk = symbols_walk(listing->program->elf); symbols_next(&walk);) {
        if (!g_str_has_prefix(walk.name, prefix))
            continue;
        g_auto(GStrv) words = g_strsplit(walk.name + strlen(prefix), " ", 0);
        uint64_t offset = inside - (gp - g_ascii_strtoull(words[0] ?: "", NULL, 10));
        if (g_strv_length(words) > 1 && offset < walk.symbol.st_value) {
            append_element(name, words + 1, (int64_t)offset + further);
            return true;
        }
    }
    return false;
}

static bool name_member(Checker *checker, GuestAddr pc, uint64_t offset, GString *name)
{
    const Listing *listing = code_listing(checker, pc);
    return listing && locals_name_shared(listing->locals, pc, offset, name);
}

static void name_shared(Checker *checker, GuestAddr address, GString *name)
{
    const Machine *machine = checker->machine;
    const Warp *warp = machine->current;
    uint64_t offset = address - residency_shared_address(machine, warp->block->slot);
    if (names_of_shared(checker, address, 0, name) ||
        name_member(checker, machine->target->active_path(warp->cpu).pc, offset, name) ||
        name_member(checker, warp->block->kernel->entry, offset, name))
        g_string_append(name, ", in shared memory");
    else
        g_string_printf(name, "shared memory, byte %" PRId64 " of %u", (int64_t)offset,
                        machine->residency.shared_size);
}

char *names_in_allocation(const Checker *checker, const Allocation *block, GuestAddr address)
{
    const Machine *machine = checker->machine;
    g_autofree char *hosts_line = describe_caller(machine, block->caller);
    g_autofree char *owner =
        hosts_line ? g_strdup_printf("%s %s", machine->config.dialect->before_owner, hosts_line)
        : !block->allocated.what
            ? g_strdup("that the host allocated")
            : g_strdup_printf("allocated at %s",
                              debuginfo_location(machine->debug_info, block->allocated.pc));
    return g_strdup_printf("byte %" PRId64 " of the %" PRIu64 " %s",
                           (int64_t)(address - block->start), block->size, owner);
}

char *names_of_place(Checker *checker, GuestAddr address)
{
    const Machine *machine = checker->machine;
    const Allocation *block = allocations_near(checker, address);
    if (block)
        return names_in_allocation(checker, block, address);
    GString *name = g_string_new(NULL);
    if (address - memory_shared_start(machine->memory) < MEMORY_SHARED_SPAN)
        name_shared(checker, address, name);
    else if (!debuginfo_variable(machine->debug_info, address, name))
        g_string_printf(name, "0x%" PRIx64 "%s", address,
                        address >= memory_stacks_start(machine->memory) ? ", on a thread's stack"
                        : address >= memory_program_end(machine->memory)
                            ? ", on the main thread's stack"
                            : "");
    return g_string_free(name, FALSE);
}
