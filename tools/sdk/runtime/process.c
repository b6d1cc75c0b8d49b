/* The ways in which a program ends. */
#include "runtime.h"
#include "syscall.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Linked only if the program itself uses signals; their table would enlarge every thread's TLS. */
extern int raise(int signal) __attribute__((weak));

enum { PROCESS_ID = 1 };

bool __simt_exit_ends_thread;

REPLACEABLE void _exit(int status)
{
    if (__simt_exit_ends_thread)
        SYSCALL(EXIT, status);
    else
        SYSCALL(EXIT_GROUP, status);
    __builtin_unreachable();
}

REPLACEABLE void abort(void)
{
    if (raise)
        raise(SIGABRT);
    SYSCALL(TKILL, 0, SIGABRT);
    __builtin_trap();
}

void __simt_fail(const char *message)
{
    while (*message)
        SYSCALL(PUTC, STDERR_FILENO, *message++);
    SYSCALL(PUTC, STDERR_FILENO, '\n');
    abort();
}

/* rvsimt's backtrace names the function. */
REPLACEABLE void __assert_func(const char *file, int line, const char *function,
                               const char *expression)
{
    (void)function;
    SYSCALL(ASSERT, expression, file, line);
    __builtin_trap();
}

REPLACEABLE pid_t getpid(void)
{
    return PROCESS_ID;
}

/* picolibc has BSD's numbers. */
static int signal_to_linux(int signal)
{
    switch (signal) {
    case SIGBUS:
        return 7;
    case SIGUSR1:
        return 10;
    case SIGUSR2:
        return 12;
    case SIGSYS:
        return 31;
    default:
        return signal;
    }
}

/* raise() comes here for a signal that has no handler. */
REPLACEABLE int kill(pid_t process, int signal)
{
    if (process != PROCESS_ID) {
        errno = ESRCH;
        return -1;
    }
    return signal == 0 ? 0 : CHECKED_SYSCALL(TKILL, 0, signal_to_linux(signal));
}
