/* The ways in which a program ends. */
#include "lock.h"
#include "runtime.h"
#include "syscall.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

bool __simt_exit_ends_thread;

/* ---- Exit handlers. picolibc has room for 32, and drops C++ destructors beyond those. ---- */

enum { HANDLERS_WITHOUT_HEAP = 32 };

typedef struct ExitHandler {
    struct ExitHandler *earlier;
    void (*plain)(void); /* one of the three is set */
    void (*with_argument)(void *);
    void (*with_status)(int, void *);
    void *argument;
} ExitHandler;

static ExitHandler *latest_handler;
static Lock handlers_lock STATIC_LOCK;

static int add_handler(ExitHandler handler)
{
    static ExitHandler first[HANDLERS_WITHOUT_HEAP];
    static size_t count;

    __simt_lock(&handlers_lock);
    ExitHandler *added = count < HANDLERS_WITHOUT_HEAP ? &first[count++] : malloc(sizeof *added);
    if (added) {
        *added = handler;
        added->earlier = latest_handler;
        __atomic_store_n(&latest_handler, added, __ATOMIC_RELAXED);
    }
    __simt_unlock(&handlers_lock);
    return added ? 0 : -1;
}

/* A handler runs without the lock, since it may add others. */
static void run_latest_handler(int status)
{
    __simt_lock(&handlers_lock);
    const ExitHandler *handler = latest_handler;
    __atomic_store_n(&latest_handler, handler->earlier, __ATOMIC_RELAXED);
    __simt_unlock(&handlers_lock);

    if (handler->plain)
        handler->plain();
    else if (handler->with_argument)
        handler->with_argument(handler->argument);
    else
        handler->with_status(status, handler->argument);
}

REPLACEABLE int atexit(void (*function)(void))
{
    return add_handler((ExitHandler){.plain = function});
}

REPLACEABLE int on_exit(void (*function)(int, void *), void *argument)
{
    return add_handler((ExitHandler){.with_status = function, .argument = argument});
}

REPLACEABLE int __cxa_atexit(void (*destructor)(void *), void *object, void *library)
{
    (void)library;
    return add_handler((ExitHandler){.with_argument = destructor, .argument = object});
}

/* ---- Exiting ---- */

extern Hook *const __fini_array_start[] OPTIONAL, *const __fini_array_end[] OPTIONAL;

REPLACEABLE void exit(int status)
{
    static RecursiveLock exiting STATIC_LOCK;
    static Hook *const *destructor = __fini_array_end;

    /* A warp's lanes often exit together. The first cleans up, and the others wait for the end. */
    if (__simt_in_kernel)
        __simt_lock_recursive(&exiting);
    while (__atomic_load_n(&latest_handler, __ATOMIC_RELAXED))
        run_latest_handler(status);
    while (destructor != __fini_array_start)
        (*--destructor)();
    _exit(status);
}

REPLACEABLE void _exit(int status)
{
    if (__simt_exit_ends_thread)
        SYSCALL(EXIT, status);
    else
        SYSCALL(EXIT_GROUP, status);
    __builtin_unreachable();
}

/* ---- Failing ---- */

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
