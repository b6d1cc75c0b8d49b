#include "emu/observe/trace.h"

#include <inttypes.h>

#include "emu/base/text.h"

struct Trace {
    Machine *machine;
    Observer observer;
    FILE *file;
    Probe probe;
    GString *line;
    GHashTable *texts;     /* by PC: the disassembly and source line, which take long to find */
    uint64_t code_version; /* the memory's version when they were made */
};

void trace_describe_issue(GString *line, const Machine *machine, const Warp *warp, Path path)
{
    char name[24] = "main", columns[48];
    if (!machine_is_main(machine, warp))
        snprintf(name, sizeof name, "%" PRIu64, warp_number(warp));
    snprintf(columns, sizeof columns, "%s %0*" PRIx64 " ", name, (int)machine->isa.xlen / 4,
             path.pc);
    g_string_append(line, columns);
    text_append_mask(line, path.lanes, machine_width(machine, warp));
}

char *trace_describe_instruction(const Machine *machine, GuestAddr pc)
{
    g_autoptr(GString) insn = g_string_new(NULL);
    machine->target->disassemble(machine->memory, machine->isa.xlen, pc, insn);
    return g_strdup_printf("  %-28s  # %s\n", insn->str,
                           debuginfo_location(machine->debug_info, pc));
}

static const char *text_at(Trace *trace, GuestAddr pc)
{
    const Machine *machine = trace->machine;
    if (trace->code_version != machine->memory->version) {
        g_hash_table_remove_all(trace->texts);
        trace->code_version = machine->memory->version;
    }
    char *text = g_hash_table_lookup(trace->texts, GSIZE_TO_POINTER(pc));
    if (!text) {
        text = trace_describe_instruction(machine, pc);
        g_hash_table_insert(trace->texts, GSIZE_TO_POINTER(pc), text);
    }
    return text;
}

static ProbeVerdict write_line(void *context, GuestAddr pc, LaneMask lanes)
{
    Trace *trace = context;
    const Machine *machine = trace->machine;
    if (host_is_replaying(machine->host))
        return PROBE_CONTINUE;
    trace_describe_issue(g_string_truncate(trace->line, 0), machine, machine->current,
                         (Path){pc, lanes});
    g_string_append(trace->line, text_at(trace, pc));
    fwrite(trace->line->str, 1, trace->line->len, trace->file);
    return PROBE_CONTINUE;
}

Trace *trace_new(Machine *machine, FILE *file)
{
    Trace *trace = g_new0(Trace, 1);
    trace->machine = machine;
    trace->file = file;
    trace->probe = (Probe){.hit = write_line, .context = trace, .classes = PROBE_ANY};
    trace->line = g_string_new(NULL);
    trace->texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    machine_add_observer(machine, &trace->observer);
    probes_add(&machine->probes, &trace->probe);
    return trace;
}

void trace_free(Trace *trace)
{
    g_string_free(trace->line, TRUE);
    g_hash_table_unref(trace->texts);
    g_free(trace);
}
