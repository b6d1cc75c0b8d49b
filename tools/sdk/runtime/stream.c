#include "stream.h"
#include "runtime.h"
#include "syscall.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static int put_char(char character, FILE *file);
static int get_char(FILE *file);
static int flush_file(FILE *file);
static int close_file(FILE *file);
static off_t seek_file(FILE *file, off_t offset, int whence);
static int set_buffering(FILE *file, char *buffer, int mode, size_t size);

#define CALLBACKS(access)                                                                          \
    FDEV_SETUP_EXT(put_char, get_char, flush_file, close_file, seek_file, set_buffering, access)

/* ---- Descriptors ---- */

static ssize_t read_descriptor(Stream *stream, char *data, size_t size)
{
    if (stream->fd == STDIN_FILENO)
        SYSCALL(FLUSH, STDOUT_FILENO); /* a prompt shows before the wait for its answer */
    return CHECKED_SYSCALL(READ, stream->fd, data, size);
}

static ssize_t write_descriptor(Stream *stream, const char *data, size_t size)
{
    return CHECKED_SYSCALL(WRITE, stream->fd, data, size);
}

static off_t seek_descriptor(Stream *stream, off_t offset, int whence)
{
    return CHECKED_SYSCALL(LSEEK, stream->fd, offset, whence);
}

/* rvsimt's own three stay open for the threads' sake. */
static int close_descriptor(Stream *stream)
{
    return stream->fd > STDERR_FILENO ? CHECKED_SYSCALL(CLOSE, stream->fd) : 0;
}

static const StreamDevice descriptor = {read_descriptor, write_descriptor, seek_descriptor,
                                        close_descriptor};

/* ---- The standard streams ---- */

#define ON_DESCRIPTOR(number, access) .file = CALLBACKS(access), .device = &descriptor, .fd = number

static char input_buffer[STREAM_BUFFER_SIZE];
static Stream standard[] = {
    {ON_DESCRIPTOR(STDIN_FILENO, __SRD), .next = &standard[1], .buffer = input_buffer},
    {ON_DESCRIPTOR(STDOUT_FILENO, __SWR), .next = &standard[2], .is_console = true},
    {ON_DESCRIPTOR(STDERR_FILENO, __SWR), .is_console = true},
};

REPLACEABLE FILE *const stdin = &standard[STDIN_FILENO].file.cfile.file;
REPLACEABLE FILE *const stdout = &standard[STDOUT_FILENO].file.cfile.file;
REPLACEABLE FILE *const stderr = &standard[STDERR_FILENO].file.cfile.file;

static Stream *open_streams = standard;
static Lock open_streams_lock STATIC_LOCK;

Stream *__simt_stream_of(FILE *file)
{
    return file->put == put_char ? (Stream *)file : NULL;
}

/* ---- The buffer. The caller holds the stream's lock. ---- */

static size_t write_through(Stream *stream, const char *data, size_t size)
{
    size_t done = 0;

    while (done < size) {
        ssize_t written = stream->device->write(stream, data + done, size - done);

        if (written <= 0) {
            stream_file(stream)->flags |= __SERR;
            break;
        }
        done += written;
    }
    return done;
}

static size_t read_through(Stream *stream, char *data, size_t size)
{
    ssize_t count = stream->device->read(stream, data, size);

    if (count <= 0)
        stream_file(stream)->flags |= count < 0 ? __SERR : __SEOF;
    return MAX(count, 0);
}

static bool drain(Stream *stream)
{
    size_t size = stream->unwritten;

    stream->unwritten = 0;
    return write_through(stream, stream->buffer, size) == size;
}

static bool refill(Stream *stream)
{
    size_t size = stream->buffering == _IONBF ? 1 : STREAM_BUFFER_SIZE;

    stream->unread = 0;
    stream->read_end = read_through(stream, stream->buffer, size);
    return stream->read_end > 0;
}

