/* Finds the warp that a caller names by its number. */
#pragma once

#include "tools/lib/session.h"

/* Starts the warp's block if need be. Fails unless the warp has a live lane. */
rvsimt_status find_live_warp(const Session *session, uint64_t number, Warp **warp);

/* Fails while gdb steers the machine, since its history would miss the change. */
rvsimt_status check_not_debugged(const Session *session);
