/* Puts files' bytes into guest memory. As a rule the host maps the file there. A history has to see
 * every change to memory and undo it freely, so under one the guest works on a copy. */
#pragma once

#include <errno.h>

#include "emu/host/heap/mappings.h"

typedef struct Journal Journal;
typedef struct FileMapper FileMapper;

/* Where a function takes a host descriptor, for the file that may have changed. */
enum { NO_FILE = -1, ANY_FILE = -2 };

/* The error for shared mappings of the same bytes, which copies could not keep alike. */
enum { ERROR_ALIASED = EMLINK };

/* Those functions that return an int give 0 or a negative error number. */
struct FileMapper {
    Memory *memory;
    const GArray *mappings;
    Journal *journal; /* or NULL */
    bool copies;

    /* Checks that the file can be mapped so, and sets `file` and MAPPING_SEALED. */
    int (*open)(FileMapper *mapper, Mapping *mapping, int fd);
    /* Memory holds zeros in the mapping's range before `attach`, and no file after `detach`. */
    int (*attach)(FileMapper *mapper, const Mapping *mapping, int fd);
    void (*detach)(FileMapper *mapper, const Mapping *mapping);
    /* To zeros elsewhere, or to the same start. `to` is no smaller. */
    int (*move)(FileMapper *mapper, const Mapping *from, const Mapping *to);
    /* Has the file catch up with the guest's stores. */
    void (*store)(FileMapper *mapper, const Mapping *mapping, int fd);
    /* Has memory catch up with the file, and returns the address at which the file ends. The caller
     * then sets the regions of the range. */
    GuestAddr (*load)(FileMapper *mapper, const Mapping *mapping, int fd);
    /* For MADV_DONTNEED and MADV_REMOVE. `load` has to follow. */
    int (*discard)(FileMapper *mapper, const Mapping *mapping, int advice);
    /* Waits until the file is on its disk. */
    int (*sync)(FileMapper *mapper, const Mapping *mapping);
    void (*free)(FileMapper *mapper);
};

FileMapper *host_mapper_new(Memory *memory, const GArray *mappings);
FileMapper *copy_mapper_new(Memory *memory, const GArray *mappings);

/* What both do in `open`: has the host try a page, and sets MAPPING_SEALED. */
int file_mapper_try(Mapping *mapping, int fd);
