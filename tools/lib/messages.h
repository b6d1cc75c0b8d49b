/* What rvsimt itself has to say: messages, which go to the caller's callback or else to stderr, and
 * the progress line of a long launch. */
#pragma once

#include "emu/machine/machine.h"

typedef struct Session Session;

typedef struct {
    void (*callback)(void *context, const char *text);
    void *context;
    bool wants_progress; /* the caller has asked for the line */
    bool shows_progress; /* and stderr is a terminal that nothing else streams to */
    bool line_is_shown;
    bool is_mute; /* the reader of stderr has stalled, and the run is to end */
} Messages;

/* `text` ends in a newline. While there is a run, use run_say. */
void messages_say(Session *session, const char *text);

void messages_show_progress(Messages *messages, const Machine *machine);
void messages_hide_progress(Messages *messages);
