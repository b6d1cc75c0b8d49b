/* The signal mask that a thread needs while it works for a guest.
 *
 * SIGPIPE and SIGXFSZ are blocked, so that a write to a closed pipe or past the limit on file size
 * only fails, and does not kill the process. SIGSEGV and SIGBUS are not, since Linux kills a thread
 * that faults with them blocked, whatever the handler.
 *
 * Changing the mask takes system calls, which cost more than a single step does. So it is set only
 * on the way to something that needs it, and stays until the library returns to its caller. */
#pragma once

/* Does nothing if this thread has the mask already. Both keep errno. */
void signal_mask_prepare(void);

/* If the mask was set, drops the signals that writes have raised, and restores the thread's own. */
void signal_mask_restore(void);
