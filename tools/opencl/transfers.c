/* Reads, writes, copies and fills. A plain transfer is a rectangular one of a single row. */
#include "tools/opencl/driver.h"

enum { PIECE = 64 * 1024, LARGEST_PATTERN = 128 };

/* One end of a transfer, as the application gives it. */
typedef struct {
    cl_mem buffer;
    const void *host; /* where there is no buffer */
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} End;

typedef struct {
    bool is_on_host;
    uint64_t start, row_pitch, slice_pitch;
} Box;

typedef struct {
    Box from, to;
    size_t region[AXES];
} Transfer;

static uint64_t row_start(const Transfer *transfer, const Box *box, size_t row)
{
    return box->start + row % transfer->region[1] * box->row_pitch +
           row / transfer->region[1] * box->slice_pitch;
}

static void copy_within_device(uint64_t to, uint64_t from, size_t size)
{
    static uint8_t bytes[PIECE];
    for (size_t done = 0; done < size; done += PIECE) {
        rvsimt_read(device.machine, from + done, bytes, MIN(size - done, PIECE));
        rvsimt_write(device.machine, to + done, bytes, MIN(size - done, PIECE));
    }
}

static cl_int move_rows(void *data)
{
    const Transfer *transfer = data;
    for (size_t row = 0; row < transfer->region[1] * transfer->region[2]; row++) {
        uint64_t from = row_start(transfer, &transfer->from, row),
                 to = row_start(transfer, &transfer->to, row);
        if (transfer->from.is_on_host)
            rvsimt_write(device.machine, to, GSIZE_TO_POINTER(from), transfer->region[0]);
        else if (transfer->to.is_on_host)
            rvsimt_read(device.machine, from, GSIZE_TO_POINTER(to), transfer->region[0]);
        else
            copy_within_device(to, from, transfer->region[0]);
    }
    return CL_COMPLETE;
}

/* Each end's rows lie at rising addresses, so one pass over both finds any that meet. */
static bool overlaps(const Transfer *transfer)
{
    size_t rows = transfer->region[1] * transfer->region[2];
    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        uint64_t from = row_start(transfer, &transfer->from, i),
                 to = row_start(transfer, &transfer->to, j);
        if (MAX(from, to) - MIN(from, to) < transfer->region[0])
            return true;
        *(from < to ? &i : &j) += 1;
    }
    return false;
}

/* It saturates, so that a huge place is out of bounds. */
static uint64_t offset_of(const Box *box, size_t x, size_t y, size_t z)
{
    uint64_t rows, slices;
    return g_uint64_checked_mul(&rows, y, box->row_pitch) &&
                   g_uint64_checked_mul(&slices, z, box->slice_pitch) &&
                   g_uint64_checked_add(&rows, rows, x) && g_uint64_checked_add(&rows, rows, slices)
               ? rows
               : UINT64_MAX;
}

static bool measure(Box *box, const End *end, const size_t *region)
{
    if (!end->origin || !(end->buffer || end->host))
        return false;
    *box = (Box){!end->buffer, .row_pitch = end->row_pitch ?: region[0]};
    uint64_t least_slice = offset_of(box, 0, region[1], 0);
    box->slice_pitch = end->slice_pitch ?: least_slice;
    uint64_t offset = offset_of(box, end->origin[0], end->origin[1], end->origin[2]);
    box->start = (end->buffer ? end->buffer->address : (uintptr_t)end->host) + offset;
    return box->row_pitch >= region[0] && box->slice_pitch >= least_slice &&
           (!end->buffer || buffer_has(end->buffer, offset,
                                       offset_of(box, region[0], region[1] - 1, region[2] - 1)));
}

static cl_int submit(const Order *order, End from, End to, const size_t *region)
{
    NEED(region && region[0] && region[1] && region[2], CL_INVALID_VALUE);
    Transfer transfer = {.region = {region[0], region[1], region[2]}};
    NEED(measure(&transfer.from, &from, region) && measure(&transfer.to, &to, region),
         CL_INVALID_VALUE);
    NEED(from.buffer != to.buffer || transfer.from.row_pitch == transfer.to.row_pitch ||
             transfer.from.slice_pitch == transfer.to.slice_pitch,
         CL_INVALID_VALUE);
    NEED(!from.buffer || !to.buffer || !overlaps(&transfer), CL_MEM_COPY_OVERLAP);
    return order_submit(order, move_rows, g_memdup2(&transfer, sizeof transfer),
                        (void *[]){from.buffer ?: to.buffer, to.buffer, NULL});
}

