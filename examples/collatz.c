/* Counts the steps that numbers take to reach 1. Lanes part at every step, and leave the loop at
 * different times, which makes a good picture:
 *
 *     rvsimt-cc collatz.c -o collatz
 *     rvsimt --report collatz.html collatz
 *     rvsimt-compare --lanes 8,32 collatz
 */
#include <simt.h>
#include <stdio.h>

enum { COUNT = 1024 };

static unsigned steps[COUNT];

static unsigned count_steps(unsigned number)
{
    unsigned count = 0;
    for (; number != 1; count++) {
        if (number % 2) {
            number = 3 * number + 1;
        } else {
            number /= 2;
        }
    }
    return count;
}

static void collatz(void *unused)
{
    (void)unused;
    steps[simt_global_id()] = count_steps(simt_global_id() + 1);
}

int main(void)
{
    if (simt_launch(collatz, NULL, COUNT / 256, 256) != 0)
        return 1;
    /* 871 is known to take the most steps of any number below 1,000. */
    int correct = steps[27 - 1] == 111 && steps[871 - 1] == 178;
    printf("Collatz steps of 1 to %d: %s\n", COUNT, correct ? "correct" : "WRONG");
    return !correct;
}
