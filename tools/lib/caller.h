/* The calling thread's settings that would change what a machine does. The library puts its own in
 * their place while it works, and the caller's back when it returns or calls back. */
#pragma once

#include <locale.h>

typedef struct {
    locale_t locale;
} Caller;

/* With a host's locale, numbers in messages and reports could get a decimal comma. */
static inline void caller_save(Caller *caller, locale_t c_locale)
{
    caller->locale = uselocale(c_locale);
}

static inline void caller_restore(const Caller *caller)
{
    uselocale(caller->locale);
}
