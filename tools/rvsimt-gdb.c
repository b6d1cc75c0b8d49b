/* rvsimt-gdb: starts rvsimt on a program, and becomes a gdb that is connected to it.
 *
 * rvsimt keeps this process's standard streams, so the guest reads and writes as it would without a
 * debugger. It is in a session of its own, so that Ctrl-C reaches it only by way of gdb. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "tools/lib/options.h"
#include "tools/run/host_program.h"

static const char usage[] =
    "Usage: rvsimt-gdb [OPTIONS] PROGRAM [ARGS...]\n"
    "Open gdb on a program for rvsimt, stopped at its entry. Every lane is a thread.\n"
    "\n"
    "It takes the options of rvsimt (see 'rvsimt --help'), and passes these on to gdb:\n"
    "  -ex CMD, -x FILE     run a command, or a file of commands, once connected\n"
    "  -iex CMD, -ix FILE   the same before the program is loaded\n"
    "  -batch, -nx, -tui, -i=mi\n"
    "\n"
    "  --tty=DEVICE         give the program this terminal for its input and output\n"
    "  --help               print this text\n"
    "  --version            print the version\n"
    "\n"
    "RVSIMT_DEBUGGER names the gdb to use; the default is gdb-multiarch, else gdb.\n"
    "In gdb, 'help simt' lists the commands for warps and lanes.\n";

typedef struct {
    GPtrArray *for_gdb, *for_rvsimt; /* they borrow their words; the second begins with a name */
    GPtrArray *scripts;              /* the files of commands that gdb is to read */
    bool machine_interface;
    const char *terminal;
} Request;

