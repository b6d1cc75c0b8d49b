/* Usage: side_by_side GUEST OPTIONS...
 *
 * Runs a machine for each OPTIONS, which holds words with spaces between, all at once and under
 * unusual float modes. Machine N writes its output to N.out, and its messages and status to N.err.
 */
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <unistd.h>

#include "host.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { MAX_MACHINES = 8, MAX_WORDS = 8 };

typedef struct {
    const char *guest, *options[MAX_WORDS + 1];
    FILE *output, *messages;
    fenv_t modes;
    pthread_t thread;
} Job;

static pthread_barrier_t start;

static void set_unusual_modes(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_UNDERFLOW);
#endif
}

static void check_modes(const Job *job)
{
    CHECK(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
#ifdef __x86_64__
    CHECK(_mm_getcsr() == job->modes.__mxcsr);
#endif
}

static void note_message(void *context, const char *text)
{
    Job *job = context;
    check_modes(job);
    fprintf(job->messages, "rvsimt: %s", text);
}

static void *work(void *context)
{
    Job *job = context;
    set_unusual_modes();
    fegetenv(&job->modes);
    pthread_barrier_wait(&start);
    rvsimt_machine *machine =
        create((rvsimt_config){.options = job->options,
                               .message = note_message,
                               .context = job,
                               .stdio = (int[]){-1, fileno(job->output), -1}});
    OK(load(machine, WORDS(job->guest, "floats")));
    /* How a run is cut into pieces must not change it. */
    for (int piece = 0; piece < 100; piece++) {
        CHECK(run(machine, 37).state == RVSIMT_RUNNING);
        check_modes(job);
    }
    fprintf(job->messages, "status %d\n", run_to_end(machine));
    check_modes(job);
    return NULL;
}

static FILE *open_result(int index, const char *ending)
{
    char name[32];
    snprintf(name, sizeof name, "%d.%s", index, ending);
    FILE *file = fopen(name, "w");
    CHECK(file);
    return file;
}

int main(int argc, char **argv)
{
    static Job jobs[MAX_MACHINES];
    int count = argc - 2;
    CHECK(count > 0 && count <= MAX_MACHINES);
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (int i = 0; i < count; i++) {
        Job *job = &jobs[i];
        *job = (Job){argv[1], .output = open_result(i, "out"), .messages = open_result(i, "err")};
        for (int word = 0; word < MAX_WORDS; word++)
            job->options[word] = strsep(&argv[2 + i], " ");
        CHECK(pthread_create(&job->thread, NULL, work, job) == 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(jobs[i].thread, NULL);
        CHECK(fclose(jobs[i].output) == 0 && fclose(jobs[i].messages) == 0);
    }
    return 0;
}
