/* `faults NAME` goes wrong in the named way, in thread 101 of 2 blocks of 64 unless it says so. */
#include <assert.h>
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

enum { GUILTY = 101 };

static volatile int sink;
static int *volatile nowhere = (int *)8;
static const int constants[4] = {1, 2, 3, 4};

static APART void load(void)
{
    sink = *nowhere; /* load */
}

static APART void store_to_code(void)
{
    *(volatile int *)load = 0; /* store_to_code */
}

static APART void store_to_constant(void)
{
    *(volatile int *)constants = 0; /* store_to_constant */
}

static APART void past_shared(void)
{
    ((volatile char *)simt_shared())[65536] = 1; /* past_shared */
}

static APART void wild_call(void)
{
    ((void (*)(void))nowhere)(); /* wild_call */
    sink++;
}

static APART void library(void)
{
    sink = (int)strlen((const char *)nowhere); /* library */
}

static APART void misaligned(void)
{
    __atomic_fetch_add((int *)((char *)&sink + sink + 2), 1, __ATOMIC_RELAXED); /* misaligned */
}

static APART void illegal(void)
{
    __asm__ volatile(".insn r 0x57, 0, 0, x1, x2, x3"); /* illegal */
}

static APART void bad_csr(void)
{
    __asm__ volatile("csrw cycle, a0"); /* bad_csr */
}

static APART void bad_rounding(void)
{
    __asm__ volatile("fsrmi 5; fadd.s ft0, ft0, ft0" ::: "ft0"); /* bad_rounding */
}

static APART void trap(void)
{
    __builtin_trap(); /* trap */
}

static APART void failed_assert(void)
{
    assert(sink == 42); /* failed_assert */
}

static APART void aborts(void)
{
    abort(); /* aborts */
}

static APART int descend(int depth)
{
    volatile char frame[100];
    frame[0] = (char)depth;
    return sink ? 0 : descend(depth + 1) + frame[0];
}

static APART void recursion(void)
{
    sink = descend(0);
}

/* Each touches only the far end of its frame, where a neighbour's stack or other memory lies. */
#define LARGE_FRAME(name, size)                                                                    \
    static APART void name(void)                                                                   \
    {                                                                                              \
        volatile char frame[size];                                                                 \
        frame[0] = 1;                                                                              \
        sink = frame[0];                                                                           \
    }

LARGE_FRAME(frame_17k, 17 << 10)
LARGE_FRAME(frame_25k, 25 << 10)
LARGE_FRAME(frame_100k, 100 << 10)
LARGE_FRAME(frame_9m, 9 << 20)
LARGE_FRAME(frame_1g, 1 << 30)
LARGE_FRAME(frame_variable, sink + (30 << 20))
LARGE_FRAME(frame_fits, 15 << 10)

#define CASE(name) {#name, name},

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    /* clang-format off */
    CASE(load) CASE(store_to_code) CASE(store_to_constant) CASE(past_shared) CASE(wild_call)
    CASE(library) CASE(misaligned) CASE(illegal) CASE(bad_csr) CASE(bad_rounding) CASE(trap)
    CASE(failed_assert) CASE(aborts) CASE(recursion) CASE(frame_17k) CASE(frame_25k)
    CASE(frame_100k) CASE(frame_9m) CASE(frame_1g) CASE(frame_variable) CASE(frame_fits)
    /* clang-format on */
};

static unsigned guilty_count = 1;

static void kernel(void *run)
{
    if (simt_global_id() - GUILTY < guilty_count)
        ((void (*)(void))run)(); /* call in kernel */
    __asm__ volatile("nop");
}

/* A second argument is `main`, to go wrong there, or `several`, to do so in three threads. */
int main(int argc, char **argv)
{
    const char *where = argc > 2 ? argv[2] : "";
    guilty_count = strcmp(where, "several") == 0 ? 3 : 1;
    printf("before");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(cases[i].name, argv[1]) != 0)
            continue;
        if (strcmp(where, "main") == 0)
            cases[i].run();
        else
            simt_launch(kernel, (void *)cases[i].run, 2, 64);
    }
    return 0;
}
