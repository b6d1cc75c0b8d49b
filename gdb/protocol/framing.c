/* Packets as they travel: $payload#checksum, acknowledged with + or -. */
#include "gdb/protocol/stub.h"

enum { INTERRUPT = 0x03 };

GdbStub *gdbstub_new(const GdbTarget *callbacks, void *target)
{
    GdbStub *stub = g_new(GdbStub, 1);
    *stub = (GdbStub){
        .callbacks = callbacks,
        .target = target,
        .packet = g_string_new(NULL),
        .acknowledges = true,
        .output = g_string_new(NULL),
        .last_sent = g_string_new(NULL),
        .reply = g_string_new(NULL),
        .threads = g_array_new(FALSE, FALSE, sizeof(GdbThread)),
    };
    return stub;
}

void gdbstub_free(GdbStub *stub)
{
    g_string_free(stub->packet, TRUE);
    g_string_free(stub->output, TRUE);
    g_string_free(stub->last_sent, TRUE);
    g_string_free(stub->reply, TRUE);
    g_array_unref(stub->threads);
    g_free(stub);
}

GString *gdbstub_output(GdbStub *stub)
{
    return stub->output;
}

bool gdbstub_is_extended(const GdbStub *stub)
{
    return stub->extended;
}

void append_hex(GString *text, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *byte = bytes; size--; byte++) {
        g_string_append_c(text, digits[*byte >> 4]);
        g_string_append_c(text, digits[*byte & 15]);
    }
}

static void append_last_sent(GdbStub *stub)
{
    g_string_append_len(stub->output, stub->last_sent->str, (gssize)stub->last_sent->len);
}

void stub_send(GdbStub *stub, const GString *payload)
{
    GString *frame = g_string_assign(stub->last_sent, "$");
    for (const char *next = payload->str; next < payload->str + payload->len; next++) {
        bool special = *next == '$' || *next == '#' || *next == '}' || *next == '*';
        if (special)
            g_string_append_c(frame, '}');
        g_string_append_c(frame, special ? *next ^ 0x20 : *next);
    }
    uint8_t sum = 0;
    for (size_t i = 1; i < frame->len; i++)
        sum += (uint8_t)frame->str[i];
    g_string_append_c(frame, '#');
    append_hex(frame, &sum, 1);
    append_last_sent(stub);
}

void stub_send_text(GdbStub *stub, const char *text)
{
    g_autoptr(GString) payload = g_string_new(text);
    stub_send(stub, payload);
}

void gdbstub_print(GdbStub *stub, const char *text)
{
    enum { PIECE = 1024 };
    g_autoptr(GString) payload = g_string_new(NULL);
    for (size_t done = 0, length = strlen(text); done < length; done += PIECE) {
        append_hex(g_string_assign(payload, "O"), text + done, MIN(length - done, PIECE));
        stub_send(stub, payload);
    }
}

static void finish_packet(GdbStub *stub)
{
    const GString *packet = stub->packet;
    Scanner checksum = {stub->checksum, stub->checksum + 2};
    uint64_t sum;
    bool intact = scan_number(&checksum, &sum) && scan_end(&checksum) && sum == stub->sum;
    if (stub->acknowledges)
        g_string_append_c(stub->output, intact ? '+' : '-');
    if (intact && packet->len <= GDB_PACKET_SIZE)
        stub_handle(stub, (Scanner){packet->str, packet->str + packet->len});
    else if (intact || !stub->acknowledges)
        stub_send_text(stub, "E01");
}

static void receive_between_packets(GdbStub *stub, uint8_t byte)
{
    if (byte == INTERRUPT && stub->running) {
        stub->callbacks->interrupt(stub->target);
    } else if (byte == INTERRUPT) {
        stub->interrupt_waits = true;
    } else if (byte == '-' && stub->acknowledges && !stub->output->len) {
        /* A copy that has not left yet answers this too, so a flood of these costs no memory. */
        append_last_sent(stub);
    }
}

static void receive_byte(GdbStub *stub, uint8_t byte)
{
    /* It is escaped in data, so here it shows that the last packet was cut short. */
    if (byte == '$') {
        g_string_truncate(stub->packet, 0);
        stub->sum = 0;
        stub->state = IN_PAYLOAD;
    } else if (stub->state == BETWEEN_PACKETS) {
        receive_between_packets(stub, byte);
    } else if (stub->state == AT_CHECKSUM) {
        stub->checksum[0] = (char)byte;
        stub->state = IN_CHECKSUM;
    } else if (stub->state == IN_CHECKSUM) {
        stub->checksum[1] = (char)byte;
        stub->state = BETWEEN_PACKETS;
        finish_packet(stub);
    } else if (byte == '#') {
        stub->state = AT_CHECKSUM;
    } else {
        stub->sum += byte;
        if (stub->packet->len <= GDB_PACKET_SIZE)
            g_string_append_c(stub->packet, (char)byte);
    }
}

void gdbstub_receive(GdbStub *stub, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        receive_byte(stub, bytes[i]);
}
