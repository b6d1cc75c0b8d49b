/* The module of device_host.c. It is built with several values of FACTOR. */
#include <assert.h>
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint64_t buffer, value;
} Arguments;

#define WORDS(arguments) ((volatile uint32_t *)(uintptr_t)(arguments)->buffer)

uint32_t constructed;
uint32_t factor = FACTOR;
static _Thread_local uint32_t initialised = 5 * FACTOR, zeroed;

static __attribute__((constructor)) void construct(void)
{
#ifdef BAD_CONSTRUCTOR
    abort();
#endif
    constructed += 100 + factor;
}

static __attribute__((used)) void scale(const Arguments *arguments)
{
    WORDS(arguments)[simt_global_id()] *= factor; /* scale */
}

void fill(const Arguments *arguments)
{
    WORDS(arguments)[simt_global_id()] = arguments->value + simt_global_id(); /* fill */
}

void nothing(void)
{
}

static uint32_t twice(uint32_t value)
{
    return 2 * value;
}

/* Uses each kind of address that moving a module has to correct. */
void use_addresses(const Arguments *arguments)
{
    static uint32_t (*volatile function)(uint32_t) = twice;
    static const char *volatile text = "abcdefgh";
    extern void absent(void) __attribute__((weak));
    unsigned id = simt_global_id();
    volatile uint32_t *own = &WORDS(arguments)[id];

    zeroed += id;
    initialised++;
    switch (id % 6) { /* becomes a jump table */
    case 0:
        *own = function(id);
        break;
    case 1:
        *own = text[id % 8];
        break;
    case 2:
        *own = initialised;
        break;
    case 3:
        *own = zeroed;
        break;
    case 4:
        *own = absent ? 1 : 7;
        break;
    case 5:
        *own = constructed;
        break;
    }
    simt_barrier();
}

/* Lanes meet again only if the mechanism knows this module's graph: the join lies below its branch.
 */
__asm__(".text\n.globl join_early\n.type join_early, @function\n"
        "join_early: j 3f\n"
        "2: .rept 50\n nop\n .endr\n ret\n"
        "3: csrr t0, mhartid\n andi t0, t0, 1\n beqz t0, 2b\n nop\n j 2b\n"
        ".size join_early, . - join_early");

void talk(const Arguments *arguments)
{
    char *text = malloc(32);

    snprintf(text, 32, "thread %u", simt_global_id());
    printf("%s of %u has %u\n", text, factor, (unsigned)arguments->value);
    free(text);
}

void hoard(const Arguments *arguments)
{
    WORDS(arguments)[0] = malloc(1000) && malloc(1 << 20);
}

void churn(void)
{
    for (;;)
        free(malloc(16 + rand() % 500));
}

static __attribute__((noinline)) void store(volatile uint32_t *place)
{
    *place = 1; /* store */
}

/* Faults while other threads wait at a barrier, sleep, and have half a line printed. */
void crash(const Arguments *arguments)
{
    if (simt_global_id() == 0)
        printf("unfinished");
    if (simt_global_id() == 37)
        store((uint32_t *)(uintptr_t)arguments->value); /* call of store */
    simt_barrier();
}

void fail_assertion(const Arguments *arguments)
{
    assert(arguments->value == 42); /* assert */
}

void quit(const Arguments *arguments)
{
    exit((int)arguments->value);
}

void deadlock(void)
{
    if (simt_lane_id() == 0)
        simt_barrier();
    else
        simt_sync_warp(SIMT_ALL_LANES);
}

void spin(const Arguments *arguments)
{
    while (!WORDS(arguments)[0])
        continue;
}

void race(const Arguments *arguments)
{
    WORDS(arguments)[0] = simt_global_id(); /* race */
}

/* The host replaces the first instruction of `answer`. */
__asm__(".text\n.globl answer\n.option push\n.option norvc\nanswer: li a0, 1\n ret\n.option pop");
uint32_t answer(void);

void ask(const Arguments *arguments)
{
    WORDS(arguments)[0] = answer();
}

#ifdef WITH_MAIN
int main(void)
{
    static void *volatile kept[] = {fill, talk, use_addresses};
    return simt_launch((simt_kernel *)nothing, kept[0], 1, 1);
}
#endif
