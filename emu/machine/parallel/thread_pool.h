/* Host threads that help with a piece of work if they can get to it in time. */
#pragma once

#include <stdbool.h>

typedef struct ThreadPool ThreadPool;

/* Has up to `size` threads; fewer if the host refuses. They take no signals. */
ThreadPool *thread_pool_new(unsigned size, void (*work)(void *context, unsigned worker),
                            void *context);
void thread_pool_free(ThreadPool *pool);

/* Asks workers 0 to count - 1 to call `work` once each. */
void thread_pool_offer(ThreadPool *pool, unsigned count);

/* Withdraws the offer from those that have not begun, and waits for the others. */
void thread_pool_wait(ThreadPool *pool);
