/* Linux's numbers for the memory calls that rvsimt's own runtime does not make. */
#pragma once

enum {
    MEMORY_SYS_MSYNC = 227,
    MEMORY_SYS_MLOCK = 228,
    MEMORY_SYS_MUNLOCK = 229,
    MEMORY_SYS_MINCORE = 232,
    MEMORY_SYS_FLUSH_ICACHE = 259,
    MEMORY_SYS_MEMBARRIER = 283,
    MEMORY_SYS_MLOCK2 = 284,
};
