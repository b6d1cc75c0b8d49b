/* The signals that the command gets. */
#pragma once

#include <rvsimt.h>

/* From now on they go to a guest that wants them. Those that would end it interrupt the machine, so
 * that the run ends with its message and its files. */
void signals_install(rvsimt_machine *machine);
