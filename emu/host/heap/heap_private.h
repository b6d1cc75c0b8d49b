/* What the files that implement the heap share. */
#pragma once

#include "emu/host/heap/heap.h"
#include "emu/memory/bus_errors.h"
#include "emu/memory/footprint.h"

struct Heap {
    Memory *memory;
    const Program *program; /* or NULL */
    bool flat_ram;
    GuestAddr start, brk;
    GArray *mappings;
    uint64_t file_bytes; /* in those mappings */
    unsigned barriers;
    uint64_t owner; /* of new mappings that name none */

    FileMapper *files;
    BusWatch watch; /* its start is NULL until a file is mapped */

    uint64_t cap;
    Meter *meter;
};

/* Enters a mapping in the table and in Memory's regions. Fails if the host has no room. */
bool heap_install(Heap *heap, Mapping mapping);

/* See heap_load_files. */
void heap_load_range(Heap *heap, Range range, int fd);

/* Of the cap, for a mapping that is to be made. */
uint64_t heap_charge(const Heap *heap, const Mapping *mapping);
bool heap_can_afford(const Heap *heap, Range replaced, uint64_t charge);
