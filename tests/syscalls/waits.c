/* Calls that block, while other threads go on: pipes, poll and its relatives, locks and FIFOs. */
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "observe.h"

enum { MUCH = 3 << 20 };

static int ends[2];

static pthread_t start(void *(*function)(void *), long argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, (void *)argument);
    return thread;
}

static long finish(pthread_t thread)
{
    void *result;
    pthread_join(thread, &result);
    return (long)result;
}

static void *write_later(void *fd)
{
    usleep(3000);
    return (void *)write((int)(long)fd, &(long){5}, sizeof(long));
}

static void *digest(void *fd)
{
    unsigned char bytes[5000];
    unsigned sum = 0;
    for (ssize_t count; (count = read((int)(long)fd, bytes, sizeof bytes)) > 0;) {
        for (ssize_t i = 0; i < count; i += 1)
            sum = sum * 31 + bytes[i];
    }
    return (void *)(long)sum;
}

static void pipes(void)
{
    unsigned *much = malloc(MUCH);
    for (unsigned i = 0; i < MUCH / sizeof *much; i++)
        much[i] = i;
    CALL(pipe2, ends, O_APPEND);
    CALL(pipe2, edge_of_memory(), 0);
    SHOW(pipe2(ends, O_CLOEXEC | O_NONBLOCK) ?: ends[0]);
    SHOW(fcntl(ends[0], F_GETFD));
    SHOW(read(ends[0], much, 1));
    SHOW(write(ends[1], much, MUCH) == fcntl(ends[1], F_GETPIPE_SZ));
    fcntl(ends[0], F_SETFL, 0);
    fcntl(ends[1], F_SETFL, 0);
    pthread_t reader = start(digest, ends[0]);
    SHOW(write(ends[1], much, MUCH));
    SHOW(pread(ends[0], much, 1, 0));
    int file = file_with("file", "some text");
    SHOW(sendfile(ends[1], file, NULL, 4));
    SHOW(splice(file, NULL, ends[1], NULL, 100, 0));
    close(ends[1]);
    SHOW(finish(reader));
}

static void polls(void)
{
    long value;
    pipe(ends);
    struct pollfd entries[] = {
        {ends[0], POLLIN}, {-1, POLLIN}, {CLOSED, POLLIN}, {ends[1], POLLOUT}};
    SHOW(poll(entries, 4, -1) * 1000 + entries[2].revents + entries[3].revents);
    SHOW(poll(entries, 2, 2));
    pthread_t writer = start(write_later, ends[1]);
    SHOW(poll(entries, 2, -1) * 1000 + entries[0].revents);
    read(ends[0], &value, finish(writer));

    fd_set readable;
    struct timeval limit = {0, 2000};
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    SHOW(select(ends[0] + 1, &readable, NULL, NULL, &limit));
    SHOW(FD_ISSET(ends[0], &readable) + limit.tv_usec);
    FD_SET(ends[0], &readable);
    writer = start(write_later, ends[1]);
    limit = (struct timeval){1000, 0};
    SHOW(select(FD_SETSIZE, &readable, NULL, NULL, &limit));
    SHOW(FD_ISSET(ends[0], &readable) && limit.tv_sec > 900 && limit.tv_sec < 1000);
    finish(writer);
    FD_SET(ends[1] + 1, &readable);
    SHOW(select(ends[1] + 2, &readable, NULL, NULL, NULL));
}

