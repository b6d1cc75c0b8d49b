#include "tools/run/signals.h"

#include <glib.h>

Signals signals;

static void catch_signal(int number)
{
    if (number != SIGIO)
        signals.fatal = number;
    signals.interrupted = 1;
}

/* Without SA_RESTART, so that a guest's blocking call ends too. A hang-up that the parent ignores,
 * as under nohup, stays ignored. */
void signals_install(void)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGIO};
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++) {
        struct sigaction old, action = {.sa_handler = catch_signal};
        if (sigaction(caught[i], NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || caught[i] != SIGHUP))
            sigaction(caught[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
