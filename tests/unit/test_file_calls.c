/* Calls on files and clocks. Flags and offsets are those of RISC-V Linux's headers. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/host_fixture.h"

enum { READ_ONLY = 0, WRITE_ONLY = 01, READ_WRITE = 02, CREATE = 0100, EXCLUSIVE = 0200 };
enum { TRUNCATE = 01000, APPEND = 02000, DIRECTORY = 0200000, NO_FOLLOW = 0400000 };
enum { STAT_MODE = 16, STAT_SIZE = 48, STAT_MODIFIED = 88, STAT_END = 128 };

static Fixture *start(unsigned xlen)
{
    return fixture_new(xlen, -1, -1, -1);
}

static int64_t guest_open(Fixture *guest, const char *path, int flags)
{
    return CALL(guest, OPENAT, AT_FDCWD, fixture_string(guest, path), flags, 0600);
}

static int64_t guest_number(const Fixture *guest, GuestAddr address, size_t size)
{
    int64_t number = 0;
    CU_ASSERT(memory_read(guest->memory, address, &number, size));
    return number;
}

static void files_can_be_written_sought_and_read(void)
{
    for (unsigned xlen = 32; xlen <= 64; xlen += 32) {
        g_autoptr(Fixture) guest = start(xlen);
        CHECK_EQUAL(guest_open(guest, "file", READ_WRITE | CREATE | TRUNCATE), 3);
        CHECK_EQUAL(CALL(guest, WRITE, 3, fixture_string(guest, "lockstep"), 8), 8);
        CHECK_EQUAL(CALL(guest, LSEEK, 3, -4, SEEK_END), 4);
        CHECK_EQUAL(CALL(guest, READ, 3, BUFFER, 100), 4);
        CHECK_STRING((const char *)guest->memory->flat + BUFFER, "step");
        CHECK_EQUAL(CALL(guest, IOCTL, 3, 0x5401, BUFFER), -ENOTTY);
        CHECK_EQUAL(CALL(guest, CLOSE, 3), 0);
        CHECK_EQUAL(CALL(guest, CLOSE, 3), -EBADF);

        CHECK_EQUAL(guest_open(guest, "file", WRITE_ONLY | CREATE | EXCLUSIVE), -EEXIST);
        CHECK_EQUAL(guest_open(guest, "file", DIRECTORY), -ENOTDIR);
        CHECK_EQUAL(guest_open(guest, "file", WRITE_ONLY | APPEND), 3);
        CHECK_EQUAL(CALL(guest, WRITE, 3, fixture_string(guest, "!"), 1), 1);
        CHECK_FILE("file", "lockstep!");
    }
}

static void a_position_beyond_a_long_overflows_on_rv32(void)
{
    g_autoptr(Fixture) guest = start(32);
    int64_t fd = guest_open(guest, "far", WRITE_ONLY | CREATE);
    CHECK_EQUAL(CALL(guest, LSEEK, fd, INT32_MAX, SEEK_SET), INT32_MAX);
    CHECK_EQUAL(CALL(guest, LSEEK, fd, 1, SEEK_CUR), -EOVERFLOW);
}

static void large_transfers_are_complete(void)
{
    enum { SIZE = 300001 };
    g_autoptr(Fixture) guest = start(64);
    CHECK_EQUAL(CALL(guest, GETRANDOM, BUFFER, SIZE, 0), SIZE);
    CU_ASSERT(guest_number(guest, BUFFER + SIZE - 8, 8) != 0);
    int64_t fd = guest_open(guest, "large", READ_WRITE | CREATE);
    CHECK_EQUAL(CALL(guest, WRITE, fd, BUFFER, SIZE), SIZE);
    CALL(guest, LSEEK, fd, 0, SEEK_SET);
    CHECK_EQUAL(CALL(guest, READ, fd, BUFFER + SIZE, 2 * SIZE), SIZE);
    const uint8_t *buffer = guest->memory->flat + BUFFER;
    CHECK_EQUAL(memcmp(buffer, buffer + SIZE, SIZE), 0);
}

static void buffers_may_lie_in_an_interleaved_stack(void)
{
    write_file("in", "across several words", -1);
    g_autoptr(Fixture) guest = fixture_new(32, open("in", O_RDONLY), create_file("out"), -1);
    Stacks *stacks = &guest->memory->stacks;
    *stacks = (Stacks){.base = memory_stacks_start(guest->memory),
                       .size = 64,
                       .stride = 128,
                       .warps = 1,
                       .lanes = 4,
                       .word_size = 4,
                       .row_size = 16};
    CU_ASSERT_FATAL(memory_make_stacks(guest->memory));
    GuestAddr buffer = stacks_bottom(stacks, 0, 2) + 3;
    CHECK_EQUAL(CALL(guest, READ, 0, buffer, 40), 20);
    CHECK_EQUAL(CALL(guest, WRITE, 1, buffer, 20), 20);
    CHECK_FILE("out", "across several words");
}

static void status_has_the_rv64_layout(void)
{
    g_autoptr(Fixture) guest = start(32);
    write_file("five", "12345", -1);
    CHECK_EQUAL(utimensat(AT_FDCWD, "five", (struct timespec[]){{1, 0}, {1234567, 0}}, 0), 0);
    int64_t fd = guest_open(guest, "five", READ_ONLY);
    GuestAddr status = HEAP_START - STAT_END;
    CHECK_EQUAL(CALL(guest, FSTAT, fd, status + 1), -EFAULT);
    CHECK_EQUAL(CALL(guest, FSTAT, fd, status), 0);
    CU_ASSERT(S_ISREG(guest_number(guest, status + STAT_MODE, 4)));
    CHECK_EQUAL(guest_number(guest, status + STAT_SIZE, 8), 5);
    CHECK_EQUAL(guest_number(guest, status + STAT_MODIFIED, 8), 1234567);
    CHECK_EQUAL(CALL(guest, NEWFSTATAT, fd, fixture_string(guest, ""), BUFFER, AT_EMPTY_PATH), 0);
    CHECK_EQUAL(guest_number(guest, BUFFER + STAT_SIZE, 8), 5);
}

static void entries_can_be_made_renamed_and_removed(void)
{
    g_autoptr(Fixture) guest = start(32);
    GuestAddr nest = fixture_string(guest, "nest"), egg = fixture_string(guest, "egg");
    write_file("egg", "yolk", -1);
    CHECK_EQUAL(CALL(guest, MKDIRAT, AT_FDCWD, nest, 0700), 0);
    int64_t folder = guest_open(guest, "nest/", DIRECTORY);
    CHECK_EQUAL(CALL(guest, RENAMEAT2, AT_FDCWD, egg, folder, egg, 0), 0);
    CHECK_FILE("nest/egg", "yolk");
    CHECK_EQUAL(CALL(guest, NEWFSTATAT, AT_FDCWD, egg, BUFFER, 0), -ENOENT);
    CHECK_EQUAL(CALL(guest, UNLINKAT, folder, egg, 0), 0);
    CHECK_EQUAL(CALL(guest, UNLINKAT, AT_FDCWD, nest, AT_REMOVEDIR), 0);
    CU_ASSERT_FALSE(g_file_test("nest", G_FILE_TEST_EXISTS));
}

static void bad_pointers_and_numbers_are_errors(void)
{
    write_file("in", "kept", -1);
    g_autoptr(Fixture) guest = fixture_new(64, open("in", O_RDONLY), -1, -1);
    g_autofree char *long_name = g_strnfill(5000, 'n');
    CHECK_EQUAL(CALL(guest, READ, 0, BAD_ADDRESS, 4), -EFAULT);
    CHECK_EQUAL(CALL(guest, READ, 0, BUFFER, UINT64_MAX), -EFAULT);
    CHECK_EQUAL(CALL(guest, READ, 0, BUFFER, UINT32_MAX), 4);
    CHECK_EQUAL(CALL(guest, WRITE, 1, UINT64_MAX, UINT64_MAX), -EFAULT);
    CHECK_EQUAL(CALL(guest, OPENAT, AT_FDCWD, BAD_ADDRESS, 0), -EFAULT);
    CHECK_EQUAL(guest_open(guest, long_name, READ_ONLY), -ENAMETOOLONG);
    CHECK_EQUAL(guest_open(guest, "", READ_ONLY), -ENOENT);
    CHECK_EQUAL(CALL(guest, CLOCK_GETTIME, CLOCK_REALTIME, BAD_ADDRESS), -EFAULT);
    CHECK_EQUAL(CALL(guest, NANOSLEEP, BAD_ADDRESS), -EFAULT);
    CHECK_EQUAL(CALL(guest, GETRANDOM, BAD_ADDRESS, 1, 0), -EFAULT);
    CHECK_EQUAL(CALL(guest, PUTC, -1, 'x'), -EBADF);
    CHECK_EQUAL(CALL(guest, READ, INT32_MAX, BUFFER, 1), -EBADF);
    CHECK_EQUAL(fixture_call(guest, MAIN_THREAD, (Syscall){.number = 0x7fff}), -ENOSYS);
}

static void the_emulators_descriptors_are_out_of_reach(void)
{
    g_autoptr(Fixture) guest = start(32);
    int own = create_file("own");
    CHECK_EQUAL(write(own, "trace", 5), 5);
    g_autofree char *magic = g_strdup_printf("/proc/self/fd/%d", own);
    g_autofree char *alias = g_strdup_printf("/dev/fd/%d", own);
    g_autofree char *detour = g_strdup_printf("/dev/./fd//%d", own);
    CHECK_EQUAL(symlink(magic, "link") | symlink("link", "chain"), 0);

    CHECK_EQUAL(CALL(guest, WRITE, own, BUFFER, 1), -EBADF);
    CHECK_EQUAL(CALL(guest, CLOSE, own), -EBADF);
    CHECK_EQUAL(CALL(guest, OPENAT, own, fixture_string(guest, "x"), 0), -EBADF);
    CHECK_EQUAL(guest_open(guest, alias, WRITE_ONLY | TRUNCATE), -ENOENT);
    CHECK_EQUAL(guest_open(guest, magic, WRITE_ONLY | TRUNCATE), -EACCES);
    CHECK_EQUAL(guest_open(guest, detour, WRITE_ONLY | TRUNCATE), -EACCES);
    CHECK_EQUAL(guest_open(guest, "chain", WRITE_ONLY | TRUNCATE), -EACCES);
    CHECK_EQUAL(guest_open(guest, "/proc/self/cwd/own", WRITE_ONLY | TRUNCATE), -EACCES);
    CHECK_EQUAL(guest_open(guest, "/proc/self/mem", READ_ONLY), -EACCES);
    CHECK_EQUAL(CALL(guest, UNLINKAT, AT_FDCWD, fixture_string(guest, "link"), 0), 0);
    CHECK_FILE("own", "trace");
    close(own);
}

static void ordinary_links_are_followed(void)
{
    g_autoptr(Fixture) guest = start(32);
    CHECK_EQUAL(mkdir("real", 0700) | symlink("real", "door") | symlink("../new", "real/up") |
                    symlink("loop", "loop"),
                0);
    CHECK_EQUAL(guest_open(guest, "door/up", WRITE_ONLY | CREATE), 3);
    CHECK_FILE("new", "");
    CHECK_EQUAL(guest_open(guest, "door/up", NO_FOLLOW), -ELOOP);
    CHECK_EQUAL(guest_open(guest, "loop", READ_ONLY), -ELOOP);
}

static void standard_names_mean_the_guests_own_streams(void)
{
    write_file("in", "i", -1);
    g_autoptr(Fixture) guest =
        fixture_new(32, open("in", O_RDONLY), create_file("out"), create_file("err"));
    CALL(guest, PUTC, 1, '>');
    CHECK_EQUAL(CALL(guest, READ, guest_open(guest, "/dev/stdin", READ_ONLY), BUFFER, 9), 1);
    CALL(guest, WRITE, guest_open(guest, "/dev/stdout", WRITE_ONLY | TRUNCATE), BUFFER, 1);
    CALL(guest, WRITE, guest_open(guest, "/dev/stderr", WRITE_ONLY), BUFFER, 1);
    CHECK_FILE("out", ">i");
    CHECK_FILE("err", "i");
}

static void a_file_can_take_the_place_of_stdout(void)
{
    g_autoptr(Fixture) guest = fixture_new(32, -1, create_file("out"), -1);
    CALL(guest, PUTC, 1, 'a');
    CHECK_EQUAL(CALL(guest, CLOSE, 1), 0);
    CHECK_EQUAL(guest_open(guest, "log", WRITE_ONLY | CREATE), 1);
    CALL(guest, PUTC, 1, 'b');
    CHECK_FILE("out", "a");
    CHECK_FILE("log", "b");
    CU_ASSERT(fcntl(guest->config.stdio[1], F_GETFD) >= 0);
}

static void running_out_of_descriptors_truncates_nothing(void)
{
    g_autoptr(Fixture) guest = start(32);
    write_file("precious", "data", -1);
    while (guest_open(guest, "precious", READ_ONLY) >= 0)
        continue;
    CHECK_EQUAL(guest_open(guest, "precious", WRITE_ONLY | TRUNCATE), -EMFILE);
    CHECK_FILE("precious", "data");
}

static void sleeping_advances_the_clock(void)
{
    g_autoptr(Fixture) guest = start(32);
    memory_write(guest->memory, BUFFER, (int64_t[]){0, 3000000}, 16);
    int64_t before = g_get_monotonic_time();
    CHECK_EQUAL(CALL(guest, NANOSLEEP, BUFFER), 0);
    CHECK_EQUAL(CALL(guest, CLOCK_GETTIME, CLOCK_MONOTONIC, BUFFER), 0);
    int64_t now =
        guest_number(guest, BUFFER, 8) * 1000000 + guest_number(guest, BUFFER + 8, 8) / 1000;
    CU_ASSERT(before + 3000 <= now && now <= g_get_monotonic_time());

    memory_write(guest->memory, BUFFER, (int64_t[]){0, 1000000000}, 16);
    CHECK_EQUAL(CALL(guest, NANOSLEEP, BUFFER), -EINVAL);
    CHECK_EQUAL(CALL(guest, CLOCK_GETTIME, 99, BUFFER), -EINVAL);
}

static int64_t thread_time(Fixture *guest, pid_t caller, clockid_t clock)
{
    Syscall call = {RVSIMT_SYS_CLOCK_GETTIME, {(uint64_t)clock, BUFFER}};
    return host_thread_syscall(guest->host, caller, &call, &(Attempt){0})
               ?: guest_number(guest, BUFFER, 8) * 1000000000 + guest_number(guest, BUFFER + 8, 8);
}

/* As pthread_getcpuclockid makes it. */
static clockid_t clock_of_thread(pid_t id)
{
    return ~id * 8 + 6;
}

