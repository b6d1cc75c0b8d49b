/* Shares a signal between several machines and the program that they are embedded in.
 *
 * While a signal has claims, rvsimt's handler is installed, and offers each signal to them. One
 * that nobody takes goes to the handler that was there before, or has its default effect. Claims
 * may come and go on any thread, even while the signal is being handled on another. */
#pragma once

#include <signal.h>
#include <stdbool.h>

typedef struct SignalClaim {
    int number; /* SIGSEGV, SIGBUS or SIGIO */
    /* Deals with the signal and returns true, if it is the claimant's. This runs in the handler, on
     * any thread, and must return. */
    bool (*take)(void *context, const siginfo_t *info);
    /* If not NULL, this is called after `take` has returned true, and may leave by siglongjmp. */
    void (*leave)(void);
    void *context;
    struct SignalClaim *_Atomic next;
} SignalClaim;

void signal_claim(SignalClaim *claim);

/* Once this returns, no handler is looking at the claim. */
void signal_unclaim(SignalClaim *claim);
