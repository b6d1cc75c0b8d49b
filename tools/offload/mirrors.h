/* Memory that both sides use, but that is two copies: the device's is brought up to date before
 * each launch, and the host's after it.
 *
 * That serves for host memory that a program registers. Under a debugger it also stands in for
 * shared pages, since the history cannot see the host store into those. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void mirror_add(void *host, uint64_t on_device, size_t size);
void mirror_remove(const void *host);

void mirrors_update_device(void);
void mirrors_update_host(void);

/* Memory at one address for both sides, by shared pages or by a mirror. NULL if there is no room.
 */
void *common_memory_new(size_t size);
void common_memory_free(void *memory, size_t size);

/* Whether there is any on shared pages, through which a kernel could wait for the host. */
bool common_memory_is_live(void);
