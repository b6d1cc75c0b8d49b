#include "emu/base/signal_claims.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    SignalClaim *_Atomic claims;
    atomic_uint readers;    /* handlers that are walking the claims, which they cannot lock */
    struct sigaction outer; /* what was there before */
    /* A handler that the host installed over ours, and that was still there when the last claim
     * went. It passes signals on to ours, so installing ours over it again would make a loop. */
    sighandler_t cover;
} SharedSignal;

/* A handler belongs to the process, and has no argument by which to find its objects. */
static SharedSignal shared_signals[NSIG];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for changes */

static bool is_function(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

/* Does what Linux would have done to call the outer handler. The mask is restored on return. */
static void call_outer(SharedSignal *shared, siginfo_t *info, void *context)
{
    struct sigaction outer = shared->outer;
    if (!(outer.sa_flags & SA_NODEFER))
        sigaddset(&outer.sa_mask, info->si_signo);
    if (outer.sa_flags & SA_RESETHAND)
        shared->outer = (struct sigaction){.sa_handler = SIG_DFL};
    pthread_sigmask(SIG_BLOCK, &outer.sa_mask, NULL);
    if (outer.sa_flags & SA_SIGINFO)
        outer.sa_sigaction(info->si_signo, info, context);
    else
        outer.sa_handler(info->si_signo);
}

static void pass_on(SharedSignal *shared, siginfo_t *info, void *context)
{
    bool is_fault = info->si_signo != SIGIO && info->si_code > 0;
    if (is_function(shared->outer.sa_handler)) {
        call_outer(shared, info, context);
    } else if (is_fault || shared->outer.sa_handler == SIG_DFL) {
        /* This ends the process. A fault comes again by itself, and cannot be ignored. */
        signal(info->si_signo, SIG_DFL);
        if (!is_fault)
            raise(info->si_signo);
    }
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
    SharedSignal *shared = &shared_signals[number];
    int saved_errno = errno;
    shared->readers++;
    const SignalClaim *taker = shared->claims;
    while (taker && !taker->take(taker->context, info))
        taker = taker->next;
    void (*leave)(void) = taker ? taker->leave : NULL;
    shared->readers--;
    errno = saved_errno;
    if (!taker)
        pass_on(shared, info, context);
    else if (leave)
        leave();
}

/* Without SA_RESTART, so that SIGIO ends a guest's blocking call. A fault stays unblocked, so that
 * a jump out of the handler need not restore the mask. SIGIO does not: a flood of them would pile
 * up on the stack. */
static void install(SharedSignal *shared, int number)
{
    int flags = SA_SIGINFO | SA_ONSTACK | (number == SIGIO ? 0 : SA_NODEFER);
    struct sigaction found, own = {.sa_sigaction = handle_signal, .sa_flags = flags};
    sigaction(number, NULL, &found);
    if (found.sa_sigaction == handle_signal ||
        (is_function(found.sa_handler) && found.sa_handler == shared->cover))
        return;
    shared->outer = found;
    sigaction(number, &own, NULL);
}

static void uninstall(SharedSignal *shared, int number)
{
    struct sigaction found;
    sigaction(number, NULL, &found);
    bool is_covered = found.sa_sigaction != handle_signal;
    shared->cover = is_covered ? found.sa_handler : SIG_DFL;
    if (!is_covered)
        sigaction(number, &shared->outer, NULL);
}

void signal_claim(SignalClaim *claim)
{
    SharedSignal *shared = &shared_signals[claim->number];
    pthread_mutex_lock(&lock);
    if (!shared->claims)
        install(shared, claim->number);
    claim->next = shared->claims;
    shared->claims = claim;
    pthread_mutex_unlock(&lock);
}

void signal_unclaim(SignalClaim *claim)
{
    SharedSignal *shared = &shared_signals[claim->number];
    pthread_mutex_lock(&lock);
    SignalClaim *_Atomic *link = &shared->claims;
    while (*link != claim)
        link = &(*link)->next;
    *link = claim->next;
    if (!shared->claims)
        uninstall(shared, claim->number);
    pthread_mutex_unlock(&lock);
    while (shared->readers)
        g_thread_yield();
}
