/* Host I/O that may block, and that gives up with -EINTR once `*interrupted` is set. The handler
 * that sets it must be installed without SA_RESTART. */
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef const volatile sig_atomic_t *Interrupt;

/* Whether poll's `events`, an error or the end of the file come up within the time. */
bool blocking_ready(int fd, short events, int milliseconds);

/* Whether a call that has just failed, as errno says, should be made again. If a non-blocking
 * descriptor was not ready, this first waits a while for poll's `events`. */
bool blocking_should_retry(int fd, short events);

/* Makes a call that returns -1 and sets errno, again if a signal broke it off. Gives its result or
 * a negative error number. */
#define BLOCKING_CALL(interrupted, call)                                                           \
    ({                                                                                             \
        int64_t outcome = -EINTR;                                                                  \
        while (outcome == -EINTR && !*(interrupted)) {                                             \
            outcome = (call);                                                                      \
            outcome = outcome < 0 ? -errno : outcome;                                              \
        }                                                                                          \
        outcome;                                                                                   \
    })

/* Waits for input, even on a non-blocking descriptor, and reads once. Returns the count or a
 * negative error number. */
int64_t blocking_read(int fd, void *bytes, size_t size, Interrupt interrupted);

/* Writes everything and returns 0, or returns a negative error number. Counts in *written. */
int blocking_write(int fd, const void *bytes, size_t size, size_t *written, Interrupt interrupted);
