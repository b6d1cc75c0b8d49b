/* What rvsimt itself writes to stderr: messages, and the progress line of a long launch. */
#pragma once

#include "emu/machine/machine.h"

typedef struct {
    bool shows_progress; /* stderr is a terminal that nothing else streams to */
    bool line_is_shown;
} Messages;

/* Writes "rvsimt: " and `text`, on a line of its own. */
void messages_say(Messages *messages, const Machine *machine, const char *text);

void messages_show_progress(Messages *messages, const Machine *machine);
void messages_hide_progress(Messages *messages);
