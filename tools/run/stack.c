#include "tools/run/stack.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "tools/run/refusal.h"

/* libdw takes more than 128 KiB of stack to read a line table. */
enum { STACK_SIZE = 2 << 20 };

typedef struct {
    MainFunction *function;
    int argc;
    char **argv;
    sigset_t blocked;
    int status;
} Call;

static void *make_call(void *context)
{
    Call *call = context;
    pthread_sigmask(SIG_SETMASK, &call->blocked, NULL);
    call->status = call->function(call->argc, call->argv);
    return NULL;
}

static void set_default_stack_size(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/* A hard limit cannot be raised. It binds only the first thread, though, so the work moves to a new
 * thread, and the first blocks all signals so that they go there. */
int stack_run_with_room(MainFunction *function, int argc, char **argv)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= STACK_SIZE)
        return function(argc, argv);

    Call call = {.function = function, .argc = argc, .argv = argv};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &call.blocked);
    set_default_stack_size();
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, make_call, &call);
    if (failure)
        return refuse("cannot get a larger stack: %s; raise 'ulimit -s' to %d", strerror(failure),
                      STACK_SIZE >> 10);
    pthread_join(thread, NULL);
    return call.status;
}
