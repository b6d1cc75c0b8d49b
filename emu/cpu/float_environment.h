/* The engine computes floats on the host's unit, and needs its default modes: round to nearest
 * even, no flushing of subnormals, and no traps. A program that embeds rvsimt may have set others,
 * so each call into the library stands between these two functions.
 *
 * A host thread starts with the modes of the thread that creates it. */
#pragma once

#ifdef __x86_64__

#include <xmmintrin.h>

/* The engine does not use the x87 unit, so MXCSR is enough. It is far quicker than fegetenv. */
typedef unsigned FloatEnvironment;

/* All exceptions masked, and nothing else; the lowest six bits are the sticky flags. */
enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

/* Sets the default modes, and returns the caller's environment. */
static inline FloatEnvironment float_environment_enter(void)
{
    FloatEnvironment saved = _mm_getcsr();
    if ((saved & ~MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT | (saved & MXCSR_FLAGS));
    return saved;
}

/* Restores the caller's modes and flags, so the guest's exceptions do not show in the host. */
static inline void float_environment_leave(const FloatEnvironment *saved)
{
    if (_mm_getcsr() != *saved)
        _mm_setcsr(*saved);
}

#else

#include <fenv.h>

typedef fenv_t FloatEnvironment;

static inline FloatEnvironment float_environment_enter(void)
{
    FloatEnvironment saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void float_environment_leave(const FloatEnvironment *saved)
{
    fesetenv(saved);
}

#endif
