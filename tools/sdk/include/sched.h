/* picolibc declares sched_yield only for systems that have pthreads. */
#ifndef _SIMT_SCHED_H
#define _SIMT_SCHED_H

#include_next <sched.h>

#ifdef __cplusplus
extern "C" {
#endif

int sched_yield(void);

#ifdef __cplusplus
}
#endif

#endif