/* How far the descriptor is ahead of the program. ungetc may have pushed a character back. */
static off_t read_ahead(Stream *stream)
{
    return stream->read_end - stream->unread + (stream_file(stream)->unget != 0);
}

static off_t seek(Stream *stream, off_t offset, int whence)
{
    if (!drain(stream))
        return -1;
    if (whence == SEEK_CUR)
        offset -= read_ahead(stream);

    off_t position = stream->device->lseek(stream, offset, whence);
    if (position >= 0)
        stream->unread = stream->read_end = stream_file(stream)->unget = 0;
    return position;
}

static size_t buffered_write(Stream *stream, const char *data, size_t size)
{
    if (read_ahead(stream) > 0 && seek(stream, 0, SEEK_CUR) < 0)
        return write_through(stream, data, size); /* a terminal: the buffer still holds input */
    if (size > STREAM_BUFFER_SIZE - stream->unwritten && !drain(stream))
        return 0;
    if (size >= STREAM_BUFFER_SIZE)
        return write_through(stream, data, size);

    memcpy(stream->buffer + stream->unwritten, data, size);
    stream->unwritten += size;
    return size;
}

static size_t buffered_read(Stream *stream, char *data, size_t size)
{
    if (stream->unread == stream->read_end) {
        if (!drain(stream))
            return 0;
        if (size >= STREAM_BUFFER_SIZE)
            return read_through(stream, data, size);
        if (!refill(stream))
            return 0;
    }
    size = MIN(size, stream->read_end - stream->unread);
    memcpy(data, stream->buffer + stream->unread, size);
    stream->unread += size;
    return size;
}

/* ---- Reading and writing ---- */

static bool must_flush(const Stream *stream, const char *data, size_t size)
{
    return stream->buffering == _IONBF || (stream->buffering == _IOLBF && memchr(data, '\n', size));
}

static size_t write_console(Stream *stream, const char *data, size_t size)
{
    /* Only PUTC keeps lines apart, but the main thread has nobody to mix with. */
    if (size >= STREAM_BUFFER_SIZE && !__simt_in_kernel) {
        SYSCALL(FLUSH, stream->fd);
        return write_through(stream, data, size);
    }
    for (size_t i = 0; i < size; i++)
        SYSCALL(PUTC, stream->fd, (unsigned char)data[i]);
    if (must_flush(stream, data, size))
        SYSCALL(FLUSH, stream->fd);
    return size;
}

size_t __simt_stream_write(Stream *stream, const char *data, size_t size)
{
    if (stream->is_console)
        return write_console(stream, data, size);

    __simt_lock_recursive(&stream->lock);
    size_t written = buffered_write(stream, data, size);
    if (must_flush(stream, data, size) && !drain(stream))
        written = 0;
    __simt_unlock_recursive(&stream->lock);
    return written;
}

size_t __simt_stream_read(Stream *stream, char *data, size_t size)
{
    size_t done = 0, count;

    __simt_lock_recursive(&stream->lock);
    while (done < size && (count = buffered_read(stream, data + done, size - done)) > 0)
        done += count;
    __simt_unlock_recursive(&stream->lock);
    return done;
}

off_t __simt_stream_tell(Stream *stream)
{
    flush_file(stream_file(stream)); /* only then does a file opened to append know its end */
    __simt_lock_recursive(&stream->lock);
    off_t position = stream->device->lseek(stream, 0, SEEK_CUR);
    if (position >= 0)
        position -= read_ahead(stream);
    __simt_unlock_recursive(&stream->lock);
    return position;
}

/* ---- What picolibc calls ---- */

static int put_char(char character, FILE *file)
{
    Stream *stream = (Stream *)file;
    bool done;

    if (stream->is_console && stream->buffering == _IOFBF)
        done = SYSCALL(PUTC, stream->fd, (unsigned char)character) == 0;
    else if (__simt_in_kernel && !stream->is_console)
        done = __simt_line_append(stream, &character, 1);
    else
        done = __simt_stream_write(stream, &character, 1) == 1;
    return done ? (unsigned char)character : _FDEV_ERR;
}