static void only_running_threads_use_time(void)
{
    enum { WORK = 2000000 };
    g_autoptr(Fixture) guest = start(64);
    pid_t first = getpid(), second = first + 1;
    host_note_thread(guest->host, second, ACTIVITY_RUNNING, 0);
    host_note_thread(guest->host, first, ACTIVITY_WAITING, 0);
    int64_t idle = thread_time(guest, second, clock_of_thread(first)), busy;
    do
        busy = thread_time(guest, second, CLOCK_THREAD_CPUTIME_ID);
    while (busy >= 0 && busy < WORK);
    CU_ASSERT(idle > 0 && busy >= WORK);
    CHECK_EQUAL(thread_time(guest, second, clock_of_thread(first)), idle);
    CU_ASSERT(idle + busy <= thread_time(guest, second, CLOCK_PROCESS_CPUTIME_ID));
    host_note_thread(guest->host, second, ACTIVITY_ENDED, 0);
    CHECK_EQUAL(thread_time(guest, first, clock_of_thread(second)), -EINVAL);
}

static void reading_the_wrong_end_of_a_pipe_fails_at_once(void)
{
    int ends[2];
    CU_ASSERT_FATAL(pipe(ends) == 0);
    g_autoptr(Fixture) guest = fixture_new(32, ends[0], ends[1], -1);
    CHECK_EQUAL(CALL(guest, READ, 1, BUFFER, 1), -EBADF);
}

