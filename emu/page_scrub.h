#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroes whole pages of the host's anonymous memory by storing to those that hold something. The
 * time depends on how many have been used, not on how many there are. */
void page_scrub(uint8_t *pages, size_t size);
