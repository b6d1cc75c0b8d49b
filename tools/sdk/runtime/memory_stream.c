/* fmemopen, as a Stream so that threads can share it like any other. */
#include "runtime.h"
#include "stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    char *bytes;
    size_t position, length, capacity;
    bool appends;
    char own_bytes[]; /* if the caller gave none */
} Memory;

static ssize_t read_memory(Stream *stream, char *data, size_t size)
{
    Memory *memory = stream->device_state;

    size = memory->position < memory->length ? MIN(size, memory->length - memory->position) : 0;
    memcpy(data, memory->bytes + memory->position, size);
    memory->position += size;
    return size;
}

static void set_length(Memory *memory, size_t length)
{
    memory->length = length;
    if (length < memory->capacity)
        memory->bytes[length] = '\0';
}

static ssize_t write_memory(Stream *stream, const char *data, size_t size)
{
    Memory *memory = stream->device_state;

    if (memory->appends)
        memory->position = memory->length;
    if (memory->position == memory->capacity) {
        errno = ENOSPC;
        return -1;
    }
    size = MIN(size, memory->capacity - memory->position);
    memcpy(memory->bytes + memory->position, data, size);
    memory->position += size;
    if (memory->position > memory->length)
        set_length(memory, memory->position);
    return size;
}

static off_t seek_memory(Stream *stream, off_t offset, int whence)
{
    Memory *memory = stream->device_state;
    size_t origin = whence == SEEK_CUR ? memory->position : whence == SEEK_END ? memory->length : 0;
    size_t position;

    if (whence < SEEK_SET || whence > SEEK_END ||
        __builtin_add_overflow(origin, offset, &position) || position > memory->capacity) {
        errno = EINVAL;
        return -1;
    }
    return memory->position = position;
}

static int close_memory(Stream *stream)
{
    free(stream->device_state);
    return 0;
}

static Memory *create_memory(char *bytes, size_t capacity, char mode)
{
    Memory *memory = calloc(1, sizeof *memory + (bytes ? 0 : MIN(capacity, PTRDIFF_MAX)));

    if (!memory)
        return NULL;
    memory->bytes = bytes ?: memory->own_bytes;
    memory->length = memory->capacity = capacity;
    memory->appends = mode == 'a';
    if (mode == 'w')
        set_length(memory, 0);
    else if (mode == 'a')
        memory->position = memory->length = strnlen(memory->bytes, capacity);
    return memory;
}

REPLACEABLE FILE *fmemopen(void *bytes, size_t capacity, const char *mode)
{
    static const StreamDevice device = {read_memory, write_memory, seek_memory, close_memory};

    if (mode[0] != 'r' && mode[0] != 'w' && mode[0] != 'a') {
        errno = EINVAL;
        return NULL;
    }

    Memory *memory = create_memory(bytes, capacity, mode[0]);
    Stream *stream = memory ? __simt_stream_open(NULL, -1, mode) : NULL;
    if (!stream) {
        free(memory);
        return NULL;
    }
    stream->device = &device;
    stream->device_state = memory;
    stream->buffering = _IONBF;
    return stream_file(stream);
}
