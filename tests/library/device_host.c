/* device_host SCENARIO FIRST_MODULE SECOND_MODULE [OPTIONS]
 *
 * Plays the host of a device, for test_device.py. The modules are device_kernels.c with a FACTOR of
 * 2 and of 3. */
#include <malloc.h>
#include <rvsimt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 128, BLOCK_SIZE = 64, MIB = 1 << 20 };

static rvsimt_machine *machine;
static rvsimt_config config = {.size = sizeof config};
static const char *paths[2];

static void expect(bool holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "device_host.c:%d: %s; last error: %s\n", line, text,
                rvsimt_error_message());
        exit(EXIT_FAILURE);
    }
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == RVSIMT_OK)
#define FAILS(call, code, words)                                                                   \
    EXPECT((call) == RVSIMT_ERROR_##code && strstr(rvsimt_error_message(), words))

static rvsimt_status try_load(const char *path, rvsimt_module *module)
{
    return rvsimt_load_module(machine, &(rvsimt_file){.size = sizeof(rvsimt_file), .path = path},
                              module);
}

static rvsimt_module load(unsigned which)
{
    rvsimt_module module;
    OK(try_load(paths[which], &module));
    return module;
}

static unsigned char file_bytes[4 * MIB];

static rvsimt_file read_file(unsigned which)
{
    FILE *stream = fopen(paths[which], "rb");
    rvsimt_file file = {sizeof file, "in memory", file_bytes,
                        fread(file_bytes, 1, sizeof file_bytes, stream)};
    fclose(stream);
    return file;
}

static rvsimt_module load_from_memory(unsigned which)
{
    rvsimt_file file = read_file(which);
    rvsimt_module module;
    OK(rvsimt_load_module(machine, &file, &module));
    memset(file_bytes, 0, file.length);
    return module;
}

static uint64_t find(rvsimt_module module, const char *name)
{
    uint64_t address;
    OK(rvsimt_find_symbol(machine, module, name, &address, NULL));
    return address;
}

static uint64_t allocate(uint64_t length)
{
    uint64_t address;
    OK(rvsimt_allocate(machine, length, &address));
    return address;
}

static uint32_t word_at(uint64_t buffer, unsigned index)
{
    uint32_t word;
    OK(rvsimt_read(machine, buffer + index * sizeof word, &word, sizeof word));
    return word;
}

static rvsimt_status start(uint64_t kernel, unsigned threads, uint64_t buffer, uint64_t value)
{
    uint64_t arguments[] = {buffer, value};
    unsigned block = threads < BLOCK_SIZE ? threads : BLOCK_SIZE;
    rvsimt_launch_config launch = {.size = sizeof launch,
                                   .kernel = kernel,
                                   .grid = {threads ? threads / block : 0},
                                   .block = {block},
                                   .arguments = arguments,
                                   .arguments_length = sizeof arguments};
    return rvsimt_launch(machine, &launch);
}

static rvsimt_stop run(uint64_t budget)
{
    rvsimt_stop stop = {.size = sizeof stop};
    OK(rvsimt_run(machine, budget, &stop));
    return stop;
}

static rvsimt_stop launch(rvsimt_module module, const char *name, unsigned threads, uint64_t buffer,
                          uint64_t value)
{
    OK(start(find(module, name), threads, buffer, value));
    return run(RVSIMT_UNLIMITED);
}

#define LAUNCH(...) EXPECT(launch(__VA_ARGS__).state == RVSIMT_IDLE)

static void expect_working(rvsimt_module module, uint32_t factor)
{
    uint64_t buffer = allocate(THREADS * sizeof(uint32_t));
    LAUNCH(module, "use_addresses", THREADS, buffer, 0);
    for (uint32_t id = 0; id < THREADS; id++) {
        const uint32_t expected[] = {2 * id, 'a' + id % 8, 5 * factor + 1, id, 7, 100 + factor};
        EXPECT(word_at(buffer, id) == expected[id % 6]);
    }
    OK(rvsimt_free(machine, buffer));
}

/* ---- Scenarios ---- */

static void two_modules(void)
{
    rvsimt_module first = load(0), second = load_from_memory(1);
    uint64_t buffer = allocate(THREADS * sizeof(uint32_t));
    expect_working(first, 2);
    expect_working(second, 3);
    LAUNCH(first, "fill", THREADS, buffer, 10);
    LAUNCH(first, "scale", THREADS, buffer, 0);
    LAUNCH(second, "scale", THREADS, buffer, 0);
    LAUNCH(first, "talk", 2, 0, 8);
    OK(rvsimt_unload_module(machine, first));
    LAUNCH(second, "talk", 1, 0, 9);
    LAUNCH(0, "scale", THREADS, buffer, 0);
    rvsimt_module third = load(0);
    LAUNCH(third, "scale", THREADS, buffer, 0);
    for (unsigned id = 0; id < THREADS; id++)
        EXPECT(word_at(buffer, id) == (10 + id) * 2 * 3 * 3 * 2);
}

static void join(void)
{
    rvsimt_module first = load(0);
    LAUNCH(first, "join_early", 32, 0, 0);
    OK(rvsimt_unload_module(machine, first));
    load(0);
    LAUNCH(load(1), "join_early", 32, 0, 0);
}

static void failures(void)
{
    load(0);
    rvsimt_module module = load(1);
    uint64_t zero = allocate(4);
    rvsimt_stop stop = launch(module, "crash", THREADS, 0, 16);
    EXPECT(stop.state == RVSIMT_FAULTED && stop.warp == 1 && stop.lanes == 1 << 5 &&
           stop.address == 16);
    fputs(stop.message, stderr);
    expect_working(module, 3);
    LAUNCH(module, "talk", 1, 0, 1);

    stop = launch(module, "fail_assertion", THREADS, 0, 41);
    EXPECT(stop.state == RVSIMT_FAULTED);
    fputs(stop.message, stderr);
    LAUNCH(module, "fail_assertion", THREADS, 0, 42);

    for (int status = 3; status >= 0; status--) {
        stop = launch(module, "quit", THREADS, 0, (uint64_t)status);
        EXPECT(stop.state == RVSIMT_EXITED && stop.exit_status == status);
    }
    EXPECT(strstr(launch(module, "deadlock", THREADS, 0, 0).message, "deadlock"));
    expect_working(module, 3);
    EXPECT(strstr(launch(module, "spin", THREADS, zero, 0).message, "livelock"));
    expect_working(module, 3);
}

/* At one point or another, a thread is in the middle of malloc, and others wait for its lock. */
static void dropped_anywhere(void)
{
    rvsimt_module module = load(0);
    uint64_t buffer = allocate(4);
    for (uint64_t budget = 1; budget < 6000; budget += 13) {
        OK(start(find(module, "churn"), THREADS, 0, 0));
        EXPECT(run(budget).state == RVSIMT_RUNNING);
        FAILS(start(find(module, "nothing"), 1, 0, 0), STATE, "has not ended");
        FAILS(rvsimt_unload_module(machine, module), STATE, "has not ended");
        OK(rvsimt_drop_launch(machine));
        EXPECT(run(1).state == RVSIMT_IDLE);
        LAUNCH(module, "hoard", 1, buffer, 0);
        EXPECT(word_at(buffer, 0) == 1);
    }
}

static void limited(void)
{
    rvsimt_module module = load(0);
    for (int round = 0; round < 2; round++) {
        EXPECT(strstr(launch(module, "churn", THREADS, 0, 0).message, "--max-insns"));
        expect_working(module, 2);
    }
}

static void large_launch(void)
{
    enum { MANY = 1 << 20 };
    for (unsigned round = 0; round < 4; round++) {
        rvsimt_module module = load(round % 2);
        uint64_t buffer = allocate((MANY - BLOCK_SIZE) * sizeof(uint32_t));
        EXPECT(launch(module, "fill", 4 * MANY, buffer, 0).state == RVSIMT_FAULTED);
        LAUNCH(module, "fill", MANY - BLOCK_SIZE, buffer, round);
        for (unsigned id = 0; id < MANY - BLOCK_SIZE; id += 61)
            EXPECT(word_at(buffer, id) == round + id);
        OK(rvsimt_free(machine, buffer));
        OK(rvsimt_unload_module(machine, module));
    }
}

static void shared_pages(bool is_rv64)
{
    uint64_t address, other_address;
    void *pointer, *other_pointer;
    rvsimt_machine *other;
    OK(rvsimt_create(&config, &other));
    OK(rvsimt_allocate_shared(other, 5000, &other_address, &other_pointer));
    OK(rvsimt_allocate_shared(machine, THREADS * sizeof(uint32_t), &address, &pointer));
    EXPECT(!is_rv64 ||
           (address == (uintptr_t)pointer && other_address == (uintptr_t)other_pointer));
    uint32_t *words = pointer;
    for (unsigned id = 0; id < THREADS; id++)
        words[id] = id;
    LAUNCH(load(1), "scale", THREADS, address, 0);
    for (unsigned id = 0; id < THREADS; id++)
        EXPECT(words[id] == 3 * id && ((uint32_t *)other_pointer)[id] == 0);

    /* The host may end this wait at any time, so it is no livelock. */
    OK(start(find(0, "spin"), 1, address, 0));
    EXPECT(run(20000000).state == RVSIMT_RUNNING);
    words[0] = 1;
    EXPECT(run(RVSIMT_UNLIMITED).state == RVSIMT_IDLE);

    OK(rvsimt_free(machine, address));
    EXPECT(launch(0, "scale", THREADS, address, 0).state == RVSIMT_FAULTED);
    EXPECT(word_at(allocate(8), 1) == 0);
    OK(rvsimt_drop_launch(machine));
    OK(rvsimt_destroy(other));
}

static void shared_32(void)
{
    shared_pages(false);
}

static void shared_64(void)
{
    shared_pages(true);
}

static void written_code(void)
{
    const uint32_t li_a0_2 = 0x00200513;
    rvsimt_module module = load(0);
    uint64_t buffer = allocate(4), address, length;
    LAUNCH(module, "ask", 1, buffer, 0);
    EXPECT(word_at(buffer, 0) == 1);
    OK(rvsimt_write(machine, find(module, "answer"), &li_a0_2, sizeof li_a0_2));
    LAUNCH(module, "ask", 1, buffer, 0);
    EXPECT(word_at(buffer, 0) == 2);

    OK(rvsimt_find_symbol(machine, module, "factor", &address, &length));
    EXPECT(length == sizeof(uint32_t));
    OK(rvsimt_write(machine, address, &(uint32_t){11}, length));
    LAUNCH(module, "scale", 1, buffer, 0);
    EXPECT(word_at(buffer, 0) == 22);
}

static size_t mapped_pages(void)
{
    size_t pages = 0;
    FILE *stream = fopen("/proc/self/statm", "r");
    EXPECT(fscanf(stream, "%zu", &pages) == 1);
    fclose(stream);
    return pages;
}

/* It runs under a small --memory, which a leak of guest memory would exhaust. */
static void no_leaks(void)
{
    size_t heap = 0, pages = 0;
    load(1);
    for (unsigned round = 0; round < 10000; round++) {
        uint64_t buffer = allocate(100000 + round), shared;
        OK(rvsimt_allocate_shared(machine, 100000, &shared, &(void *){NULL}));
        if (round % 20 == 0) {
            rvsimt_module module = load(0);
            LAUNCH(module, "hoard", 1, buffer, 0);
            EXPECT(word_at(buffer, 0) == 1);
            EXPECT(launch(module, "fail_assertion", 1, 0, 0).state == RVSIMT_FAULTED);
            OK(rvsimt_unload_module(machine, module));
        }
        OK(rvsimt_free(machine, buffer));
        OK(rvsimt_free(machine, shared));
        if (round == 999) {
            heap = mallinfo2().uordblks;
            pages = mapped_pages();
        }
    }
    /* A sanitizer holds on to freed memory, and looks for leaks itself. */
    bool sanitized = strcmp(getenv("LIBRARY_SANITIZERS"), "none") != 0;
    EXPECT(sanitized || mallinfo2().uordblks < heap + 20000);
    EXPECT(sanitized || mapped_pages() < pages + 1000);
    FAILS(rvsimt_allocate(machine, 17 * MIB, &(uint64_t){0}), MEMORY, "--memory");
    FAILS(rvsimt_allocate_shared(machine, 17 * MIB, &(uint64_t){0}, &(void *){NULL}), MEMORY,
          "--memory");
}

static void bad_calls(void)
{
    uint64_t address, word;
    FAILS(rvsimt_read(machine, 0x10000, &word, 1), STATE, "load something");
    FAILS(try_load("/no/such/module", &word), FILE, "no such file");
    FAILS(try_load(paths[0], NULL), ARGUMENT, "module");
    rvsimt_module module = load(0);
    uint64_t buffer = allocate(8), kernel = find(module, "fill");
    FAILS(rvsimt_find_symbol(machine, module, "absent", &address, NULL), SYMBOL, "absent");
    FAILS(rvsimt_find_symbol(machine, module + 1, "fill", &address, NULL), HANDLE, "no module");
    FAILS(rvsimt_allocate(machine, UINT64_MAX - 100, &address), MEMORY, "no room");
    FAILS(rvsimt_free(machine, buffer + 4), ADDRESS, "not the start");
    FAILS(rvsimt_read(machine, 8, &word, sizeof word), ADDRESS, "0x8");
    FAILS(rvsimt_write(machine, UINT64_MAX - 2, &word, sizeof word), ADDRESS, "cannot write");
    FAILS(rvsimt_write(machine, buffer, NULL, 1), ARGUMENT, "NULL");
    FAILS(start(buffer, 1, 0, 0), ADDRESS, "not a kernel");
    FAILS(start(kernel, 0, 0, 0), ARGUMENT, "1 to 1024");
    rvsimt_launch_config huge = {.size = sizeof huge,
                                 .kernel = kernel,
                                 .grid = {1},
                                 .block = {1024},
                                 .stack_size = 64 * MIB};
    FAILS(rvsimt_launch(machine, &huge), MEMORY, "does not fit");
    FAILS(rvsimt_load_program(
              machine, &(rvsimt_file){.size = sizeof(rvsimt_file), .path = paths[0]}, NULL, NULL),
          STATE, "another");
    expect_working(module, 2);
    OK(rvsimt_free(machine, buffer));
    FAILS(rvsimt_free(machine, buffer), ADDRESS, "has been freed");
    OK(rvsimt_unload_module(machine, module));
    FAILS(rvsimt_unload_module(machine, module), HANDLE, "unloaded");
    FAILS(start(kernel, 1, 0, 0), ADDRESS, "not a kernel");
}

/* Prints why the second file cannot be loaded beside the first, which must go on working. */
static void refusal(void)
{
    rvsimt_module module = load(0), refused;
    EXPECT(try_load(paths[1], &refused) == RVSIMT_ERROR_PROGRAM);
    puts(rvsimt_error_message());
    expect_working(module, 2);
}

/* Changes words in the file's headers and tables, and in its relocations. */
static void damaged(void)
{
    static unsigned char bad[sizeof file_bytes];
    size_t size = read_file(1).length;
    rvsimt_module first = load(0), module;
    unsigned refused = 0;
    srand(1);
    for (unsigned round = 0; round < 1500; round++) {
        memcpy(bad, file_bytes, size);
        for (int count = 0; count < 4; count++) {
            size_t offset = (size_t)rand(),
                   places[] = {offset % 400, size - 1 - offset % 2500, offset % size};
            bad[places[round % 3]] = (unsigned char)rand();
        }
        rvsimt_file file = {sizeof file, "damaged", bad,
                            round % 50 ? size : 1 + (size_t)rand() % size};
        if (rvsimt_load_module(machine, &file, &module) == RVSIMT_OK)
            OK(rvsimt_unload_module(machine, module));
        else
            refused++;
    }
    EXPECT(refused > 100 && refused < 1400);
    expect_working(first, 2);
}

static void findings(void)
{
    rvsimt_module module = load(0);
    uint64_t buffer = allocate((THREADS - 1) * sizeof(uint32_t));
    LAUNCH(module, "fill", THREADS, buffer, 0);
    OK(rvsimt_free(machine, buffer));
    OK(rvsimt_unload_module(machine, module));
    buffer = allocate(THREADS * sizeof(uint32_t));
    module = load(1);
    LAUNCH(module, "scale", THREADS, buffer, 0);
    LAUNCH(module, "race", THREADS, buffer, 0);
}

/* The first file needs no runtime. Its kernel stores a constant that it reaches through a pointer.
 */
static void position_independent(void)
{
    rvsimt_module first = load(0), second = load(0);
    uint64_t buffer = allocate(4);
    OK(rvsimt_write(machine, find(second, "constant"), &(uint32_t){4321}, sizeof(uint32_t)));
    LAUNCH(first, "fetch", 1, buffer, 0);
    EXPECT(word_at(buffer, 0) == 1234);
    LAUNCH(second, "fetch", 1, buffer, 0);
    EXPECT(word_at(buffer, 0) == 4321);
}

/* The first file is a program. */
static void program(void)
{
    rvsimt_file file = read_file(0);
    OK(rvsimt_load_program(machine, &file, NULL, NULL));
    memset(file_bytes, 0, file.length);
    OK(rvsimt_write(machine, find(0, "factor"), &(uint32_t){9}, sizeof(uint32_t)));
    FAILS(try_load(paths[1], &(rvsimt_module){0}), STATE, "runs a program");
    EXPECT(run(RVSIMT_UNLIMITED).state == RVSIMT_EXITED);
    EXPECT(word_at(find(0, "constructed"), 0) == 109);
}

static void debugged(void)
{
    rvsimt_module first = load(0);
    uint64_t buffer = allocate(THREADS * sizeof(uint32_t));
    LAUNCH(first, "fill", THREADS, buffer, 1000);
    OK(rvsimt_write(machine, buffer, &(uint32_t){7}, sizeof(uint32_t)));
    LAUNCH(first, "scale", THREADS, buffer, 0);
    OK(rvsimt_unload_module(machine, first));
    rvsimt_module second = load_from_memory(1);
    EXPECT(launch(second, "crash", THREADS, 0, 16).state == RVSIMT_FAULTED);
    LAUNCH(second, "scale", THREADS, buffer, 0);
    printf("%u %u\n", word_at(buffer, 0), word_at(buffer, 5));
}

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*play)(void);
} scenarios[] = {
    SCENARIO(two_modules),      SCENARIO(join),      SCENARIO(failures),
    SCENARIO(dropped_anywhere), SCENARIO(limited),   SCENARIO(large_launch),
    SCENARIO(shared_32),        SCENARIO(shared_64), SCENARIO(written_code),
    SCENARIO(no_leaks),         SCENARIO(bad_calls), SCENARIO(refusal),
    SCENARIO(damaged),          SCENARIO(findings),  SCENARIO(position_independent),
    SCENARIO(program),          SCENARIO(debugged),
};

int main(int argc, char **argv)
{
    EXPECT(argc >= 4);
    paths[0] = argv[2];
    paths[1] = argv[3];
    config.options = (const char *const *)argv + 4;
    OK(rvsimt_create(&config, &machine));
    size_t index = 0;
    while (strcmp(scenarios[index].name, argv[1]) != 0)
        EXPECT(++index < sizeof scenarios / sizeof *scenarios);
    scenarios[index].play();
    int status;
    OK(rvsimt_finish(machine, &status));
    OK(rvsimt_destroy(machine));
    return status;
}
