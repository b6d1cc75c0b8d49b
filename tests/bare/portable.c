/* One program for every way of building. With -DNEWLIB it needs no library, and makes the system
 * calls that newlib makes. */
#include <stddef.h>

#ifdef NEWLIB
enum { CLOSE = 57, READ = 63, WRITE = 64, EXIT = 93, BRK = 214, OPEN = 1024, UNLINK = 1026 };
enum { CREATE_FOR_WRITING = 0x601 };

static long call(long number, long first, long second, long third)
{
#ifdef __riscv_32e
    register long chosen __asm__("t0") = number;
#else
    register long chosen __asm__("a7") = number;
#endif
    register long a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(chosen) : "memory");
    return a0;
}

/* The line goes through a file, and then through the heap. */
static void show(const char *line, size_t size)
{
    long heap = call(BRK, 0, 0, 0), file = call(OPEN, (long)"line", CREATE_FOR_WRITING, 0600);
    call(BRK, heap + 64, 0, 0);
    call(WRITE, file, (long)line, (long)size);
    call(CLOSE, file, 0, 0);
    long count = call(READ, call(OPEN, (long)"line", 0, 0), heap, 64);
    call(WRITE, 1, heap, count + call(UNLINK, (long)"line", 0, 0));
}

int main(void);

void _start(void)
{
    call(EXIT, main(), 0, 0);
}
#else
#include <stdio.h>
#include <stdlib.h>

static void show(const char *line, size_t size)
{
    char *copy = calloc(size + 1, 1);
    FILE *file = fopen("line", "w");
    fwrite(line, 1, size, file);
    fclose(file);
    file = fopen("line", "r");
    fread(copy, 1, size, file);
    fclose(file);
    remove("line");
    printf("%s", copy);
    free(copy);
}
#endif

static volatile unsigned seed = 2463534242U;
static volatile float third = 1 / 3.0F;

int main(void)
{
    char line[9];
    unsigned state = seed;
    for (int i = 0; i < 1000; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    state += (unsigned)(third * 3000 + 0.5F);
    for (int i = 0; i < 8; i++)
        line[i] = "0123456789abcdef"[state >> (28 - 4 * i) & 15];
    line[8] = '\n';
    show(line, sizeof line);
    return 7;
}
