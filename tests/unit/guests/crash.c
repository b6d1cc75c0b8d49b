/* Crashes in the way that the first letter of its argument selects. A comment that starts with an
 * at sign names a line for test_debuginfo.c. */
#include <stddef.h>

#define OUTLINED __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
void *memset(void *bytes, int value, size_t count);
void __simt_run(void (*kernel)(void));

int *volatile nowhere;
void (*volatile no_function)(void);
volatile int sink;
int table[4];

#ifdef WITH_DISCARDED
#define TIMES_4(statement) statement statement statement statement

/* Nothing calls this. GNU ld leaves its description at address 0 with no size; lld keeps the size,
 * which is enough to reach over the code that stays. */
void discarded(void)
{
    TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(sink += sink;)))))
}
#endif

INLINED __attribute__((artificial)) void wrapper(void)
{
    *nowhere = 1;
}

INLINED void helper(void)
{
    wrapper(); /* @helper */
    sink++;
}

OUTLINED void leaf(void)
{
    sink++;
    helper(); /* @leaf */
}

/* A frame of variable size can be found only through the frame pointer. */
OUTLINED void middle(int size)
{
    volatile char *bytes = __builtin_alloca(size);
    bytes[0] = 1;
    leaf(); /* @middle */
    sink = bytes[0];
}

OUTLINED void jump(void)
{
    no_function(); /* @jump */
    sink++;
}

OUTLINED __attribute__((noreturn)) void give_up(void)
{
    for (;;)
        *nowhere = 1; /* @give_up */
}

OUTLINED void last_call(void)
{
    give_up(); /* @last_call */
}

OUTLINED void kernel(void)
{
    leaf(); /* @kernel */
    sink++;
}

OUTLINED int recurse(int a, int b, int c, int d)
{
    int below = sink ? 0 : recurse(b, c, d, a + 1); /* @recurse */
    sink = below + a;
    sink = b;
    sink = c;
    return d;
}

OUTLINED void recurse_lightly(void)
{
    if (!sink)
        recurse_lightly(); /* @recurse_lightly */
    sink++;
}

#ifdef WITH_LIBC
static int compare(const void *a, const void *b)
{
    return *nowhere + (a < b); /* @compare */
}
#endif

int main(int argc, char **argv)
{
    /* QEMU does not clear the bss that picolibc's linker script lays out. */
    nowhere = NULL;
    sink = 0;

    char choice = argv[1][0];
    if (choice == 'n')
        middle(100 * argc); /* @main_nested */
    if (choice == 'j')
        jump(); /* @main_jump */
    if (choice == 'l')
        last_call(); /* @main_last */
    if (choice == 'k')
        __simt_run(kernel);
    if (choice == 'r')
        sink = recurse(argc, sink, sink, sink); /* @main_recurse */
    if (choice == 'e')
        recurse_lightly(); /* @main_lightly */
#ifdef WITH_LIBC
    if (choice == 'q')
        qsort(table, 4, sizeof table[0], compare); /* @main_qsort */
    if (choice == 'm')
        memset(nowhere, 0, 100 * argc); /* @main_memset */
#endif
    return sink;
}
