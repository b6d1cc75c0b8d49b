/* The memory that a guest asks for as it runs. The break grows upwards from the program's end, and
 * mappings downwards from memory_program_end(). */
#pragma once

#include "emu/base/archive.h"
#include "emu/cpu/syscall.h"
#include "emu/host/heap/file_mapper.h"
#include "emu/loader/program.h"

typedef struct Heap Heap;

/* What `memory` holds by now is taken for the program. With `flat_ram` everything is mapped and
 * stays so, and but for files the heap only hands out addresses. */
Heap *heap_new(Memory *memory, GuestAddr start, bool flat_ram, uint64_t cap);
void heap_free(Heap *heap);
void heap_archive(Heap *heap, Archive *archive);

/* Says where discarded pages of the program get their bytes from. */
void heap_use_program(Heap *heap, const Program *program);

Heap *host_heap(const Host *host);

/* ---- heap.c ---- */

/* The table of all that is mapped; see mappings.h. */
const GArray *heap_mappings(const Heap *heap);

/* Returns the break, which has not moved if it cannot be at `wanted`. */
GuestAddr heap_move_break(Heap *heap, GuestAddr wanted);

/* The rest take ranges of whole pages, at least one. They return 0 or a negative error number. */

/* Where there is room for a new mapping, or 0. */
GuestAddr heap_find_room(const Heap *heap, uint64_t size);
/* The highest such place within `bounds` that is aligned so: to a power of two, a page or more. */
GuestAddr heap_find_room_within(const Heap *heap, Range bounds, uint64_t size, uint64_t alignment);
bool heap_is_free(const Heap *heap, Range range);
bool heap_is_mapped(const Heap *heap, Range range);

/* These replace what was there. `fd` is the host's. */
int heap_map(Heap *heap, Mapping mapping);
int heap_map_file(Heap *heap, Mapping mapping, int fd);

int heap_unmap(Heap *heap, Range range);
int heap_protect(Heap *heap, Range range, unsigned permissions);

/* Sets *whole to what is mapped in a range, if that is one mapping as Linux sees it. */
bool heap_find_whole(const Heap *heap, Range range, Mapping *whole);

/* Moves that to a free range that is no smaller, or extends it over free space. */
int heap_remap(Heap *heap, const Mapping *whole, Range to);

/* ---- heap_owners.c ---- */

/* On a device, each mapping belongs to a module or to the host, by a number above 0. This says who
 * gets what the guest asks for from now on. */
void heap_set_owner(Heap *heap, uint64_t owner);

/* Finds a mapping that the owner has, if any is left. */
bool heap_find_owned(const Heap *heap, uint64_t owner, Range *range);

/* Moves the break to where it can grow again: down over what has been unmapped below it, and up
 * past what has been mapped at it. */
void heap_settle_break(Heap *heap);

/* ---- heap_pages.c ---- */

typedef enum {
    DISCARD_PRIVATE,   /* MADV_DONTNEED */
    DISCARD_ANONYMOUS, /* MADV_FREE */
    DISCARD_SHARED,    /* MADV_REMOVE */
} Discard;

int heap_discard(Heap *heap, Range range, Discard kind);

/* Notes that the host has locked or unlocked a range. */
void heap_note_lock(Heap *heap, Range range, bool locked);
bool heap_has_lock(const Heap *heap, Range range);

/* The commands for which the guest has registered with membarrier. */
unsigned *heap_barriers(Heap *heap);

/* ---- heap_files.c ---- */

/* Due before and after a system call that may read or change a file, which `fd` names if it can. */
void heap_store_files(Heap *heap, int fd);
void heap_load_files(Heap *heap, int fd);
bool heap_maps_files(const Heap *heap);

/* Whether another process may change the byte at `address`, through a shared mapping's file. */
bool heap_is_shared_file(const Heap *heap, uint64_t address);

int heap_sync_files(Heap *heap, Range range, bool wait);

/* For a history: from now on mapped files are copies. Fails if the host maps some already. */
bool heap_copy_files(Heap *heap, GError **error);
void heap_use_journal(Heap *heap, Journal *journal);

/* Whether the guest has run past the end of a file that another process had just shortened. It has
 * then gone on with zeros, and must be stopped. Taking the address makes later accesses fault. */
bool heap_missed_file_end(const Heap *heap);
GuestAddr heap_take_missed_address(Heap *heap);

/* ---- heap_cap.c ---- */

/* A cap of 0 stands for three quarters of the host's memory. */
uint64_t heap_cap(const Heap *heap);

/* Mappings that would exceed the cap are refused. This fails once the guest has touched too much
 * of the rest, such as stacks and flat RAM, or has used up the host's address space. */
bool heap_check_cap(const Heap *heap, GError **error);
