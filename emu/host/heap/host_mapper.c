/* Has the host map a file straight into guest memory, so that Linux keeps the two coherent. The
 * host's pages allow all that they can; the guest's permissions are the regions' business. */
#include <sys/mman.h>

#include "emu/host/heap/file_mapper.h"
#include "emu/memory/bus_errors.h"

enum { READ_WRITE = PROT_READ | PROT_WRITE };

typedef struct {
    FileMapper mapper;
    uint64_t last_file;
} HostMapper;

static uint8_t *place_of(const FileMapper *mapper, const Mapping *mapping)
{
    return mapper->memory->flat + mapping->start;
}

static int sharing_of(const Mapping *mapping)
{
    return mapping->flags & MAPPING_SHARED ? MAP_SHARED : MAP_PRIVATE | MAP_NORESERVE;
}

static int try_page(const Mapping *mapping, int fd, int protection)
{
    void *page = mmap(NULL, 1, protection, sharing_of(mapping), fd, 0);
    return page == MAP_FAILED ? -errno : munmap(page, 1);
}

int file_mapper_try(Mapping *mapping, int fd)
{
    int failure = try_page(mapping, fd, READ_WRITE);
    if (!failure || mapping->permissions & ACCESS_WRITE || !(mapping->flags & MAPPING_SHARED))
        return failure;
    mapping->flags |= MAPPING_SEALED;
    return try_page(mapping, fd, PROT_READ);
}

static int open_file(FileMapper *mapper, Mapping *mapping, int fd)
{
    mapping->file = ++((HostMapper *)mapper)->last_file;
    return file_mapper_try(mapping, fd);
}

static void fill_with_zeros(uint8_t *place, size_t size)
{
    if (mmap(place, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
             0) == MAP_FAILED)
        g_error("the host refuses to unmap a file: %s", g_strerror(errno));
}

static void detach(FileMapper *mapper, const Mapping *mapping)
{
    fill_with_zeros(place_of(mapper, mapping), mapping_size(mapping));
}

static int attach(FileMapper *mapper, const Mapping *mapping, int fd)
{
    if (mmap(place_of(mapper, mapping), mapping_size(mapping),
             mapping->flags & MAPPING_SEALED ? PROT_READ : READ_WRITE,
             sharing_of(mapping) | MAP_FIXED, fd,
             (off_t)(mapping->start + mapping->shift)) != MAP_FAILED)
        return 0;
    int failure = -errno;
    detach(mapper, mapping); /* the failure may have left a hole */
    return failure;
}

/* No other host thread runs during a system call, so none can map something into the holes. */
static int move(FileMapper *mapper, const Mapping *from, const Mapping *to)
{
    bool stays = to->start == from->start;
    uint8_t *fresh = mapper->memory->flat + (stays ? from->end : to->start);
    size_t fresh_size = mapping_size(to) - (stays ? mapping_size(from) : 0);
    munmap(fresh, fresh_size);
    if (mremap(place_of(mapper, from), mapping_size(from), mapping_size(to),
               stays ? 0 : MREMAP_MAYMOVE | MREMAP_FIXED, place_of(mapper, to)) == MAP_FAILED) {
        int failure = -errno;
        fill_with_zeros(fresh, fresh_size);
        return failure;
    }
    if (!stays)
        detach(mapper, from);
    return 0;
}

static void store(FileMapper *mapper G_GNUC_UNUSED, const Mapping *mapping G_GNUC_UNUSED,
                  int fd G_GNUC_UNUSED)
{
}

static GuestAddr load(FileMapper *mapper, const Mapping *mapping, int fd G_GNUC_UNUSED)
{
    return mapping->start + bus_readable_size(place_of(mapper, mapping), mapping_size(mapping));
}

static int discard(FileMapper *mapper, const Mapping *mapping, int advice)
{
    return madvise(place_of(mapper, mapping), mapping_size(mapping), advice) ? -errno : 0;
}

static int sync_file(FileMapper *mapper, const Mapping *mapping)
{
    return msync(place_of(mapper, mapping), mapping_size(mapping), MS_SYNC) ? -errno : 0;
}

static void free_mapper(FileMapper *mapper)
{
    g_free(mapper);
}

FileMapper *host_mapper_new(Memory *memory, const GArray *mappings)
{
    HostMapper *own = g_new0(HostMapper, 1);
    own->mapper = (FileMapper){
        .memory = memory,
        .mappings = mappings,
        .open = open_file,
        .attach = attach,
        .detach = detach,
        .move = move,
        .store = store,
        .load = load,
        .discard = discard,
        .sync = sync_file,
        .free = free_mapper,
    };
    return &own->mapper;
}
