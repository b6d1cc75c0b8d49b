/* Where signals from outside wait for the guest. Signal handlers and other threads may use it. */
#pragma once

#include <stdint.h>

enum { HIGHEST_SIGNAL = 64 };

/* Linux's sigset_t. The signals have the same numbers on RISC-V, x86-64 and AArch64. */
typedef uint64_t SignalSet;

#define SIGNAL_BIT(number) ((SignalSet)1 << ((number)-1))

typedef struct {
    /* The signals that the guest handles, ignores or blocks. Others have their default effect. */
    _Atomic SignalSet claimed;
    _Atomic SignalSet arrived;
} SignalInbox;
