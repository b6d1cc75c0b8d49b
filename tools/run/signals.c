#include "tools/run/signals.h"

#include <signal.h>

static rvsimt_machine *_Atomic interruptible;

static void catch_signal(int number)
{
    rvsimt_interrupt(interruptible, number);
}

/* Without SA_RESTART, so that a guest's blocking call ends too. A hang-up that the parent ignores,
 * as under nohup, stays ignored. */
void signals_install(rvsimt_machine *machine)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP};
    interruptible = machine;
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) {
        struct sigaction old, action = {.sa_handler = catch_signal};
        if (sigaction(caught[i], NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || caught[i] != SIGHUP))
            sigaction(caught[i], &action, NULL);
    }
    signal(SIGIO, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
