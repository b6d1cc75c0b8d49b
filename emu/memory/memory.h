/* The guest's address space: regions with permissions over one flat range of the host's, and the
 * interleaved stacks. Regions begin and end at any byte. */
#pragma once

#include <glib.h>

#include "emu/memory/stacks.h"

enum { GUEST_PAGE_SIZE = 4096 };

/* Bits of a permission set, numbered as Linux's PROT_ constants. */
enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_EXECUTE = 4, ACCESS_ALL = 7 };

/* Bits that say how a region differs from plain RAM. */
enum {
    REGION_FILE = 1,       /* the host maps a file here, which may shrink at any time */
    REGION_SHARED = 2,     /* its bytes may change by way of other addresses or processes */
    REGION_SEALED = 4,     /* not even a debugger may write it */
    REGION_PAST_END = 8,   /* of a mapped file, as last seen */
    REGION_ON_DEMAND = 16, /* the host has no pages for it until it is used */
};

typedef struct {
    GuestAddr start, end;
    unsigned permissions; /* for going straight to Memory.flat */
    /* The guest's permissions. Where they are more, memory_allows() decides on each access. */
    uint16_t granted;
    uint16_t traits;
} Region;

typedef struct Space Space;

enum { REGION_HINTS = 64 };

typedef struct {
    uint8_t *flat;   /* a region's guest address A is flat[A] */
    GuestAddr size;  /* 2^32 or 2^38 */
    GArray *regions; /* of Region: sorted and disjoint; equal neighbours are joined */
    Stacks stacks;
    /* These grow when what an engine has cached may be wrong. The first is for code: it has lost
     * its permission, or the guest has said that it wrote some. The second is for data. */
    uint64_t version, data_version;
    _Atomic guint hints[REGION_HINTS]; /* by a hash of the page: where in `regions` it last was */
    Space *space;                      /* that begins at `flat` */
    bool exhausted; /* a region on demand was used, and the host had no room for it */
    /* If set, it hears of what memory_write and memory_poke have written. */
    void (*on_write)(void *context, GuestAddr start, uint64_t size);
    void *write_context;
} Memory;

Memory *memory_new(unsigned xlen, GError **error);
void memory_free(Memory *memory);

/* The top of the address space is laid out as follows, downwards: kernel threads' stacks, blocks'
 * shared memory, the main thread's stack, a gap. The program, its heap and its mappings lie below
 * memory_program_end(). */
enum {
    MEMORY_STACKS_SPAN = 1 << 30,
    MEMORY_SHARED_SPAN = 1 << 28,
    MEMORY_MAIN_STACK_SIZE = 8 << 20,
    MEMORY_GAP = 16 << 20,
};

/* The stacks' rows follow the address space in the host's range, so they never move. A row
 * has at most 16 places per lane. */
#define MEMORY_ROWS_SPAN ((uint64_t)17 * MEMORY_STACKS_SPAN)

static inline GuestAddr memory_stacks_start(const Memory *memory)
{
    return memory->size - MEMORY_STACKS_SPAN;
}

static inline GuestAddr memory_shared_start(const Memory *memory)
{
    return memory_stacks_start(memory) - MEMORY_SHARED_SPAN;
}

static inline GuestAddr memory_main_stack_top(const Memory *memory)
{
    return memory_shared_start(memory) - MEMORY_GAP;
}

static inline GuestAddr memory_program_end(const Memory *memory)
{
    return memory_main_stack_top(memory) - MEMORY_MAIN_STACK_SIZE - MEMORY_GAP;
}

/* Gives a range these permissions. Bytes that were mapped keep their contents; others are zero.
 * Fails if the range leaves the address space or the host refuses. */
bool memory_map(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions);
bool memory_map_as(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions,
                   unsigned traits);

/* For an unmapped range of which little may ever be used. If the host limits address space, it
 * takes none until then; several host threads must then not run with these permissions. */
bool memory_reserve(Memory *memory, GuestAddr start, uint64_t size, unsigned permissions);

/* A file that the host maps in the range must be gone first. */
void memory_unmap(Memory *memory, GuestAddr start, uint64_t size);

/* Makes mapped bytes zero, and gives their pages back to the host. */
void memory_zero(Memory *memory, GuestAddr start, uint64_t size);

/* These take whole pages, and their time depends on how many have been used. The first moves bytes
 * to a mapped range of zeros. The second counts the pages that are not all zero, in bytes. */
void memory_move(Memory *memory, GuestAddr to, GuestAddr from, uint64_t size);
uint64_t memory_used_bytes(const Memory *memory, GuestAddr start, uint64_t size);

/* Finds zeroed rows for memory->stacks, of which the caller has set all else but warp_bytes. */
bool memory_make_stacks(Memory *memory);
void memory_drop_stacks(Memory *memory);

/* Tells ThreadSanitizer, if built in, that races on guest memory are the guest's affair. */
void memory_allow_races(const Memory *memory);

/* The region that holds an address, or NULL. Valid until the map changes. */
const Region *memory_region_at(const Memory *memory, GuestAddr address);

/* Whether every byte of the range allows `access`. An `access` of 0 asks only if it is mapped. */
bool memory_allows(const Memory *memory, GuestAddr start, uint64_t size, unsigned access);

/* Whether the range reaches a page of a mapped file that lies beyond the file's end. */
bool memory_is_past_file_end(const Memory *memory, GuestAddr start, uint64_t size);

/* Where a mapped byte is stored. An aligned word that starts there is stored in one piece. */
uint8_t *memory_locate(const Memory *memory, GuestAddr address);

/* Copies with the guest's permissions: all of the range, or nothing. */
bool memory_read(const Memory *memory, GuestAddr start, void *to, uint64_t size);
bool memory_write(Memory *memory, GuestAddr start, const void *from, uint64_t size);

/* The same for a loader or a debugger: any mapped byte will do. */
bool memory_peek(const Memory *memory, GuestAddr start, void *to, uint64_t size);
bool memory_poke(Memory *memory, GuestAddr start, const void *from, uint64_t size);

/* Makes engines decode again, if any part of a range that has been changed is executable. */
void memory_note_new_code(Memory *memory, GuestAddr start, uint64_t size);

/* A copy of the string at `start`; NULL if it is unreadable or longer than max_length. */
char *memory_read_string(const Memory *memory, GuestAddr start, size_t max_length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memory, memory_free)
