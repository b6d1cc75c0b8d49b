/* What the unit tests share. Each test_*.c is a program of its own: it defines unit_tests, and the
 * runner runs them in a fresh temporary folder. Name tests on the command line to run only those.
 */
#pragma once

#include <CUnit/CUnit.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Ends with CU_TEST_INFO_NULL. */
extern const CU_TestInfo unit_tests[];

// clang-format off
#define TEST(function) {#function, function}
// clang-format on

/* Unlike CUnit's own assertions, these say which values they saw. */
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_STRING(actual, expected) check_string(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_contains(text, part, #text, __FILE__, __LINE__)

void check_equal(int64_t actual, int64_t expected, const char *what, const char *file, int line);
void check_string(const char *actual, const char *expected, const char *what, const char *file,
                  int line);
void check_contains(const char *text, const char *part, const char *what, const char *file,
                    int line);

/* Unless the command is installed, the first says so and the second ends the run as skipped. If CI
 * is set, both end it as failed. */
bool has_optional_command(const char *name);
void require_command(const char *name);

/* These abort if they fail. A size of -1 means up to the NUL; `size` may be NULL for reading. */
void write_file(const char *path, const void *bytes, gssize size);
char *read_file(const char *path, size_t *size);
