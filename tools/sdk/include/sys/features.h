/* picolibc declares clock_gettime and nanosleep only on systems that say they have them. */
#ifndef _SIMT_SYS_FEATURES_H
#define _SIMT_SYS_FEATURES_H

#include_next <sys/features.h>

#if __POSIX_VISIBLE >= 199309
#define _POSIX_TIMERS 200809L
#define _POSIX_MONOTONIC_CLOCK 200809L
#define _POSIX_CPUTIME 200809L
#endif

#endif
