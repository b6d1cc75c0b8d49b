#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/host_fixture.h"

static Fixture *start_with_files(void)
{
    return fixture_new(32, -1, create_file("out"), create_file("err"));
}

static void put(Fixture *guest, ThreadId thread, int fd, const char *text)
{
    for (; *text; text++)
        CHECK_EQUAL(CALL_AS(guest, thread, PUTC, fd, *text), 0);
}

static void write_text(Fixture *guest, ThreadId thread, int fd, const char *text)
{
    CHECK_EQUAL(CALL_AS(guest, thread, WRITE, fd, fixture_string(guest, text), strlen(text)),
                strlen(text));
}

static void lines_of_threads_in_lockstep_do_not_mix(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    const char *const lines[] = {"zero\n", "one!\n", "last\n"};
    const ThreadId threads[] = {0, 1, UINT32_MAX};
    for (int column = 0; column < 5; column++) {
        for (int lane = 0; lane < 3; lane++)
            CALL_AS(guest, threads[lane], PUTC, 1, lines[lane][column]);
    }
    host_flush(guest->host);
    CHECK_FILE("out", "zero\none!\nlast\n");
}

static void a_kernel_write_holds_back_its_unfinished_line(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    put(guest, 5, 1, "a");
    write_text(guest, 5, 1, "b\nc\nd");
    write_text(guest, 6, 1, "other\n");
    CHECK_EQUAL(CALL_AS(guest, 5, FLUSH, 1), 0);
    CHECK_FILE("out", "ab\nc\nother\n");
    put(guest, 5, 1, "\n");
    host_flush(guest->host);
    CHECK_FILE("out", "ab\nc\nother\nd\n");
}

static void unfinished_lines_appear_unchanged_as_threads_end(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    for (ThreadId thread = 9; thread >= 0; thread--)
        CALL_AS(guest, thread, PUTC, 1, '0' + thread);
    put(guest, 4, 2, "error");
    host_threads_ended(guest->host, 3, 2);
    host_flush(guest->host);
    CHECK_FILE("out", "34");
    CHECK_FILE("err", "error");
    host_flush_all(guest->host);
    CHECK_FILE("out", "3401256789");
}

static void every_byte_value_passes_through(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    for (int byte = 0; byte < 256; byte++)
        CALL_AS(guest, 0, PUTC, 1, byte);
    host_flush_all(guest->host);
    size_t size;
    g_autofree char *bytes = read_file("out", &size);
    CHECK_EQUAL(size, 256);
    for (size_t index = 0; index < size; index++)
        CHECK_EQUAL((uint8_t)bytes[index], index);
}

static void an_endless_line_is_not_held_for_ever(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    for (int round = 0; round < 4; round++)
        CHECK_EQUAL(CALL_AS(guest, 0, WRITE, 1, BUFFER, 1 << 20), 1 << 20);
    struct stat status;
    CU_ASSERT(stat("out", &status) == 0 && status.st_size >= 3 << 20);
}

static void putc_is_buffered_until_something_could_notice(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    put(guest, MAIN_THREAD, 1, "a\n");
    CHECK_FILE("out", "");
    write_text(guest, MAIN_THREAD, 1, "b");
    CHECK_FILE("out", "a\nb");
    put(guest, MAIN_THREAD, 1, "c");
    CHECK_EQUAL(CALL(guest, READ, 0, BUFFER, 1), 0);
    CHECK_FILE("out", "a\nbc");
    put(guest, MAIN_THREAD, 1, "d");
    CHECK_EQUAL(CALL(guest, NANOSLEEP, BUFFER), 0);
    CHECK_FILE("out", "a\nbcd");
}

static void buffered_output_shows_under_the_files_own_name(void)
{
    enum { STAT_SIZE = 48, APPEND_ONLY = 02001 };
    g_autoptr(Fixture) guest = start_with_files();
    GuestAddr name = fixture_string(guest, "out");
    int64_t again = CALL(guest, OPENAT, AT_FDCWD, name, APPEND_ONLY), size = 0;
    put(guest, MAIN_THREAD, 1, "ab");
    CHECK_EQUAL(CALL(guest, NEWFSTATAT, AT_FDCWD, name, BUFFER, 0), 0);
    memory_read(guest->memory, BUFFER + STAT_SIZE, &size, sizeof size);
    CHECK_EQUAL(size, 2);
    put(guest, MAIN_THREAD, 1, "c");
    write_text(guest, MAIN_THREAD, (int)again, "d");
    CHECK_FILE("out", "abcd");
}

