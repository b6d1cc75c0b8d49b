/* Usage: calls GUEST TEXT_FILE
 *
 * Checks what the functions for machines and programs answer, above all when they are misused. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "host.h"

static const char *guest, *text_file;

static rvsimt_machine *quiet_machine(const char *const *options)
{
    return create((rvsimt_config){.options = options, .message = ignore_message});
}

static void refuse_handle(rvsimt_machine *handle)
{
    FAILS(load(handle, WORDS(guest)), HANDLE, "not a machine");
    FAILS(rvsimt_run(handle, 1, NULL), HANDLE, "not a machine");
    FAILS(rvsimt_finish(handle, NULL), HANDLE, "not a machine");
    FAILS(rvsimt_destroy(handle), HANDLE, "not a machine");
    CHECK(rvsimt_interrupt(handle, SIGINT) == RVSIMT_ERROR_HANDLE);
}

static void bad_handles(void)
{
    rvsimt_machine *destroyed = quiet_machine(NULL);
    OK(rvsimt_destroy(destroyed));
    rvsimt_machine *successor = quiet_machine(NULL);
    refuse_handle(NULL);
    refuse_handle(destroyed);
    refuse_handle((rvsimt_machine *)&guest);
    refuse_handle((rvsimt_machine *)((char *)successor + 1));
    refuse_handle((rvsimt_machine *)((char *)successor + 2));
    OK(rvsimt_destroy(successor));
}

static void *destroy_in_vain(void *machine)
{
    CHECK(!*rvsimt_error_message());
    FAILS(rvsimt_destroy(machine), BUSY, "one call at a time");
    return NULL;
}

static void call_while_busy(void *context, const char *text)
{
    rvsimt_machine **machine = context;
    CHECK(strstr(text, "statistics") == text);
    FAILS(rvsimt_run(*machine, 1, NULL), BUSY, "callback");
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, destroy_in_vain, *machine) == 0);
    pthread_join(thread, NULL);
    *machine = NULL;
}

static void busy_handles(void)
{
    rvsimt_machine *machine = create((rvsimt_config){
        .options = WORDS("--stats"), .message = call_while_busy, .context = &machine});
    OK(load(machine, WORDS(guest)));
    CHECK(run_to_end(machine) == 7 && !machine);
}

static rvsimt_status try_options(const char *const *options)
{
    rvsimt_machine *machine;
    rvsimt_config config = {.size = sizeof config, .options = options};
    rvsimt_status status = rvsimt_create(&config, &machine);
    CHECK(!machine == (status != RVSIMT_OK));
    if (machine) {
        status = load(machine, WORDS(guest));
        OK(rvsimt_destroy(machine));
    }
    return status;
}

static void options(void)
{
    OK(try_options(WORDS("-j2", "-j", "2", "--lanes", "4", "--quantum=9", "--")));
    FAILS(try_options(WORDS("--lanes=65")), OPTION, "1 to 64");
    FAILS(try_options(WORDS("--lanes")), OPTION, "needs a value");
    FAILS(try_options(WORDS("--check=1")), OPTION, "unknown option");
    FAILS(try_options(WORDS("-x")), OPTION, "unknown option");
    FAILS(try_options(WORDS("stray")), OPTION, "not an option");
    FAILS(try_options(WORDS("--help")), OPTION, "no machine");
    FAILS(try_options(WORDS("--reconverge=none")), OPTION, "depth-pc");
    FAILS(try_options(WORDS("--gdb=nowhere")), OPTION, "PORT");
    FAILS(try_options(WORDS("--trace=missing/trace")), FILE, "cannot write");
    FAILS(try_options(WORDS("--sandbox=missing")), FILE, "--sandbox");

    size_t count;
    const char *answer;
    OK(rvsimt_scan_options(WORDS("--stats", "-j", "2", "--", "-x"), &count, &answer));
    CHECK(count == 4 && !answer);
    OK(rvsimt_scan_options(WORDS("--version", "-"), &count, &answer));
    CHECK(count == 1 && strstr(answer, rvsimt_version()));
    FAILS(rvsimt_scan_options(NULL, &count, &answer), ARGUMENT, "words");
    CHECK(optind == 1);
}

static void structures_of_other_sizes(void)
{
    rvsimt_machine *machine;
    FAILS(rvsimt_create(NULL, NULL), ARGUMENT, "machine");
    FAILS(rvsimt_create(&(rvsimt_config){0}, &machine), ARGUMENT, "sizeof(rvsimt_config)");
    struct {
        rvsimt_config known;
        uint64_t later;
    } newer = {{.size = sizeof newer}, 1};
    FAILS(rvsimt_create(&newer.known, &machine), ARGUMENT, "newer rvsimt");
    newer.later = 0;
    OK(rvsimt_create(&newer.known, &machine));

    OK(load(machine, WORDS(guest)));
    FAILS(rvsimt_run(machine, 1, &(rvsimt_stop){0}), ARGUMENT, "sizeof(rvsimt_stop)");
    rvsimt_stop older = {.size = offsetof(rvsimt_stop, message), .pc = 99};
    OK(rvsimt_run(machine, RVSIMT_UNLIMITED, &older));
    CHECK(older.size == offsetof(rvsimt_stop, message) && !older.message && older.pc == 99);
    CHECK(older.state == RVSIMT_EXITED && older.exit_status == 7);
    OK(rvsimt_destroy(machine));
}

static void bad_files_and_states(void)
{
    rvsimt_machine *machine;
    OK(rvsimt_create(NULL, &machine));
    FAILS(rvsimt_load_program(machine, NULL, NULL, NULL), ARGUMENT, "NULL");
    FAILS(load(machine, WORDS(NULL)), ARGUMENT, "path");
    FAILS(load(machine, WORDS("missing")), FILE, "no such file");
    FAILS(load(machine, WORDS(".")), FILE, "folder");
    FAILS(load(machine, WORDS(text_file)), PROGRAM, "not a");
    FAILS(load(machine, WORDS("/proc/self/exe")), PROGRAM, "not for RISC-V");
    FAILS(rvsimt_run(machine, 1, NULL), STATE, "nothing to run");

    OK(load(machine, WORDS(guest)));
    FAILS(load(machine, WORDS(guest)), STATE, "create another");
    CHECK(run(machine, 0).state == RVSIMT_RUNNING);
    CHECK(run(machine, RVSIMT_UNLIMITED).exit_status == 7);
    CHECK(run(machine, RVSIMT_UNLIMITED).state == RVSIMT_EXITED);
    OK(rvsimt_finish(machine, NULL));
    FAILS(rvsimt_finish(machine, NULL), STATE, "finished");
    FAILS(rvsimt_run(machine, 1, NULL), STATE, "finished");
    OK(rvsimt_destroy(machine));
}

static void a_fault(void)
{
    rvsimt_machine *machine = quiet_machine(NULL);
    OK(load(machine, WORDS(guest, "fault")));
    rvsimt_stop stop = run(machine, RVSIMT_UNLIMITED);
    CHECK(stop.state == RVSIMT_FAULTED && stop.exit_status == 128 + SIGSEGV);
    CHECK(stop.warp == 1 && stop.lanes == 1 << 5 && stop.address == 24 && stop.pc);
    CHECK(strstr(stop.message, "guest.c"));
    CHECK(run_to_end(machine) == 128 + SIGSEGV);
}

static void limits(void)
{
    rvsimt_machine *machine = quiet_machine(WORDS("--max-insns=1000"));
    OK(load(machine, WORDS(guest, "count")));
    CHECK(run(machine, 999).state == RVSIMT_RUNNING);
    rvsimt_stop stop = run(machine, 1);
    CHECK(stop.state == RVSIMT_STUCK && strstr(stop.message, "--max-insns"));
    CHECK(run_to_end(machine) == 124);

    machine = quiet_machine(NULL);
    OK(load(machine, WORDS(guest)));
    CHECK(rvsimt_interrupt(machine, 0) == RVSIMT_ERROR_ARGUMENT);
    OK(rvsimt_interrupt(machine, SIGTERM));
    CHECK(run(machine, RVSIMT_UNLIMITED).state == RVSIMT_INTERRUPTED);
    CHECK(run_to_end(machine) == 128 + SIGTERM);
}

static void a_full_disk(void)
{
    rvsimt_machine *machine = quiet_machine(WORDS("--trace=/dev/full"));
    OK(load(machine, WORDS(guest, "count")));
    FAILS(rvsimt_run(machine, RVSIMT_UNLIMITED, NULL), FILE, "No space left");
    int status;
    FAILS(rvsimt_finish(machine, &status), FILE, "No space left");
    CHECK(status == 125);
    OK(rvsimt_destroy(machine));
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    guest = argv[1];
    text_file = argv[2];
    bad_handles();
    busy_handles();
    options();
    structures_of_other_sizes();
    bad_files_and_states();
    a_fault();
    limits();
    a_full_disk();
    return 0;
}
