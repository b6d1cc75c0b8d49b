/* Memory images as objcopy makes them: raw, Intel HEX and Verilog hex; and Vortex's kernels. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

typedef struct {
    const char *format;  /* NULL to tell by the file's name and contents */
    unsigned xlen;       /* 0 for the usual one, */
    unsigned usual_xlen; /* which is 32 if this is 0. An ELF file ignores it. */
    GuestAddr address;   /* is added to every address in the image */
    bool has_entry;      /* without, the image's start record counts, else its lowest address */
    GuestAddr entry;
    bool is_for_vortex; /* so without `address`, a raw image goes where that machine starts */
} ImageOptions;

/* Whether a file that is not an ELF file is a memory image, going by the options, its name and its
 * first bytes. */
bool image_is_meant(const char *path, const char *head, size_t size, const ImageOptions *options);

/* Returns an ELF file with the same contents, and its size in *size. */
char *image_to_elf(const char *path, const char *bytes, size_t *size, const ImageOptions *options,
                   GError **error);

typedef struct {
    GuestAddr address;
    GByteArray *bytes;
} ImagePiece;

/* elf_writer.c: an executable with a segment for each ImagePiece. */
GByteArray *image_write_elf(unsigned xlen, GuestAddr entry, const GArray *pieces);
