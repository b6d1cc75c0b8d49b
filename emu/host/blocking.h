/* Host I/O that may block, and that gives up with -EINTR once `*interrupted` is set. The handler
 * that sets it must be installed without SA_RESTART. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef const volatile sig_atomic_t *Interrupt;

/* Whether poll's `events`, an error or the end of the file come up within the time. */
bool blocking_ready(int fd, short events, int milliseconds);

/* Waits for input, even on a non-blocking descriptor, and reads once. Returns the count or a
 * negative error number. */
int64_t blocking_read(int fd, void *bytes, size_t size, Interrupt interrupted);

/* Writes everything and returns 0, or returns a negative error number. Counts in *written. */
int blocking_write(int fd, const void *bytes, size_t size, size_t *written, Interrupt interrupted);
