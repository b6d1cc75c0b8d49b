#include "tools/run/signals.h"

#include <errno.h>
#include <signal.h>

static rvsimt_machine *_Atomic receiver;

static void offer_or_end(int number)
{
    if (rvsimt_offer_signal(receiver, number))
        rvsimt_interrupt(receiver, number);
}

static void offer_or_stop(int number)
{
    int saved_errno = errno;
    if (rvsimt_offer_signal(receiver, number))
        raise(SIGSTOP);
    errno = saved_errno;
}

static void offer(int number)
{
    rvsimt_offer_signal(receiver, number);
}

/* Unlike SIG_IGN, this is not passed on to the guest. */
static void drop(int number __attribute__((unused)))
{
}

/* A signal that the parent ignores, as under nohup, stays ignored. */
static void take_over(int number, sighandler_t handler, int flags)
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = flags};
    if (sigaction(number, NULL, &old) == 0 &&
        (old.sa_handler == SIG_DFL || number == SIGINT || number == SIGTERM))
        sigaction(number, &action, NULL);
}

/* The signals that end a run go without SA_RESTART, so that a guest's blocking call ends too. */
void signals_install(rvsimt_machine *machine)
{
    static const int ending[] = {SIGINT,  SIGTERM, SIGHUP,    SIGQUIT, SIGUSR1,
                                 SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU};
    static const int harmless[] = {SIGWINCH, SIGCONT, SIGURG, SIGCHLD};
    static const int dropped[] = {SIGIO, SIGPIPE, SIGXFSZ};
    receiver = machine;
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++)
        take_over(ending[i], offer_or_end, 0);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        take_over(number, offer_or_end, 0);
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
        take_over(harmless[i], offer, SA_RESTART);
    for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++)
        take_over(dropped[i], drop, SA_RESTART);
    take_over(SIGTSTP, offer_or_stop, SA_RESTART);
}
