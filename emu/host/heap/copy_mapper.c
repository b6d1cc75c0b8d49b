/* Gives the guest a copy of a mapped file, and exchanges changes with the file around system calls.
 * What comes from the file passes through the journal, and a replay leaves the file alone. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emu/host/heap/file_mapper.h"
#include "emu/host/journal.h"
#include "emu/memory/bus_errors.h"

enum { PAGE = GUEST_PAGE_SIZE, READ_WRITE = PROT_READ | PROT_WRITE };

/* A copy up to this size is compared with its file at every call, and so follows other processes.
 * A larger one waits for a call on that file. */
enum { SMALL_COPY = 256 << 10 };

/* A part of a file, outside guest memory. It outlives its mapping, since the guest may be taken
 * back to a time when that existed, and go on differently from there. */
typedef struct {
    dev_t device;
    ino_t inode;
    bool writable;
    uint64_t offset, size;
    uint8_t *file;   /* the host's shared mapping */
    uint8_t *agreed; /* what the guest last had from the file: the rest is the guest's own work */
} View;

typedef struct {
    FileMapper mapper;
    GArray *views; /* of View, numbered from 1 */
} CopyMapper;

static GArray *views_of(const FileMapper *mapper)
{
    return ((const CopyMapper *)mapper)->views;
}

static View *view_of(const FileMapper *mapper, const Mapping *mapping)
{
    return &g_array_index(views_of(mapper), View, mapping->file - 1);
}

/* Where a guest address is in each of the three. */
typedef struct {
    uint8_t *guest, *file, *agreed;
} Places;

static Places places_of(const FileMapper *mapper, const Mapping *mapping, GuestAddr address)
{
    const View *view = view_of(mapper, mapping);
    uint64_t offset = address + mapping->shift - view->offset;
    return (Places){mapper->memory->flat + address, view->file + offset, view->agreed + offset};
}

/* ---- The journal ---- */

static bool is_replaying(const FileMapper *mapper)
{
    return mapper->journal && mapper->journal->replaying;
}

static int64_t replayed(const FileMapper *mapper)
{
    return journal_replay(mapper->journal, mapper->memory);
}

static int64_t recorded(const FileMapper *mapper, int64_t result)
{
    if (mapper->journal)
        journal_add_result(mapper->journal, result);
    return result;
}

#define THROUGH_JOURNAL(mapper, question)                                                          \
    (is_replaying(mapper) ? replayed(mapper) : recorded(mapper, question))

/* ---- Views ---- */

static bool is_same_file(const View *a, const View *b)
{
    return a->device == b->device && a->inode == b->inode;
}

static bool extend(uint8_t **bytes, uint64_t old, uint64_t size)
{
    void *moved = mremap(*bytes, old, size, MREMAP_MAYMOVE);
    *bytes = moved == MAP_FAILED ? *bytes : moved;
    return moved != MAP_FAILED;
}

static int extend_view(View *view, const Mapping *mapping)
{
    uint64_t size = mapping->end + mapping->shift - view->offset;
    if (size <= view->size)
        return 0;
    if (!extend(&view->file, view->size, size))
        return -ENOMEM;
    if (!extend(&view->agreed, view->size, size)) {
        extend(&view->file, size, view->size);
        return -ENOMEM;
    }
    view->size = size;
    return 0;
}

static bool is_in_use(const FileMapper *mapper, uint64_t number)
{
    for (guint i = 0; i < mapper->mappings->len; i++) {
        if (mappings_at(mapper->mappings, i)->file == number)
            return true;
    }
    return false;
}

