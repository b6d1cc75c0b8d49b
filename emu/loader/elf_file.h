/* Reads a file that should be a RISC-V executable, or says what it is instead. */
#pragma once

#include "emu/loader/image.h"

/* The whole file, which the caller frees. It starts with the complete ELF header of a
 * little-endian RISC-V executable; of the rest, only the ISA extensions have been checked. With
 * NULL for `image`, a memory image is refused. */
char *elf_file_read(const char *path, const ImageOptions *image, size_t *size, GError **error);

/* The same for the *size bytes at `contents`. `name` stands for the path in messages. */
char *elf_file_copy(const char *name, const void *contents, const ImageOptions *image, size_t *size,
                    GError **error);
