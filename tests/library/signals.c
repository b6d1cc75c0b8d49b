/* Usage: signals CASE GUEST
 *
 * Checks that the library leaves a host program its own signals. Where a case needs a debugger,
 * this program speaks gdb's protocol itself. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host.h"

static const char *guest;

/* ---- The host's own handlers ---- */

static volatile sig_atomic_t received[NSIG];
static sigjmp_buf after_fault;

static void note_signal(int number, siginfo_t *info, void *context)
{
    CHECK(info->si_signo == number && context);
    received[number]++;
    if (number != SIGIO)
        siglongjmp(after_fault, 1);
}

static void handle(int number)
{
    sigaction(number, &(struct sigaction){.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO},
              NULL);
}

static bool is_handled_by_host(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == note_signal;
}

/* Raises SIGSEGV, or SIGBUS by way of an empty file. */
static void make_fault(int number)
{
    int file = memfd_create("empty", 0);
    volatile char *page = mmap(NULL, 1, number == SIGBUS ? PROT_WRITE : 0, MAP_SHARED, file, 0);
    if (!sigsetjmp(after_fault, true))
        *page = 1;
    close(file);
}

/* ---- A machine under a debugger ---- */

typedef struct {
    rvsimt_machine *machine;
    pthread_t thread;
    int line;
} Debugged;

/* Like the workers of many runtimes, this thread blocks every signal. */
static void *serve(void *machine)
{
    sigset_t mask;
    sigfillset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    run(machine, RVSIMT_UNLIMITED);
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    CHECK(sigismember(&mask, SIGIO) && sigismember(&mask, SIGSEGV));
    return NULL;
}

static void send_packet(const Debugged *debugged, const char *text)
{
    unsigned sum = 0;
    for (const char *next = text; *next; next++)
        sum += (unsigned char)*next;
    CHECK(dprintf(debugged->line, "+$%s#%02x", text, sum % 256) > 0);
}

static void expect_reply(const Debugged *debugged, const char *start)
{
    char reply[1024] = "";
    for (size_t size = 0; size < 3 || reply[size - 3] != '#'; size++)
        CHECK(size < sizeof reply - 1 && read(debugged->line, reply + size, 1) == 1);
    CHECK(strstr(reply, start));
}

static Debugged debug(const char *task, int input)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    Debugged debugged = {.machine = create((rvsimt_config){.options = WORDS("--gdb=unix:socket"),
                                                           .message = ignore_message,
                                                           .stdio = (int[]){input, -1, -1}}),
                         .line = socket(AF_UNIX, SOCK_STREAM, 0)};
    OK(load(debugged.machine, WORDS(guest, task)));
    CHECK(pthread_create(&debugged.thread, NULL, serve, debugged.machine) == 0);
    CHECK(connect(debugged.line, (struct sockaddr *)&address, sizeof address) == 0);
    send_packet(&debugged, "?");
    expect_reply(&debugged, "$T05");
    return debugged;
}

/* The guest stores to memory, which faults for the history's sake, and then gdb's Ctrl-C stops it.
 */
static void run_for_a_while(const Debugged *debugged)
{
    send_packet(debugged, "c");
    usleep(50000);
    CHECK(write(debugged->line, "\3", 1) == 1);
    expect_reply(debugged, "$T02");
}

static void end(const Debugged *debugged)
{
    close(debugged->line);
    pthread_join(debugged->thread, NULL);
    CHECK(run(debugged->machine, 1).state == RVSIMT_INTERRUPTED);
    OK(rvsimt_destroy(debugged->machine));
}

/* ---- The cases ---- */

static void raise_own_sigio(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    fcntl(ends[0], F_SETSIG, SIGIO);
    fcntl(ends[0], F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()});
    fcntl(ends[0], F_SETFL, O_ASYNC);
    CHECK(write(ends[1], "", 1) == 1);
    close(ends[0]);
    close(ends[1]);
}