static void request_clear(Request *request)
{
    g_ptr_array_unref(request->for_gdb);
    g_ptr_array_unref(request->for_rvsimt);
    g_ptr_array_unref(request->scripts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* ---- The command line ---- */

/* Sorts out the option at words[0]. Returns how many words it has, or 0 if it lacks its value. */
static int take_option(Request *request, char **words)
{
    static const char *const plain[] = {"batch", "nx", "nh", "q", "quiet", "tui", NULL};
    static const char *const valued[] = {"ex", "x", "iex", "ix", "i", "interpreter", "tty", NULL};

    const char *name = words[0] + strspn(words[0], "-"), *equals = strchr(name, '=');
    g_autofree char *key = g_strndup(name, strcspn(name, "="));
    bool has_value = g_strv_contains(valued, key);
    bool for_gdb = has_value || g_strv_contains(plain, key);
    int count = 1 + (!equals && (for_gdb ? has_value : options_takes_value(words[0])));
    const char *value = equals ? equals + 1 : words[count - 1];
    if (!value)
        return 0;

    if (g_str_equal(key, "tty")) {
        request->terminal = value;
        return count;
    }
    if (g_str_equal(key, "i") || g_str_equal(key, "interpreter"))
        request->machine_interface = g_str_has_prefix(value, "mi");
    if (g_str_equal(key, "x") || g_str_equal(key, "ix"))
        g_ptr_array_add(request->scripts, (char *)value);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(for_gdb ? request->for_gdb : request->for_rvsimt, words[i]);
    return count;
}

static bool take_arguments(Request *request, char **words, GError **error)
{
    g_ptr_array_add(request->for_rvsimt, "rvsimt");
    while (*words && **words == '-' && !g_str_equal(*words, "--")) {
        int count = take_option(request, words);
        if (!count)
            return error_set(error, ERROR_OPTION, "%s needs a value; see 'rvsimt-gdb --help'",
                             *words);
        words += count;
    }
    do
        g_ptr_array_add(request->for_rvsimt, *words);
    while (*words++);
    return true;
}

static bool check_spares(const char *output, const char *input, GError **error)
{
    struct stat a, b;
    if (output && stat(output, &a) == 0 && stat(input, &b) == 0 && S_ISREG(a.st_mode) &&
        a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return error_set(error, ERROR_FILE,
                         "the output '%s' would overwrite the input '%s'; name another file",
                         output, input);
    return true;
}

/* rvsimt guards the rest, but knows of neither gdb's files nor --tty. */
static bool check_outputs(const Request *request, const Options *options, GError **error)
{
    g_autoptr(GPtrArray) outputs = options_output_paths(options);
    g_ptr_array_add(outputs, (char *)request->terminal);
    for (guint script = 0; script < request->scripts->len; script++) {
        for (guint i = 0; i < outputs->len; i++) {
            if (!check_spares(outputs->pdata[i], request->scripts->pdata[script], error))
                return false;
        }
    }
    return check_spares(request->terminal, options->rest[0], error);
}

/* ---- The other parts ---- */

static char *find_beside_self(const char *const *places, const char *name, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(self);
    for (; *places; places++) {
        g_autofree char *path = g_build_filename(folder, *places, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_canonicalize_filename(path, NULL);
    }
    error_set(error, ERROR_FILE,
              "cannot find %s from %s; move the whole prefix, or link to rvsimt-gdb instead of "
              "copying it",
              name, folder);
    return NULL;
}

static char *find_gdb(GError **error)
{
    const char *named = g_getenv("RVSIMT_DEBUGGER");
    char *path = g_find_program_in_path(named ? named : "gdb-multiarch");
    if (!path && !named)
        path = g_find_program_in_path("gdb");
    if (!path)
        error_set(error, ERROR_FILE,
                  "cannot find %s; install it, or name another gdb in RVSIMT_DEBUGGER",
                  named ? named : "gdb-multiarch");
    return path;
}

/* ---- The connection ---- */

typedef struct {
    int listener;
    int handle; /* the socket's file has no name left, so gdb reaches it through this */
} Meeting;

static bool bind_in(const char *folder, Meeting *meeting)
{
    int folder_fd = open(folder, O_PATH | O_CLOEXEC);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    /* The folder's own name may be too long for an address. */
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder_fd);
    meeting->listener = socket(AF_UNIX, SOCK_STREAM, 0);
    bool bound = bind(meeting->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                 (meeting->handle = open(address.sun_path, O_PATH)) >= 0;
    int cause = errno;
    unlink(address.sun_path);
    close(folder_fd);
    errno = cause;
    return bound;
}

static bool arrange_meeting(Meeting *meeting, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("rvsimt-gdb-XXXXXX", error);
    if (!folder)
        return false;
    bool arranged =
        bind_in(folder, meeting) ||
        error_set(error, ERROR_FILE, "cannot make a socket in %s: %s", folder, g_strerror(errno));
    g_rmdir(folder);
    return arranged;
}

/* ---- The two processes ---- */

/* Under the machine interface, standard input and output are the front end's line to gdb. */
static bool give_streams(const Request *request)
{
    if (!request->terminal && !request->machine_interface)
        return true;
    int fd =
        open(request->terminal ? request->terminal : "/dev/null", O_RDWR | O_NOCTTY | O_CLOEXEC);
    int output = request->terminal ? fd : STDERR_FILENO;
    return fd >= 0 && dup2(fd, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
           dup2(output, STDERR_FILENO) >= 0;
}

/* rvsimt listens once it has accepted the options and the program. Else it has said why not. */
static bool await_rvsimt(const Meeting *meeting, pid_t rvsimt)
{
    int listens = 0;
    while (!listens && waitpid(rvsimt, NULL, WNOHANG) == 0) {
        g_usleep(1000);
        getsockopt(meeting->listener, SOL_SOCKET, SO_ACCEPTCONN, &listens,
                   &(socklen_t){sizeof(int)});
    }
    close(meeting->listener);
    return listens;
}

static bool become_rvsimt(Request *request, const char *path, const Meeting *meeting,
                          GError **error)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM); /* in case gdb never comes; rvsimt undoes it when it does */
    close(meeting->handle);
    g_autofree char *option = g_strdup_printf("--gdb=fd:%d", meeting->listener);
    if (!give_streams(request))
        return error_set(error, ERROR_FILE, "--tty: cannot open %s: %s", request->terminal,
                         g_strerror(errno));
    g_ptr_array_insert(request->for_rvsimt, 1, option);
    execv(path, (char **)request->for_rvsimt->pdata);
    return error_set(error, ERROR_FILE, "cannot run %s: %s", path, g_strerror(errno));
}

/* No name from the user is put into a command, so none needs quoting. */
static bool become_gdb(const Request *request, const char *path, const char *commands,
                       const Meeting *meeting, char *const *guest_argv, GError **error)
{
    g_autofree char *connect =
        g_strdup_printf("target extended-remote /proc/self/fd/%d", meeting->handle);
    g_autofree char *program = g_strconcat(**guest_argv == '-' ? "./" : "", *guest_argv, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, path, "-q", "-ix", commands, "-ex", connect, NULL);
    for (guint i = 0; i < request->for_gdb->len; i++)
        g_strv_builder_add(builder, request->for_gdb->pdata[i]);
    g_strv_builder_add_many(builder, "--args", program, NULL);
    g_strv_builder_addv(builder, (const char **)guest_argv + 1);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    execv(path, argv);
    return error_set(error, ERROR_FILE, "cannot run %s: %s", path, g_strerror(errno));
}

/* ---- A program that runs on the host ---- */

static void pass_words(const char *variable, char *const *words, char *const *end)
{
    g_autofree char *line = quote_words((const char *const *)words, (size_t)(end - words));
    g_setenv(variable, line, TRUE);
}

/* gdb cannot read that program, and finds the kernels as libraries. host_program.py starts it. */
static bool become_gdb_for_host(Request *request, const Options *options, const char *path,
                                char *rvsimt, const char *commands, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(commands);
    g_autofree char *starter = g_build_filename(folder, "host_program.py", NULL);
    g_autofree char *language =
        g_build_filename(folder, options->opencl ? "opencl_ids.py" : "cuda_commands.py", NULL);
    char **words = (char **)request->for_rvsimt->pdata;
    words[0] = rvsimt;
    pass_words("RVSIMT_GDB_COMMAND", words, options->rest + 1);
    pass_words("RVSIMT_GDB_ARGUMENTS", options->rest + 1, words + g_strv_length(words));
    g_setenv("RVSIMT_GDB_TERMINAL", request->terminal ?: "", TRUE);
    g_setenv("RVSIMT_GDB_MI", request->machine_interface ? "yes" : "", TRUE);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, path, "-q", "-ix", starter, "-ex", "rvsimt-start", NULL);
    if (host_program_kind(options->rest[0]) ==
        VORTEX_PROGRAM) /* it has no kernel until it starts one */
        g_strv_builder_add_many(builder, "-iex", "set breakpoint pending on", NULL);
    else
        g_strv_builder_add_many(builder, "-ix", language, NULL);
    for (guint i = 0; i < request->for_gdb->len; i++)
        g_strv_builder_add(builder, request->for_gdb->pdata[i]);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    execv(path, argv);
    return error_set(error, ERROR_FILE, "cannot run %s: %s", path, g_strerror(errno));
}

/* ---- Starting ---- */

/* Returns only if it fails. */
static bool start(Request *request, const Options *options, GError **error)
{
    static const char *const here[] = {".", NULL};
    static const char *const library[] = {"../gdb" /* in the build tree */, SDK_FROM_BINDIR, NULL};
    g_autofree char *rvsimt = NULL, *commands = NULL, *gdb = NULL;
    Meeting meeting = {-1, -1};
    if (!(rvsimt = find_beside_self(here, "rvsimt", error)) ||
        !(commands = find_beside_self(library, "simt_commands.py", error)) ||
        !(gdb = find_gdb(error)))
        return false;
    if (options->opencl || host_program_kind(options->rest[0]) != NO_HOST_PROGRAM)
        return become_gdb_for_host(request, options, gdb, rvsimt, commands, error);
    if (!arrange_meeting(&meeting, error))
        return false;

    pid_t child = fork();
    if (child < 0)
        return error_set(error, ERROR_FILE, "cannot start rvsimt: %s", g_strerror(errno));
    if (child == 0)
        return become_rvsimt(request, rvsimt, &meeting, error);
    return await_rvsimt(&meeting, child) &&
           become_gdb(request, gdb, commands, &meeting, options->rest, error);
}

static bool print(const char *text, GError **error)
{
    return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) ||
           error_set(error, ERROR_FILE, "cannot write to standard output: %s", g_strerror(errno));
}

static bool obey(char **arguments, GError **error)
{
    g_auto(Request) request = {.for_gdb = g_ptr_array_new(),
                               .for_rvsimt = g_ptr_array_new(),
                               .scripts = g_ptr_array_new()};
    if (!take_arguments(&request, arguments, error))
        return false;
    Options options;
    if (!options_parse(&options, (char **)request.for_rvsimt->pdata + 1, error))
        return false;
    if (options.help || options.version)
        return print(options.help ? usage : "rvsimt-gdb " RVSIMT_VERSION "\n", error);
    if (options.values_of)
        return error_set(error, ERROR_OPTION, "--values runs nothing; give it to rvsimt");
    if (!*options.rest)
        return error_set(error, ERROR_OPTION,
                         "no program given; use 'rvsimt-gdb [OPTIONS] PROGRAM [ARGS...]', "
                         "or see 'rvsimt-gdb --help'");
    if (options.gdb_where)
        return error_set(error, ERROR_OPTION,
                         "--gdb is for a gdb that you start yourself; leave it out here");
    return (host_program_kind(*options.rest) == VORTEX_PROGRAM ||
            options_check_arguments(&options, options.rest, error)) &&
           check_outputs(&request, &options, error) && start(&request, &options, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (obey(argv + MIN(argc, 1), &error))
        return 0;
    if (error)
        fprintf(stderr, "rvsimt-gdb: %s\n", error->message);
    return STATUS_REFUSED;
}
