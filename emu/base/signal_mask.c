#include "emu/base/signal_mask.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

static _Thread_local bool is_prepared;
static _Thread_local sigset_t own_mask, pending_before;

void signal_mask_prepare(void)
{
    if (is_prepared)
        return;
    is_prepared = true;
    pthread_sigmask(SIG_SETMASK, NULL, &own_mask);
    sigpending(&pending_before);
    sigset_t mask = own_mask;
    for (size_t i = 0; i < G_N_ELEMENTS(write_signals); i++)
        sigaddset(&mask, write_signals[i]);
    sigdelset(&mask, SIGSEGV);
    sigdelset(&mask, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* The signal of a failed write seems to come from the process itself. Any other is sent again. */
static void drop_signal(int number)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    siginfo_t info;
    if (sigtimedwait(&wanted, &info, &(struct timespec){0}) == number && info.si_pid != getpid())
        kill(getpid(), number);
}

void signal_mask_restore(void)
{
    if (!is_prepared)
        return;
    is_prepared = false;
    int saved_errno = errno;
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < G_N_ELEMENTS(write_signals); i++) {
        int number = write_signals[i];
        if (sigismember(&pending, number) && !sigismember(&pending_before, number))
            drop_signal(number);
    }
    pthread_sigmask(SIG_SETMASK, &own_mask, NULL);
    errno = saved_errno;
}
