/* Reading and writing. */
#include <sys/uio.h>

#include "observe.h"

static void faults(char *edge)
{
    int fd = file_with("ten", "0123456789"), reader = open("ten", O_RDONLY);
    CALL(read, fd, edge, 4);
    CALL(read, fd, edge - 16, 100);
    CALL(read, fd, edge, 4);
    CALL(pread64, fd, edge - 16, -1L, 0L);
    CALL(write, reader, edge, 4);
    CALL(write, reader, edge, 0);
    CALL(write, fd, edge, 0);
    CALL(write, fd, edge, 4);
    CALL(write, fd, edge - PAGE, 2 * PAGE);
    CALL(pread64, fd, edge - PAGE, 2 * PAGE, 0L);
    CALL(write, open("/dev/null", O_WRONLY), edge, 4);
    CALL(read, open(".", O_RDONLY), edge, 4);
    CALL(read, CLOSED, edge, 0);
    CALL(getrandom, edge, 8, 0);
    CALL(getrandom, edge - PAGE, 2 * PAGE, 0);
    CALL(getrandom, edge, 0, 0);
    CALL(getrandom, edge, 0, 0x100);
    CALL(getrandom, edge - 8, 8, 6);

    int folder = open(".", O_RDONLY);
    CALL(getdents64, folder, edge, PAGE);
    CALL(getdents64, folder, edge - PAGE, 1);
    CALL(getdents64, folder, edge - PAGE, PAGE);
    CALL(getdents64, fd, edge - PAGE, PAGE);
}

static void vectors(char *edge)
{
    char first[4] = "", second[8] = "";
    const struct iovec out[] = {{"ab", 2}, {NULL, 0}, {"cdef", 4}},
                       in[] = {{first, 3}, {second, 7}}, negative[] = {{"x", 1}, {"y", -1UL}};
    int fd = file_with("vectors", "");
    CALL(writev, fd, out, 3);
    CALL(writev, fd, negative, 2);
    CALL(writev, fd, out, 1025);
    CALL(writev, fd, edge, 1);
    CALL(writev, CLOSED, out, 0);
    CALL(writev, fd, out, 0);
    CALL(pwritev, fd, out, 1, 5L, 0L);
    CALL(preadv, fd, in, 2, 1L, 0L);
    printf("%s %s\n", first, second);
    CALL(preadv, fd, in, 2, -1L, 0L);
    CALL(pwritev2, fd, out, 1, 0L, 0L, RWF_APPEND);
    CALL(preadv2, fd, in, 1, -1L, 0L, 0);
    CALL(preadv2, fd, in, 1, -2L, 0L, 0);
    CALL(preadv2, fd, in, 1, 0L, 0L, 1 << 30);
    CALL(lseek, fd, 0L, SEEK_CUR);
    show_contents("vectors");
}

static void positions(void)
{
    char text[4];
    int fd = file_with("log", "old"), appender = open("log", O_WRONLY | O_APPEND);
    CALL(pwrite64, appender, "+", 1, 0L);
    CALL(lseek, appender, 0L, SEEK_CUR);
    CALL(pread64, CLOSED, text, 1, -1L);
    CALL(pread64, STDIN_FILENO, text, 1, 0L);
    CALL(lseek, fd, -1L, SEEK_SET);
    CALL(lseek, fd, 0L, SEEK_HOLE);
    CALL(lseek, fd, 0L, 9);
    CALL(ftruncate, fd, -1L);
    CALL(fallocate, fd, 0, 0L, 6L);
    CALL(fallocate, fd, 0, 0L, 0L);
    CALL(fadvise64, fd, 0L, 0L, POSIX_FADV_SEQUENTIAL);
    CALL(fadvise64, fd, 0L, 0L, 77);
    CALL(fsync, STDIN_FILENO);
    CALL(fdatasync, fd);
    CALL(syncfs, CLOSED);
    show_contents("log");

    int copy = file_with("copy", "");
    off_t offset = 1;
    CALL(sendfile, copy, fd, &offset, 2);
    CALL(copy_file_range, fd, &offset, copy, NULL, 1, 0);
    CALL(copy_file_range, fd, NULL, copy, NULL, 1, 1);
    SHOW(offset);
    show_contents("copy");
}

static void large_and_direct(void)
{
    enum { SIZE = (3 << 20) + 5 };
    static _Alignas(PAGE) char out[SIZE], in[SIZE];
    for (int i = 0; i < SIZE; i++)
        out[i] = (char)(i % 251);
    int fd = file_with("large", "");
    CALL(pwrite64, fd, out, SIZE, 3L);
    CALL(pread64, fd, in, SIZE, 3L);
    SHOW(memcmp(in, out, SIZE));
    int direct = open("large", O_RDONLY | O_DIRECT);
    CALL(pread64, direct, in, PAGE, 0L);
    CALL(pread64, direct, in, PAGE - 1, 0L);
}

int main(void)
{
    char *edge = edge_of_memory();
    faults(edge);
    vectors(edge);
    positions();
    large_and_direct();
    return 0;
}
