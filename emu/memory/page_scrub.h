/* Work on whole pages of the host's anonymous memory that passes over those which hold only zeros.
 * The time depends on how many have been used, hardly on how many there are. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroes the pages by storing to them. */
void page_scrub(uint8_t *pages, size_t size);

/* Copies them over pages of zeros. */
void page_copy_used(uint8_t *to, uint8_t *pages, size_t size);

size_t page_used_bytes(uint8_t *pages, size_t size);
