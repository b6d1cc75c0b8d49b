/* Handlers, masks, stacks, faults, timers and interrupted calls. */
#include <fenv.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>

#include "observe.h"

static volatile sig_atomic_t count, order[8];
static siginfo_t last;
static pthread_t volatile last_thread;

static void note(int number, siginfo_t *info, void *context)
{
    order[count % 8] = number;
    last = *info;
    last_thread = pthread_self();
    count++;
}

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = flags | SA_SIGINFO};
    sigaction(number, &action, NULL);
    count = 0;
}

static sigset_t set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void mask(int how, int number)
{
    sigset_t set = set_of(number);
    pthread_sigmask(how, &set, NULL);
}

static bool is_blocked(int number)
{
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    return sigismember(&set, number);
}

static void alarm_soon(long interval)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, 2000}}, NULL);
}

static void cancel_alarm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void queues(void)
{
    const int numbers[] = {SIGRTMIN + 1, SIGUSR2, SIGRTMIN + 1, SIGUSR1, SIGUSR1};
    sigset_t all, pending;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int i = 0; i < 5; i++) {
        handle(numbers[i], note, 0);
        SHOW(sigqueue(getpid(), numbers[i], (union sigval){.sival_int = 10 + i}));
    }
    sigpending(&pending);
    SHOW(sigismember(&pending, SIGUSR2) + 2 * sigismember(&pending, SIGTERM));
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    for (int i = 0; i < count; i++)
        SHOW(order[i]);
    SHOW(last.si_value.sival_int);
    SHOW(last.si_code == SI_QUEUE && last.si_pid == getpid());

    mask(SIG_BLOCK, SIGUSR1);
    raise(SIGUSR1);
    signal(SIGUSR1, SIG_IGN); /* which discards it */
    handle(SIGUSR1, note, SA_RESETHAND);
    mask(SIG_UNBLOCK, SIGUSR1);
    SHOW(count);
    raise(SIGUSR1);
    SHOW(count == 1 && last.si_code == SI_TKILL && signal(SIGUSR1, SIG_IGN) == SIG_DFL);
}

static void waits_for_signals(void)
{
    sigset_t wanted = set_of(SIGALRM), none;
    sigemptyset(&none);
    handle(SIGALRM, note, SA_RESTART);
    mask(SIG_BLOCK, SIGALRM);
    SHOW(sigtimedwait(&wanted, NULL, &(struct timespec){0, 1000000}));
    alarm_soon(0);
    SHOW(sigwaitinfo(&wanted, &last));
    SHOW(last.si_code == SI_KERNEL && count == 0);
    alarm_soon(0);
    SHOW(sigsuspend(&none));
    SHOW(count == 1 && is_blocked(SIGALRM));
    raise(SIGALRM);
    SHOW(ppoll(NULL, 0, &(struct timespec){0}, &none));
    SHOW(count == 2 && is_blocked(SIGALRM));
    mask(SIG_UNBLOCK, SIGALRM);
}

static int ends[2];
static sem_t semaphore;

static void supply(int number, siginfo_t *info, void *context)
{
    if (++count == 3) {
        write(ends[1], "x", 1);
        sem_post(&semaphore);
    }
}

static void interrupted_calls(void)
{
    static char much[1 << 20];
    struct timespec left;
    pipe(ends);
    sem_init(&semaphore, 0, 0);
    handle(SIGALRM, note, 0);
    alarm_soon(2000);
    SHOW(read(ends[0], much, 1));
    SHOW(sem_wait(&semaphore));
    SHOW(pause());
    SHOW(nanosleep(&(struct timespec){1000, 0}, &left));
    SHOW(left.tv_sec > 900 && left.tv_sec <= 1000);
    SHOW(write(ends[1], much, sizeof much) == fcntl(ends[1], F_GETPIPE_SZ));
    cancel_alarm();
    read(ends[0], much, sizeof much);

    handle(SIGALRM, supply, SA_RESTART);
    alarm_soon(2000);
    SHOW(read(ends[0], much, 5));
    SHOW(poll(NULL, 0, -1));
    cancel_alarm();

    handle(SIGPIPE, note, 0);
    close(ends[0]);
    SHOW(write(ends[1], "x", 1));
    SHOW(order[0]);
}

static void clobber(int number, siginfo_t *info, void *context)
{
    volatile double third = 1.0 / (count + 3);
    fesetround(FE_UPWARD);
    count++;
}

