/* State that the C library keeps for the whole program, as a kernel's threads see it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cases.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

enum { BLOCKS = 2, BLOCK_SIZE = 48, THREADS = BLOCKS * BLOCK_SIZE };

static atomic_int count;

static void run(simt_kernel *kernel, void *arg)
{
    launch(kernel, arg, BLOCKS, BLOCK_SIZE);
}

/* ---- Random numbers ---- */

/* Neighbouring lanes use different generators, and draw different numbers of times. */
KERNEL(draw)
{
    unsigned id = simt_global_id();

    for (unsigned i = 0; i <= id % 3; i++) {
        if (id % 2)
            printf("rand %ld\n", id % 4 == 1 ? rand() : random());
        else
            printf("rand48 %ld\n", id % 4 ? lrand48() : (long)(drand48() * 0x1p31));
    }
}

static void sequences(void)
{
    srand(7);
    srand48(-7);
    printf("rand %d\nrand48 %ld\n", rand(), lrand48());
    run(draw, NULL);
    printf("rand %d\nrand48 %ld\n", rand(), lrand48());
}

KERNEL(seed_and_draw)
{
    unsigned short own[3] = {1, 0, 0};

    assert(nrand48(own) == 0 && own[0] == 3 * 1 + 5);
    if (simt_global_id() == 5)
        srand(7);
}

static void parameters(void)
{
    srand(7);
    int first = rand();

    lcong48((unsigned short[]){0, 0x8000, 0x8000, 3, 0, 0, 5});
    run(seed_and_draw, NULL);
    assert(rand() == first);
    assert(mrand48() == (int32_t)(0x80008000U * 3));

    const unsigned short *before = seed48((unsigned short[]){0, 0, 0});
    assert(before[0] == 5 && before[1] == 0x8000 && before[2] == 0x8001);
    assert(drand48() == 0xb * 0x1p-48);
}

static volatile int near, far;

KERNEL(race_between_draws)
{
    if (simt_global_id() == 0)
        near = far = 1;
    assert(rand() >= 0);
    if (simt_global_id() == 1)
        count += near;
    if (simt_global_id() == THREADS - 1)
        count += far;
}

static void hidden_race(void)
{
    run(race_between_draws, NULL);
}

/* ---- Places in strings, and buffers for results ---- */

KERNEL(split_own_text)
{
    unsigned id = simt_global_id();
    char text[32];

    sprintf(text, "%u, %u,", id, id + 1000);
    assert(strtoul(strtok(text, ", "), NULL, 10) == id);
    simt_barrier();
    assert(strtoul(strtok(NULL, ", "), NULL, 10) == id + 1000);
    assert(!strtok(NULL, ", ") && !strtok(NULL, ", "));
}

KERNEL(take_token)
{
    count += atoi(strtok(NULL, " "));
}

static void tokens(void)
{
    static char text[4 * THREADS + 8];

    run(split_own_text, NULL);
    for (int i = 0; i <= THREADS + 1; i++)
        sprintf(text + strlen(text), "%d ", i);
    assert(strtok(text, " ") == text);
    run(take_token, NULL);
    assert(count == THREADS * (THREADS + 1) / 2);
    assert(atoi(strtok(NULL, " ")) == THREADS + 1);
}

KERNEL(tell_time)
{
    const time_t time = simt_global_id() * 60;
    const struct tm *local = localtime(&time);
    const char *text = asctime(local);
    char expected[32];

    simt_barrier();
    sprintf(expected, "Thu Jan  1 %02d:%02d:00 1970\n", 3 + (int)time / 3600, (int)time / 60 % 60);
    assert(local->tm_min == time / 60 % 60 && strcmp(text, expected) == 0);
}

static void time_zone(void)
{
    setenv("TZ", "EAT-3", 1);
    run(tell_time, NULL);
}

KERNEL(factorial)
{
    unsigned n = simt_global_id() % 6;
    static const int factorials[] = {1, 1, 2, 6, 24, 120};

    assert(fabsl(tgammal(n + 1) - factorials[n]) < 1e-20L);
    assert(fabs(lgamma(n + 1) - log(factorials[n])) < 1e-12);
}

