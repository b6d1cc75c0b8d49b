#include "tools/offload/callers.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <unistd.h>

/* The default would look for separate debug files, and may ask a server for them. */
static int find_nothing(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                        const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                        const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                        GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

static Dwfl_Module *module_at(uint64_t address)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_nothing};
    static Dwfl *process;
    process = process ?: dwfl_begin(&callbacks);
    if (process && !dwfl_addrmodule(process, address)) {
        dwfl_report_begin(process);
        dwfl_linux_proc_report(process, getpid());
        dwfl_report_end(process, NULL, NULL);
    }
    return process ? dwfl_addrmodule(process, address) : NULL;
}

/* Code that two lines share has line 0. The nearest before it is one of them. */
static Dwarf_Line *row_with_line(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Line *row;
    for (int line = 0;
         (row = dwarf_getsrc_die(unit, address)) && !dwarf_lineno(row, &line) && !line; address--)
        dwarf_lineaddr(row, &address);
    return row;
}

/* clang writes no index of addresses, so each unit is asked. */
const char *caller_name(void *context G_GNUC_UNUSED, uint64_t return_address)
{
    Dwfl_Module *module = module_at(return_address - 1);
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; module && (unit = dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Addr call = return_address - 1 - bias;
        Dwarf_Line *row = dwarf_haspc(unit, call) > 0 ? row_with_line(unit, call) : NULL;
        const char *path = row ? dwarf_linesrc(row, NULL, NULL) : NULL, *own = dwarf_diename(unit);
        int line;
        if (!path || dwarf_lineno(row, &line))
            continue;
        g_autofree char *name =
            g_strdup_printf("%s:%d", own && g_str_has_suffix(path, own) ? own : path, line);
        return g_intern_string(name);
    }
    return NULL;
}
