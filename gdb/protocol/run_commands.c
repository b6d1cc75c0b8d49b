/* Starting, resuming and ending the program, and the replies that say why it stopped. */
#include <inttypes.h>

#include "gdb/protocol/stub.h"

static void append_reason(const GdbStub *stub, GString *text, GdbStop stop)
{
    static const char *const watches[] = {
        [GDB_POINT_WRITE] = "watch", [GDB_POINT_READ] = "rwatch", [GDB_POINT_ACCESS] = "awatch"};
    if (stop.kind == GDB_STOP_WATCHPOINT)
        g_string_append_printf(text, "%s:%" PRIx64 ";", watches[stop.point], stop.address);
    else if (stop.kind == GDB_STOP_HISTORY_BEGIN)
        g_string_append(text, "replaylog:begin;");
    else if (stop.kind == GDB_STOP_LIBRARIES)
        g_string_append(text, "library:;");
    else if (stop.kind == GDB_STOP_BREAKPOINT && stop.point == GDB_POINT_BREAK)
        g_string_append(text, stub->takes_swbreak ? "swbreak:;" : "");
    else if (stop.kind == GDB_STOP_BREAKPOINT)
        g_string_append(text, stub->takes_hwbreak ? "hwbreak:;" : "");
}

static void append_stop(GdbStub *stub, GString *text, GdbStop stop)
{
    stub->data_thread = 0;
    if (stop.kind == GDB_STOP_EXITED || stop.kind == GDB_STOP_TERMINATED) {
        g_string_append_printf(text, "%c%02x", stop.kind == GDB_STOP_EXITED ? 'W' : 'X',
                               (uint8_t)stop.code);
        return;
    }
    g_string_append_printf(text, "T%02xthread:%" PRIx64 ";",
                           stop.kind == GDB_STOP_SIGNAL ? (uint8_t)stop.code : GDB_SIGNAL_TRAP,
                           stop.thread);
    append_reason(stub, text, stop);
    const GdbRegisters *registers = stub->callbacks->registers(stub->target);
    for (size_t i = 0; i < G_N_ELEMENTS(registers->expedited); i++) {
        g_string_append_printf(text, "%x:", registers->expedited[i]);
        append_register(stub, text, stop.thread, registers->expedited[i]);
        g_string_append_c(text, ';');
    }
}

void gdbstub_report(GdbStub *stub, GdbStop stop)
{
    g_autoptr(GString) text = g_string_new(NULL);
    stub->running = false;
    append_stop(stub, text, stop);
    stub_send(stub, text);
}

Reply command_why_stopped(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    append_stop(stub, stub->reply, stub->callbacks->last_stop(stub->target));
    return REPLY_WRITTEN;
}

/* While gdb dismisses stop after stop, the target hardly ever runs when Ctrl-C comes. */
static Reply await_stop(GdbStub *stub, bool started)
{
    stub->running &= started;
    if (stub->running && stub->interrupt_waits) {
        stub->interrupt_waits = false;
        stub->callbacks->interrupt(stub->target);
    }
    return started ? REPLY_NONE : REPLY_FAILED;
}

static Reply resume(GdbStub *stub, GdbResume *request)
{
    request->from_lldb = stub->is_lldb;
    stub->running = true;
    return await_stop(stub, stub->callbacks->resume(stub->target, request));
}

static bool scan_signal(Scanner *arguments, int *signal)
{
    uint64_t number;
    bool valid = scan_number(arguments, &number) && number <= UINT8_MAX;
    *signal = (uint8_t)number;
    return valid;
}

/* The packets from before vCont. An address to resume at is refused; gdb sends none. */
static Reply resume_chosen(GdbStub *stub, Scanner *arguments, bool step, bool has_signal)
{
    GdbResume request = {.thread = stub->run_thread, .alone = stub->run_thread != 0, .step = step};
    if ((has_signal && !scan_signal(arguments, &request.signal)) || !scan_end(arguments))
        return REPLY_MALFORMED;
    if (step && !request.thread)
        request.thread = stub_data_thread(stub);
    return resume(stub, &request);
}

Reply command_continue(GdbStub *stub, Scanner *arguments)
{
    return resume_chosen(stub, arguments, false, false);
}

Reply command_continue_with_signal(GdbStub *stub, Scanner *arguments)
{
    return resume_chosen(stub, arguments, false, true);
}

Reply command_step(GdbStub *stub, Scanner *arguments)
{
    return resume_chosen(stub, arguments, true, false);
}

Reply command_step_with_signal(GdbStub *stub, Scanner *arguments)
{
    return resume_chosen(stub, arguments, true, true);
}

static bool scan_action(Scanner *arguments, GdbResume *action)
{
    const char *letter = arguments->next;
    bool valid;
    *action = (GdbResume){0};
    if (scan_text(arguments, "C") || scan_text(arguments, "S"))
        valid = scan_signal(arguments, &action->signal);
    else if (scan_text(arguments, "r"))
        valid = scan_pair(arguments, &action->range_start, &action->range_end);
    else
        valid = scan_text(arguments, "c") || scan_text(arguments, "s");
    action->step = valid && g_ascii_tolower(*letter) != 'c';
    return valid && (!scan_text(arguments, ":") || scan_thread(arguments, &action->thread));
}

/* In all-stop mode, gdb gives one thread something to do, and may let the others continue. */
Reply command_resume(GdbStub *stub, Scanner *arguments)
{
    GdbResume request, other;
    if (!scan_action(arguments, &request))
        return REPLY_MALFORMED;
    request.alone = request.thread && scan_end(arguments);
    while (!scan_end(arguments)) {
        if (!scan_text(arguments, ";") || !scan_action(arguments, &other))
            return REPLY_MALFORMED;
        if (other.step && !request.step)
            request = other;
    }
    if (request.step && !request.thread)
        request.thread = stub_data_thread(stub);
    return resume(stub, &request);
}

static Reply reverse(GdbStub *stub, bool step)
{
    if (!stub->callbacks->reverse)
        return REPLY_WRITTEN;
    stub->running = true;
    GdbResume request = {.thread = stub->run_thread, .alone = stub->run_thread != 0, .step = step};
    return await_stop(stub, stub->callbacks->reverse(stub->target, &request));
}

Reply command_reverse_continue(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    return reverse(stub, false);
}

Reply command_reverse_step(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    return reverse(stub, true);
}

Reply command_detach(GdbStub *stub, Scanner *arguments)
{
    uint64_t process;
    if ((scan_text(arguments, ";") && !scan_number(arguments, &process)) || !scan_end(arguments))
        return REPLY_MALFORMED;
    stub->callbacks->detach(stub->target);
    return REPLY_OK;
}

Reply command_kill(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    stub->callbacks->kill(stub->target);
    return REPLY_OK;
}

Reply command_kill_silently(GdbStub *stub, Scanner *arguments)
{
    command_kill(stub, arguments);
    return REPLY_NONE;
}

Reply command_run(GdbStub *stub, Scanner *arguments)
{
    if (!stub->callbacks->restart)
        return REPLY_WRITTEN;
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    do {
        char *word = scan_hex_string(arguments);
        if (!word)
            return REPLY_MALFORMED;
        g_ptr_array_add(argv, word);
    } while (scan_text(arguments, ";"));
    if (!scan_end(arguments))
        return REPLY_MALFORMED;
    g_ptr_array_add(argv, NULL);
    if (!stub->callbacks->restart(stub->target, (char **)argv->pdata))
        return REPLY_FAILED;
    stub->run_thread = 0;
    return command_why_stopped(stub, arguments);
}
