/* Running programs under gdb. */
#pragma once

#include "tools/lib/options.h"

/* Returns rvsimt's exit status. */
int debug_program(const Options *options, GError **error);
