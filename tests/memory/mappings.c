/* Memory calls, each of which prints what it got. argv[1] names the part to run. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096L
#define MIB (1L << 20)
#define RW (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))
#define TRY(call) printf("%s: %s\n", #call, (long)(call) == -1 ? strerrorname_np(errno) : "ok")

/* A file whose pages are filled with 'a', 'b' and so on. */
static int make_file(int pages)
{
    int fd = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    char page[PAGE];
    for (int i = 0; i < pages; i++) {
        if (write(fd, memset(page, 'a' + i % 26, PAGE), PAGE) != PAGE)
            abort();
    }
    return fd;
}

static int byte_at(int fd, off_t offset)
{
    unsigned char byte;
    return pread(fd, &byte, 1, offset) == 1 ? byte : -1;
}

static char *map(int fd, long pages, int protection, int flags)
{
    return mmap(NULL, pages * PAGE, protection, flags, fd, 0);
}

static void shared_file(long pages)
{
    int fd = make_file((int)pages);
    char *p = map(fd, pages, PROT_READ, MAP_SHARED);
    TRY(pwrite(fd, "X", 1, PAGE));
    SHOW(p[PAGE]);
    TRY(mprotect(p, pages * PAGE, RW));
    p[1] = 1, p[2 * PAGE] = 2;
    SHOW(byte_at(fd, 1));
    TRY(munmap(p + PAGE, PAGE));
    p[3 * PAGE] = 3;
    TRY(madvise(p + 3 * PAGE, PAGE, MADV_DONTNEED));
    SHOW(p[3 * PAGE]);
    TRY(msync(p + 2 * PAGE, 2 * PAGE, MS_SYNC));
    SHOW(byte_at(fd, 2 * PAGE));
    TRY(pread(fd, p + 10, 1, 3 * PAGE));
    SHOW(byte_at(fd, 10));
    close(fd);
    p[20] = 20; /* reaches the file although it is never unmapped */
}

static void small_shared_file(void)
{
    shared_file(4);
}

static void large_shared_file(void)
{
    shared_file(100);
}

static void private_file(void)
{
    int fd = make_file(3);
    char *p = mmap(NULL, 2 * PAGE, RW, MAP_PRIVATE, fd, PAGE);
    p[0] = 1;
    SHOW(byte_at(fd, PAGE));
    TRY(pwrite(fd, "XY", 2, 2 * PAGE - 1));
    SHOW(p[PAGE - 1]);
    SHOW(p[PAGE]);
    TRY(madvise(p, PAGE, MADV_DONTNEED));
    SHOW(p[0]);
    SHOW(p[PAGE - 1]);
}

static void remapping(void)
{
    int fd = make_file(6);
    for (int flags = MAP_SHARED; flags <= MAP_PRIVATE; flags++) {
        char *room = map(-1, 16, PROT_NONE, ANONYMOUS);
        char *p = mmap(room, PAGE, RW, flags | MAP_FIXED, fd, PAGE);
        p[0] = (char)flags;
        munmap(room + PAGE, PAGE);
        SHOW(mremap(p, PAGE, 2 * PAGE, 0) == p);
        SHOW(p[PAGE]);
        TRY(mremap(p, 2 * PAGE, 3 * PAGE, 0));
        p = mremap(p, 2 * PAGE, 4 * PAGE, MREMAP_MAYMOVE);
        SHOW(p[0] + p[3 * PAGE]);
        p = mremap(p, 4 * PAGE, 3 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, room + 8 * PAGE);
        SHOW(p - room);
        p[2 * PAGE] += 1;
        SHOW(p[0]);
        SHOW(byte_at(fd, 3 * PAGE));
        munmap(room, 16 * PAGE);
    }
    char *p = map(-1, 2, RW, ANONYMOUS);
    p[5] = 5;
    mprotect(p, 2 * PAGE, PROT_READ);
    p = mremap(p, PAGE, 64 * MIB, MREMAP_MAYMOVE);
    SHOW(p[5] + p[PAGE]);
    TRY(pread(fd, p + PAGE, 1, 0));
}

static void growing_file(void)
{
    int fd = make_file(0);
    char *p = map(fd, 4, RW, MAP_SHARED);
    TRY(write(STDOUT_FILENO, p, 1));
    TRY(ftruncate(fd, PAGE + 1));
    p[PAGE] = 7;
    TRY(pwrite(fd, "Z", 1, 3 * PAGE));
    SHOW(p[3 * PAGE]);
    SHOW(byte_at(fd, PAGE));
    TRY(ftruncate(fd, 1));
    TRY(pread(fd, p + PAGE, 1, 0));
    TRY(ftruncate(fd, 2 * PAGE));
    SHOW(p[PAGE]);
}

