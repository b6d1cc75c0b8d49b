/* The ELF note that tells rvsimt that this program maps the memory it uses. */
#include "emu/base/abi.h"

static const struct {
    uint32_t owner_size, description_size, type;
    char owner[(sizeof RVSIMT_NOTE_OWNER + 3) / 4 * 4];
    uint32_t abi_version;
} __simt_note __attribute__((section(".note.rvsimt"), used, aligned(4))) = {
    .owner_size = sizeof RVSIMT_NOTE_OWNER,
    .description_size = sizeof __simt_note.abi_version,
    .type = RVSIMT_NOTE_TYPE,
    .owner = RVSIMT_NOTE_OWNER,
    .abi_version = RVSIMT_ABI_VERSION,
};
