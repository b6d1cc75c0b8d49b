/* A Linux program that uses each way to order threads. With an argument, two variables race. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* From <omp.h>, which the linter does not find for RISC-V. */
int omp_get_thread_num(void);

enum { THREADS = 40, LENGTH = 100 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int racy, locked, unlocked, unreduced, own[THREADS];

static void *work(void *slot)
{
    int *block = malloc(sizeof *block);
    *(int *)slot += *block = printf(".");
    free(block);
    if (racy)
        unlocked++;
    pthread_mutex_lock(&mutex);
    locked++;
    pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    int sum = 0, values[LENGTH];
    double total = 0;
    racy = argc > 1 && argv[1];
    for (int i = 0; i < THREADS; i++) {
        own[i] = i;
        pthread_create(&threads[i], NULL, work, &own[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        sum += own[i];
    }
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < LENGTH; i++)
            values[i] = i;
#pragma omp for reduction(+ : total)
        for (int i = 0; i < LENGTH; i++) {
            total += values[LENGTH - 1 - i];
            if (racy)
                unreduced += i;
        }
#pragma omp critical
        sum++;
    }
    /* The first thread is waiting at the region's end by the time that another finishes the task.
     */
#pragma omp parallel
    if (omp_get_thread_num() == 1) {
#pragma omp task
        for (volatile int i = 0; i < 100 * LENGTH; i++)
            values[0] = i;
    }
    sum += values[0];
    printf("%d %f %d %d %d\n", sum, total, locked, unlocked, unreduced);
    return 0;
}
