/* Signals that the program sends itself. As on Linux, a handler serves every thread and stays
 * installed. It runs on the thread that raised the signal. */
#include "runtime.h"
#include "syscall.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { SIGNAL_COUNT = 32 };

typedef void Handler(int);

static Handler *handlers[SIGNAL_COUNT]; /* SIG_DFL is null */

/* picolibc has BSD's numbers. */
static int signal_to_linux(int number)
{
    static const uint8_t differing[SIGNAL_COUNT] = {
        [SIGBUS] = 7,   [SIGUSR1] = 10, [SIGUSR2] = 12, [SIGSTOP] = 19,
        [SIGTSTP] = 20, [SIGIO] = 29,   [SIGSYS] = 31,
    };

    return differing[number] ?: number;
}

static bool is_ignored_by_default(int number)
{
    return number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
}

/* False if the signal is left to its default action. */
static bool handle(int number)
{
    Handler *handler = __atomic_load_n(&handlers[number], __ATOMIC_ACQUIRE);

    if (handler != SIG_DFL && handler != SIG_IGN)
        handler(number);
    return handler != SIG_DFL;
}

static int deliver(int number)
{
    if (number < 0 || number >= SIGNAL_COUNT) {
        errno = EINVAL;
        return -1;
    }
    if (number == 0 || handle(number) || is_ignored_by_default(number))
        return 0;
    return CHECKED_SYSCALL(TKILL, 0, signal_to_linux(number));
}

REPLACEABLE Handler *signal(int number, Handler *handler)
{
    if (number <= 0 || number >= SIGNAL_COUNT || number == SIGKILL || number == SIGSTOP ||
        handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return __atomic_exchange_n(&handlers[number], handler, __ATOMIC_ACQ_REL);
}

REPLACEABLE int raise(int number)
{
    return deliver(number);
}

REPLACEABLE pid_t getpid(void)
{
    return SYSCALL(GETPID);
}

REPLACEABLE int kill(pid_t process, int number)
{
    if (process != SYSCALL(GETPID)) {
        errno = ESRCH;
        return -1;
    }
    return deliver(number);
}

REPLACEABLE void abort(void)
{
    handle(SIGABRT);
    SYSCALL(TKILL, 0, SIGABRT);
    __builtin_trap();
}
