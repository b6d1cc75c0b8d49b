/* The target description, and the values of its registers: the processor's, then the SIMT ones. */
#include "gdb/control/inferior.h"

#define SIMT_FEATURE "org.rvsimt.simt"

static RegisterInfo simt_info(SimtRegister number, unsigned xlen)
{
    const RegisterInfo infos[] = {
        [SIMT_TID] = {"tid", SIMT_FEATURE, "int64", 64, .writable = false},
        [SIMT_BLOCK] = {"block", SIMT_FEATURE, "int64", 64, .writable = false},
        [SIMT_WARP] = {"warp", SIMT_FEATURE, "int32", 32, .writable = false},
        [SIMT_LANE] = {"lane", SIMT_FEATURE, "int32", 32, .writable = false},
        [SIMT_CPC] = {"cpc", SIMT_FEATURE, "code_ptr", xlen, .writable = false},
        [SIMT_EXEC] = {"exec", SIMT_FEATURE, "uint64", 64, .writable = false},
        [SIMT_ACTIVE] = {"active", SIMT_FEATURE, "int32", 32, .writable = false},
    };
    return infos[number];
}

static GArray *list_registers(const DebugTarget *debug, unsigned xlen)
{
    GArray *infos = g_array_new(FALSE, FALSE, sizeof(RegisterInfo));
    for (RegisterInfo info; debug->register_info(xlen, infos->len, &info);)
        g_array_append_val(infos, info);
    for (SimtRegister number = 0; number < SIMT_REGISTERS; number++) {
        RegisterInfo info = simt_info(number, xlen);
        g_array_append_val(infos, info);
    }
    return infos;
}

/* gdb ignores these attributes. */
static void append_for_lldb(GString *xml, const RegisterInfo *info)
{
    if (info->alias)
        g_string_append_printf(xml, " altname=\"%s\"", info->alias);
    if (info->role)
        g_string_append_printf(xml, " generic=\"%s\"", info->role);
    if (info->in_dwarf)
        g_string_append_printf(xml, " dwarf_regnum=\"%u\" ehframe_regnum=\"%u\"",
                               info->dwarf_number, info->dwarf_number);
}

/* With no OS ABI, gdb leaves stepping to the target. After a call it would restore the read-only
 * registers too, unless told not to. */
GdbRegisters registers_describe(const DebugTarget *debug, unsigned xlen)
{
    g_autoptr(GArray) infos = list_registers(debug, xlen);
    uint8_t *sizes = g_new(uint8_t, infos->len);
    GString *xml = g_string_new(NULL);
    g_string_printf(xml,
                    "<?xml version=\"1.0\"?>\n<!DOCTYPE target SYSTEM \"gdb-target.dtd\">\n"
                    "<target version=\"1.0\">\n<architecture>%s</architecture>\n"
                    "<osabi>none</osabi>\n",
                    debug->architecture(xlen));
    for (guint i = 0; i < infos->len; i++) {
        const RegisterInfo *info = &g_array_index(infos, RegisterInfo, i);
        if (i == 0 || !g_str_equal(info->feature, info[-1].feature))
            g_string_append_printf(xml, "%s<feature name=\"%s\">\n%s", i ? "</feature>\n" : "",
                                   info->feature, debug->feature_types(info->feature));
        g_string_append_printf(xml, "<reg name=\"%s\" bitsize=\"%u\" type=\"%s\" regnum=\"%u\"%s%s",
                               info->name, info->bits, info->type, i,
                               info->writable ? "" : " save-restore=\"no\"",
                               g_str_equal(info->feature, SIMT_FEATURE) ? " group=\"simt\"" : "");
        append_for_lldb(xml, info);
        g_string_append(xml, "/>\n");
        sizes[i] = (uint8_t)(info->bits / 8);
    }
    g_string_append(xml, "</feature>\n</target>\n");
    return (GdbRegisters){g_string_free(xml, FALSE),
                          infos->len,
                          sizes,
                          {debug->pc, debug->sp, debug->frame_pointer, debug->return_address}};
}

void registers_free(GdbRegisters *registers)
{
    g_free((char *)registers->description);
    g_free((uint8_t *)registers->sizes);
}

/* `who` gives the ids. `active` is the real warp's path. */
static uint64_t simt_value(SimtRegister number, const Preview *who, Path active)
{
    const uint64_t values[] = {
        [SIMT_TID] = who->thread - THREAD_ID_OFFSET,
        [SIMT_BLOCK] = who->block,
        [SIMT_WARP] = who->warp,
        [SIMT_LANE] = who->lane,
        [SIMT_CPC] = active.pc,
        [SIMT_EXEC] = active.lanes,
        [SIMT_ACTIVE] = active.lanes >> who->lane & 1,
    };
    return values[number];
}

static unsigned first_simt_register(const Inferior *inferior)
{
    return inferior->registers->count - SIMT_REGISTERS;
}

bool registers_read_lane(const Inferior *inferior, Lane lane, unsigned number, uint64_t *value)
{
    const Machine *machine = inferior->machine;
    const Warp *warp = lane.warp;
    if (number < first_simt_register(inferior))
        return inferior->debug->read_register(warp->cpu, lane.lane, number, value);
    if (number >= inferior->registers->count)
        return false;
    Preview who = {.thread = thread_of(machine, warp, lane.lane),
                   .block = warp->block->id,
                   .warp = warp->id,
                   .lane = lane.lane};
    *value = simt_value(number - first_simt_register(inferior), &who,
                        machine->target->active_path(edits_outside_calls(inferior, warp)));
    return true;
}

bool registers_read(const Inferior *inferior, GdbThread thread, unsigned number, uint64_t *value)
{
    const Preview *shown = thread_stand_in(inferior, thread);
    Lane lane = thread_find(inferior->machine, thread);
    bool is_simt = number >= first_simt_register(inferior);
    if (!shown || (is_simt && lane.warp))
        return lane.warp && registers_read_lane(inferior, lane, number, value);
    if (is_simt)
        *value = simt_value(number - first_simt_register(inferior), shown, (Path){0, 0});
    else if (number == inferior->debug->pc)
        *value = shown->pc;
    else
        return inferior->debug->read_register(shown->cpu, shown->lane, number, value);
    return true;
}
