/* The C library, used by a thousand threads at once. */
#include "cases.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>

enum { THREADS = 1024 };

/* A line in pieces, with the other threads running in between. */
static void print_line(void *arg)
{
    FILE *file = arg;
    unsigned id = simt_global_id();

    fprintf(file, "thread %u:", id);
    simt_barrier();
    fprintf(file, " has");
    for (unsigned i = 0; i < id % 5; i++)
        fputc('!', file);
    fprintf(file, " %.2f %lld\n", id / 4.0, -5000000000ll * id);
}

static void print_to_stdout(void)
{
    printf("before\n");
    launch(print_line, stdout, 1, THREADS);
    printf("after\n");
}

static void print_to_stderr(void)
{
    launch(print_line, stderr, 4, THREADS / 4);
}

/* The file is left open, for exit to flush. */
static void print_to_file(void)
{
    FILE *file = fopen("lines.txt", "w");

    fprintf(file, "before\n");
    launch(print_line, file, 1, THREADS);
    fprintf(file, "after\n");
}

static void print_unfinished(void *arg)
{
    fprintf(arg, "<%u>", simt_global_id());
}

static void unfinished_lines(void)
{
    FILE *file = fopen("lines.txt", "w");

    launch(print_unfinished, file, 3, 10);
    launch(print_unfinished, stdout, 3, 10);
    fputs("end", file);
    fputs("end", stdout);
    assert(fclose(file) == 0);
}

static void print_and_close(void *arg)
{
    print_unfinished(arg);
    simt_barrier();
    if (simt_thread_id() == 3)
        assert(fclose(arg) == 0);
}

static void close_in_kernel(void)
{
    launch(print_and_close, fopen("lines.txt", "w"), 1, 30);
}

static void write_record(void *arg)
{
    const uint32_t record[] = {simt_global_id(), 0x0a0a0a0a, ~simt_global_id()};

    assert(fwrite(record, sizeof record, 1, arg) == 1);
}

static void binary_records(void)
{
    launch(write_record, fopen("records.bin", "wb"), 2, THREADS / 2);
}

KERNEL(echo_line)
{
    char line[32];

    while (fgets(line, sizeof line, stdin))
        fputs(line, stdout);
}

static void share_stdin(void)
{
    launch(echo_line, NULL, 1, 100);
}

static unsigned char *blocks[THREADS];

static size_t size_for(unsigned id)
{
    return id % 101 == 0 ? 300000 : 1 + id * 37 % 500;
}

/* Each thread checks and frees the block of another, with all of them live at the barrier. */
KERNEL(allocate)
{
    unsigned id = simt_thread_id(), other = THREADS - 1 - id;

    blocks[id] = realloc(calloc(1, id % 64), size_for(id));
    assert(blocks[id] && (uintptr_t)blocks[id] % 16 == 0);
    memset(blocks[id], id, size_for(id));
    printf("%u\n", id);
    simt_barrier();
    for (size_t i = 0; i < size_for(other); i += 1 + i / 8)
        assert(blocks[other][i] == (other & 0xff));
    assert(blocks[other][size_for(other) - 1] == (other & 0xff));
    free(blocks[other]);
}

static void allocate_and_print(void)
{
    launch(allocate, NULL, 1, THREADS);
}

static _Thread_local int initialised = 7;
static _Thread_local _Alignas(256) char zeroed[100];

KERNEL(use_thread_locals)
{
    unsigned id = simt_global_id();
    char *volatile address = zeroed;

    assert(initialised == 7 && zeroed[0] == 0 && zeroed[99] == 0 && errno == 0);
    assert((uintptr_t)address % 256 == 0);
    initialised = id;
    zeroed[0] = zeroed[99] = 1;
    if (id % 2)
        strtol("99999999999999999999999", NULL, 10);
    else
        open("/no/such/file", O_RDONLY);
    simt_barrier();
    assert(initialised == (int)id && errno == (id % 2 ? ERANGE : ENOENT));
}

/* There are more blocks than can be resident, so later threads reuse the space of earlier ones. */
static void thread_locals(void)
{
    use_thread_locals(NULL);
    errno = EDOM;
    launch(use_thread_locals, NULL, 300, 50);
    assert(initialised == 0 && zeroed[99] == 1 && errno == EDOM);
}

KERNEL(use_environment)
{
    char name[16];

    snprintf(name, sizeof name, "THREAD_%u", simt_global_id());
    assert(setenv(name, name + strlen("THREAD_"), 1) == 0);
    assert(atoi(getenv(name)) == (int)simt_global_id());
}

/* setenv takes picolibc's own lock twice over. */
static void environment(void)
{
    launch(use_environment, NULL, 2, 40);
    assert(strcmp(getenv("THREAD_79"), "79") == 0);
}

KERNEL(print_functions)
{
    double x = simt_global_id() + 0.5;

    printf("%.17g %.17g %.17g %.17g %.9g\n", x, sin(x), log(x), pow(x, 1.5), expf(x / 8));
}

static void mathematics(void)
{
    launch(print_functions, NULL, 1, 100);
}

MAIN(CASE(print_to_stdout), CASE(print_to_stderr), CASE(print_to_file), CASE(unfinished_lines),
     CASE(close_in_kernel), CASE(binary_records), CASE(share_stdin), CASE(allocate_and_print),
     CASE(thread_locals), CASE(environment), CASE(mathematics))
