/* Copies and fills, of bytes, rows and slices. */
#include "tools/cuda/runtime/runtime.h"

enum { PIECE = 16 << 10 };

typedef enum { PAGEABLE, PINNED, ON_DEVICE } Place;

typedef struct {
    Box to, from;
    Place to_place, from_place;
    cudaExtent extent;
    bool fills; /* with `byte`, and then there is no `from` */
    uint8_t byte;
} Transfer;

static void write_bytes(const Transfer *transfer, uint64_t to, const void *bytes, size_t size)
{
    if (transfer->to_place == ON_DEVICE)
        rvsimt_write(device.machine, to, bytes, size);
    else
        memmove(GSIZE_TO_POINTER(to), bytes, size);
}

static void transfer_row(const Transfer *transfer, uint64_t to, uint64_t from)
{
    size_t width = transfer->extent.width;
    uint8_t piece[PIECE];
    if (!transfer->fills && transfer->from_place != ON_DEVICE) {
        write_bytes(transfer, to, GSIZE_TO_POINTER(from), width);
        return;
    }
    if (transfer->fills)
        memset(piece, transfer->byte, MIN(width, PIECE));
    for (size_t done = 0; done < width; done += PIECE) {
        if (!transfer->fills)
            rvsimt_read(device.machine, from + done, piece, MIN(width - done, PIECE));
        write_bytes(transfer, to + done, piece, MIN(width - done, PIECE));
    }
}

static uint64_t row_address(Box box, size_t y, size_t z)
{
    return box.address + y * box.pitch + z * box.slice_pitch;
}

static void perform(void *data)
{
    const Transfer *transfer = data;
    for (size_t z = 0; z < transfer->extent.depth && !failure_is_noted(); z++) {
        for (size_t y = 0; y < transfer->extent.height; y++)
            transfer_row(transfer, row_address(transfer->to, y, z),
                         row_address(transfer->from, y, z));
    }
}

/* Kernels can hand out addresses that the runtime has not: those of variables, and from malloc. */
static bool is_in_guest(uint64_t first, uint64_t last)
{
    queue_drain();
    return !rvsimt_read(device.machine, first, &(char){0}, 1) &&
           !rvsimt_read(device.machine, last, &(char){0}, 1);
}

