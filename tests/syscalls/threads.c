/* Futexes, robust mutexes, and what the kernel keeps for each thread. */
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "observe.h"

enum { WAITERS = 4, MILLISECOND = 1000000 };

static atomic_int word, other_word, woken;

static long futex(atomic_int *address, int operation, int value, long second, int third)
{
    return syscall(SYS_futex, address, operation | FUTEX_PRIVATE_FLAG, value, second, &other_word,
                   third);
}

static void *wait_with_bits(void *bits)
{
    futex(&word, FUTEX_WAIT_BITSET, 0, 0, (int)(long)bits);
    woken++;
    return NULL;
}

/* Requeueing waiters to where they are counts them. */
static void await_waiters(long count)
{
    while (syscall(SYS_futex, &word, FUTEX_REQUEUE_PRIVATE, 0, WAITERS, &word, 0) != count)
        usleep(1000);
}

static void wake_ups(void)
{
    pthread_t threads[WAITERS];
    for (long i = 0; i < WAITERS; i++) {
        pthread_create(&threads[i], NULL, wait_with_bits, (void *)(1L << i));
        await_waiters(i + 1);
    }
    SHOW(futex(&word, FUTEX_WAKE_BITSET, WAITERS, 0, 0x10));
    SHOW(futex(&word, FUTEX_WAKE_BITSET, WAITERS, 0, 0x4));
    pthread_join(threads[2], NULL);
    SHOW(futex(&word, FUTEX_CMP_REQUEUE, 1, 1, 7));
    SHOW(futex(&word, FUTEX_CMP_REQUEUE, 1, 1, 0));
    SHOW(futex(&word, FUTEX_WAKE_OP, 1, 1, FUTEX_OP(FUTEX_OP_ADD, 5, FUTEX_OP_CMP_NE, 0)));
    SHOW(futex(&word, FUTEX_WAKE_OP, 1, 1, FUTEX_OP(FUTEX_OP_XOR, 3, FUTEX_OP_CMP_EQ, 5)));
    for (int i = 0; i < WAITERS; i++) {
        if (i != 2)
            pthread_join(threads[i], NULL);
    }
    SHOW(other_word);
    SHOW(woken);
}

static void failed_waits(void)
{
    SHOW(futex(&word, FUTEX_WAIT, 1, 0, 0));
    SHOW(futex(&word, FUTEX_WAIT, 0, (long)&(struct timespec){0, MILLISECOND}, 0));
    SHOW(futex(&word, FUTEX_WAIT, 0, (long)&(struct timespec){0, -1}, 0));
    SHOW(futex(&word, FUTEX_WAIT_BITSET, 0, (long)&(struct timespec){0, 1}, 1));
    SHOW(futex(&word, FUTEX_WAIT_BITSET, 0, 0, 0));
    SHOW(futex((atomic_int *)((char *)&word + 1), FUTEX_WAKE, 1, 0, 0));
    SHOW(futex((atomic_int *)edge_of_memory(), FUTEX_WAIT, 0, 0, 0));
    SHOW(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &(struct timespec){0, 1}, NULL));
}

static void *die_holding(void *mutex)
{
    pthread_mutex_lock(mutex);
    return NULL;
}

static void *try_to_unlock(void *mutex)
{
    SHOW(pthread_mutex_unlock(mutex));
    return NULL;
}

static void run_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, argument);
    pthread_join(thread, NULL);
}

static void dead_owners(void)
{
    static pthread_mutex_t robust, checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    run_thread(die_holding, &robust);
    SHOW(pthread_mutex_lock(&robust));
    run_thread(die_holding, &checked);
    run_thread(try_to_unlock, &checked);
}

static void *show_inheritance(void *unused)
{
    cpu_set_t cpus;
    sigset_t blocked;
    sched_getaffinity(0, sizeof cpus, &cpus);
    SHOW(CPU_COUNT(&cpus));
    SHOW(CPU_ISSET(sched_getcpu(), &cpus));
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    SHOW(sigismember(&blocked, SIGUSR1));
    SHOW(sigismember(&blocked, SIGKILL));
    SHOW(gettid() == getpid());
    return unused;
}

static void settings(void)
{
    cpu_set_t cpus;
    sigset_t blocked;
    CPU_ZERO(&cpus);
    SHOW(sched_setaffinity(0, sizeof cpus, &cpus));
    CPU_SET(sched_getcpu(), &cpus);
    SHOW(sched_setaffinity(0, sizeof cpus, &cpus));
    sigfillset(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    run_thread(show_inheritance, NULL);
    SHOW(sigaltstack(&(stack_t){.ss_sp = &cpus, .ss_size = 16}, NULL));
}

static long milliseconds_used(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / MILLISECOND;
}

static void *work(void *unused)
{
    while (milliseconds_used() < 100)
        continue;
    return unused;
}

static void waiting_uses_no_time(void)
{
    long before = milliseconds_used();
    run_thread(work, NULL);
    SHOW(milliseconds_used() - before < 50);
}

int main(void)
{
    wake_ups();
    failed_waits();
    dead_owners();
    settings();
    waiting_uses_no_time();
}
