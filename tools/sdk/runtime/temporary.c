/* Temporary files. picolibc offers every thread the same name, or draws on rand's sequence. */
#include "runtime.h"
#include "syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PLACEHOLDER "XXXXXX"

enum { LETTERS = sizeof PLACEHOLDER - 1 };

/* Counts from a random start, so that programs that run side by side choose different names. */
static uint32_t next_number(void)
{
    static uint32_t counter;
    uint32_t unset = 0, start = 0;

    if (!__atomic_load_n(&counter, __ATOMIC_RELAXED)) {
        SYSCALL(GETRANDOM, &start, sizeof start, 0);
        __atomic_compare_exchange_n(&counter, &unset, start / 2 + 1, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    }
    return __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
}

static void write_new_letters(char *letters)
{
    static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    uint32_t number = next_number();

    for (int i = 0; i < LETTERS; i++, number /= sizeof digits - 1)
        letters[i] = digits[number % (sizeof digits - 1)];
}

static char *find_placeholder(char *pattern, int suffix_length)
{
    size_t length = strlen(pattern), tail = (size_t)suffix_length + LETTERS;

    if (suffix_length >= 0 && length >= tail &&
        memcmp(pattern + length - tail, PLACEHOLDER, LETTERS) == 0)
        return pattern + length - tail;
    errno = EINVAL;
    return NULL;
}

static int create_new(char *pattern, int suffix_length, int flags)
{
    char *letters = find_placeholder(pattern, suffix_length);
    int fd;

    if (!letters)
        return -1;
    do {
        write_new_letters(letters);
        fd = __simt_open(pattern, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
    } while (fd < 0 && errno == EEXIST);
    return fd;
}

static bool find_unused(char *pattern)
{
    char *letters = find_placeholder(pattern, 0);
    struct stat status;

    if (!letters)
        return false;
    do
        write_new_letters(letters);
    while (stat(pattern, &status) == 0);
    return errno == ENOENT;
}

REPLACEABLE int mkstemp(char *pattern)
{
    return create_new(pattern, 0, 0);
}

REPLACEABLE int mkstemps(char *pattern, int suffix_length)
{
    return create_new(pattern, suffix_length, 0);
}

REPLACEABLE int mkostemp(char *pattern, int flags)
{
    return create_new(pattern, 0, flags);
}

REPLACEABLE int mkostemps(char *pattern, int suffix_length, int flags)
{
    return create_new(pattern, suffix_length, flags);
}

REPLACEABLE char *mktemp(char *pattern)
{
    if (!find_unused(pattern))
        pattern[0] = '\0';
    return pattern;
}

/* L_tmpnam leaves no room for a folder. */
REPLACEABLE char *tmpnam(char *name)
{
    static _Thread_local char own_name[L_tmpnam];

    name = strcpy(name ?: own_name, "T" PLACEHOLDER);
    return find_unused(name) ? name : NULL;
}
