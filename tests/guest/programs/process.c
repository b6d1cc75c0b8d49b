/* What the main thread has from its surroundings, and the ways in which it ends. */
#include "cases.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static char order[8];

static __attribute__((constructor)) void construct_late(void)
{
    strcat(order, "b");
}

static __attribute__((constructor(200))) void construct_early(void)
{
    strcat(order, "a");
}

static FILE *log_file;

static __attribute__((destructor(101))) void destruct(void)
{
    if (log_file)
        fputs(" destructor", log_file);
}

static void log_exit(void)
{
    fputs(" atexit", log_file);
}

static void life_cycle(void)
{
    log_file = fopen("log.txt", "w");
    fputs(order, log_file);
    atexit(log_exit);
    exit(42);
}

static void sum_input(void)
{
    double value, sum = 0;
    char rest[16];

    while (scanf("%lf;", &value) == 1 && value != 0)
        sum += value;
    printf("%g %s", sum, fgets(rest, sizeof rest, stdin));
    assert(getchar() == EOF && feof(stdin));
}

static void formats(void)
{
    printf("%lld %llx %5.2f %e %g %zu|%-4s|%c\n", LLONG_MIN, ULLONG_MAX, 3.14159, 1e-300, 1e6,
           (size_t)7, "ab", 'z');
}

/* Single characters, a large block and a direct write each take a path of their own. */
static void output_order(void)
{
    static char block[10000];

    memset(block, 'b', sizeof block);
    putchar('a');
    fwrite(block, 1, sizeof block, stdout);
    putchar('c');
    fflush(stdout);
    write(STDOUT_FILENO, "d", 1);
    setvbuf(stdout, NULL, _IONBF, 0);
    putchar('e');
    write(STDOUT_FILENO, "f", 1);
}

static void redirect(void)
{
    FILE *input = fopen("in.txt", "w");

    assert(fputc('Q', input) == 'Q' && fclose(input) == 0);
    printf("console");
    assert(freopen("out.txt", "w", stdout) && freopen("in.txt", "r", stdin));
    printf("file %c", getchar());
}

static long long nanoseconds(clockid_t clock)
{
    struct timespec now;

    assert(clock_gettime(clock, &now) == 0);
    return now.tv_sec * 1000000000ll + now.tv_nsec;
}

static void clocks(void)
{
    struct timeval now;
    long long start = nanoseconds(CLOCK_MONOTONIC);
    clock_t first_tick = clock();

    assert(usleep(2000) == 0 && nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL) == 0);
    assert(nanoseconds(CLOCK_MONOTONIC) - start >= 5000000);
    assert(nanosleep(&(struct timespec){.tv_nsec = -1}, NULL) == -1 && errno == EINVAL);
    assert(clock_gettime(99, &(struct timespec){0}) == -1 && errno == EINVAL);
    assert(first_tick != (clock_t)-1);
    while (clock() == first_tick)
        continue;

    assert(gettimeofday(&now, NULL) == 0 && now.tv_usec < 1000000);
    printf("%lld %lld %lld\n", (long long)now.tv_sec, (long long)time(NULL),
           nanoseconds(CLOCK_REALTIME) / 1000000000);
}

static void entropy(void)
{
    char first[16], second[16];

    assert(getentropy(first, sizeof first) == 0 && getentropy(second, sizeof second) == 0);
    assert(memcmp(first, second, sizeof first) != 0);
}

static void say_handled(int number)
{
    printf("handled %d", number);
}

static void aborts(void)
{
    signal(SIGABRT, say_handled);
    abort();
}

static void raises(void)
{
    raise(SIGUSR1);
}

static void fails_assertion(void)
{
    assert(1 + 1 == 3); /* fails */
}

KERNEL(exit_from_one_thread)
{
    if (simt_global_id() == 70) {
        printf("leaving\n");
        exit(9);
    }
}

static void exits_in_kernel(void)
{
    launch(exit_from_one_thread, NULL, 4, 32);
    printf("still here\n");
}

MAIN(CASE(life_cycle), CASE(sum_input), CASE(formats), CASE(output_order), CASE(redirect),
     CASE(clocks), CASE(entropy), CASE(aborts), CASE(raises), CASE(fails_assertion),
     CASE(exits_in_kernel))
