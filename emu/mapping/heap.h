/* The memory that a guest asks for as it runs. The break grows upwards from the program's end, and
 * mappings downwards from memory_program_end(). With the program, they never exceed a cap. */
#pragma once

#include "emu/archive.h"
#include "emu/memory.h"

typedef struct Heap Heap;

/* With `flat_ram` everything is mapped and stays so, and the heap only hands out addresses. */
Heap *heap_new(Memory *memory, GuestAddr start, bool flat_ram, uint64_t cap);
void heap_free(Heap *heap);
void heap_archive(Heap *heap, Archive *archive);

/* A cap of 0 stands for three quarters of the host's memory. */
uint64_t heap_cap(const Heap *heap);
uint64_t heap_usable_bytes(const Heap *heap);
bool heap_check_cap(const Heap *heap, GError **error);

/* Returns the break, which has not moved if it cannot be at `wanted`. */
GuestAddr heap_move_break(Heap *heap, GuestAddr wanted);

/* These take whole pages, at least one. Those that fail return a negative error number; the first
 * two otherwise return the address of zeroed memory, and the others 0. */
int64_t heap_map(Heap *heap, uint64_t size, unsigned permissions);
int64_t heap_map_at(Heap *heap, GuestAddr start, uint64_t size, unsigned permissions, bool replace);
int heap_unmap(Heap *heap, GuestAddr start, uint64_t size);
int heap_protect(Heap *heap, GuestAddr start, uint64_t size, unsigned permissions);
