/* The calling thread's settings that would change what a machine does: its float modes, its locale
 * and its signal mask. The library puts its own in their place while it works, and the caller's
 * back when it returns or calls back. */
#pragma once

#include <locale.h>

#include "emu/base/signal_mask.h"
#include "emu/cpu/float_environment.h"

typedef struct {
    FloatEnvironment floats;
    locale_t locale;
} Caller;

/* With a host's locale, numbers in messages and reports could get a decimal comma. The signal mask
 * is changed later, and only if need be. */
static inline void caller_save(Caller *caller, locale_t c_locale)
{
    caller->floats = float_environment_enter();
    caller->locale = uselocale(c_locale);
}

static inline void caller_restore(const Caller *caller)
{
    signal_mask_restore();
    uselocale(caller->locale);
    float_environment_leave(&caller->floats);
}