static void the_two_streams_keep_their_order(void)
{
    int both = create_file("both");
    g_autoptr(Fixture) guest = fixture_new(32, -1, both, dup(both));
    put(guest, MAIN_THREAD, 1, "1 ");
    put(guest, MAIN_THREAD, 2, "2 ");
    put(guest, 7, 1, "3\n");
    put(guest, 7, 2, "4\n");
    CHECK_FILE("both", "1 2 3\n4\n");
}

static void a_terminal_gets_each_line_at_once(void)
{
    int screen, terminal;
    CU_ASSERT_FATAL(openpty(&screen, &terminal, NULL, NULL, NULL) == 0);
    g_autoptr(Fixture) guest = fixture_new(32, -1, terminal, -1);
    CHECK_EQUAL(CALL(guest, IOCTL, 1, 0x5401, BUFFER), 0);
    put(guest, MAIN_THREAD, 1, "hi\nopen");
    char shown[3] = "";
    CHECK_EQUAL(read(screen, shown, 2), 2);
    CHECK_STRING(shown, "hi");
    CU_ASSERT_FALSE(host_mid_line(guest->host));
    host_flush(guest->host);
    CU_ASSERT(host_mid_line(guest->host));
    close(screen);
}

static void an_open_line_matters_on_stderr_but_not_in_a_file(void)
{
    g_autoptr(Fixture) guest = start_with_files();
    write_text(guest, MAIN_THREAD, 1, "open");
    CU_ASSERT_FALSE(host_mid_line(guest->host));
    write_text(guest, MAIN_THREAD, 2, "open");
    CU_ASSERT(host_mid_line(guest->host));
    write_text(guest, MAIN_THREAD, 2, "\n");
    CU_ASSERT_FALSE(host_mid_line(guest->host));
}

static void check_lost_output(int fd, int error_number)
{
    g_autoptr(Fixture) guest = fixture_new(32, -1, fd, -1);
    g_autoptr(GError) error = NULL;
    put(guest, MAIN_THREAD, 1, "lost\n");
    CU_ASSERT(host_check_output(guest->host, NULL));
    host_flush(guest->host);
    CU_ASSERT_FALSE_FATAL(host_check_output(guest->host, &error));
    CHECK_CONTAINS(error->message, g_strerror(error_number));
    CHECK_EQUAL(CALL(guest, WRITE, 1, BUFFER, 1), -error_number);
}

static void a_full_disk_and_a_closed_pipe_are_reported(void)
{
    int ends[2];
    CU_ASSERT_FATAL(pipe(ends) == 0);
    close(ends[0]);
    check_lost_output(ends[1], EPIPE);
    check_lost_output(open("/dev/full", O_WRONLY), ENOSPC);
}

static void an_interrupt_ends_the_wait_for_a_full_pipe_and_loses_nothing(void)
{
    int ends[2];
    CU_ASSERT_FATAL(pipe2(ends, O_NONBLOCK) == 0);
    g_autoptr(Fixture) guest = fixture_new(32, -1, ends[1], -1);
    fixture_interrupt_soon(guest);
    int64_t accepted = CALL(guest, WRITE, 1, BUFFER, 3 << 20), received = 0;
    CU_ASSERT(accepted > 0 && accepted < 3 << 20);

    char bytes[1 << 16];
    for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0; host_flush(guest->host))
        received += count;
    CHECK_EQUAL(received, accepted);
    CU_ASSERT(host_check_output(guest->host, NULL));
    close(ends[0]);
}

const CU_TestInfo unit_tests[] = {
    TEST(lines_of_threads_in_lockstep_do_not_mix),
    TEST(a_kernel_write_holds_back_its_unfinished_line),
    TEST(unfinished_lines_appear_unchanged_as_threads_end),
    TEST(every_byte_value_passes_through),
    TEST(an_endless_line_is_not_held_for_ever),
    TEST(putc_is_buffered_until_something_could_notice),
    TEST(buffered_output_shows_under_the_files_own_name),
    TEST(the_two_streams_keep_their_order),
    TEST(a_terminal_gets_each_line_at_once),
    TEST(an_open_line_matters_on_stderr_but_not_in_a_file),
    TEST(a_full_disk_and_a_closed_pipe_are_reported),
    TEST(an_interrupt_ends_the_wait_for_a_full_pipe_and_loses_nothing),
    CU_TEST_INFO_NULL,
};
