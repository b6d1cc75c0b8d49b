/* rvsimt: runs a program, and says how that ended. It is a client of the library like any other. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <rvsimt.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/run/host_program.h"
#include "tools/run/refusal.h"
#include "tools/run/signals.h"
#include "tools/run/stack.h"

/* If one were closed, the next file to be opened would take its number, and get the messages. */
static void occupy_standard_descriptors(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

/* Each host thread would reserve 64 MiB for a heap of its own, which counts under `ulimit -v`. */
static void spare_address_space(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

static int refuse_as_library_did(void)
{
    return refuse("%s", rvsimt_error_message());
}

static int run_program(rvsimt_machine *machine, const char *const *arguments)
{
    rvsimt_file file = {.size = sizeof file, .path = arguments[0]};
    if (rvsimt_load_program(machine, &file, arguments, (const char *const *)environ))
        return refuse_as_library_did();
    /* If the run fails, so does the finish, and it says why. */
    rvsimt_run(machine, RVSIMT_UNLIMITED, NULL);
    int status;
    return rvsimt_finish(machine, &status) ? refuse_as_library_did() : status;
}

/* The first `option_count` words are options, and the rest the program's. */
static int run_command(const char **words, size_t option_count)
{
    const char *program = words[option_count];
    rvsimt_config config = {.size = sizeof config, .options = words, .shows_progress = 1};
    rvsimt_machine *machine;
    words[option_count] = NULL;
    rvsimt_status failure = rvsimt_create(&config, &machine);
    words[option_count] = program;
    if (failure)
        return refuse_as_library_did();
    signals_install(machine);
    int status = run_program(machine, words + option_count);
    rvsimt_destroy(machine);
    return status;
}

static int print(const char *text)
{
    if (fputs(text, stdout) < 0 || fflush(stdout) != 0)
        return refuse("cannot write to standard output: %s", strerror(errno));
    return 0;
}

static int handle_command_line(int argc, char **argv)
{
    const char **words = (const char **)argv + (argc > 0), *answer;
    size_t option_count;
    if (rvsimt_scan_options(words, &option_count, &answer))
        return refuse_as_library_did();
    if (answer)
        return print(answer);
    if (!words[option_count])
        return refuse("no program given; use 'rvsimt [OPTIONS] PROGRAM [ARGS...]', or see "
                      "'rvsimt --help'");
    bool is_opencl = false;
    for (size_t i = 0; i < option_count; i++)
        is_opencl |= strcmp(words[i], "--opencl") == 0;
    if (is_opencl && !choose_opencl_driver())
        return refuse("this rvsimt has no OpenCL driver; run tools/setup without --minimal");
    HostProgramKind kind = host_program_kind(words[option_count]);
    if (kind == VORTEX_PROGRAM && !choose_vortex_driver())
        return refuse("cannot find libvortex-rvsimt.so; install rvsimt again");
    if (!is_opencl && kind == NO_HOST_PROGRAM)
        return run_command(words, option_count);
    host_program_run(words, option_count, words + option_count);
    return refuse("cannot run %s: %s", words[option_count], strerror(errno));
}

int main(int argc, char **argv)
{
    occupy_standard_descriptors();
    spare_address_space();
    return stack_run_with_room(handle_command_line, argc, argv);
}
