#include <elf.h>

#include "emu/loader/image.h"

/* The two classes differ in the sizes and the order of their fields, but not in their names. */
#define DEFINE_HEADER_WRITER(bits)                                                                 \
    static void write_headers_##bits(GByteArray *file, GuestAddr entry, const GArray *pieces)      \
    {                                                                                              \
        const Elf##bits##_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,           \
                                                     ELFCLASS##bits, ELFDATA2LSB, EV_CURRENT},     \
                                         .e_type = ET_EXEC,                                        \
                                         .e_machine = EM_RISCV,                                    \
                                         .e_version = EV_CURRENT,                                  \
                                         .e_entry = entry,                                         \
                                         .e_phoff = sizeof header,                                 \
                                         .e_ehsize = sizeof header,                                \
                                         .e_phentsize = sizeof(Elf##bits##_Phdr),                  \
                                         .e_phnum = (uint16_t)pieces->len};                        \
        g_byte_array_append(file, (const guint8 *)&header, sizeof header);                         \
        size_t offset = sizeof header + pieces->len * sizeof(Elf##bits##_Phdr);                    \
        for (guint i = 0; i < pieces->len; i++) {                                                  \
            const ImagePiece *piece = &g_array_index(pieces, ImagePiece, i);                       \
            const Elf##bits##_Phdr segment = {.p_type = PT_LOAD,                                   \
                                              .p_flags = PF_R | PF_W | PF_X,                       \
                                              .p_offset = offset,                                  \
                                              .p_vaddr = piece->address,                           \
                                              .p_paddr = piece->address,                           \
                                              .p_filesz = piece->bytes->len,                       \
                                              .p_memsz = piece->bytes->len};                       \
            g_byte_array_append(file, (const guint8 *)&segment, sizeof segment);                   \
            offset += piece->bytes->len;                                                           \
        }                                                                                          \
    }

DEFINE_HEADER_WRITER(32)
DEFINE_HEADER_WRITER(64)

GByteArray *image_write_elf(unsigned xlen, GuestAddr entry, const GArray *pieces)
{
    GByteArray *file = g_byte_array_new();
    (xlen == 64 ? write_headers_64 : write_headers_32)(file, entry, pieces);
    for (guint i = 0; i < pieces->len; i++) {
        const GByteArray *bytes = g_array_index(pieces, ImagePiece, i).bytes;
        g_byte_array_append(file, bytes->data, bytes->len);
    }
    return file;
}
