#include "tools/offload/device.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/offload/mirrors.h"

enum { STATUS_FINDINGS = 66, STATUS_REFUSED = 125, STATUS_SIGNAL_BASE = 128 };
enum { SLICE = 1 << 22, MOST_HELD_OUTPUT = 1 << 20 };

Device device;

static GStrv options;
static pid_t owner;
static int held_output = -1; /* a file in memory */
static bool may_hold_output, has_failed;
static volatile sig_atomic_t is_running;

void device_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strchomp(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "rvsimt: %s\n", text);
}

void device_flush_output(void)
{
    char bytes[BUFSIZ];
    off_t done = 0;
    if (!may_hold_output || held_output < 0)
        return;
    for (ssize_t count; (count = pread(held_output, bytes, sizeof bytes, done)) > 0; done += count)
        fwrite(bytes, 1, (size_t)count, stdout);
    if (done && ftruncate(held_output, 0) == 0)
        lseek(held_output, 0, SEEK_SET);
    may_hold_output = false;
}

/* ---- Starting ---- */

static _Noreturn void refuse(const char *message)
{
    device_say("%s", message);
    _exit(STATUS_REFUSED);
}

/* One that takes no value gives some other word. */
const char *device_option(const char *name)
{
    const char *value = NULL;
    for (GStrv words = options; *words; words++) {
        const char *rest = g_str_has_prefix(*words, name) ? *words + strlen(name) : NULL;
        if (rest)
            value = *rest ? rest + (*rest == '=') : words[1] ?: *words;
    }
    return value;
}

static GStrv read_options(const char *text)
{
    g_autoptr(GError) error = NULL;
    GStrv words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, &error) &&
        error->code != G_SHELL_ERROR_EMPTY_STRING)
        refuse(g_strconcat(OPTIONS_VARIABLE " is split as a shell would: ", error->message, NULL));
    return words ?: g_new0(char *, 1);
}

/* In a kernel, the signal ends the run with a message that says where its threads are. */
static void interrupt(int number)
{
    if (is_running) {
        rvsimt_interrupt(device.machine, number);
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = interrupt}, NULL);
    }
}

void device_start(rvsimt_language language, const char *(*name_caller)(void *, uint64_t))
{
    if (device.machine)
        return;
    const char *text = g_getenv(OPTIONS_VARIABLE);
    g_autofree char *line = g_strconcat(device.fixed_options ?: "", " ", text, NULL);
    options = read_options(line);
    device.is_checked = device_option("--check");
    device.is_debugged = device_option("--gdb") || device_option("-g");
    device.lanes = (unsigned)g_ascii_strtoull(device_option("--lanes") ?: "32", NULL, 10);
    /* Under a debugger, output must show at each step. */
    held_output = device.is_debugged ? -1 : memfd_create("kernel output", MFD_CLOEXEC);
    rvsimt_config config = {
        .size = sizeof config,
        .options = (const char *const *)options,
        .stdio = (int[]){-1, held_output < 0 ? STDOUT_FILENO : held_output, STDERR_FILENO},
        .shows_progress = text != NULL,
        .language = language,
        .name_caller = name_caller,
    };
    /* The second call makes the machine, and so opens the files that the options name. */
    if (rvsimt_create(&config, &device.machine) || rvsimt_note_caller(device.machine, 0))
        refuse(rvsimt_error_message());
    owner = getpid();
    if (text)
        catch_interrupts();
    if (device.is_debugged)
        setvbuf(stdout, NULL, _IOLBF, 0);
}

/* ---- Ending ---- */

/* Returns the status that rvsimt would end with, had the program not one of its own. */
static int finish(int program_status)
{
    int status;
    device_flush_output();
    fflush(stdout);
    rvsimt_note_exit(device.machine, program_status);
    if (rvsimt_finish(device.machine, &status)) {
        device_say("%s", rvsimt_error_message());
        return STATUS_REFUSED;
    }
    /* A program hears of a failed launch, and decides for itself what that means. */
    return device.is_checked && (status || has_failed) ? STATUS_FINDINGS : 0;
}

static void on_program_exit(int program_status, void *settle)
{
    if (!device.machine || owner != getpid())
        return;
    ((void (*)(void))settle)();
    int status = finish(program_status);
    if (status && !program_status) {
        fflush(NULL);
        _exit(status);
    }
}

void device_finish_at_exit(void (*settle)(void))
{
    on_exit(on_program_exit, settle);
}

/* ---- Running ---- */

static void report(const rvsimt_stop *stop)
{
    has_failed = true;
    device_flush_output();
    if (*stop->message && !device.is_debugged) /* which has shown it */
        device_say("%s", stop->message);
    if (stop->state != RVSIMT_INTERRUPTED)
        return;
    int status = stop->exit_status;
    finish(status);
    is_running = false;
    if (status > STATUS_SIGNAL_BASE)
        interrupt(status - STATUS_SIGNAL_BASE);
    _exit(status);
}

rvsimt_stop device_run(int64_t patience)
{
    rvsimt_stop stop = {.size = sizeof stop};
    int64_t start = g_get_monotonic_time();
    if (device.is_debugged)
        fflush(stdout);
    do {
        is_running = may_hold_output = true;
        if (rvsimt_run(device.machine, SLICE, &stop))
            stop = (rvsimt_stop){.state = RVSIMT_INTERRUPTED,
                                 .exit_status = STATUS_REFUSED,
                                 .message = rvsimt_error_message()};
        if (stop.state == RVSIMT_RUNNING && lseek(held_output, 0, SEEK_CUR) > MOST_HELD_OUTPUT)
            device_flush_output();
    } while (stop.state == RVSIMT_RUNNING && g_get_monotonic_time() - start < patience);
    if (stop.state > RVSIMT_IDLE)
        report(&stop);
    is_running = false;
    if (stop.state != RVSIMT_RUNNING)
        mirrors_update_host();
    return stop;
}
