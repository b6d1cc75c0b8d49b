/* The programs here print what their system calls do. They are built for the host as well, whose
 * kernel gives the right output. Each runs in an empty folder. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, CLOSED = 99 };

/* Prints an expression, and its value or its error. */
#define SHOW(expression) show(#expression, (errno = 0, (long)(expression)))

/* The same for a system call, with no C library in the way. */
#define CALL(name, ...) show(#name "(" #__VA_ARGS__ ")", syscall(SYS_##name, __VA_ARGS__))

static inline long show(const char *text, long result)
{
    if (result == -1)
        printf("%s: %s\n", text, strerrorname_np(errno));
    else
        printf("%s: %ld\n", text, result);
    return result;
}

/* A new file that holds `text`, open at its start for reading and writing. */
static inline int file_with(const char *name, const char *text)
{
    int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0644);
    if (pwrite(fd, text, strlen(text), 0) < 0)
        abort();
    return fd;
}

static inline void show_contents(const char *name)
{
    char text[64] = "";
    int fd = open(name, O_RDONLY);
    printf("%s holds %zd: %s\n", name, read(fd, text, sizeof text - 1), text);
    close(fd);
}

static inline void show_status(const char *name)
{
    struct stat status;
    if (lstat(name, &status) != 0)
        printf("%s: %s\n", name, strerrorname_np(errno));
    else
        printf("%s: mode %o, %ld bytes\n", name, status.st_mode,
               S_ISDIR(status.st_mode) ? 0 : (long)status.st_size);
}

/* The first address of a page that cannot be used, after one that can. */
static inline char *edge_of_memory(void)
{
    char *pages = mmap(NULL, 2L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    return pages + PAGE;
}
