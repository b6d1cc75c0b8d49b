/* Keeps the lines whole that kernel threads print to one file. Each thread collects its own, with
 * no lock, so a warp's lanes format their text together. */
#include "stream.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { FIRST_CAPACITY = 96 };

typedef struct Line {
    TAILQ_ENTRY(Line) in_program;
    SLIST_ENTRY(Line) in_thread;
    Stream *stream; /* NULL once that is closed */
    char *text;
    size_t length, capacity;
} Line;

/* A thread ends without notice, so its lines must be known outside it too. */
static TAILQ_HEAD(, Line) all_lines = TAILQ_HEAD_INITIALIZER(all_lines);
static Lock all_lines_lock STATIC_LOCK;
static _Thread_local SLIST_HEAD(, Line) own_lines;

static Line *find_own_line(const Stream *stream)
{
    Line *line = SLIST_FIRST(&own_lines);

    while (line && line->stream != stream)
        line = SLIST_NEXT(line, in_thread);
    return line;
}

static Line *begin_line(Stream *stream)
{
    Line *line = calloc(1, sizeof *line);

    if (!line)
        return NULL;
    line->stream = stream;
    SLIST_INSERT_HEAD(&own_lines, line, in_thread);
    __simt_lock(&all_lines_lock);
    TAILQ_INSERT_TAIL(&all_lines, line, in_program);
    __simt_unlock(&all_lines_lock);
    return line;
}

static bool write_line(const Line *line)
{
    return !line->stream ||
           __simt_stream_write(line->stream, line->text, line->length) == line->length;
}

static bool end_line(Line *line)
{
    __simt_lock(&all_lines_lock);
    TAILQ_REMOVE(&all_lines, line, in_program);
    __simt_unlock(&all_lines_lock);

    bool written = write_line(line);
    free(line->text);
    free(line);
    return written;
}

static bool make_room(Line *line, size_t size)
{
    if (size <= line->capacity - line->length)
        return true;

    size_t capacity = 2 * line->capacity + size + FIRST_CAPACITY;
    char *text = realloc(line->text, capacity);
    if (!text)
        return false;
    line->text = text;
    line->capacity = capacity;
    return true;
}

bool __simt_line_append(Stream *stream, const char *text, size_t size)
{
    Line *line = find_own_line(stream) ?: begin_line(stream);

    if (!line || !make_room(line, size))
        return false;
    memcpy(line->text + line->length, text, size);
    line->length += size;
    return text[size - 1] != '\n' || __simt_line_commit(stream);
}

bool __simt_line_commit(Stream *stream)
{
    Line *line = find_own_line(stream);

    if (!line)
        return true;
    SLIST_REMOVE(&own_lines, line, Line, in_thread);
    return end_line(line);
}

void __simt_lines_close(Stream *stream)
{
    __simt_lock(&all_lines_lock);
    for (Line *line = TAILQ_FIRST(&all_lines); line; line = TAILQ_NEXT(line, in_program)) {
        if (line->stream == stream || !stream) {
            write_line(line);
            line->stream = NULL;
        }
    }
    __simt_unlock(&all_lines_lock);
}

void __simt_lines_finish(void)
{
    while (!TAILQ_EMPTY(&all_lines))
        end_line(TAILQ_FIRST(&all_lines));
    SLIST_INIT(&own_lines); /* in boot mode the caller is one of the threads */
}