static void an_interrupt_ends_every_wait(void)
{
    int ends[2];
    CU_ASSERT_FATAL(pipe(ends) == 0 && mkfifo("fifo", 0600) == 0);
    g_autoptr(Fixture) guest = fixture_new(32, ends[0], ends[1], -1);
    fixture_interrupt_soon(guest);
    CHECK_EQUAL(CALL(guest, READ, 0, BUFFER, 1), -EINTR);
    fixture_interrupt_soon(guest);
    CHECK_EQUAL(guest_open(guest, "fifo", READ_ONLY), -EINTR);
    memory_write(guest->memory, BUFFER, (int64_t[]){1000, 0}, 16);
    fixture_interrupt_soon(guest);
    CHECK_EQUAL(CALL(guest, NANOSLEEP, BUFFER, BUFFER + 16), -EINTR);
    CU_ASSERT(guest_number(guest, BUFFER + 16, 8) > 900);
    fixture_interrupt_soon(guest);
    CU_ASSERT(CALL(guest, WRITE, 1, BUFFER, 3 << 20) < 3 << 20);
}

const CU_TestInfo unit_tests[] = {
    TEST(files_can_be_written_sought_and_read),
    TEST(a_position_beyond_a_long_overflows_on_rv32),
    TEST(large_transfers_are_complete),
    TEST(buffers_may_lie_in_an_interleaved_stack),
    TEST(status_has_the_rv64_layout),
    TEST(entries_can_be_made_renamed_and_removed),
    TEST(bad_pointers_and_numbers_are_errors),
    TEST(the_emulators_descriptors_are_out_of_reach),
    TEST(ordinary_links_are_followed),
    TEST(standard_names_mean_the_guests_own_streams),
    TEST(a_file_can_take_the_place_of_stdout),
    TEST(running_out_of_descriptors_truncates_nothing),
    TEST(sleeping_advances_the_clock),
    TEST(reading_the_wrong_end_of_a_pipe_fails_at_once),
    TEST(an_interrupt_ends_every_wait),
    TEST(only_running_threads_use_time),
    CU_TEST_INFO_NULL,
};
