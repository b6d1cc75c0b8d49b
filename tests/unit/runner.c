#include "tests/unit/runner.h"

#include <CUnit/Basic.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 }; /* as Meson understands it */

G_GNUC_PRINTF(4, 5)
static void report(bool passed, const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = passed ? NULL : g_strdup_vprintf(format, args);
    va_end(args);
    CU_assertImplementation(passed, (unsigned)line, passed ? "" : message, file, "", CU_FALSE);
}

void check_equal(int64_t actual, int64_t expected, const char *what, const char *file, int line)
{
    report(actual == expected, file, line,
           "%s is %" PRId64 " (%#" PRIx64 "), not %" PRId64 " (%#" PRIx64 ")", what, actual, actual,
           expected, expected);
}

static const char *or_null(const char *text)
{
    return text ? text : "(null)";
}

void check_string(const char *actual, const char *expected, const char *what, const char *file,
                  int line)
{
    report(g_strcmp0(actual, expected) == 0, file, line, "%s is \"%s\", not \"%s\"", what,
           or_null(actual), or_null(expected));
}

void check_contains(const char *text, const char *part, const char *what, const char *file,
                    int line)
{
    report(text && strstr(text, part), file, line, "%s is \"%s\", which lacks \"%s\"", what,
           or_null(text), part);
}

bool has_optional_command(const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    if (path)
        return true;
    const char *ci = g_getenv("CI");
    if (ci && *ci) {
        printf("%s is not installed, and in CI nothing may be skipped\n", name);
        exit(EXIT_FAILURE);
    }
    printf("skipped, as %s is not installed\n", name);
    return false;
}

void require_command(const char *name)
{
    if (!has_optional_command(name))
        exit(EXIT_SKIPPED);
}

void write_file(const char *path, const void *bytes, gssize size)
{
    size_t count = size < 0 ? strlen(bytes) : (size_t)size;
    remove(path); /* ext4 flushes a file that is overwritten, which is slow */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
        g_error("cannot write %s", path);
}

char *read_file(const char *path, size_t *size)
{
    g_autoptr(GError) error = NULL;
    char *bytes;
    if (!g_file_get_contents(path, &bytes, size, &error))
        g_error("%s", error->message);
    return bytes;
}

static char *scratch_folder;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_free(scratch_folder);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN); /* as the command does */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    scratch_folder = g_dir_make_tmp("rvsimt-unit-XXXXXX", NULL);
    if (!scratch_folder || chdir(scratch_folder) != 0 || CU_initialize_registry() != CUE_SUCCESS)
        g_error("cannot set up the tests");
    atexit(remove_scratch_folder);

    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    for (const CU_TestInfo *test = unit_tests; test->pName; test++) {
        if (argc == 1 || g_strv_contains((const char *const *)argv + 1, test->pName))
            CU_add_test(suite, test->pName, test->pTestFunc);
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_asserts() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