/* Returns the number of a view of one page or more. */
static int64_t find_view(FileMapper *mapper, View wanted, int fd)
{
    GArray *views = views_of(mapper);
    for (guint number = 1; number <= views->len; number++) {
        const View *view = &g_array_index(views, View, number - 1);
        if (is_same_file(view, &wanted) && view->offset == wanted.offset &&
            view->writable == wanted.writable && !is_in_use(mapper, number))
            return number;
    }
    wanted.file = mmap(NULL, wanted.size, wanted.writable ? READ_WRITE : PROT_READ, MAP_SHARED, fd,
                       (off_t)wanted.offset);
    if (wanted.file == MAP_FAILED)
        return -errno;
    wanted.agreed =
        mmap(NULL, wanted.size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (wanted.agreed == MAP_FAILED) {
        munmap(wanted.file, wanted.size);
        return -ENOMEM;
    }
    return g_array_append_val(views, wanted)->len;
}

/* Whether a store to either would have to show in the other at once. */
static bool has_alias(const FileMapper *mapper, const Mapping *mapping, const View *view)
{
    const Range others[] = {{0, mapping->start}, {mapping->end, UINT64_MAX}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        Range rest = others[i];
        for (Mapping other; mappings_next(mapper->mappings, &rest, &other);) {
            if (other.file && other.flags & mapping->flags & MAPPING_SHARED &&
                (other.permissions | mapping->permissions) & ACCESS_WRITE &&
                is_same_file(view_of(mapper, &other), view) &&
                other.start + other.shift < mapping->end + mapping->shift &&
                mapping->start + mapping->shift < other.end + other.shift)
                return true;
        }
    }
    return false;
}

static int64_t open_view(FileMapper *mapper, Mapping *mapping, int fd)
{
    struct stat status;
    int failure = fstat(fd, &status) ? -errno : file_mapper_try(mapping, fd);
    if (failure)
        return failure;
    View wanted = {
        .device = status.st_dev,
        .inode = status.st_ino,
        .writable = (mapping->flags & (MAPPING_SHARED | MAPPING_SEALED)) == MAPPING_SHARED,
        .offset = (mapping->start + mapping->shift) & -(uint64_t)getpagesize(),
        .size = PAGE,
    };
    int64_t number =
        has_alias(mapper, mapping, &wanted) ? -ERROR_ALIASED : find_view(mapper, wanted, fd);
    if (number < 0)
        return number;
    return extend_view(&g_array_index(views_of(mapper), View, number - 1), mapping) ?: number;
}

static int open_file(FileMapper *mapper, Mapping *mapping, int fd)
{
    int64_t number = THROUGH_JOURNAL(mapper, open_view(mapper, mapping, fd));
    if (number < 0)
        return (int)number;
    mapping->file = (uint64_t)number;
    if (mapping->flags & MAPPING_SHARED && !view_of(mapper, mapping)->writable)
        mapping->flags |= MAPPING_SEALED;
    return 0;
}

/* ---- Exchanging changes ---- */

static bool is_concerned(const FileMapper *mapper, const Mapping *mapping, int fd)
{
    const View *view = view_of(mapper, mapping);
    struct stat status;
    return fd == ANY_FILE || view->size <= SMALL_COPY ||
           (fstat(fd, &status) == 0 &&
            is_same_file(view, &(View){.device = status.st_dev, .inode = status.st_ino}));
}

/* Byte by byte, so as not to undo what another process has written meanwhile. */
static void store_page(Places page)
{
    for (size_t start = 0, end; start < PAGE; start = end + 1) {
        for (end = start; end < PAGE && page.guest[end] != page.agreed[end];)
            end++;
        if (end > start)
            bus_copy(page.file + start, page.guest + start, end - start);
    }
    memcpy(page.agreed, page.guest, PAGE);
}

static void store(FileMapper *mapper, const Mapping *mapping, int fd)
{
    if (is_replaying(mapper) || mapping->flags & MAPPING_PAST_END ||
        !view_of(mapper, mapping)->writable || !is_concerned(mapper, mapping, fd))
        return;
    for (GuestAddr address = mapping->start; address < mapping->end; address += PAGE) {
        Places page = places_of(mapper, mapping, address);
        if (memcmp(page.guest, page.agreed, PAGE) != 0)
            store_page(page);
    }
}

/* Whether the file has other bytes than the guest, which has not made the page its own. */
static bool is_stale(const Mapping *mapping, Places page, uint8_t fresh[PAGE])
{
    return bus_copy(fresh, page.file, PAGE) && memcmp(fresh, page.guest, PAGE) != 0 &&
           (mapping->flags & MAPPING_SEALED || memcmp(page.guest, page.agreed, PAGE) == 0);
}

/* The first stale page from `address` on, else the mapping's end. */
static GuestAddr find_stale(const FileMapper *mapper, const Mapping *mapping, GuestAddr address,
                            uint8_t fresh[PAGE])
{
    while (address < mapping->end && !is_stale(mapping, places_of(mapper, mapping, address), fresh))
        address += PAGE;
    return address;
}

static int64_t load_pages(FileMapper *mapper, const Mapping *mapping)
{
    uint8_t fresh[PAGE];
    for (GuestAddr address = mapping->start;
         (address = find_stale(mapper, mapping, address, fresh)) < mapping->end; address += PAGE) {
        Places page = places_of(mapper, mapping, address);
        memcpy(page.guest, fresh, PAGE);
        if (!(mapping->flags & MAPPING_SEALED))
            memcpy(page.agreed, fresh, PAGE);
        if (mapper->journal)
            journal_add_store(mapper->journal, address, fresh, PAGE);
    }
    return 0;
}

static bool needs_loading(const FileMapper *mapper, const Mapping *mapping, int fd)
{
    uint8_t fresh[PAGE];
    return is_concerned(mapper, mapping, fd) &&
           find_stale(mapper, mapping, mapping->start, fresh) < mapping->end;
}

static void forget(FileMapper *mapper, const Mapping *mapping, GuestAddr start)
{
    uint64_t size = mapping->end - start;
    memory_zero(mapper->memory, start, size);
    if (is_replaying(mapper))
        return;
    uint8_t *agreed = places_of(mapper, mapping, start).agreed;
    if (getpagesize() != PAGE || madvise(agreed, size, MADV_DONTNEED) != 0)
        memset(agreed, 0, size);
}

static GuestAddr load(FileMapper *mapper, const Mapping *mapping, int fd)
{
    Mapping reached = *mapping;
    reached.end =
        mapping->start +
        THROUGH_JOURNAL(mapper,
                        (int64_t)bus_readable_size(places_of(mapper, mapping, mapping->start).file,
                                                   mapping_size(mapping)));
    if (reached.end < mapping->end && !(mapping->flags & MAPPING_PAST_END))
        forget(mapper, mapping, reached.end);
    bool has_grown = mapping->flags & MAPPING_PAST_END;
    if (THROUGH_JOURNAL(mapper, needs_loading(mapper, &reached, has_grown ? ANY_FILE : fd))) {
        /* The journal repeats stores with the guest's permissions. */
        memory_map(mapper->memory, reached.start, mapping_size(&reached), ACCESS_ALL);
        (void)THROUGH_JOURNAL(mapper, load_pages(mapper, &reached));
    }
    return reached.end;
}

/* ---- The rest of the interface ---- */

static int attach(FileMapper *mapper, const Mapping *mapping, int fd G_GNUC_UNUSED)
{
    forget(mapper, mapping, mapping->start);
    return 0;
}

static void detach(FileMapper *mapper, const Mapping *mapping)
{
    store(mapper, mapping, ANY_FILE);
    forget(mapper, mapping, mapping->start);
}

static int move(FileMapper *mapper, const Mapping *from, const Mapping *to)
{
    int failure = (int)THROUGH_JOURNAL(mapper, extend_view(view_of(mapper, to), to));
    if (!failure && to->start != from->start)
        memory_move(mapper->memory, to->start, from->start, mapping_size(from));
    return failure;
}

static int punch_hole(const FileMapper *mapper, const Mapping *mapping)
{
    uint8_t *start = places_of(mapper, mapping, mapping->start).file;
    if (getpagesize() != PAGE) /* the hole would be too large */
        return -EOPNOTSUPP;
    return madvise(start, mapping_size(mapping), MADV_REMOVE) ? -errno : 0;
}

static int discard(FileMapper *mapper, const Mapping *mapping, int advice)
{
    detach(mapper, mapping);
    return advice == MADV_REMOVE ? (int)THROUGH_JOURNAL(mapper, punch_hole(mapper, mapping)) : 0;
}

static int sync_file(FileMapper *mapper, const Mapping *mapping)
{
    const View *view = view_of(mapper, mapping);
    return (int)THROUGH_JOURNAL(mapper, msync(view->file, view->size, MS_SYNC) ? -errno : 0);
}

static void free_mapper(FileMapper *mapper)
{
    GArray *views = views_of(mapper);
    for (guint i = 0; i < views->len; i++) {
        const View *view = &g_array_index(views, View, i);
        munmap(view->file, view->size);
        munmap(view->agreed, view->size);
    }
    g_array_unref(views);
    g_free(mapper);
}

FileMapper *copy_mapper_new(Memory *memory, const GArray *mappings)
{
    CopyMapper *own = g_new(CopyMapper, 1);
    own->views = g_array_new(FALSE, FALSE, sizeof(View));
    own->mapper = (FileMapper){
        .memory = memory,
        .mappings = mappings,
        .copies = true,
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
