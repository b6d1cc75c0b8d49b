/* gdb's `monitor` commands. The Python commands are built on them. */
#include <inttypes.h>

#include "emu/base/text.h"
#include "emu/diagnostics/describe.h"
#include "gdb/control/inferior.h"
#include "gdb/protocol/scanner.h"

typedef void MonitorCommand(Inferior *inferior, const char *argument, GString *reply);

static void describe_warp_row(GString *reply, const Inferior *inferior, const Warp *warp)
{
    const Machine *machine = inferior->machine;
    Path paths[MAX_LANES];
    unsigned runnable = machine->target->runnable_paths(warp->cpu, paths);
    if (!runnable)
        machine->target->parked_paths(warp->cpu, paths);
    const char *state = !runnable                    ? (warp->at_barrier ? "barrier" : "waiting")
                        : paths->lanes == warp->live ? "converged"
                                                     : "diverged";
    g_string_append_printf(reply, "%c %-6" PRIu64 " %-6u %-5u %-9s ",
                           warp == thread_focused_warp(inferior) ? '*' : ' ', warp_number(warp),
                           warp->block->id, warp->id, state);
    text_append_mask(reply, runnable ? paths->lanes : 0, machine->config.lanes);
    g_string_append_c(reply, ' ');
    describe_address(reply, machine, paths->pc);
    g_string_append_printf(reply, " %s\n",
                           debuginfo_location(machine->debug_info, paths->pc - !runnable));
}

static void show_warps(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    const Machine *machine = inferior->machine;
    if (!machine_in_launch(machine)) {
        g_string_append(reply, "No kernel is running, so there are no warps.\n");
        return;
    }
    g_string_append_printf(reply, "  Number Block  Warp  State     %-*s CPC        Line\n",
                           (int)machine->config.lanes, "Mask");
    FOR_EACH_WARP (warp, machine) {
        if (warp->live)
            describe_warp_row(reply, inferior, warp);
    }
}

static void show_kernels(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    launch_view_kernels(inferior->machine, reply);
}

static void show_blocks(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    launch_view_blocks(inferior->machine, thread_focused_warp(inferior), reply);
}

/* Writes a heading, or why there is no warp. */
static const Warp *introduce_warp(const Inferior *inferior, GString *reply)
{
    const Warp *warp = thread_focused_warp(inferior);
    if (!warp)
        g_string_append(reply, "This warp has ended. Choose another, or continue.\n");
    else if (machine_is_main(inferior->machine, warp))
        g_string_append(reply, "The main thread:\n");
    else
        g_string_append_printf(reply, "Block %u, warp %u, under %s:\n", warp->block->id, warp->id,
                               inferior->machine->config.mechanism);
    return warp;
}

static void show_paths(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    const Warp *warp = introduce_warp(inferior, reply);
    if (warp)
        describe_paths(reply, inferior->machine, warp);
}

static void describe_lanes(GString *reply, LaneMask lanes)
{
    g_autoptr(GString) ranges = g_string_new(NULL);
    for (LaneMask left = lanes, run; left; left &= ~run) {
        run = lanes_first_run(left);
        g_string_append_printf(ranges, "%s%u", ranges->len ? "," : "", lanes_first(run));
        if (lanes_count(run) > 1)
            g_string_append_printf(ranges, "-%u", lanes_last(run));
    }
    g_string_append_printf(reply, "  %s %-12s ", lanes_count(lanes) > 1 ? "lanes" : "lane ",
                           ranges->str);
}

static void describe_lanes_row(GString *reply, const Machine *machine, const PathState *state)
{
    describe_lanes(reply, state->path.lanes);
    describe_path_state(reply, machine, state);
}

static void show_lanes(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    const Warp *warp = introduce_warp(inferior, reply);
    if (!warp)
        return;
    describe_each_path(inferior->machine, warp, describe_lanes_row, reply);
    unsigned started = warp->block->kernel->block_size - warp_thread_id(warp, 0);
    LaneMask exited =
        lanes_below(MIN(started, machine_width(inferior->machine, warp))) & ~warp->live;
    if (exited) {
        describe_lanes(reply, exited);
        g_string_append(reply, "exited\n");
    }
}

static void step_warp(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    if (inferior->edits.calls)
        g_string_append(reply, "A function that gdb called runs alone. Leave it first.\n");
    else
        warp_step(inferior, reply);
}

static void set_focus(Inferior *inferior, const char *argument, GString *reply)
{
    gint64 tid;
    bool valid = g_ascii_string_to_signed(argument, 10, -1, UINT32_MAX, &tid, NULL);
    if (!valid || !thread_exists(inferior, (GdbThread)(tid + THREAD_ID_OFFSET))) {
        g_string_append(reply, "There is no such thread: it has exited, or its block has yet to "
                               "start. A breakpoint with a condition on $tid can wait for it.\n");
        return;
    }
    inferior->focus = (GdbThread)(tid + THREAD_ID_OFFSET);
    thread_reveal(inferior, inferior->focus);
}

