/* The allocator, mappings, and copying. */
#include "cases.h"

#include <errno.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096 };

static unsigned next_random(void)
{
    static uint32_t state = 1;

    state = state * 1664525 + 1013904223;
    return state >> 8;
}

typedef struct {
    unsigned char *data;
    size_t size;
    unsigned char fill;
} Block;

/* Mostly small, now and then large enough to be a mapping. */
static size_t random_size(void)
{
    return next_random() % (next_random() % 64 ? 1 << next_random() % 13 : 600000);
}

static void check_fill(const unsigned char *data, size_t size, unsigned char fill)
{
    for (size_t i = 0; i < size; i += 1 + i / 16)
        assert(data[i] == fill && data[size - 1 - i] == fill);
}

static void replace_block(Block *block)
{
    size_t size = random_size(), alignment = 16;

    check_fill(block->data, block->size, block->fill);
    if (next_random() % 2) {
        block->data = realloc(block->data, size);
        check_fill(block->data, size < block->size ? size : block->size, block->fill);
    } else if (next_random() % 2) {
        free(block->data);
        block->data = calloc(size, 1);
        check_fill(block->data, size, 0);
    } else {
        free(block->data);
        alignment <<= next_random() % 10;
        block->data = aligned_alloc(alignment, size);
    }

    volatile uintptr_t address = (uintptr_t)block->data; /* or gcc would assume the alignment */
    assert(address && address % alignment == 0 && malloc_usable_size(block->data) >= size);
    block->size = size;
    block->fill = next_random();
    memset(block->data, block->fill, size);
}

static void random_use(void)
{
    static Block blocks[200];

    for (int round = 0; round < 4000; round++) {
        replace_block(&blocks[next_random() % COUNT(blocks)]);
        if (round % 500 == 0) /* the heap has to grow past memory that is not its own */
            memset(sbrk(round + 1), 0xee, round + 1);
    }
    for (size_t i = 0; i < COUNT(blocks); i++)
        check_fill(blocks[i].data, blocks[i].size, blocks[i].fill);

    assert(mallinfo().uordblks > 0);
    for (size_t i = 0; i < COUNT(blocks); i++)
        free(blocks[i].data);

    struct mallinfo left = mallinfo();
    assert(left.uordblks == 0 && left.hblkhd == 0 && left.fordblks == left.arena);
}

static unsigned long instructions(void)
{
    unsigned long count;

    __asm__ volatile("rdinstret %0" : "=r"(count) : : "memory");
    return count;
}

/* Freeing every other block first makes the longest possible free list. */
static void many_blocks(void)
{
    static void *blocks[40000];
    unsigned long start = instructions();

    for (size_t i = 0; i < COUNT(blocks); i++)
        assert((blocks[i] = malloc(8 + i % 40)));
    for (size_t first = 0; first < 2; first++)
        for (size_t i = first; i < COUNT(blocks); i += 2)
            free(blocks[i]);
    assert(instructions() - start < 1000 * COUNT(blocks));

    /* They have all been joined again, so large blocks fit where they were. */
    void *end = sbrk(0);
    for (int i = 0; i < 5; i++)
        assert((blocks[i] = malloc(200000)));
    assert(sbrk(0) == end);
}

static void refusals(void)
{
    volatile size_t huge = SIZE_MAX, odd = 48;
    char *volatile kept = strdup("kept");
    void *result;

    assert(!malloc(huge) && errno == ENOMEM);
    assert(!malloc(huge / 2 + 1) && !malloc(huge - PAGE) && !calloc(huge / 2 + 2, 2));
    assert(!realloc(kept, huge) && strcmp(kept, "kept") == 0);
    assert(!aligned_alloc(odd, 48) && errno == EINVAL);
    assert(!aligned_alloc(huge / 2 + 1, 1));
    assert(posix_memalign(&result, odd, 1) == EINVAL);
    assert(posix_memalign(&result, 64, huge) == ENOMEM);
    assert(sbrk(PTRDIFF_MIN) == (void *)-1 && errno == ENOMEM);
}

/* More in all than RV32 can address. */
static void large_blocks(void)
{
    const size_t size = 500 << 20;

    for (int round = 0; round < 10; round++) {
        volatile char *block = calloc(size, 1);

        assert(block && block[size - 1] == 0 && mallinfo().hblkhd >= size);
        block[size - 1] = 1;
        free((void *)block);
    }
}

static void double_free(void)
{
    void *volatile below = malloc(10), *volatile block = malloc(10);

    free(below);
    free(block);
    free(block);
}

static void copies(void)
{
    static unsigned char actual[64], expected[64], original[64];
    /* Through pointers, so that gcc does not do the work itself. */
    void *(*volatile move)(void *, const void *, size_t) = memmove;
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    void *(*volatile fill)(void *, int, size_t) = memset;

    for (size_t i = 0; i < sizeof original; i++)
        original[i] = i + 1;
    for (unsigned variant = 0; variant < 17 * 17 * 26; variant++) {
        size_t to = variant % 17, from = variant / 17 % 17, size = variant / 17 / 17;

        for (size_t i = 0; i < sizeof actual; i++)
            expected[i] = i - to < size ? original[i - to + from] : original[i];
        assert(copy(actual, original, sizeof actual) == actual);
        assert(move(actual + to, actual + from, size) == actual + to);
        assert(memcmp(actual, expected, sizeof actual) == 0);

        assert(fill(actual + to, -2, size) == actual + to);
        for (size_t i = 0; i < sizeof actual; i++)
            assert(actual[i] == (i - to < size ? 0xfe : original[i]));
        copy(actual + to, original + from, size);
        assert(memcmp(actual, expected, sizeof actual) == 0);
    }
}

/* Writes "li a0, value; ret" and calls it. */
static int run_generated(volatile uint32_t *code, int value)
{
    code[0] = value << 20 | 0x00000513;
    code[1] = 0x00008067;
    __asm__ volatile("fence.i" : : : "memory");
    return ((int (*)(void))code)();
}

extern uint32_t writable_code[];
__asm__(".pushsection .generated, \"awx\"\n"
        ".balign 4\n"
        "writable_code: .zero 8\n"
        ".popsection");

static void generated_code(void)
{
    uint32_t *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert(page != MAP_FAILED && page[100] == 0);
    assert(mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    assert(run_generated(page, 5) == 5 && run_generated(page, 6) == 6);
    assert(munmap(page, PAGE) == 0);
    assert(mmap(NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED);
    assert(errno == EINVAL);
    assert(run_generated(writable_code, 7) == 7 && run_generated(writable_code, 8) == 8);
}

static void write_to_constant(void)
{
    static const int small = 1; /* gcc gives small constants a section of their own */
    volatile int *volatile constant = (int *)&small;

    *constant = 0;
}

static void run_data(void)
{
    static uint32_t data[2] = {1};

    run_generated(data, 0);
}

MAIN(CASE(random_use), CASE(many_blocks), CASE(refusals), CASE(large_blocks), CASE(double_free),
     CASE(copies), CASE(generated_code), CASE(write_to_constant), CASE(run_data))
