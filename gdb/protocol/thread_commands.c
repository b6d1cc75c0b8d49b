/* Choosing, listing and describing threads. */
#include <inttypes.h>

#include "gdb/protocol/stub.h"

GdbThread stub_data_thread(GdbStub *stub)
{
    return stub->data_thread ?: stub->callbacks->last_stop(stub->target).thread;
}

/* A thread that is gone is chosen all the same: gdb ignores a refusal, and would take the registers
 * of the one before for its own. */
static Reply choose_thread(GdbStub *stub, Scanner *arguments, GdbThread *chosen)
{
    GdbThread thread;
    if (!scan_thread(arguments, &thread) || !scan_end(arguments))
        return REPLY_MALFORMED;
    *chosen = thread;
    return reply_status(!thread || stub->callbacks->has_thread(stub->target, thread));
}

Reply command_choose_data_thread(GdbStub *stub, Scanner *arguments)
{
    return choose_thread(stub, arguments, &stub->data_thread);
}

Reply command_choose_run_thread(GdbStub *stub, Scanner *arguments)
{
    return choose_thread(stub, arguments, &stub->run_thread);
}

Reply command_current_thread(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    g_string_printf(stub->reply, "QC%" PRIx64, stub_data_thread(stub));
    return REPLY_WRITTEN;
}

Reply command_check_thread(GdbStub *stub, Scanner *arguments)
{
    GdbThread thread;
    if (!scan_thread(arguments, &thread) || !scan_end(arguments))
        return REPLY_MALFORMED;
    return reply_status(stub->callbacks->check_thread(stub->target, thread));
}

Reply command_first_threads(GdbStub *stub, Scanner *arguments)
{
    stub->callbacks->list_threads(stub->target, g_array_set_size(stub->threads, 0));
    stub->threads_listed = 0;
    stub->interrupt_waits = false; /* gdb shows a stop, so the user has a prompt already */
    return command_more_threads(stub, arguments);
}

Reply command_more_threads(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    GString *reply = stub->reply;
    while (stub->threads_listed < stub->threads->len && reply->len < GDB_PACKET_SIZE / 2)
        g_string_append_printf(reply, "%c%" PRIx64, reply->len ? ',' : 'm',
                               g_array_index(stub->threads, GdbThread, stub->threads_listed++));
    if (!reply->len)
        g_string_append_c(reply, 'l');
    return REPLY_WRITTEN;
}

Reply command_describe_thread(GdbStub *stub, Scanner *arguments)
{
    GdbThread thread;
    if (!scan_thread(arguments, &thread) || !scan_end(arguments))
        return REPLY_MALFORMED;
    /* gdb would read an error code as text, so a thread that is gone gets an empty reply. */
    g_autoptr(GString) text = g_string_new(NULL);
    if (stub->callbacks->describe_thread(stub->target, thread, text))
        append_hex(stub->reply, text->str, text->len);
    return REPLY_WRITTEN;
}

/* Every program is linked statically, so the module that gdb names makes no difference. */
Reply command_locate_thread_local(GdbStub *stub, Scanner *arguments)
{
    GdbThread thread;
    uint64_t offset, module, base;
    if (!stub->callbacks->thread_storage)
        return REPLY_WRITTEN;
    if (!scan_thread(arguments, &thread) || !scan_text(arguments, ",") ||
        !scan_pair(arguments, &offset, &module) || !scan_end(arguments))
        return REPLY_MALFORMED;
    if (!stub->callbacks->thread_storage(stub->target, thread, &base))
        return REPLY_FAILED;
    g_string_printf(stub->reply, "%" PRIx64, base + offset);
    return REPLY_WRITTEN;
}