static void gamma_functions(void)
{
    volatile long double half = 0.5, zero = 0;

    launch(factorial, NULL, 1, 12);
    assert(fabsl(tgammal(-half) + 2 * sqrt(M_PI)) < 1e-12 && isnan(tgammal(-2 * half)));
    assert(tgammal(-zero) == -INFINITY);
    assert(lgamma(-half) > 0 && signgam == -1);
}

/* ---- Signals and exiting ---- */

static void count_signal(int number)
{
    count += number == SIGINT;
}

KERNEL(send_signals)
{
    assert(raise(SIGINT) == 0 && kill(getpid(), SIGINT) == 0);
    assert(raise(SIGTERM) == 0 && raise(SIGCHLD) == 0);
}

static void signals(void)
{
    assert(signal(SIGINT, count_signal) == SIG_DFL && signal(SIGTERM, SIG_IGN) == SIG_DFL);
    assert(signal(SIGKILL, SIG_IGN) == SIG_ERR && errno == EINVAL);
    run(send_signals, NULL);
    assert(count == 2 * THREADS && signal(SIGINT, SIG_DFL) == count_signal);
}

static void count_handler(void)
{
    count++;
}

static void report_handlers(int status, void *log)
{
    fprintf(log, "%d handlers, status %d", count, status);
}

static bool is_leaving;

static __attribute__((destructor)) void say_goodbye(void)
{
    if (is_leaving)
        puts("goodbye");
}

KERNEL(register_and_exit)
{
    assert(atexit(count_handler) == 0);
    fputc('.', arg);
    simt_barrier();
    exit(3);
}

static void exit_together(void)
{
    FILE *log = fopen("log.txt", "w");

    is_leaving = true;
    on_exit(report_handlers, log);
    launch(register_and_exit, log, 1, THREADS);
}

/* ---- Files ---- */

KERNEL(make_files)
{
    char pattern[] = "fileXXXXXX.txt";
    const char *name = tmpnam(NULL);
    FILE *file = tmpfile();
    unsigned id = 0;

    assert(close(mkstemps(pattern, 4)) == 0);
    fprintf(file, "%u", simt_global_id());
    rewind(file);
    assert(fscanf(file, "%u", &id) == 1 && id == simt_global_id() && fclose(file) == 0);
    puts(name);
}

static void temporary_files(void)
{
    srand(7);
    int first = rand();

    srand(7);
    run(make_files, NULL);
    assert(rand() == first);
    assert(mkstemp((char[]){"fewXXXXX"}) == -1 && errno == EINVAL);
}

KERNEL(write_pair)
{
    fprintf(arg, "%u %u\n", simt_global_id(), 1000 * simt_global_id());
}

KERNEL(read_pair)
{
    int first, second;

    assert(fscanf(arg, "%d %d", &first, &second) == 2 && second == 1000 * first);
    count += first;
}

static void shared_streams(void)
{
    FILE *files[] = {tmpfile(), fmemopen(NULL, 16 * THREADS, "w+")};

    for (int i = 0; i < 2; i++) {
        count = 0;
        run(write_pair, files[i]);
        rewind(files[i]);
        run(read_pair, files[i]);
        assert(count == THREADS * (THREADS - 1) / 2 && fclose(files[i]) == 0);
    }
}

KERNEL(store_relaxed)
{
    static _Atomic float real;
    static void *pointer;

    atomic_store_explicit(&count, -2, memory_order_relaxed);
    atomic_store_explicit(&real, 1.5F, memory_order_relaxed);
    __atomic_store_n(&pointer, arg, __ATOMIC_RELAXED);
    assert(count == -2 && real == 1.5F && __atomic_load_n(&pointer, __ATOMIC_RELAXED) == arg);
}

static void relaxed_stores(void)
{
    run(store_relaxed, &count);
}

MAIN(CASE(sequences), CASE(parameters), CASE(hidden_race), CASE(tokens), CASE(time_zone),
     CASE(gamma_functions), CASE(signals), CASE(exit_together), CASE(temporary_files),
     CASE(shared_streams), CASE(relaxed_stores))
