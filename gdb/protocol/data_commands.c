/* Registers, their description, and memory. Values travel in little-endian order, the host's. */
#include "gdb/protocol/stub.h"

static const GdbRegisters *registers_of(const GdbStub *stub)
{
    return stub->callbacks->registers(stub->target);
}

void append_register(GdbStub *stub, GString *text, GdbThread thread, unsigned number)
{
    uint64_t value;
    unsigned size = registers_of(stub)->sizes[number];
    if (stub->callbacks->read_register(stub->target, thread, number, &value))
        append_hex(text, &value, size);
    else
        g_string_append_len(text, "xxxxxxxxxxxxxxxx", 2 * size);
}

Reply command_read_registers(GdbStub *stub, Scanner *arguments G_GNUC_UNUSED)
{
    GdbThread thread = stub_data_thread(stub);
    if (!stub->callbacks->has_thread(stub->target, thread))
        return REPLY_FAILED;
    for (unsigned number = 0; number < registers_of(stub)->count; number++)
        append_register(stub, stub->reply, thread, number);
    return REPLY_WRITTEN;
}

Reply command_read_register(GdbStub *stub, Scanner *arguments)
{
    uint64_t number;
    if (!scan_number(arguments, &number) || !scan_end(arguments))
        return REPLY_MALFORMED;
    GdbThread thread = stub_data_thread(stub);
    if (number >= registers_of(stub)->count || !stub->callbacks->has_thread(stub->target, thread))
        return REPLY_FAILED;
    append_register(stub, stub->reply, thread, (unsigned)number);
    return REPLY_WRITTEN;
}

static Reply write_register(GdbStub *stub, unsigned number, const uint8_t *bytes)
{
    g_autoptr(GError) error = NULL;
    uint64_t value = 0;
    memcpy(&value, bytes, registers_of(stub)->sizes[number]);
    if (stub->callbacks->write_register(stub->target, stub_data_thread(stub), number, value,
                                        &error))
        return REPLY_OK;
    if (!error)
        return REPLY_FAILED;
    g_string_printf(stub->reply, "E.%s", error->message);
    return REPLY_WRITTEN;
}

Reply command_write_register(GdbStub *stub, Scanner *arguments)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint64_t number;
    if (!scan_number(arguments, &number) || !scan_text(arguments, "="))
        return REPLY_MALFORMED;
    if (number >= registers_of(stub)->count)
        return REPLY_FAILED;
    scan_hex_bytes(arguments, bytes);
    if (!scan_end(arguments) || bytes->len != registers_of(stub)->sizes[number])
        return REPLY_MALFORMED;
    return write_register(stub, (unsigned)number, bytes->data);
}

Reply command_write_registers(GdbStub *stub, Scanner *arguments)
{
    const GdbRegisters *registers = registers_of(stub);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    scan_hex_bytes(arguments, bytes);
    size_t size = 0;
    for (unsigned number = 0; number < registers->count; number++)
        size += registers->sizes[number];
    if (!scan_end(arguments) || bytes->len != size)
        return REPLY_MALFORMED;

    Reply reply = REPLY_OK;
    const uint8_t *next = bytes->data;
    for (unsigned number = 0; number < registers->count && reply == REPLY_OK; number++) {
        reply = write_register(stub, number, next);
        next += registers->sizes[number];
    }
    return reply;
}

Reply reply_part(GdbStub *stub, Scanner *arguments, const char *text)
{
    uint64_t offset, size;
    if (!scan_pair(arguments, &offset, &size) || !scan_end(arguments))
        return REPLY_MALFORMED;
    text += MIN(offset, strlen(text));
    size = MIN(MIN(size, GDB_PACKET_SIZE / 2), strlen(text));
    g_string_append_c(stub->reply, text[size] ? 'm' : 'l');
    g_string_append_len(stub->reply, text, (gssize)size);
    return REPLY_WRITTEN;
}

Reply command_read_description(GdbStub *stub, Scanner *arguments)
{
    if (!scan_text(arguments, "target.xml:"))
        return REPLY_MALFORMED;
    return reply_part(stub, arguments, registers_of(stub)->description);
}

/* A reply may hold less than was asked for. */
Reply command_read_memory(GdbStub *stub, Scanner *arguments)
{
    uint64_t address, size;
    if (!scan_pair(arguments, &address, &size) || !scan_end(arguments))
        return REPLY_MALFORMED;
    uint8_t bytes[GDB_PACKET_SIZE / 2];
    size = stub->callbacks->read_memory(stub->target, stub_data_thread(stub), address, bytes,
                                        MIN(size, sizeof bytes));
    append_hex(stub->reply, bytes, size);
    return size ? REPLY_WRITTEN : REPLY_FAILED;
}

static Reply write_memory(GdbStub *stub, Scanner *arguments, bool binary)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint64_t address, size;
    if (!scan_pair(arguments, &address, &size) || !scan_text(arguments, ":") ||
        (binary && !scan_binary(arguments, bytes)))
        return REPLY_MALFORMED;
    scan_hex_bytes(arguments, bytes);
    if (!scan_end(arguments) || bytes->len != size)
        return REPLY_MALFORMED;
    return reply_status(!size ||
                        stub->callbacks->write_memory(stub->target, address, bytes->data, size));
}

Reply command_write_hex(GdbStub *stub, Scanner *arguments)
{
    return write_memory(stub, arguments, false);
}

Reply command_write_binary(GdbStub *stub, Scanner *arguments)
{
    return write_memory(stub, arguments, true);
}
