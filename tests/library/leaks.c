/* Usage: leaks GUEST
 *
 * Creates and frees 1,000 machines in various ways, and checks that the process has not grown. */
#include <dirent.h>
#include <malloc.h>
#include <unistd.h>

#include "host.h"

enum { MACHINES = 1000, WAYS = 10, WARM_UP = 5 * WAYS };

typedef struct {
    long heap, mapped_pages, descriptors, threads;
} Usage;

static long count_entries(const char *path)
{
    DIR *folder = opendir(path);
    long count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* The heap's own pages are left out of those that are mapped. */
static Usage measure(void)
{
    Usage usage = {.descriptors = count_entries("/proc/self/fd"),
                   .threads = count_entries("/proc/self/task")};
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fscanf(file, "%ld", &usage.mapped_pages) == 1);
    fclose(file);
    struct mallinfo2 heap = mallinfo2();
    usage.heap = (long)(heap.uordblks + heap.hblkhd);
    usage.mapped_pages -= (long)heap.arena / getpagesize();
    return usage;
}

static rvsimt_machine *with_options(const char *const *options)
{
    return create((rvsimt_config){
        .options = options, .message = ignore_message, .stdio = (int[]){-1, -1, -1}});
}

static void run_whole(const char *const *options, const char *const *arguments, int status)
{
    rvsimt_machine *machine = with_options(options);
    OK(load(machine, arguments));
    CHECK(run_to_end(machine) == status);
}

static void abandon(const char *const *options, const char *path, rvsimt_status loading,
                    uint64_t budget)
{
    rvsimt_machine *machine = with_options(options);
    CHECK(load(machine, WORDS(path)) == loading);
    if (budget)
        CHECK(run(machine, budget).state == RVSIMT_RUNNING);
    OK(rvsimt_destroy(machine));
}

static void use_machines(const char *guest)
{
    OK(rvsimt_destroy(with_options(NULL)));
    run_whole(NULL, WORDS(guest), 7);
    run_whole(WORDS("--jobs=3"), WORDS(guest, "floats"), 0);
    run_whole(WORDS("--lanes=8"), WORDS(guest, "fault"), 139);
    run_whole(WORDS("--check", "--stats", "--timing"), WORDS(guest), 7);
    run_whole(WORDS("--trace=/dev/null", "--stats=/dev/null", "--report=/dev/null"), WORDS(guest),
              7);
    abandon(WORDS("--stats=draft"), guest, RVSIMT_OK, 100);
    abandon(WORDS("--gdb=unix:socket"), guest, RVSIMT_OK, 0);
    abandon(WORDS("--gdb=unix:socket", "--trace=draft"), "missing", RVSIMT_ERROR_FILE, 0);
    abandon(WORDS("--reconverge=none"), guest, RVSIMT_ERROR_OPTION, 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    /* Else each new host thread may reserve a heap, which glibc keeps. */
    mallopt(M_ARENA_MAX, 1);
    for (int made = 0; made < WARM_UP; made += WAYS)
        use_machines(argv[1]);
    Usage before = measure();
    for (int made = 0; made < MACHINES; made += WAYS)
        use_machines(argv[1]);
    Usage after = measure();
    printf("{\"heap\": %ld, \"mapped_pages\": %ld, \"descriptors\": %ld, \"threads\": %ld}\n",
           after.heap - before.heap, after.mapped_pages - before.mapped_pages,
           after.descriptors - before.descriptors, after.threads - before.threads);
    return 0;
}
