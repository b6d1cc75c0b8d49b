#include "tests/unit/host_fixture.h"

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

static Fixture *start(HostConfig config)
{
    Fixture *fixture = g_new0(Fixture, 1);
    fixture->memory = memory_new(config.xlen, NULL);
    if (config.flat_ram)
        memory_map(fixture->memory, BUFFER, memory_shared_start(fixture->memory) - BUFFER,
                   ACCESS_ALL);
    else
        memory_map(fixture->memory, BUFFER, HEAP_START - BUFFER, ACCESS_READ | ACCESS_WRITE);
    config.heap_start = HEAP_START;
    config.interrupted = &fixture->interrupted;
    fixture->config = config;
    fixture->host = host_new(fixture->memory, &config, NULL);
    fixture->next_string = STRINGS;
    return fixture;
}

Fixture *fixture_new(unsigned xlen, int input, int output, int error)
{
    return start((HostConfig){.xlen = xlen, .stdio = {input, output, error}});
}

Fixture *fixture_new_bare_metal(unsigned xlen)
{
    return start((HostConfig){.xlen = xlen, .flat_ram = true, .stdio = {-1, -1, -1}});
}

void fixture_free(Fixture *fixture)
{
    host_free(fixture->host);
    memory_free(fixture->memory);
    for (size_t index = 0; index < G_N_ELEMENTS(fixture->config.stdio); index++) {
        if (fixture->config.stdio[index] >= 0)
            close(fixture->config.stdio[index]);
    }
    g_free(fixture);
}

int64_t fixture_call(Fixture *fixture, ThreadId thread, Syscall call)
{
    for (size_t index = 0; index < G_N_ELEMENTS(call.args); index++)
        call.args[index] &= UINT64_MAX >> (64 - fixture->config.xlen);
    return host_syscall(fixture->host, thread, &call);
}

GuestAddr fixture_string(Fixture *fixture, const char *text)
{
    GuestAddr address = fixture->next_string;
    CU_ASSERT(memory_write(fixture->memory, address, text, strlen(text) + 1));
    fixture->next_string += strlen(text) + 1;
    return address;
}

static volatile sig_atomic_t *flag_to_set;

static void set_flag(int signal G_GNUC_UNUSED)
{
    *flag_to_set = 1;
}

void fixture_interrupt_soon(Fixture *fixture)
{
    fixture->interrupted = 0;
    flag_to_set = &fixture->interrupted;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = set_flag}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
}

int create_file(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
}