static void epolls(void)
{
    long value;
    int set = epoll_create1(0), counter = eventfd(0, 0), timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct epoll_event found[4], wanted = {EPOLLIN | EPOLLET, {.u64 = 0x1122334455667788}};
    SHOW(epoll_ctl(set, EPOLL_CTL_ADD, counter, &wanted));
    SHOW(epoll_ctl(set, EPOLL_CTL_ADD, counter, &wanted));
    SHOW(epoll_ctl(set, EPOLL_CTL_ADD, file_with("file", ""), &wanted));
    SHOW(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN | EPOLLONESHOT}));
    SHOW(epoll_wait(set, found, 0, 0));
    SHOW(epoll_wait(set, found, 4, 0));
    pthread_t writer = start(write_later, counter);
    SHOW(epoll_wait(set, found, 4, -1) == 1 ? found[0].data.u64 : 0);
    SHOW(epoll_wait(set, found, 4, 2));
    SHOW(read(counter, &value, finish(writer)) + value);
    writer = start(write_later, counter);
    SHOW(read(counter, &value, sizeof value) + value);
    finish(writer);
    SHOW(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 2000000}}, NULL));
    SHOW(read(timer, &value, sizeof value) + value);
}

static volatile int is_released;

static void *take_lock(void *unused)
{
    int fd = open("file", O_RDWR);
    long result = flock(fd, LOCK_EX) ?: fcntl(fd, F_OFD_SETLKW, &(struct flock){F_WRLCK});
    close(fd);
    return (void *)(result ?: is_released);
}

static void *read_fifo(void *delay)
{
    usleep((long)delay);
    int fd = open("fifo", O_RDONLY);
    void *sum = digest((void *)(long)fd);
    close(fd);
    return sum;
}

static void locks_and_fifos(void)
{
    int fd = file_with("file", "");
    flock(fd, LOCK_EX);
    fcntl(fd, F_OFD_SETLK, &(struct flock){F_WRLCK});
    pthread_t rival = start(take_lock, 0);
    usleep(3000);
    flock(fd, LOCK_UN);
    usleep(6000);
    is_released = 1;
    close(fd);
    SHOW(finish(rival));

    mkfifo("fifo", 0600);
    for (long delay = 0; delay <= 6000; delay += 6000) {
        pthread_t reader = start(read_fifo, delay);
        usleep(3000);
        fd = open("fifo", O_WRONLY);
        SHOW(write(fd, "abc", 3));
        close(fd);
        SHOW(finish(reader));
    }
}

static pthread_mutex_t mutex;
static long total;

static void *add_under_mutex(void *keeps)
{
    for (int i = 0; i < 50; i++) {
        pthread_mutex_lock(&mutex);
        long seen = total;
        sched_yield();
        total = seen + 1;
        pthread_mutex_unlock(&mutex);
    }
    if (keeps) {
        pthread_mutex_lock(&mutex);
        is_released = 0;
        usleep(3000);
    }
    return NULL;
}

static void inheriting_mutexes(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    SHOW(pthread_mutex_init(&mutex, &attributes));
    pthread_t adders[] = {start(add_under_mutex, 0), start(add_under_mutex, 0)};
    add_under_mutex(NULL);
    SHOW(finish(adders[0]) + finish(adders[1]) ?: total);
    start(add_under_mutex, 1);
    while (is_released)
        sched_yield();
    SHOW(pthread_mutex_lock(&mutex) == EOWNERDEAD);
}

static void others(void)
{
    char text[32] = "";
    int fd = memfd_create("name", MFD_ALLOW_SEALING);
    SHOW(fcntl(fd, F_ADD_SEALS, F_SEAL_GROW) ?: write(fd, "x", 1));
    SHOW(wait(NULL));
    SHOW(prctl(PR_SET_NAME, "a name that is too long") ?: prctl(PR_GET_NAME, text) ?: puts(text));
    fd = file_with("attributed", "");
    symlink("attributed", "link");
    SHOW(setxattr("link", "user.colour", "red", 3, 0));
    SHOW(lgetxattr("link", "user.colour", text, sizeof text));
    SHOW(fgetxattr(fd, "user.colour", NULL, 0));
    SHOW(getxattr("attributed", "user.colour", text, 1));
    SHOW(listxattr("link", text, sizeof text) > 0 ? puts(text) : 0);
    SHOW(fremovexattr(fd, "user.colour") ?: removexattr("link", "user.colour"));
}

int main(void)
{
    pipes();
    polls();
    epolls();
    locks_and_fifos();
    inheriting_mutexes();
    others();
}
