/* Names the places in the host's code from which a runtime was called. */
#pragma once

#include <stdint.h>

/* "file:line" of the call that returns to this address, or NULL. See rvsimt_config.name_caller. */
const char *caller_name(void *context, uint64_t return_address);