static void share_with_two_debugged_machines(void)
{
    int silent[2];
    CHECK(pipe(silent) == 0);
    handle(SIGSEGV);
    handle(SIGIO);
    Debugged counting = debug("count", -1), reading = debug("read", silent[0]);
    for (int round = 1; round <= 3; round++) {
        make_fault(SIGSEGV);
        raise_own_sigio();
        run_for_a_while(&reading);
        if (round < 3)
            run_for_a_while(&counting);
        if (round == 2)
            end(&counting);
        CHECK(received[SIGSEGV] == round && received[SIGIO] == round);
    }
    end(&reading);
    CHECK(is_handled_by_host(SIGSEGV) && is_handled_by_host(SIGIO));
}

static void crash_without_a_handler(void)
{
    signal(SIGSEGV, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    rvsimt_machine *machine = create((rvsimt_config){.options = WORDS("--gdb=unix:socket")});
    OK(load(machine, WORDS(guest)));
    make_fault(SIGSEGV);
}

static void leave_handlers_alone(void *context, const char *text)
{
    CHECK(text && is_handled_by_host(SIGSEGV) && is_handled_by_host(SIGIO) &&
          is_handled_by_host(SIGBUS));
    *(bool *)context = true;
}

static void install_nothing_for_a_plain_run(void)
{
    bool has_looked = false;
    handle(SIGSEGV);
    handle(SIGIO);
    handle(SIGBUS);
    rvsimt_machine *machine = create((rvsimt_config){
        .options = WORDS("--stats"), .message = leave_handlers_alone, .context = &has_looked});
    OK(load(machine, WORDS(guest)));
    CHECK(run_to_end(machine) == 7 && has_looked);
}

/* The guest is mapper.c, whose warning comes while it has the file mapped. */
static void fault_beside_a_mapping(void *context, const char *text)
{
    if (!strstr(text, "warning"))
        return;
    CHECK(truncate("mapped", 0) == 0 && !is_handled_by_host(SIGBUS));
    make_fault(SIGBUS);
    *(bool *)context = true;
}

static void share_bus_errors(void)
{
    bool has_faulted = false;
    handle(SIGBUS);
    rvsimt_machine *machine =
        create((rvsimt_config){.message = fault_beside_a_mapping, .context = &has_faulted});
    OK(load(machine, WORDS(guest)));
    CHECK(run_to_end(machine) == 128 + SIGBUS && has_faulted);
    CHECK(received[SIGBUS] == 1 && is_handled_by_host(SIGBUS));
}

static int status_of_writing(int output, const char *file)
{
    rvsimt_machine *machine = create((rvsimt_config){.stdio = (int[]){-1, output, -1}});
    OK(load(machine, WORDS(guest, "write", file)));
    int status = run(machine, RVSIMT_UNLIMITED).exit_status;
    OK(rvsimt_destroy(machine));
    return status;
}

static void survive_failed_writes(void)
{
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    int ends[2];
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK(status_of_writing(ends[1], NULL) == EPIPE);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, 10000}) == 0);
    CHECK(status_of_writing(-1, "large") == EFBIG);

    rvsimt_machine *machine = create((rvsimt_config){.options = WORDS("--trace=trace")});
    OK(load(machine, WORDS(guest, "count")));
    FAILS(rvsimt_run(machine, RVSIMT_UNLIMITED, NULL), FILE, "too large");
    OK(rvsimt_destroy(machine));

    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    CHECK(!sigismember(&mask, SIGPIPE) && !sigismember(&mask, SIGXFSZ));
    CHECK(signal(SIGPIPE, SIG_DFL) == SIG_DFL && signal(SIGXFSZ, SIG_DFL) == SIG_DFL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*function)(void);
    } cases[] = {
        {"debugged", share_with_two_debugged_machines},
        {"crash", crash_without_a_handler},
        {"plain", install_nothing_for_a_plain_run},
        {"bus", share_bus_errors},
        {"writes", survive_failed_writes},
    };
    CHECK(argc == 3);
    guest = argv[2];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (!strcmp(argv[1], cases[i].name)) {
            cases[i].function();
            return 0;
        }
    }
    return 2;
}
