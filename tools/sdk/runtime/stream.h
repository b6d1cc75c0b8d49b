/* The FILEs behind stdin, stdout, stderr and fopen. picolibc formats and parses, and calls back for
 * each character. Its own buffered files would mix threads' lines, and are not flushed at exit. */
#pragma once

#include "lock.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

enum { STREAM_BUFFER_SIZE = 4096 };

typedef struct Stream Stream;

/* Where a stream's bytes are. Each function behaves as the system call of its name. */
typedef struct {
    ssize_t (*read)(Stream *stream, char *data, size_t size);
    ssize_t (*write)(Stream *stream, const char *data, size_t size);
    off_t (*lseek)(Stream *stream, off_t offset, int whence);
    int (*close)(Stream *stream);
} StreamDevice;

struct Stream {
    struct __file_ext file;
    Stream *next; /* in the list of open streams */
    RecursiveLock lock;
    const StreamDevice *device;
    void *device_state;
    int fd;          /* or -1 */
    int buffering;   /* _IOFBF, _IOLBF or _IONBF */
    bool is_console; /* rvsimt does the buffering, so this stream needs neither buffer nor lock */
    bool is_binary;
    size_t unwritten;        /* bytes at the start of the buffer; or else, */
    size_t unread, read_end; /* where the bytes that were read ahead start and end */
    char *buffer;
};

static inline FILE *stream_file(Stream *stream)
{
    return &stream->file.cfile.file;
}

/* NULL for another kind of FILE, such as that of sscanf. */
Stream *__simt_stream_of(FILE *file);

/* Puts the stream on `fd`, with the access that fopen's `mode` gives. NULL means a new stream. */
Stream *__simt_stream_open(Stream *stream, int fd, const char *mode);

/* Both move one undivided piece, and return its size: less than asked at an error or the end. */
size_t __simt_stream_read(Stream *stream, char *data, size_t size);
size_t __simt_stream_write(Stream *stream, const char *data, size_t size);

off_t __simt_stream_tell(Stream *stream);
int __simt_stream_flush_all(void);

/* ---- stdio.c: for any kind of FILE ---- */

/* Between these, no other thread reads from a Stream. */
void __simt_file_lock(FILE *file);
void __simt_file_unlock(FILE *file);

/* Puts back the character that was read last, and leaves room for the program's ungetc. */
void __simt_file_unread(FILE *file, unsigned char character);

/* ---- lines.c: text that kernel threads print waits here until its line is whole ---- */

bool __simt_line_append(Stream *stream, const char *text, size_t size);

/* Writes out the calling thread's unfinished line. */
bool __simt_line_commit(Stream *stream);

/* Writes out every thread's unfinished line, for a stream that nobody will print to again. NULL
 * stands for every stream. */
void __simt_lines_close(Stream *stream);

/* Writes out what is left when the threads of a launch have ended. */
void __simt_lines_finish(void);
