/* dynamic CASE [ARGS...]: a program that is linked with plugin.c's library. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>

int plugin_triple(int x);
int plugin_load(int (*callback)(void), const volatile int *address);
void *plugin_race(void *unused);
long plugin_collatz(long n);

static int zero(void)
{
    return 0;
}

static void *open_often(void *path)
{
    long sum = 0;
    for (int i = 0; i < 5; i++) {
        void *library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND);
        if (!library)
            exit(puts(dlerror()));
        sum += ((int (*)(int))dlsym(library, "plugin_triple"))(i); /* call opened */
        dlclose(library);
    }
    return (void *)sum;
}

static void in_two_threads(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    void *results[2];
    pthread_create(&thread, NULL, function, argument);
    results[0] = function(argument);
    pthread_join(thread, &results[1]);
    printf("%ld %ld\n", (long)results[0], (long)results[1]);
}

static void diverge(void)
{
    long total = 0;
#pragma omp parallel for reduction(+ : total)
    for (long n = 1000; n < 1032; n++)
        total += plugin_collatz(n);
    printf("%ld\n", total);
}

static void show(const char *what, long result)
{
    printf("%s: %s\n", what, result < 0 ? strerrorname_np(errno) : "ok");
}

static void try_to_change(const char *folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/data", folder);
    int fd = open(path, O_RDONLY), inside = open(folder, O_RDONLY);
    show("read", read(fd, &(char){0}, 1));
    show("write", open(path, O_WRONLY));
    show("empty", open(path, O_RDONLY | O_TRUNC));
    show("access", access(path, W_OK));
    show("truncate", truncate(path, 0));
    show("chmod", fchmod(fd, 0777));
    show("attribute", fsetxattr(fd, "user.x", "", 0, 0));
    show("map", (long)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, fd, 0));
    show("create", openat(inside, "new", O_RDONLY | O_CREAT, 0600));
    show("unnamed", openat(inside, ".", O_RDWR | O_TMPFILE, 0600));
    show("remove", unlinkat(inside, "data", 0));
    show("link", linkat(inside, "data", AT_FDCWD, "mine", 0));
    show("rename", renameat(inside, "data", AT_FDCWD, "mine"));
    show("leave", openat(inside, "../../secret", O_RDONLY));
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    show("reopen", open(path, O_RDWR));
}

static void print_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        show(path, -1);
    for (int byte; file && (byte = getc(file)) != EOF;)
        putchar(byte ?: ' ');
}

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    ticks++; /* tick */
}

static void crash_in_handler(int number)
{
    plugin_load(zero, NULL); /* crash in handler */
}

static void leave(int number)
{
    _exit(3);
}

/* Prints how far it had counted at each tick, and in between waits for them in a call. */
static void count_between_ticks(void)
{
    int ends[2];
    long count = 0;
    pipe(ends);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, NULL);
    while (ticks < 3)
        count++;
    read(ends[0], &count, 1);
    printf("%ld\n", count); /* counted */
}

/* Says that it is ready, and then which signals come while it reads or spins. */
static void await_signals(int spins)
{
    signal(SIGUSR1, tick);
    signal(SIGWINCH, tick);
    signal(SIGHUP, SIG_IGN);
    for (int seen = 0;; seen = ticks) {
        printf("%d\n", seen);
        fflush(stdout);
        while (ticks == seen && (spins || pause()))
            continue;
    }
}

static void greet(void)
{
    int answer = plugin_triple(14); /* plain */
    printf("%d %d %s\n", answer, getauxval(AT_BASE) != 0, strerror(ENOENT));
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "open"))
        in_two_threads(open_often, argv[2]);
    else if (!strcmp(name, "race"))
        in_two_threads(plugin_race, NULL);
    else if (!strcmp(name, "crash"))
        return 1 + plugin_load(zero, NULL); /* crash */
    else if (!strcmp(name, "crash_in_handler"))
        signal(SIGUSR1, crash_in_handler), raise(SIGUSR1); /* raise */
    else if (!strcmp(name, "caught"))
        signal(SIGSEGV, leave), plugin_load(zero, NULL);
    else if (!strcmp(name, "diverge"))
        diverge();
    else if (!strcmp(name, "change"))
        try_to_change(argv[2]);
    else if (!strcmp(name, "print"))
        print_file(argv[2]);
    else if (!strcmp(name, "ticks"))
        count_between_ticks();
    else if (!strcmp(name, "await"))
        await_signals(argc > 2);
    else if (!strcmp(name, "flood"))
        for (;;)
            puts("y");
    else
        greet();
    return 0;
}