static cl_int read_buffer(const Order *order, End from, End to, const size_t *region)
{
    LOCKED;
    return buffer_check(order, from.buffer, NO_HOST_READS) ?: submit(order, from, to, region);
}

static cl_int write_buffer(const Order *order, End from, End to, const size_t *region)
{
    LOCKED;
    return buffer_check(order, to.buffer, NO_HOST_WRITES) ?: submit(order, from, to, region);
}

static cl_int copy_buffer(const Order *order, End from, End to, const size_t *region)
{
    LOCKED;
    return buffer_check(order, from.buffer, 0) ?: buffer_check(order, to.buffer, 0) ?: submit(order, from, to, region);
}

#define LINEAR(buffer, host, offset) ((End){buffer, host, (size_t[AXES]){offset}, 0, 0})
#define ROW(size) ((size_t[]){size, 1, 1})

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, WAITS)
{
    return read_buffer(ORDER(CL_COMMAND_READ_BUFFER, blocks), LINEAR(buffer, NULL, offset),
                       LINEAR(NULL, host, 0), ROW(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, WAITS)
{
    return write_buffer(ORDER(CL_COMMAND_WRITE_BUFFER, blocks), LINEAR(NULL, host, 0),
                        LINEAR(buffer, NULL, offset), ROW(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, WAITS)
{
    return copy_buffer(ORDER(CL_COMMAND_COPY_BUFFER, false), LINEAR(from, NULL, from_offset),
                       LINEAR(to, NULL, to_offset), ROW(size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host, WAITS)
{
    return read_buffer(ORDER(CL_COMMAND_READ_BUFFER_RECT, blocks),
                       (End){buffer, NULL, origin, row_pitch, slice_pitch},
                       (End){NULL, host, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                WAITS)
{
    return write_buffer(ORDER(CL_COMMAND_WRITE_BUFFER_RECT, blocks),
                        (End){NULL, host, host_origin, host_row_pitch, host_slice_pitch},
                        (End){buffer, NULL, origin, row_pitch, slice_pitch}, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, WAITS)
{
    return copy_buffer(ORDER(CL_COMMAND_COPY_BUFFER_RECT, false),
                       (End){from, NULL, from_origin, from_row_pitch, from_slice_pitch},
                       (End){to, NULL, to_origin, to_row_pitch, to_slice_pitch}, region);
}

/* ---- Fills ---- */

typedef struct {
    uint64_t start;
    size_t size;
    uint8_t pattern[LARGEST_PATTERN]; /* repeated to that length */
} Fill;

static cl_int fill(void *data)
{
    static uint8_t bytes[PIECE];
    const Fill *order = data;
    for (size_t done = 0; done < MIN(order->size, PIECE); done += LARGEST_PATTERN)
        memcpy(bytes + done, order->pattern, LARGEST_PATTERN);
    for (size_t done = 0; done < order->size; done += PIECE)
        rvsimt_write(device.machine, order->start + done, bytes, MIN(order->size - done, PIECE));
    return CL_COMPLETE;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAITS)
{
    LOCKED;
    const Order *order = ORDER(CL_COMMAND_FILL_BUFFER, false);
    cl_int status = buffer_check(order, buffer, 0);
    NEED(!status, status);
    NEED(pattern && pattern_size && LARGEST_PATTERN % pattern_size == 0 &&
             (offset | size) % pattern_size == 0 && buffer_has(buffer, offset, size),
         CL_INVALID_VALUE);
    Fill *data = g_memdup2(&(Fill){buffer->address + offset, .size = size}, sizeof *data);
    for (size_t done = 0; done < LARGEST_PATTERN; done += pattern_size)
        memcpy(data->pattern + done, pattern, pattern_size);
    return order_submit(order, fill, data, (void *[]){buffer, NULL});
}
