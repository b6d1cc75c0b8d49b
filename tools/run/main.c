/* rvsimt: runs a program, and says how that ended. */
#include <fcntl.h>
#include <unistd.h>

#include "tools/run/debug.h"
#include "tools/run/run.h"
#include "tools/run/signals.h"

/* Else the next file to be opened would get rvsimt's messages. */
static void occupy_standard_descriptors(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDONLY)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

static int run_program(const Options *options, GError **error)
{
    signals_install();
    if (options->gdb_where)
        return debug_program(options, error);
    g_autoptr(Run) run = run_new(options, options->guest_argv, error);
    return run ? run_to_end(run, error) : STATUS_REFUSED;
}

static int obey(int argc, char **argv, GError **error)
{
    Options options;
    if (!options_parse(&options, argc, argv, error))
        return STATUS_REFUSED;
    if (!options.help && !options.version)
        return run_program(&options, error);
    g_autofree char *help = options.help ? options_help() : NULL;
    return output_print(help ?: "rvsimt " RVSIMT_VERSION "\n", error) ? 0 : STATUS_REFUSED;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    occupy_standard_descriptors();
    int status = obey(argc, argv, &error);
    if (error)
        fprintf(stderr, "rvsimt: %s\n", error->message);
    return status;
}