static void show_or_limit_history(Inferior *inferior, const char *argument, GString *reply)
{
    g_autoptr(GError) error = NULL;
    guint64 mib;
    if (*argument && history_in_past(inferior->history)) {
        g_string_append(reply, "Continue to the present before you set the limit.\n");
        return;
    }
    if (*argument && (!g_ascii_string_to_unsigned(argument, 10, 0, HISTORY_MAX_MIB, &mib, &error) ||
                      !history_set_limit(inferior->history, mib << 20, &error))) {
        g_string_append_printf(reply, "Cannot set the limit: %s.\n", error->message);
        return;
    }
    HistoryExtent extent = history_extent(inferior->history);
    g_string_append_printf(reply,
                           "At instruction %" PRIu64 "; history reaches from %" PRIu64
                           " to %" PRIu64 ", in %u snapshots and %.1f of %" PRIu64 " MiB.\n",
                           history_now(inferior->history), extent.first, extent.last,
                           extent.snapshots, (double)extent.size / (1 << 20), extent.limit >> 20);
}

static bool parse_switch(const char *argument, bool *on, GString *reply)
{
    *on = g_str_equal(argument, "all");
    if (!*on && !g_str_equal(argument, "one"))
        g_string_append(reply, "Say 'all' or 'one'.\n");
    return reply->len == 0;
}

static void offer_mates(Inferior *inferior, const char *argument, GString *reply)
{
    bool all;
    if (parse_switch(argument, &all, reply))
        g_string_append_printf(reply, "%u more lanes %s\n", inferior_waive(inferior, !all),
                               all ? "will be reported here" : "will pass unreported");
}

static void offer_watchers(Inferior *inferior, const char *argument, GString *reply)
{
    bool all;
    if (parse_switch(argument, &all, reply))
        inferior->points.every_watcher = all;
}

static void enter_launch(Inferior *inferior, const char *argument, GString *reply)
{
    inferior->catches.enters_launch = g_str_equal(argument, "on");
    if (!inferior->catches.enters_launch && !g_str_equal(argument, "off"))
        g_string_append(reply, "Say 'on' or 'off'.\n");
}

static void show_caught(Inferior *inferior, const char *argument G_GNUC_UNUSED, GString *reply)
{
    g_string_append(reply, catches_stopped_for_nan(inferior) ? "nan\n" : "no nan\n");
}

static void set_condition(Inferior *inferior, const char *argument, GString *reply)
{
    Scanner scanner = {argument, argument + strlen(argument)};
    g_autoptr(GByteArray) code = g_byte_array_new();
    uint64_t pc;
    if (!*argument) {
        g_hash_table_remove_all(inferior->points.own_conditions);
        return;
    }
    if (scan_number(&scanner, &pc) && scan_text(&scanner, " "))
        scan_hex_bytes(&scanner, code);
    if (code->len && scan_end(&scanner))
        points_add_own_condition(&inferior->points, pc, g_bytes_new(code->data, code->len));
    else
        g_string_append(reply, "Give an address and bytecode, both in hex.\n");
}

static void show_thread_locals(Inferior *inferior, const char *argument, GString *reply)
{
    thread_locals_list(inferior->machine, g_ascii_strtoull(argument, NULL, 16), reply);
}

static MonitorCommand show_help;

static const struct {
    const char *name, *argument, *help;
    MonitorCommand *handle_command;
} commands[] = {
    {"kernels", "", "the kernels launched so far", show_kernels},
    {"blocks", "", "a line per resident block", show_blocks},
    {"warps", "", "a line per resident warp", show_warps},
    {"paths", "", "the focused warp's paths, by priority", show_paths},
    {"lanes", "", "its lanes, equal rows folded", show_lanes},
    {"step", "", "issue its next instruction; then run 'maint flush register-cache'", step_warp},
    {"focus", " TID", "make these commands concern this thread's warp", set_focus},
    {"history", " [MIB]", "how far back one can go, or set the limit and start anew",
     show_or_limit_history},
    {"mates", " all|one", "report this path's other lanes at this breakpoint, or not", offer_mates},
    {"watchers", " all|one", "report each lane that touches a watchpoint, or not", offer_watchers},
    {"caught", "", "whether the last stop was for a NaN", show_caught},
    {"enter", " on|off", "stop in a launch that begins before the next stop", enter_launch},
    {"condition", " [PC HEX]", "add bytecode to use in place of gdb's, or drop all", set_condition},
    {"tls", " [PC]", "the thread-local variables of the program, or of a module",
     show_thread_locals},
    {"help", "", "this list", show_help},
};

static void show_help(Inferior *inferior G_GNUC_UNUSED, const char *argument G_GNUC_UNUSED,
                      GString *reply)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *usage = g_strconcat(commands[i].name, commands[i].argument, NULL);
        g_string_append_printf(reply, "monitor %-18s %s\n", usage, commands[i].help);
    }
}

void monitor_handle(Inferior *inferior, const char *command, GString *reply)
{
    g_autofree char *line = g_strstrip(g_strdup(command));
    size_t length = strcspn(line, " \t");
    const char *argument = line + length + strspn(line + length, " \t");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strlen(commands[i].name) != length || strncmp(commands[i].name, line, length) != 0)
            continue;
        if (*argument && !*commands[i].argument)
            g_string_append_printf(reply, "'monitor %s' takes no argument.\n", commands[i].name);
        else
            commands[i].handle_command(inferior, argument, reply);
        return;
    }
    g_string_append(reply, "There is no such command; see 'monitor help'.\n");
}
