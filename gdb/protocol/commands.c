/* The table of commands, and those that concern the connection itself. */
#include <inttypes.h>

#include "gdb/protocol/stub.h"

static Reply reply_text(GdbStub *stub, const char *text)
{
    g_string_append(stub->reply, text);
    return REPLY_WRITTEN;
}

static Reply command_supported(GdbStub *stub, Scanner *arguments)
{
    gssize length = arguments->end - arguments->next;
    stub->takes_swbreak = g_strstr_len(arguments->next, length, "swbreak+") != NULL;
    stub->takes_hwbreak = g_strstr_len(arguments->next, length, "hwbreak+") != NULL;
    g_string_printf(stub->reply,
                    "PacketSize=%x;QStartNoAckMode+;qXfer:features:read+;swbreak+;hwbreak+;"
                    "ConditionalBreakpoints+;vContSupported+",
                    GDB_PACKET_SIZE);
    reply_text(stub, stub_has_libraries(stub) ? ";qXfer:libraries:read+" : "");
    return reply_text(stub, stub->callbacks->reverse ? ";ReverseStep+;ReverseContinue+" : "");
}

static Reply command_stop_acknowledging(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    stub->acknowledges = false;
    return REPLY_OK;
}

/* Only lldb asks. It learns all that it needs from the program's file. */
static Reply command_host_info(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    stub->is_lldb = true;
    return REPLY_WRITTEN;
}

static Reply command_extend(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    stub->extended = true;
    return REPLY_OK;
}

/* The program was started for gdb, so leaving gdb kills it. */
static Reply command_attached(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    return reply_text(stub, "0");
}

static Reply command_offsets(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    uint64_t bias;
    if (stub->callbacks->load_bias && stub->callbacks->load_bias(stub->target, &bias))
        g_string_printf(stub->reply, "Text=%" PRIx64 ";Data=%" PRIx64 ";Bss=%" PRIx64, bias, bias,
                        bias);
    return REPLY_WRITTEN;
}

static Reply command_resume_actions(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    return reply_text(stub, "vCont;c;C;s;S;r");
}

/* A short answer is the reply itself, which lets gdb's Python ask with send_packet. */
static Reply command_monitor(GdbStub *stub, Scanner *arguments)
{
    enum { SHORT_TEXT = 128 };
    if (!stub->callbacks->monitor)
        return REPLY_WRITTEN;
    g_autofree char *command = scan_hex_string(arguments);
    if (!command || !scan_end(arguments))
        return REPLY_MALFORMED;
    g_autoptr(GString) text = g_string_new(NULL);
    stub->callbacks->monitor(stub->target, command, text);
    if (text->len && text->len <= SHORT_TEXT) {
        append_hex(stub->reply, text->str, text->len);
        return REPLY_WRITTEN;
    }
    gdbstub_print(stub, text->str);
    return REPLY_OK;
}

/* The first row that fits is taken. */
static const struct {
    const char *name;
    enum { BARE, WITH_ARGUMENTS } form;
    Command *handle_command;
} commands[] = {
    {"!", BARE, command_extend},
    {"?", BARE, command_why_stopped},
    {"bc", BARE, command_reverse_continue},
    {"bs", BARE, command_reverse_step},
    {"c", WITH_ARGUMENTS, command_continue},
    {"C", WITH_ARGUMENTS, command_continue_with_signal},
    {"D", WITH_ARGUMENTS, command_detach},
    {"g", BARE, command_read_registers},
    {"G", WITH_ARGUMENTS, command_write_registers},
    {"Hc", WITH_ARGUMENTS, command_choose_run_thread},
    {"Hg", WITH_ARGUMENTS, command_choose_data_thread},
    {"k", BARE, command_kill_silently},
    {"m", WITH_ARGUMENTS, command_read_memory},
    {"M", WITH_ARGUMENTS, command_write_hex},
    {"p", WITH_ARGUMENTS, command_read_register},
    {"P", WITH_ARGUMENTS, command_write_register},
    {"qAttached", WITH_ARGUMENTS, command_attached},
    {"qC", BARE, command_current_thread},
    {"qfThreadInfo", BARE, command_first_threads},
    {"qGetTLSAddr:", WITH_ARGUMENTS, command_locate_thread_local},
    {"qHostInfo", BARE, command_host_info},
    {"qOffsets", BARE, command_offsets},
    {"qRcmd,", WITH_ARGUMENTS, command_monitor},
    {"qsThreadInfo", BARE, command_more_threads},
    {"qSupported", WITH_ARGUMENTS, command_supported},
    {"qThreadExtraInfo,", WITH_ARGUMENTS, command_describe_thread},
    {"qXfer:features:read:", WITH_ARGUMENTS, command_read_description},
    {"qXfer:libraries:read::", WITH_ARGUMENTS, command_read_libraries},
    {"QStartNoAckMode", BARE, command_stop_acknowledging},
    {"s", WITH_ARGUMENTS, command_step},
    {"S", WITH_ARGUMENTS, command_step_with_signal},
    {"T", WITH_ARGUMENTS, command_check_thread},
    {"vCont?", BARE, command_resume_actions},
    {"vCont;", WITH_ARGUMENTS, command_resume},
    {"vFile:close:", WITH_ARGUMENTS, command_close_file},
    {"vFile:open:", WITH_ARGUMENTS, command_open_file},
    {"vFile:pread:", WITH_ARGUMENTS, command_read_file},
    {"vKill;", WITH_ARGUMENTS, command_kill},
    {"vRun;", WITH_ARGUMENTS, command_run},
    {"X", WITH_ARGUMENTS, command_write_binary},
    {"z", WITH_ARGUMENTS, command_remove_point},
    {"Z", WITH_ARGUMENTS, command_insert_point},
};

static Reply dispatch(GdbStub *stub, Scanner packet)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        Scanner arguments = packet;
        if (scan_text(&arguments, commands[i].name) &&
            (commands[i].form == WITH_ARGUMENTS || scan_end(&arguments)))
            return commands[i].handle_command(stub, &arguments);
    }
    return REPLY_WRITTEN;
}

void stub_handle(GdbStub *stub, Scanner packet)
{
    static const char *const fixed[] = {
        [REPLY_OK] = "OK", [REPLY_MALFORMED] = "E01", [REPLY_FAILED] = "E02"};
    g_string_truncate(stub->reply, 0);
    Reply reply = stub->running ? REPLY_FAILED : dispatch(stub, packet);
    if (reply == REPLY_WRITTEN)
        stub_send(stub, stub->reply);
    else if (reply != REPLY_NONE)
        stub_send_text(stub, fixed[reply]);
}
