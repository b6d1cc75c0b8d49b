/* What the parts of the protocol share. */
#pragma once

#include "gdb/gdbstub.h"
#include "gdb/protocol/scanner.h"

typedef enum { BETWEEN_PACKETS, IN_PAYLOAD, AT_CHECKSUM, IN_CHECKSUM } FrameState;

struct GdbStub {
    const GdbTarget *callbacks;
    void *target;

    FrameState state;
    GString *packet; /* so far; one byte more than is allowed marks it as too long */
    uint8_t sum;
    char checksum[2];
    bool acknowledges;
    GString *output, *last_sent;

    GString *reply;
    bool running, extended;
    bool interrupt_waits; /* it came while the target stood still */
    bool is_lldb;
    bool takes_swbreak, takes_hwbreak;
    GdbThread data_thread, run_thread; /* chosen by Hg and Hc; 0 is the one that last stopped */
    GArray *threads;                   /* being listed, */
    guint threads_listed;              /* up to here */
};

typedef enum {
    REPLY_WRITTEN, /* to `reply`. Left empty, it means that the packet is unknown */
    REPLY_OK,
    REPLY_MALFORMED,
    REPLY_FAILED,
    REPLY_NONE, /* or not before the target stops */
} Reply;

static inline Reply reply_status(bool done)
{
    return done ? REPLY_OK : REPLY_FAILED;
}

/* `arguments` are what follows the command's name. */
typedef Reply Command(GdbStub *stub, Scanner *arguments);

/* framing.c */
void stub_send(GdbStub *stub, const GString *payload);
void stub_send_text(GdbStub *stub, const char *text);
void append_hex(GString *text, const void *bytes, size_t size);

/* commands.c */
void stub_handle(GdbStub *stub, Scanner packet);

/* data_commands.c */
Command command_read_registers, command_write_registers, command_read_register,
    command_write_register, command_read_memory, command_write_hex, command_write_binary,
    command_read_description;
void append_register(GdbStub *stub, GString *text, GdbThread thread, unsigned number);

/* Answers a qXfer read, whose arguments are an offset and a size, with a part of `text`. */
Reply reply_part(GdbStub *stub, Scanner *arguments, const char *text);

/* library_commands.c */
Command command_read_libraries, command_open_file, command_read_file, command_close_file;
bool stub_has_libraries(GdbStub *stub);

/* point_commands.c */
Command command_insert_point, command_remove_point;

/* run_commands.c */
Command command_why_stopped, command_continue, command_continue_with_signal, command_step,
    command_step_with_signal, command_resume, command_reverse_continue, command_reverse_step,
    command_detach, command_kill, command_kill_silently, command_run;

/* thread_commands.c */
Command command_choose_data_thread, command_choose_run_thread, command_current_thread,
    command_check_thread, command_first_threads, command_more_threads, command_describe_thread,
    command_locate_thread_local;
GdbThread stub_data_thread(GdbStub *stub);
