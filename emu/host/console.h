/* The guest's standard output and error. What a kernel thread prints is held until its line is
 * complete, so that lines never mix. No byte is altered or added, and the two streams stay in the
 * order in which their bytes were passed on. */
#pragma once

#include "emu/host/blocking.h"
#include "emu/host/host.h"

typedef enum { STREAM_NONE = -1, STREAM_OUTPUT, STREAM_ERROR, STREAM_COUNT } StreamId;

typedef struct Console Console;

/* Borrows the descriptors. What goes to one of -1 is dropped. */
Console *console_new(int output_fd, int error_fd, Interrupt interrupted);
void console_free(Console *console);

void console_put(Console *console, StreamId id, ThreadId thread, char byte);

/* The main thread's bytes go out at once. Returns 0, or the stream's negative error number. */
int console_write(Console *console, StreamId id, ThreadId thread, const char *bytes, size_t size);

/* For output that goes round the console, to the same descriptor. Call the first before it is
 * written, and the second with its last byte. */
void console_make_way(Console *console, StreamId id);
void console_note_output(Console *console, StreamId id, char last_byte);

/* These do the work of the host_ functions of the same names. */
bool console_holds_lines(const Console *console);
void console_threads_ended(Console *console, ThreadId first, unsigned count);
void console_flush(Console *console);
void console_flush_all(Console *console);
bool console_check_output(const Console *console, GError **error);
void console_before_output(Console *console, void (*hook)(void *context), void *context);
bool console_mid_line(const Console *console);