static cudaError_t locate(Box box, cudaExtent extent, bool must_be_on_device, Place *place)
{
    if (extent.height > 1 && (box.pitch < extent.width || box.pitch > device_properties.memPitch))
        return cudaErrorInvalidPitchValue;
    const Allocation *allocation = allocation_holding(box.address);
    unsigned __int128 end = (unsigned __int128)(extent.depth - 1) * box.slice_pitch +
                            (unsigned __int128)(extent.height - 1) * box.pitch + extent.width +
                            box.address;
    if (!box.address || end > INT64_MAX)
        return cudaErrorInvalidValue;
    if (allocation && end > allocation->start + allocation->size &&
        allocation->kind != MEMORY_REGISTERED)
        return call_blame(cudaErrorInvalidValue, "bad-copy", call_site());
    *place = allocation          ? (is_device_only(allocation) ? ON_DEVICE : PINNED)
             : must_be_on_device ? ON_DEVICE
                                 : PAGEABLE;
    return allocation || !must_be_on_device || is_in_guest(box.address, (uint64_t)end - 1)
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

/* What --check is told of a transfer. A side that kernels cannot reach has the address 0. */
typedef struct {
    Box to, from;
    cudaExtent extent;
    uint64_t caller;
} Note;

static void tell(void *data)
{
    const Note *note = data;
    rvsimt_note_caller(device.machine, note->caller);
    for (int writes = 0; writes < 2; writes++) {
        Box box = writes ? note->to : note->from;
        for (size_t z = 0; box.address && z < note->extent.depth; z++)
            rvsimt_note_copy(device.machine, row_address(box, 0, z), note->extent.width,
                             note->extent.height, box.pitch, writes);
    }
    rvsimt_note_order(device.machine, 0, NULL, 0); /* lest a module's constructors inherit it */
}

static Box in_reach(Box box, Place place)
{
    const Allocation *allocation = allocation_holding(box.address);
    return place == PAGEABLE || (allocation && allocation->kind == MEMORY_REGISTERED) ? (Box){0}
                                                                                      : box;
}

static void tell_checker(const Transfer *transfer, cudaStream_t stream)
{
    if (!device.is_checked)
        return;
    concurrency_begin(stream_point(stream));
    Note note = {in_reach(transfer->to, transfer->to_place),
                 in_reach(transfer->from, transfer->from_place), transfer->extent, call_site()};
    queue_submit(tell, &note, sizeof note);
}

/* The program may reuse pageable memory as soon as the call returns, even an asynchronous one. */
static cudaError_t submit(Transfer *transfer, const cudaStream_t *stream)
{
    tell_checker(transfer, stream ? *stream : NULL);
    if (stream && transfer->to_place != PAGEABLE && transfer->from_place != PAGEABLE)
        return stream_note(*stream, queue_submit(perform, transfer, sizeof *transfer));
    concurrency_wait(stream_point(stream ? *stream : NULL));
    cudaError_t failure = synchronise();
    perform(transfer);
    return failure;
}

static bool is_empty(cudaExtent extent)
{
    return !extent.width || !extent.height || !extent.depth;
}

cudaError_t copy_box(Box to, Box from, cudaExtent extent, cudaMemcpyKind kind,
                     const cudaStream_t *stream)
{
    Transfer transfer = {to, from, .extent = extent};
    bool both = kind == cudaMemcpyDeviceToDevice;
    if ((unsigned)kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (is_empty(extent))
        return cudaSuccess;
    return locate(to, extent, both || kind == cudaMemcpyHostToDevice, &transfer.to_place)
               ?: locate(from, extent, both || kind == cudaMemcpyDeviceToHost, &transfer.from_place)
               ?: stream_check(stream ? *stream : NULL) ?: submit(&transfer, stream);
}

static cudaError_t fill(Box to, int byte, cudaExtent extent, const cudaStream_t *stream)
{
    Transfer transfer = {to, .from_place = PINNED, .extent = extent, .fills = true,
                         .byte = (uint8_t)byte};
    if (is_empty(extent))
        return cudaSuccess;
    return locate(to, extent, true, &transfer.to_place) ?: stream_check(stream ? *stream : NULL) ?: submit(&transfer, stream);
}

#define ROWS_AT(pointer, row_pitch) ((Box){(uintptr_t)(pointer), .pitch = (row_pitch)})
#define BYTES(size) ((cudaExtent){(size), 1, 1})
#define ROWS(width, height) ((cudaExtent){(width), (height), 1})

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    return CALL(copy_box(LINE_AT(to), LINE_AT(from), BYTES(size), kind, NULL));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return CALL(copy_box(LINE_AT(to), LINE_AT(from), BYTES(size), kind, &stream));
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return CALL(to_device || from_device ? cudaErrorInvalidDevice
                                         : copy_box(LINE_AT(to), LINE_AT(from), BYTES(size),
                                                    cudaMemcpyDeviceToDevice, NULL));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    return CALL(to_device || from_device ? cudaErrorInvalidDevice
                                         : copy_box(LINE_AT(to), LINE_AT(from), BYTES(size),
                                                    cudaMemcpyDeviceToDevice, &stream));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind)
{
    return CALL(copy_box(ROWS_AT(to, to_pitch), ROWS_AT(from, from_pitch), ROWS(width, height),
                         kind, NULL));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream)
{
    return CALL(copy_box(ROWS_AT(to, to_pitch), ROWS_AT(from, from_pitch), ROWS(width, height),
                         kind, &stream));
}

cudaError_t cudaMemset(void *to, int byte, size_t size)
{
    return CALL(fill(LINE_AT(to), byte, BYTES(size), NULL));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream)
{
    return CALL(fill(LINE_AT(to), byte, BYTES(size), &stream));
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
    return CALL(fill(ROWS_AT(to, pitch), byte, ROWS(width, height), NULL));
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream)
{
    return CALL(fill(ROWS_AT(to, pitch), byte, ROWS(width, height), &stream));
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent)
{
    return CALL(fill((Box){(uintptr_t)to.ptr, to.pitch, to.pitch * to.ysize}, byte, extent, NULL));
}

/* ---- Variables ---- */

static cudaError_t copy_variable(const void *on_host, size_t offset, bool writes, const void *other,
                                 size_t size, cudaMemcpyKind kind, const cudaStream_t *stream)
{
    const Symbol *symbol = registry_find(on_host, false);
    if (!symbol)
        return cudaErrorInvalidSymbol;
    if (kind == cudaMemcpyHostToHost ||
        kind == (writes ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
        return cudaErrorInvalidMemcpyDirection;
    if (offset > symbol->export->record.size || size > symbol->export->record.size - offset)
        return cudaErrorInvalidValue;
    Box own = LINE_AT(symbol->address + offset);
    return copy_box(writes ? own : LINE_AT(other), writes ? LINE_AT(other) : own, BYTES(size), kind,
                    stream);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind)
{
    return CALL(copy_variable(symbol, offset, true, from, size, kind, NULL));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind)
{
    return CALL(copy_variable(symbol, offset, false, to, size, kind, NULL));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream)
{
    return CALL(copy_variable(symbol, offset, true, from, size, kind, &stream));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream)
{
    return CALL(copy_variable(symbol, offset, false, to, size, kind, &stream));
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
    const Symbol *found;
    return CALL((found = registry_find(symbol, false))
                    ? GIVE(address, GSIZE_TO_POINTER(found->address))
                    : cudaErrorInvalidSymbol);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    const Symbol *found;
    return CALL((found = registry_find(symbol, false)) ? GIVE(size, found->export->record.size)
                                                       : cudaErrorInvalidSymbol);
}