/* A handler that comes between any two instructions must leave no trace. */
static void registers_survive(void)
{
    handle(SIGALRM, clobber, 0);
    alarm_soon(200);
    long wrong = 0;
    while (count < 20) {
        double sum = 0;
        for (int i = 1; i <= 1000; i++)
            sum += i;
        wrong += sum != 500500 || fegetround() != FE_TONEAREST;
    }
    cancel_alarm();
    SHOW(wrong);
}

static sigjmp_buf escape;
static stack_t stack_in_handler;

static void unprotect(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    mprotect((void *)((long)info->si_addr & -PAGE), PAGE, PROT_READ | PROT_WRITE);
}

static void jump_out(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    sigaltstack(NULL, &stack_in_handler);
    errno = 0;
    order[1] = sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) ? errno : 0;
    siglongjmp(escape, 1);
}

static int recurse(int depth)
{
    volatile char frame[4000] = {1};
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void *overflow(void *unused)
{
    sigaltstack(&(stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16}, NULL);
    if (!sigsetjmp(escape, 1))
        recurse(0);
    SHOW(stack_in_handler.ss_flags);
    SHOW(order[1]);
    return unused;
}

static void faults(void)
{
    volatile char *guarded = edge_of_memory();
    handle(SIGSEGV, unprotect, 0);
    guarded[5] = 7;
    SHOW(guarded[5] + count);
    SHOW(last.si_addr == guarded + 5 && last.si_code == SEGV_ACCERR);

    handle(SIGSEGV, jump_out, SA_ONSTACK);
    handle(SIGBUS, jump_out, 0);
    if (!sigsetjmp(escape, 1))
        *(volatile int *)8 = 1;
    SHOW((long)last.si_addr * 10 + last.si_code);
    volatile char *file = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file_with("empty", ""), 0);
    if (!sigsetjmp(escape, 1))
        SHOW(file[0]);
    SHOW(last.si_signo * 10 + last.si_code);

    pthread_t thread;
    pthread_create(&thread, NULL, overflow, NULL);
    pthread_join(thread, NULL);
    overflow(NULL);
}

static void *spin_until_noted(void *unused)
{
    mask(SIG_UNBLOCK, SIGUSR1);
    while (last_thread != pthread_self())
        continue;
    return unused;
}

static void clean_up(void *flag)
{
    *(int *)flag = 1;
}

static void *read_for_ever(void *flag)
{
    pthread_cleanup_push(clean_up, flag);
    read(ends[0], &(char){0}, 1);
    pthread_cleanup_pop(0);
    return NULL;
}

static void threads(void)
{
    pthread_t spinners[4], reader;
    handle(SIGUSR1, note, 0);
    mask(SIG_BLOCK, SIGUSR1);
    for (int i = 0; i < 4; i++)
        pthread_create(&spinners[i], NULL, spin_until_noted, NULL);
    for (int i = 3; i >= 0; i--) {
        if (i)
            pthread_kill(spinners[i], SIGUSR1);
        else
            kill(getpid(), SIGUSR1); /* only one thread is left that does not block it */
        pthread_join(spinners[i], NULL);
    }
    SHOW(count);

    int cleaned = 0;
    void *result;
    pipe(ends);
    pthread_create(&reader, NULL, read_for_ever, &cleaned);
    usleep(2000);
    pthread_cancel(reader);
    pthread_join(reader, &result);
    SHOW(result == PTHREAD_CANCELED && cleaned);
}

static void timers(void)
{
    timer_t timer;
    struct itimerspec setting = {{0, 1000000}, {0, 1000000}};
    struct sigevent event = {.sigev_signo = SIGRTMIN, .sigev_value.sival_int = 42};
    sigset_t wanted = set_of(SIGRTMIN);
    mask(SIG_BLOCK, SIGRTMIN);
    SHOW(timer_create(99, &event, &timer));
    SHOW(timer_create(CLOCK_MONOTONIC, &event, &timer));
    SHOW(timer_settime(timer, 0, &setting, NULL));
    usleep(20000);
    SHOW(sigwaitinfo(&wanted, &last) == SIGRTMIN && last.si_code == SI_TIMER);
    SHOW(last.si_value.sival_int);
    SHOW(last.si_overrun >= 10 && timer_getoverrun(timer) == last.si_overrun);
    SHOW(timer_gettime(timer, &setting) ?: setting.it_interval.tv_nsec);
    SHOW(timer_delete(timer));

    handle(SIGPROF, note, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 2000}}, NULL);
    while (!count)
        continue;
    alarm(1000);
    SHOW(alarm(0) > 900);
}

int main(void)
{
    queues();
    waits_for_signals();
    interrupted_calls();
    registers_survive();
    faults();
    threads();
    timers();
}
