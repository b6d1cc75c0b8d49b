/* rvsimt: runs a program, and says how that ended. */
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "emu/memory/space.h"
#include "tools/lib/debug.h"
#include "tools/lib/run.h"
#include "tools/run/signals.h"
#include "tools/run/stack.h"

/* Else the next file to be opened would get rvsimt's messages. */
static void occupy_standard_descriptors(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

/* Each host thread would reserve 64 MiB for a heap of its own. */
static void spare_address_space(void)
{
    if (space_limit() != UINT64_MAX)
        mallopt(M_ARENA_MAX, 1);
}

static int run_program(const Options *options, GError **error)
{
    signals_install();
    if (options->gdb_where)
        return debug_program(options, error);
    g_autoptr(Run) run = run_new(options, options->guest_argv, error);
    return run ? run_to_end(run, error) : STATUS_REFUSED;
}

static int handle_command(int argc, char **argv, GError **error)
{
    Options options;
    if (!options_parse(&options, argc, argv, error))
        return STATUS_REFUSED;
    if (!options.help && !options.version)
        return run_program(&options, error);
    g_autofree char *help = options.help ? options_help() : NULL;
    return output_print(help ?: "rvsimt " RVSIMT_VERSION "\n", error) ? 0 : STATUS_REFUSED;
}

static int obey_or_complain(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    int status = handle_command(argc, argv, &error);
    if (error)
        fprintf(stderr, "rvsimt: %s\n", error->message);
    return status;
}

int main(int argc, char **argv)
{
    occupy_standard_descriptors();
    spare_address_space();
    return stack_run_with_room(obey_or_complain, argc, argv);
}
