/* The window in which gdb finds threadIdx and its kin. Debug information cannot name a register of
 * rvsimt's own, but it can name an address, and the stub knows which thread a read is for. */
#include "emu/base/abi.h"
#include "gdb/control/inferior.h"

bool coordinates_read(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size)
{
    uint64_t offset = address - RVSIMT_COORDINATE_WINDOW;
    if (!warp || offset >= sizeof(Coordinates) || size > sizeof(Coordinates) - offset)
        return false;
    const Kernel *kernel = warp->block->kernel;
    Coordinates where =
        coordinates_of(kernel->grid, kernel->block, (uint64_t)warp_global_id(warp, lane));
    memcpy(bytes, (const uint8_t *)&where + offset, size);
    return true;
}
