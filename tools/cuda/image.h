/* How device code lies in a host's object file: one of these, and then `size` bytes. Executables
 * store it, so a change needs a new magic. */
#pragma once

#include <stdint.h>

#define IMAGE_MODULE "rvsimt module 1"  /* an ELF file for the device */
#define IMAGE_BITCODE "rvsimt bitcode1" /* from -rdc, which a device link makes a module of */

typedef struct {
    char magic[16];
    char unit[48];        /* tells this compilation from any other */
    char name[176];       /* of the source, for messages */
    uint64_t has_managed; /* variables, which need their memory before main */
    uint64_t size;
} Image;

/* What clang registers, and lists in the section IMAGE_SECTION. */
typedef struct {
    uint32_t magic, version;
    const Image *image;
    const void *unused;
} ImageWrapper;

#define IMAGE_SECTION ".nvFatBinSegment"
