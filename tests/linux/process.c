/* process CASE [ARGUMENT...]: what a Linux program does besides computing. */
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void report(const char *what, long result)
{
    printf("%s: %s\n", what, result < 0 ? strerror(errno) : "ok");
}

static void basics(const char *folder)
{
    char here[4096], text[8] = "";
    struct stat status;
    printf("%s %lu %d\n", getenv("GREETING"), getauxval(AT_PAGESZ), time(NULL) > 1000000000);
    report("chdir", chdir(folder));
    int fd = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    report("pwrite", pwrite(fd, "mapped", 7, 4096));
    report("pread", pread(dup(fd), text, 3, 4097));
    report("fstat", fstat(fd, &status));
    printf("%s %ld %s\n", text, (long)status.st_size,
           (char *)mmap(NULL, 7, PROT_READ, MAP_PRIVATE, fd, 4096));
    printf("%d\n", !strcmp(getcwd(here, sizeof here), folder));
    DIR *listing = opendir(".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        printf("%s", entry->d_name[0] == '.' ? "" : entry->d_name);
    report("access", access("missing", R_OK));
    report("unlink", unlink("data"));
    char *large = calloc(1 << 20, 1), *larger;
    large[5] = 9;
    larger = realloc(large, 64 << 20);
    printf("%d %d\n", larger[5], larger[6]);
    free(larger);
}

static void reach_out(void)
{
    for (int twice = 0; twice < 2; twice++) {
        report("socket", socket(AF_UNIX, SOCK_STREAM, 0));
        report("fork", fork());
        report("exec", execl("/bin/true", "true", NULL));
    }
    for (int fd = 3; fd < 64; fd++)
        assert(write(fd, "x", 1) < 0);
}

static void use_all_memory(void)
{
    int megabytes = 0;
    for (char *block; (block = mmap(NULL, 1 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                                    0)) != MAP_FAILED;
         megabytes++)
        memset(block, 1, 1 << 20);
    printf("%d %d\n", megabytes, errno == ENOMEM);
}

static void *fail(void *argument)
{
    assert(argument);
    return NULL;
}

static void *outlive(void *unused)
{
    usleep(1000);
    puts("last");
    return unused;
}

static void signals(void)
{
    report("default", raise(SIGCHLD));
    printf("%d\n", signal(SIGUSR1, SIG_IGN) == SIG_DFL);
    report("ignored", kill(getpid(), SIGUSR1));
    report("unknown", kill(getpid(), 99));
    report("SIGKILL", sigaction(SIGKILL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL));
    printf("%d\n", signal(SIGUSR1, SIG_DFL) == SIG_IGN);
}

static void *sleep_long(void *unused)
{
    sleep(1000);
    return unused;
}

/* Eight threads write at once, each to a page of its own between pages that it may only read. The
 * second time, the last may go across its page's end, or find its page protected. */
static void write_far_apart(const char *how)
{
    enum { THREADS = 8, PAGE = 4096 };
    char *pages =
        mmap(NULL, (size_t)2 * THREADS * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < THREADS; i++)
        mprotect(pages + 2 * i * PAGE, PAGE, PROT_READ | PROT_WRITE);
    for (int round = 0, sum = 0; round < 2; round++) {
        if (round && !strcmp(how, "protected"))
            mprotect(pages + (size_t)2 * (THREADS - 1) * PAGE, PAGE, PROT_READ);
        size_t excess = round && !strcmp(how, "across") ? 2 : 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : sum)
        for (size_t i = 0; i < THREADS; i++) {
            volatile int *own = (int *)(pages + 2 * i * PAGE + (i == THREADS - 1 ? excess : 0));
            for (size_t word = 0; word < PAGE / sizeof *own; word++)
                sum += own[word] += (int)(word + i) + own[word + 1];
        }
        printf("%d\n", sum);
        fflush(stdout);
    }
}

/* A warp walks through a page per thread, reading or writing. The first thread starts late in its
 * page, and runs into one with the given protection, or into no page if that is negative. */
static void walk_in_step(bool writes, int protection)
{
    enum { THREADS = 32, PAGE = 4096, WORDS = PAGE / sizeof(int), LATE = 520 };
    char *pages = mmap(NULL, (size_t)(THREADS + 1) * PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *end = pages + (size_t)THREADS * PAGE;
    if (protection < 0)
        munmap(end, PAGE);
    else
        mprotect(end, PAGE, protection);
    printf("%p\n", end);
    fflush(stdout);
#pragma omp parallel for num_threads(THREADS)
    for (size_t i = 0; i < THREADS; i++) {
        volatile int *own = (int *)(pages + (THREADS - 1 - i) * PAGE + (i ? 0 : LATE));
        for (size_t word = 0; word < WORDS; word++) {
            int value = own[word];
            if (writes)
                own[word] = value;
        }
    }
}

int main(int argc, char **argv)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "basics"))
        basics(argv[2]);
    if (!strcmp(name, "reach_out"))
        reach_out();
    if (!strcmp(name, "use_all_memory"))
        use_all_memory();
    for (int i = 2; i < argc && !strcmp(name, "open"); i++)
        report(argv[i], open(argv[i], O_RDWR | O_CREAT, 0600));
    if (!strcmp(name, "rename"))
        report("rename", rename(argv[2], argv[3]));
    if (!strcmp(name, "assert") && !pthread_create(&thread, NULL, fail, NULL))
        pthread_join(thread, NULL);
    if (!strcmp(name, "outlive") && !pthread_create(&thread, NULL, outlive, NULL))
        pthread_exit(NULL);
    if (!strcmp(name, "signals"))
        signals();
    if (!strcmp(name, "terminate"))
        raise(SIGTERM);
    if (!strcmp(name, "bad_string"))
        printf("%d %s\n", argc, argv[argc] + 8);
    if (!strcmp(name, "far_apart"))
        write_far_apart(argv[2]);
    if (!strcmp(name, "walk"))
        walk_in_step(argv[2][0] == 'w', (int)strtol(argv[3], NULL, 10));
    if (!strcmp(name, "sleeper") && !pthread_create(&thread, NULL, sleep_long, NULL)) {
        for (;;)
            sched_yield();
    }
    while (!strcmp(name, "deadlock"))
        pthread_mutex_lock(&mutex);
    return 0;
}
