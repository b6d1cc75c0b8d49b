/* Asks whether the program runs under --check. */
#pragma once

#include "runtime.h"
#include "syscall.h"

static inline bool is_checked(void)
{
    static int answer;

    if (!__atomic_load_n(&answer, __ATOMIC_RELAXED))
        __atomic_store_n(&answer, SYSCALL(CHECK, RVSIMT_CHECK_QUERY), __ATOMIC_RELAXED);
    return __atomic_load_n(&answer, __ATOMIC_RELAXED) == 1;
}
