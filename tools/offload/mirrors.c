#include "tools/offload/mirrors.h"

#include <sys/mman.h>
#include <unistd.h>

#include "tools/offload/device.h"

enum { PIECE = 4096 };

typedef struct {
    uint8_t *host;
    uint64_t on_device;
    size_t size;
    uint8_t *agreed; /* what both held at the last update */
} Mirror;

static GList *mirrors;
static size_t shared_buffers;

void mirror_add(void *host, uint64_t on_device, size_t size)
{
    Mirror mirror = {host, on_device, size, g_malloc0(size)};
    mirrors = g_list_prepend(mirrors, g_memdup2(&mirror, sizeof mirror));
}

void mirror_remove(const void *host)
{
    for (GList *link = mirrors; link; link = link->next) {
        Mirror *mirror = link->data;
        if (mirror->host == host) {
            mirrors = g_list_delete_link(mirrors, link);
            g_free(mirror->agreed);
            g_free(mirror);
            return;
        }
    }
}

static void update_device(const Mirror *mirror, size_t offset, size_t size)
{
    if (memcmp(mirror->agreed + offset, mirror->host + offset, size) == 0)
        return;
    memcpy(mirror->agreed + offset, mirror->host + offset, size);
    rvsimt_write(device.machine, mirror->on_device + offset, mirror->agreed + offset, size);
}

/* Only the bytes that the kernel has changed, since the host may have written others meanwhile. */
static void update_host(const Mirror *mirror, size_t offset, size_t size)
{
    uint8_t now[PIECE], *agreed = mirror->agreed + offset;
    if (rvsimt_read(device.machine, mirror->on_device + offset, now, size) ||
        memcmp(agreed, now, size) == 0)
        return;
    for (size_t i = 0; i < size; i++) {
        if (agreed[i] != now[i])
            mirror->host[offset + i] = agreed[i] = now[i];
    }
}

static void for_each_piece(void (*update)(const Mirror *mirror, size_t offset, size_t size))
{
    for (const GList *link = mirrors; link; link = link->next) {
        const Mirror *mirror = link->data;
        for (size_t offset = 0; offset < mirror->size; offset += PIECE)
            update(mirror, offset, MIN(mirror->size - offset, PIECE));
    }
}

void mirrors_update_device(void)
{
    for_each_piece(update_device);
}

void mirrors_update_host(void)
{
    for_each_piece(update_host);
}

/* ---- Memory at one address ---- */

static size_t offset_in_page(uint64_t address)
{
    return address % (size_t)getpagesize();
}

/* A device's buffers have their pages to themselves, at addresses that a host does not use. */
static void *new_mirrored(size_t size)
{
    uint64_t address;
    if (rvsimt_allocate(device.machine, size, &address))
        return NULL;
    size_t lead = offset_in_page(address);
    if (mmap(GSIZE_TO_POINTER(address - lead), lead + size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
        rvsimt_free(device.machine, address);
        return NULL;
    }
    if (device.is_checked) /* which would not hear of the zeros that the host stores */
        rvsimt_write(device.machine, address, GSIZE_TO_POINTER(address), size);
    mirror_add(GSIZE_TO_POINTER(address), address, size);
    return GSIZE_TO_POINTER(address);
}

void *common_memory_new(size_t size)
{
    void *memory;
    if (device.is_debugged)
        return new_mirrored(size);
    if (rvsimt_allocate_shared(device.machine, size, &(uint64_t){0}, &memory))
        return NULL;
    shared_buffers++;
    return memory;
}

void common_memory_free(void *memory, size_t size)
{
    size_t lead = offset_in_page((uintptr_t)memory);
    rvsimt_free(device.machine, (uintptr_t)memory);
    if (device.is_debugged) {
        mirror_remove(memory);
        munmap((uint8_t *)memory - lead, lead + size);
    } else {
        shared_buffers--;
    }
}

bool common_memory_is_live(void)
{
    return shared_buffers;
}
