/* rvsimt: runs a program, and says how that ended. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "emu/error.h"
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

static int print(const char *text, GError **error)
{
    if (fputs(text, stdout) >= 0 && fflush(stdout) == 0)
        return 0;
    error_set(error, "cannot write to standard output: %s", g_strerror(errno));
    return STATUS_REFUSED;
}

static int obey(int argc, char **argv, GError **error)
{
    Options options;
    if (!options_parse(&options, argc, argv, error))
        return STATUS_REFUSED;
    if (options.help) {
        g_autofree char *help = options_help();
        return print(help, error);
    }
    return options.version ? print("rvsimt " RVSIMT_VERSION "\n", error)
                           : run_program(&options, error);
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
