/* Given the clocks of <sys/features.h>, picolibc 1.8.10's <time.h> uses pid_t without its header.
 */
#ifndef _SIMT_TIME_H
#define _SIMT_TIME_H

#include <sys/features.h>

#ifdef _POSIX_CPUTIME
#include <sys/types.h>
#endif

#include_next <time.h>

#endif
