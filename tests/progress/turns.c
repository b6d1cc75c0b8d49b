/* `turns NAME COUNT`: that many Linux threads wait for each other in the named way. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_long turn;

static void *yielding(void *mine)
{
    while (turn != (long)mine)
        sched_yield();
    turn++;
    return NULL;
}

static void *spinning(void *mine)
{
    while (turn != (long)mine) /* spin */
        continue;
    turn++;
    return NULL;
}

static void *counting(void *unused)
{
    turn++;
    return NULL;
}

static void (*volatile nothing)(void);

int main(int argc, char **argv)
{
    static pthread_t threads[1000];
    const char *name = argv[1];
    long count = strtol(argv[2], NULL, 10);
    if (strcmp(name, "detached") == 0) {
        for (long i = 0; i < count; i++) {
            if (pthread_create(threads, NULL, counting, NULL) || pthread_detach(*threads))
                return 1;
        }
        while (turn < count)
            sched_yield();
        return printf("%ld\n", turn) < 0;
    }
    /* Without thread 0's turn, nobody's comes. */
    long skipped = strcmp(name, "vain") == 0;
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, strcmp(name, "yielding") ? spinning : yielding,
                       (void *)(count - 1 - i + skipped));
    if (strcmp(name, "null_call") == 0)
        nothing();
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", turn);
}
