#include "emu/host/console.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "emu/base/error.h"

enum {
    BUFFER_SIZE = 32 << 10,
    /* Past either bound an unfinished line is passed on, so endless output needs no more memory. */
    MAX_LINE = 1 << 20,
    MAX_HELD = 64 << 20,
};

typedef struct {
    int fd;
    bool watched;      /* a terminal or stderr: written line by line, and shared with messages */
    int error;         /* of the first write that failed; later output is dropped */
    GString *buffer;   /* passed on, but not yet written */
    GHashTable *lines; /* from a thread's id to its unfinished line, a GString */
} Stream;

struct Console {
    Stream streams[STREAM_COUNT];
    size_t held; /* bytes in all unfinished lines */
    bool mid_line;
    void (*before_output)(void *context);
    void *hook_context;
    Interrupt interrupted;
};

static void free_line(void *line)
{
    g_string_free(line, TRUE);
}

static Stream stream_new(int fd, bool watched)
{
    return (Stream){
        .fd = fd,
        .watched = watched,
        .buffer = g_string_new(NULL),
        .lines = g_hash_table_new_full(NULL, NULL, NULL, free_line),
    };
}

Console *console_new(int output_fd, int error_fd, Interrupt interrupted)
{
    Console *console = g_new0(Console, 1);
    console->streams[STREAM_OUTPUT] = stream_new(output_fd, isatty(output_fd));
    console->streams[STREAM_ERROR] = stream_new(error_fd, true);
    console->interrupted = interrupted;
    return console;
}

void console_free(Console *console)
{
    for (StreamId id = 0; id < STREAM_COUNT; id++) {
        g_string_free(console->streams[id].buffer, TRUE);
        g_hash_table_unref(console->streams[id].lines);
    }
    g_free(console);
}

/* Empties the buffer, but for what an interrupt keeps from being written. */
static void drain(Console *console, Stream *stream)
{
    GString *buffer = stream->buffer;
    if (buffer->len == 0)
        return;
    if (stream->watched && console->before_output)
        console->before_output(console->hook_context);
    size_t written = 0;
    int status = 0;
    if (stream->fd >= 0 && !stream->error)
        status =
            blocking_write(stream->fd, buffer->str, buffer->len, &written, console->interrupted);

    if (written > 0 && stream->watched)
        console->mid_line = buffer->str[written - 1] != '\n';
    if (status < 0 && status != -EINTR)
        stream->error = -status;
    g_string_erase(buffer, 0, status == -EINTR ? (gssize)written : -1);
}

/* Returns a stream's buffer, after writing out the other stream's, so that the two stay in
 * order. */
static GString *claim_buffer(Console *console, StreamId id)
{
    drain(console, &console->streams[id == STREAM_OUTPUT ? STREAM_ERROR : STREAM_OUTPUT]);
    return console->streams[id].buffer;
}

static void drain_if_due(Console *console, Stream *stream, char last_byte)
{
    if (stream->buffer->len >= BUFFER_SIZE || (stream->watched && last_byte == '\n'))
        drain(console, stream);
}

static void pass_on(Console *console, StreamId id, const char *bytes, size_t size)
{
    g_string_append_len(claim_buffer(console, id), bytes, (gssize)size);
    drain_if_due(console, &console->streams[id], bytes[size - 1]);
}

static void *line_key(ThreadId thread)
{
    return GSIZE_TO_POINTER(thread);
}

static void release_line(Console *console, StreamId id, ThreadId thread)
{
    GHashTable *lines = console->streams[id].lines;
    GString *line = g_hash_table_lookup(lines, line_key(thread));
    if (!line)
        return;
    pass_on(console, id, line->str, line->len);
    console->held -= line->len;
    g_hash_table_remove(lines, line_key(thread));
}

static void hold(Console *console, StreamId id, ThreadId thread, const char *bytes, size_t size)
{
    GHashTable *lines = console->streams[id].lines;
    GString *line = g_hash_table_lookup(lines, line_key(thread));
    if (!line) {
        line = g_string_new(NULL);
        g_hash_table_insert(lines, line_key(thread), line);
    }
    g_string_append_len(line, bytes, (gssize)size);
    console->held += size;
    if (bytes[size - 1] == '\n' || line->len >= MAX_LINE || console->held >= MAX_HELD)
        release_line(console, id, thread);
}

void console_put(Console *console, StreamId id, ThreadId thread, char byte)
{
    if (thread == MAIN_THREAD)
        pass_on(console, id, &byte, 1);
    else
        hold(console, id, thread, &byte, 1);
}

int console_write(Console *console, StreamId id, ThreadId thread, const char *bytes, size_t size)
{
    Stream *stream = &console->streams[id];
    if (thread == MAIN_THREAD) {
        g_string_append_len(claim_buffer(console, id), bytes, (gssize)size);
        drain(console, stream);
        return -stream->error;
    }
    const char *last_newline = memrchr(bytes, '\n', size);
    size_t complete = last_newline ? (size_t)(last_newline - bytes) + 1 : 0;
    if (complete > 0)
        hold(console, id, thread, bytes, complete);
    if (complete < size)
        hold(console, id, thread, bytes + complete, size - complete);
    return -stream->error;
}

void console_make_way(Console *console, StreamId id)
{
    if (console->streams[id].watched && console->before_output)
        console->before_output(console->hook_context);
}

void console_note_output(Console *console, StreamId id, char last_byte)
{
    if (console->streams[id].watched)
        console->mid_line = last_byte != '\n';
}

bool console_holds_lines(const Console *console)
{
    return console->held != 0;
}

void console_threads_ended(Console *console, ThreadId first, unsigned count)
{
    for (ThreadId thread = first; console->held > 0 && thread < first + count; thread++) {
        for (StreamId id = 0; id < STREAM_COUNT; id++)
            release_line(console, id, thread);
    }
}

void console_flush(Console *console)
{
    for (StreamId id = 0; id < STREAM_COUNT; id++)
        drain(console, &console->streams[id]);
}

static int compare_keys(const void *a, const void *b)
{
    return (GPOINTER_TO_SIZE(a) > GPOINTER_TO_SIZE(b)) -
           (GPOINTER_TO_SIZE(a) < GPOINTER_TO_SIZE(b));
}

void console_flush_all(Console *console)
{
    for (StreamId id = 0; id < STREAM_COUNT; id++) {
        g_autoptr(GList) keys =
            g_list_sort(g_hash_table_get_keys(console->streams[id].lines), compare_keys);
        for (const GList *key = keys; key; key = key->next)
            release_line(console, id, (ThreadId)GPOINTER_TO_SIZE(key->data));
    }
    console_flush(console);
}

bool console_check_output(const Console *console, GError **error)
{
    for (StreamId id = 0; id < STREAM_COUNT; id++) {
        if (console->streams[id].error)
            return error_set(error, ERROR_FILE, "cannot write the program's standard %s: %s",
                             id == STREAM_OUTPUT ? "output" : "error",
                             g_strerror(console->streams[id].error));
    }
    return true;
}

void console_before_output(Console *console, void (*hook)(void *context), void *context)
{
    console->before_output = hook;
    console->hook_context = context;
}

bool console_mid_line(const Console *console)
{
    return console->mid_line;
}
