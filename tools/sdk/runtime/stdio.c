/* The functions of <stdio.h> that must know about Streams, or that picolibc lacks or gets wrong. */
#include "runtime.h"
#include "stream.h"
#include "syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LINE_CAPACITY = 64 };

/* ---- Opening ---- */

/* open()'s flags for fopen()'s mode, or -1. */
static int open_flags(const char *mode)
{
    int access = strchr(mode, '+') ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;

    switch (mode[0]) {
    case 'r':
        return access;
    case 'w':
        return access | O_CREAT | O_TRUNC | (strchr(mode, 'x') ? O_EXCL : 0);
    case 'a':
        return access | O_CREAT | O_APPEND;
    default:
        errno = EINVAL;
        return -1;
    }
}

static FILE *attach(Stream *stream, int fd, const char *mode)
{
    stream = __simt_stream_open(stream, fd, mode);
    if (!stream)
        return NULL;
    if (mode[0] == 'a' && !strchr(mode, '+'))
        SYSCALL(LSEEK, fd, 0, SEEK_END);
    return stream_file(stream);
}

static FILE *open_path(Stream *stream, const char *path, const char *mode)
{
    int flags = open_flags(mode);
    int fd = flags < 0 ? -1 : __simt_open(path, flags, 0666);

    if (fd < 0)
        return NULL;

    FILE *file = attach(stream, fd, mode);
    if (!file)
        SYSCALL(CLOSE, fd);
    return file;
}

REPLACEABLE FILE *fopen(const char *path, const char *mode)
{
    return open_path(NULL, path, mode);
}

REPLACEABLE FILE *fdopen(int fd, const char *mode)
{
    return open_flags(mode) < 0 ? NULL : attach(NULL, fd, mode);
}

/* Without a path, the stream stays as it is. */
REPLACEABLE FILE *freopen(const char *path, const char *mode, FILE *file)
{
    if (fileno(file) < 0)
        return NULL;
    fflush(file); /* before the same file is perhaps truncated */
    return path ? open_path(__simt_stream_of(file), path, mode) : file;
}

REPLACEABLE int fileno(FILE *file)
{
    Stream *stream = __simt_stream_of(file);

    if (!stream || stream->fd < 0) {
        errno = EBADF;
        return -1;
    }
    return stream->fd;
}

/* ---- Writing ---- */

REPLACEABLE int fflush(FILE *file)
{
    if (!file)
        return __simt_stream_flush_all();
    return file->flush ? file->flush(file) : 0;
}

static size_t write_bytes(FILE *file, const char *data, size_t size)
{
    Stream *stream = __simt_stream_of(file);
    size_t done = 0;

    if (!stream) {
        while (done < size && fputc(data[done], file) != EOF)
            done++;
        return done;
    }
    if (!__simt_in_kernel || stream->is_console)
        return __simt_stream_write(stream, data, size);
    /* This may be part of a line: gcc turns an fprintf of plain text into an fwrite. */
    if (!stream->is_binary)
        return __simt_line_append(stream, data, size) ? size : 0;
    return __simt_line_commit(stream) ? __simt_stream_write(stream, data, size) : 0;
}

/* The bytes that fread or fwrite is to move, or 0 with the error noted if it may not. */
static size_t transfer_size(FILE *file, int access, size_t element_size, size_t count)
{
    size_t size;

    if (!(file->flags & access))
        errno = EBADF;
    else if (__builtin_mul_overflow(element_size, count, &size))
        errno = EOVERFLOW;
    else
        return size;
    file->flags |= __SERR;
    return 0;
}

REPLACEABLE size_t fwrite(const void *data, size_t element_size, size_t count, FILE *file)
{
    size_t size = transfer_size(file, __SWR, element_size, count);

    return size ? write_bytes(file, data, size) / element_size : 0;
}

/* ---- Reading ---- */

void __simt_file_lock(FILE *file)
{
    if (__simt_stream_of(file))
        __simt_lock_recursive(&__simt_stream_of(file)->lock);
}

void __simt_file_unlock(FILE *file)
{
    if (__simt_stream_of(file))
        __simt_unlock_recursive(&__simt_stream_of(file)->lock);
}

void __simt_file_unread(FILE *file, unsigned char character)
{
    Stream *stream = __simt_stream_of(file);

    if (stream && stream->unread > 0 && stream->buffer[stream->unread - 1] == (char)character)
        stream->unread--;
    else
        ungetc(character, file);
}

static size_t read_bytes(FILE *file, char *data, size_t size)
{
    Stream *stream = __simt_stream_of(file);
    size_t done = 0;
    int character;

    /* fgetc knows about pushed-back characters and other kinds of FILE. */
    while (done < size && (file->unget || !stream) && (character = fgetc(file)) != EOF)
        data[done++] = character;
    return stream ? done + __simt_stream_read(stream, data + done, size - done) : done;
}

REPLACEABLE size_t fread(void *data, size_t element_size, size_t count, FILE *file)
{
    size_t size = transfer_size(file, __SRD, element_size, count);

    if (size == 0)
        return 0;
    __simt_file_lock(file);
    size = read_bytes(file, data, size);
    __simt_file_unlock(file);
    return size / element_size;
}

/* picolibc's drops a last line that has no newline. */
REPLACEABLE char *fgets(char *line, int capacity, FILE *file)
{
    int length = 0, character = 0;

    __simt_file_lock(file);
    while (length + 1 < capacity && character != '\n' && (character = fgetc(file)) != EOF)
        line[length++] = character;
    __simt_file_unlock(file);

    if (capacity <= 0 || (character == EOF && (length == 0 || !feof(file))))
        return NULL;
    line[length] = '\0';
    return line;
}

static bool make_room(char **line, size_t *capacity, size_t size)
{
    if (*line && *capacity >= size)
        return true;

    size_t larger = 2 * size + FIRST_LINE_CAPACITY;
    char *moved = realloc(*line, larger);
    if (!moved)
        return false;
    *line = moved;
    *capacity = larger;
    return true;
}

static ssize_t read_until(char **line, size_t *capacity, unsigned char delimiter, FILE *file)
{
    ssize_t length = 0;
    int character = EOF;

    while (character != delimiter) {
        if (!make_room(line, capacity, length + 2))
            return -1;
        if ((character = fgetc(file)) == EOF)
            break;
        (*line)[length++] = character;
    }
    (*line)[length] = '\0';
    return length ?: -1;
}

/* picolibc 1.8.10's takes no lock, and gives 0 at the end of the file. */
REPLACEABLE ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *file)
{
    __simt_file_lock(file);
    ssize_t length = read_until(line, capacity, delimiter, file);
    __simt_file_unlock(file);
    return length;
}

/* ---- Positions ---- */

REPLACEABLE off_t ftello(FILE *file)
{
    struct __file_ext *extended = (struct __file_ext *)file;

    if (__simt_stream_of(file))
        return __simt_stream_tell(__simt_stream_of(file));
    if (file->flags & __SEXT && extended->seek)
        return extended->seek(file, 0, SEEK_CUR);
    errno = ESPIPE;
    return -1;
}

REPLACEABLE long ftell(FILE *file)
{
    return ftello(file);
}

REPLACEABLE int fgetpos(FILE *file, fpos_t *position)
{
    *position = ftello(file);
    return *position < 0 ? -1 : 0;
}

/* Under another name, since picolibc's versions disagree on the const. */
int set_position(FILE *file, const fpos_t *position) __asm__("fsetpos");

REPLACEABLE int set_position(FILE *file, const fpos_t *position)
{
    return fseeko(file, *position, SEEK_SET);
}