static int get_char(FILE *file)
{
    char character;

    if (__simt_stream_read((Stream *)file, &character, 1) == 1)
        return (unsigned char)character;
    return ferror(file) ? _FDEV_ERR : _FDEV_EOF;
}

static int flush_file(FILE *file)
{
    Stream *stream = (Stream *)file;

    if (stream->is_console)
        return CHECKED_SYSCALL(FLUSH, stream->fd) < 0 ? EOF : 0;

    bool committed = __simt_line_commit(stream);
    __simt_lock_recursive(&stream->lock);
    bool drained = drain(stream);
    __simt_unlock_recursive(&stream->lock);
    return committed && drained ? 0 : EOF;
}

static off_t seek_file(FILE *file, off_t offset, int whence)
{
    Stream *stream = (Stream *)file;

    if (flush_file(file) != 0)
        return -1;
    __simt_lock_recursive(&stream->lock);
    off_t position = seek(stream, offset, whence);
    __simt_unlock_recursive(&stream->lock);
    return position;
}

/* C lets a stream keep its own buffer. */
static int set_buffering(FILE *file, char *buffer, int mode, size_t size)
{
    (void)buffer;
    (void)size;
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) {
        errno = EINVAL;
        return -1;
    }
    ((Stream *)file)->buffering = mode;
    return 0;
}

/* ---- Opening and closing ---- */

static bool is_standard(const Stream *stream)
{
    return (uintptr_t)stream - (uintptr_t)standard < sizeof standard;
}

/* Parts the stream from its device. */
static int detach(Stream *stream)
{
    __simt_lines_close(stream);
    int result = flush_file(stream_file(stream));

    if (stream->device->close(stream) < 0)
        result = EOF;
    stream->device = &descriptor;
    stream->fd = -1;
    stream->is_console = false;
    stream->unread = stream->read_end = 0;
    stream->file = (struct __file_ext)CALLBACKS(0);
    return result;
}

static int close_file(FILE *file)
{
    Stream *stream = (Stream *)file, **link = &open_streams;
    int result = detach(stream);

    if (is_standard(stream))
        return result;

    __simt_lock(&open_streams_lock);
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    __simt_unlock(&open_streams_lock);
    free(stream);
    return result;
}

static Stream *create_stream(void)
{
    Stream *stream = malloc(sizeof *stream + STREAM_BUFFER_SIZE);

    if (!stream)
        return NULL;
    *stream = (Stream){ON_DESCRIPTOR(-1, 0), .buffer = (char *)(stream + 1)};
    __simt_lock(&open_streams_lock);
    stream->next = open_streams;
    open_streams = stream;
    __simt_unlock(&open_streams_lock);
    return stream;
}

Stream *__simt_stream_open(Stream *stream, int fd, const char *mode)
{
    if (stream)
        detach(stream);
    else if (!(stream = create_stream()))
        return NULL;
    if (!stream->buffer && !(stream->buffer = malloc(STREAM_BUFFER_SIZE)))
        return NULL;

    stream->fd = fd;
    stream->is_binary = strchr(mode, 'b');
    stream_file(stream)->flags |= strchr(mode, '+') ? __SRD | __SWR
                                  : mode[0] == 'r'  ? __SRD
                                                    : __SWR;
    return stream;
}

int __simt_stream_flush_all(void)
{
    int result = 0;

    __simt_lock(&open_streams_lock);
    for (Stream *stream = open_streams; stream; stream = stream->next)
        result |= flush_file(stream_file(stream));
    __simt_unlock(&open_streams_lock);
    return result;
}

/* The priority is one that programs may not use, so this comes after all their destructors. */
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
static __attribute__((destructor(100))) void flush_at_exit(void)
{
    if (__simt_in_kernel)
        __simt_lines_close(NULL);
    __simt_stream_flush_all();
}