static void errors(void)
{
    int fd = make_file(2), reader = open("data", O_RDONLY), writer = open("data", O_WRONLY);
    char *p = map(reader, 2, PROT_READ, MAP_SHARED);
    TRY(mprotect(p, PAGE, RW));
    TRY(map(reader, 1, RW, MAP_SHARED));
    TRY(map(reader, 1, RW, MAP_PRIVATE));
    TRY(map(writer, 1, PROT_READ, MAP_PRIVATE));
    TRY(map(open(".", O_RDONLY), 1, PROT_READ, MAP_PRIVATE));
    TRY(map(99, 1, PROT_READ, MAP_PRIVATE));
    TRY(map(fd, 1, PROT_READ, 0));
    TRY(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 1));
    TRY(msync(p + 1, PAGE, MS_SYNC));
    TRY(msync(p, PAGE, MS_SYNC | MS_ASYNC));
    TRY(munmap(p + PAGE, PAGE));
    TRY(msync(p, 2 * PAGE, MS_ASYNC));
    TRY(mprotect(p, 2 * PAGE, PROT_READ));
    TRY(mremap(p + PAGE, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
    TRY(mremap(p, PAGE, 2 * PAGE, MREMAP_FIXED, p + 8 * PAGE));
    SHOW(p[0]);
}

static void hints(void)
{
    char *room = map(-1, 8, PROT_NONE, ANONYMOUS);
    munmap(room + PAGE, 6 * PAGE);
    SHOW((char *)mmap(room + 2 * PAGE, PAGE, RW, ANONYMOUS, -1, 0) - room);
    SHOW(mmap(room, PAGE, RW, ANONYMOUS, -1, 0) == room);
}

static void keeping_locks(void)
{
    int fd = make_file(1);
    TRY(fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
    TRY(munmap(map(fd, 1, RW, MAP_SHARED), PAGE));
    TRY(munmap(map(fd, 1, RW, MAP_PRIVATE), PAGE));
    struct flock holder = {.l_type = F_WRLCK};
    TRY(fcntl(open("data", O_RDWR), F_OFD_GETLK, &holder));
    SHOW(holder.l_type == F_WRLCK);
}

static volatile char initialized[2 * PAGE] __attribute__((aligned(PAGE))) = {42};

static void advice(void)
{
    char *shared = map(-1, 1, RW, MAP_SHARED | MAP_ANONYMOUS), *own = map(-1, 2, RW, ANONYMOUS);
    shared[0] = own[0] = own[PAGE] = 7;
    initialized[0] = initialized[1] = 7;
    TRY(madvise(shared, PAGE, MADV_DONTNEED));
    SHOW(shared[0]);
    TRY(madvise(shared, PAGE, MADV_FREE));
    TRY(madvise(shared, PAGE, MADV_REMOVE));
    SHOW(shared[0]);
    TRY(madvise((void *)initialized, PAGE, MADV_DONTNEED));
    SHOW(initialized[0] + initialized[1]);
    TRY(madvise(own, PAGE, MADV_REMOVE));
    TRY(madvise(own, PAGE, 99));
    TRY(madvise(own, PAGE, MADV_WILLNEED));
    TRY(mlock(own, 1));
    TRY(madvise(own, PAGE, MADV_DONTNEED));
    TRY(msync(own, PAGE, MS_INVALIDATE));
    unsigned char resident = 0;
    TRY(mincore(own, PAGE, &resident));
    SHOW(resident & 1);
    TRY(munlock(own, 1));
    TRY(munmap(own + PAGE, PAGE));
    TRY(mincore(own + PAGE, PAGE, &resident));
    TRY(mprotect(own, PAGE, PROT_NONE));
    TRY(madvise(own, 2 * PAGE, MADV_DONTNEED));
    TRY(mprotect(own, PAGE, PROT_READ));
    SHOW(own[0]);
    TRY(mmap(own, PAGE, RW, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
    TRY(syscall(SYS_membarrier, 8, 0));
    TRY(syscall(SYS_membarrier, 16, 0));
    TRY(syscall(SYS_membarrier, 8, 0));
}

static void rewriting_code(void)
{
    enum { LOAD_A0 = 0x513, RETURN = 0x8067 };
    uint32_t *code = (uint32_t *)map(-1, 1, RW | PROT_EXEC, ANONYMOUS);
    for (uint32_t value = 1; value <= 3; value++) {
        code[0] = LOAD_A0 | value << 20;
        code[1] = RETURN;
        __builtin___clear_cache((char *)code, (char *)(code + 2));
        SHOW(((int (*)(void))code)());
    }
}

static void refusals(void)
{
    for (int round = 0; round < 2; round++) {
        char *p = map(-1, 1, RW, ANONYMOUS);
        TRY(map(-1, 1, RW, ANONYMOUS | MAP_GROWSDOWN));
        TRY(mremap(p, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL));
        TRY(madvise(p, PAGE, MADV_POPULATE_WRITE));
    }
}

/* Lanes a page apart write through one address, and read through the other. */
static void two_addresses(void)
{
    enum { LANES = 32 };
    int fd = make_file(LANES), sum = 0;
    volatile int *one = (int *)map(fd, LANES, RW, MAP_SHARED);
    volatile int *other = (int *)map(fd, LANES, RW, MAP_SHARED);
    if (other == MAP_FAILED)
        return;
#pragma omp parallel for num_threads(LANES) reduction(+ : sum)
    for (long lane = 0; lane < LANES; lane++) {
        for (long i = lane * 1024; i < lane * 1024 + 1024; i++) {
            one[i] = (int)i % 7;
            sum += other[i];
        }
    }
    SHOW(sum);
}

static void past_the_end(void)
{
    volatile char *p = map(make_file(1), 2, RW, MAP_SHARED);
    p[PAGE] = 1; /* past the end */
}

static void after_truncation(void)
{
    int fd = make_file(2);
    volatile char *p = map(fd, 2, RW, MAP_PRIVATE);
    for (int size = 2; size > 0; size--) {
        TRY(ftruncate(fd, size * PAGE));
        p[PAGE]++; /* truncated */
    }
}

static void *poll_last_byte(void *pages)
{
    for (unsigned sum = 0; sum != 1;)
        sum = sum * 2 + 2 * ((volatile char *)pages)[2 * PAGE - 1] + 2;
    return NULL;
}

/* Runs until another process shortens the file. */
static void busy_readers(void)
{
    char *p = map(make_file(2), 2, PROT_READ, MAP_SHARED);
    puts("mapped");
    fflush(stdout);
    poll_last_byte(p);
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void many_threads(void)
{
    pthread_t threads[100];
    int made = 0;
    while (made < 100 && pthread_create(&threads[made], NULL, do_nothing, NULL) == 0)
        made++;
    SHOW(made);
    while (made-- > 0)
        pthread_join(threads[made], NULL);
}

/* Counts the blocks that it gets, if it writes `used` bytes of each and then hides it. */
static void hide_blocks(long used)
{
    int blocks = 0;
    for (char *p; blocks < 40 && (p = mmap(NULL, 8 * MIB, RW, ANONYMOUS, -1, 0)) != MAP_FAILED;
         blocks++)
        mprotect(memset(p, 1, used), 8 * MIB, PROT_NONE);
    SHOW(blocks);
}

static void hidden_full_blocks(void)
{
    hide_blocks(8 * MIB);
}

static void hidden_empty_blocks(void)
{
    hide_blocks(1);
}

static void unreserved(void)
{
    char *p = mmap(NULL, 256 * MIB, RW, ANONYMOUS | MAP_NORESERVE, -1, 0);
    SHOW(p != MAP_FAILED);
    memset(p, 1, 256 * MIB);
}

/* Each round shows that the last one's address space came back. */
static void all_that_fits(void)
{
    static char *blocks[1024];
    for (int round = 0; round < 2; round++) {
        int count = 0;
        while (count < 1024 &&
               (blocks[count] = mmap(NULL, 16 * MIB, RW, ANONYMOUS, -1, 0)) != MAP_FAILED)
            blocks[count++][0] = 1;
        printf("%d\n", count * 16);
        while (count-- > 0)
            munmap(blocks[count], 16 * MIB);
    }
}

char *counters;

static __attribute__((noinline)) void checkpoint(int round)
{
    __asm__ volatile("" : : "r"(round) : "memory");
}

/* For a debugger that goes back and forth. */
static void counting(void)
{
    int fd = make_file(1);
    counters = map(fd, 1, RW, MAP_SHARED);
    for (char round = 1; round <= 3; round++) {
        counters[0] = round;
        if (pwrite(fd, &(char){(char)(10 * round)}, 1, 1) != 1)
            abort();
        counters[2] = (char)(counters[1] + byte_at(fd, 0));
        checkpoint(round);
    }
    munmap(counters, PAGE);
    checkpoint(4);
}

#define PART(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*run)(void);
} parts[] = {
    PART(small_shared_file),
    PART(large_shared_file),
    PART(private_file),
    PART(remapping),
    PART(growing_file),
    PART(errors),
    PART(hints),
    PART(keeping_locks),
    PART(advice),
    PART(rewriting_code),
    PART(refusals),
    PART(two_addresses),
    PART(past_the_end),
    PART(after_truncation),
    PART(busy_readers),
    PART(many_threads),
    PART(hidden_full_blocks),
    PART(hidden_empty_blocks),
    PART(unreserved),
    PART(all_that_fits),
    PART(counting),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(argv[1], parts[i].name) == 0) {
            parts[i].run();
            return 0;
        }
    }
    return 2;
}
