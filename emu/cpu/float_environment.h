/* The engine computes floats on the host's unit, and needs its default modes: round to nearest
 * even, no flushing of subnormals, and no traps. A program that embeds rvsimt may have set others,
 * so each call into the library stands between these two functions.
 *
 * A host thread starts with the modes of the thread that creates it. */
#pragma once

#ifdef __x86_64__

#include <fpu_control.h>
#include <xmmintrin.h>

/* These two registers are far quicker to reach than through fegetenv. Nothing computes on the x87
 * unit, but printf rounds decimals as that unit's control word says. */
typedef struct {
    unsigned mxcsr;
    fpu_control_t x87_control;
} FloatEnvironment;

/* All exceptions masked, and nothing else; the lowest six bits are the sticky flags. */
enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

/* Sets the default modes, and returns the caller's environment. */
static inline FloatEnvironment float_environment_enter(void)
{
    FloatEnvironment saved = {.mxcsr = _mm_getcsr()};
    if ((saved.mxcsr & ~MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT | (saved.mxcsr & MXCSR_FLAGS));
    _FPU_GETCW(saved.x87_control);
    const fpu_control_t usual = _FPU_DEFAULT;
    if (saved.x87_control != usual)
        _FPU_SETCW(usual);
    return saved;
}

/* Restores the caller's modes and flags, so the guest's exceptions do not show in the host. */
static inline void float_environment_leave(const FloatEnvironment *saved)
{
    if (_mm_getcsr() != saved->mxcsr)
        _mm_setcsr(saved->mxcsr);
    if (saved->x87_control != _FPU_DEFAULT)
        _FPU_SETCW(saved->x87_control);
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
