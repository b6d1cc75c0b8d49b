/* Programs that go wrong if an sc succeeds after another thread has written its word. The argument
 * chooses one, and each prints what it has counted. */
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 8, NONE = -1, PATIENCE = 20 };

static int rounds;

static inline int load_reserved(int *word)
{
    int value;
    __asm__ volatile("lr.w.aq %0, (%1)" : "=r"(value) : "r"(word) : "memory");
    return value;
}

static inline int store_conditional(int *word, int value)
{
    int failed;
    __asm__ volatile("sc.w.rl %0, %2, (%1)" : "=&r"(failed) : "r"(word), "r"(value) : "memory");
    return !failed;
}

/* A stack without a version count: only the sc stands between it and the ABA problem. */

static int top = NONE, below[NODES], owners[NODES], shared_nodes;

static void push(int node)
{
    do
        below[node] = load_reserved(&top);
    while (!store_conditional(&top, node));
}

static int pop(void)
{
    int node;
    do
        node = load_reserved(&top);
    while (node != NONE && !store_conditional(&top, below[node]));
    return node;
}

static void hold(int node)
{
    if (node == NONE)
        return;
    if (__atomic_fetch_add(&owners[node], 1, __ATOMIC_SEQ_CST))
        __atomic_fetch_add(&shared_nodes, 1, __ATOMIC_SEQ_CST);
    __atomic_fetch_sub(&owners[node], 1, __ATOMIC_SEQ_CST);
    push(node);
}

static void shuffle_nodes(void *unused)
{
    for (int round = 0; round < rounds; round++) {
        int first = pop(), second = pop();
        hold(first);
        hold(second);
    }
}

static void stack(int blocks)
{
    for (int node = 0; node < NODES; node++)
        push(node);
    simt_launch(shuffle_nodes, NULL, blocks, 3);
    int count = 0;
    while (count <= NODES && pop() != NONE)
        count++;
    printf("%d nodes, %d shared\n", count, shared_nodes);
}

/* Odd blocks write a word without changing it, and count each write before and after. An sc that
 * succeeds is wrong if some write both began and ended since its lr. */

static int word, wrong, successes;
static volatile int begun, ended;

static void write_word(int with_sc)
{
    __atomic_fetch_add(&begun, 1, __ATOMIC_SEQ_CST);
    if (with_sc) {
        while (!store_conditional(&word, load_reserved(&word)))
            continue;
    } else {
        __atomic_fetch_or(&word, 0, __ATOMIC_SEQ_CST);
    }
    __atomic_fetch_add(&ended, 1, __ATOMIC_SEQ_CST);
}

static void try_word(void)
{
    int value = load_reserved(&word), begun_before = begun, ended_after = 0;
    for (int look = 0; look < PATIENCE && ended_after <= begun_before; look++)
        ended_after = ended;
    if (store_conditional(&word, value))
        __atomic_fetch_add(ended_after > begun_before ? &wrong : &successes, 1, __ATOMIC_SEQ_CST);
}

static void contend(void *unused)
{
    for (int round = 0; round < rounds; round++) {
        if (simt_block_id() % 2)
            write_word(simt_block_id() % 4 == 1);
        else
            try_word();
    }
}

/* The main thread's reservation, across a kernel. */

static void store_zero(void *unused)
{
    *(volatile int *)&word = 0;
}

static void across_launches(void)
{
    for (int round = 0; round < rounds; round++) {
        int value = load_reserved(&word);
        simt_launch(store_zero, NULL, 1, 1);
        wrong += store_conditional(&word, value);
    }
    printf("%d wrong\n", wrong);
}

int main(int argc, char **argv)
{
    int blocks = atoi(argv[2]);
    rounds = atoi(argv[3]);
    if (!strcmp(argv[1], "stack")) {
        stack(blocks);
    } else if (!strcmp(argv[1], "contend")) {
        simt_launch(contend, NULL, blocks, 1);
        printf("%d wrong, %s\n", wrong, successes ? "some right" : "none right");
    } else {
        across_launches();
    }
    return 0;
}
