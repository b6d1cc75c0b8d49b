#include <unistd.h>

#include "tests/unit/host_fixture.h"

enum { PAGE = GUEST_PAGE_SIZE, READ_WRITE = ACCESS_READ | ACCESS_WRITE };
enum { SHARED = 0x1, PRIVATE = 0x2, FIXED = 0x10, ANONYMOUS = 0x20, FIXED_NOREPLACE = 0x100000 };

static Fixture *start(unsigned xlen)
{
    return fixture_new(xlen, -1, -1, -1);
}

static int64_t map_at(Fixture *guest, GuestAddr address, uint64_t size, int flags)
{
    return CALL(guest, MMAP, address, size, READ_WRITE, PRIVATE | ANONYMOUS | flags, -1, 0);
}

static int64_t map(Fixture *guest, uint64_t size)
{
    return map_at(guest, 0, size, 0);
}

static bool is_writable(const Fixture *guest, GuestAddr address)
{
    return memory_allows(guest->memory, address, 1, ACCESS_WRITE);
}

static void the_break_grows_and_shrinks_with_the_data_region(void)
{
    g_autoptr(Fixture) guest = start(32);
    CHECK_EQUAL(CALL(guest, BRK, 0), HEAP_START);
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START + PAGE + 1), HEAP_START + PAGE + 1);
    CHECK_EQUAL(memory_region_at(guest->memory, BUFFER)->end, HEAP_START + 2 * PAGE);
    guest->memory->flat[HEAP_START + PAGE] = 1;
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START + 1), HEAP_START + 1);
    CU_ASSERT_FALSE(is_writable(guest, HEAP_START + PAGE));
    CALL(guest, BRK, HEAP_START + 2 * PAGE);
    CHECK_EQUAL(guest->memory->flat[HEAP_START + PAGE], 0);
    CHECK_EQUAL(CALL(guest, BRK, -1), HEAP_START + 2 * PAGE);
}

static void the_break_and_the_mappings_stop_at_each_other(void)
{
    g_autoptr(Fixture) guest = start(32);
    CHECK_EQUAL(map_at(guest, HEAP_START + PAGE, PAGE, FIXED), HEAP_START + PAGE);
    CU_ASSERT_FALSE(is_writable(guest, HEAP_START + 2 * PAGE));
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START + PAGE + 1), HEAP_START);
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START + PAGE), HEAP_START + PAGE);
    CHECK_EQUAL(map_at(guest, HEAP_START, PAGE, FIXED_NOREPLACE), -EEXIST);
}

static void mappings_grow_downwards_and_holes_are_reused_zeroed(void)
{
    for (int bare_metal = 0; bare_metal <= 1; bare_metal++) {
        g_autoptr(Fixture) guest = bare_metal ? fixture_new_bare_metal(32) : start(32);
        GuestAddr end = memory_program_end(guest->memory), hole = end - 2 * PAGE;
        CHECK_EQUAL(map(guest, 2 * PAGE + 1), end - 3 * PAGE);
        guest->memory->flat[hole] = guest->memory->flat[hole - 1] = 7;
        CHECK_EQUAL(CALL(guest, MUNMAP, hole, 1), 0);
        CHECK_EQUAL(is_writable(guest, hole), bare_metal);
        CHECK_EQUAL(map(guest, 2 * PAGE), end - 5 * PAGE);
        CHECK_EQUAL(map(guest, PAGE), hole);
        CHECK_EQUAL(guest->memory->flat[hole], 0);
        CHECK_EQUAL(guest->memory->flat[hole - 1], 7);
    }
}

static void a_fixed_mapping_replaces_only_when_allowed(void)
{
    g_autoptr(Fixture) guest = start(64);
    GuestAddr address = (GuestAddr)map(guest, PAGE);
    guest->memory->flat[address] = 7;
    CHECK_EQUAL(map_at(guest, address - PAGE, 2 * PAGE, FIXED_NOREPLACE), -EEXIST);
    CHECK_EQUAL(guest->memory->flat[address], 7);
    CHECK_EQUAL(map_at(guest, address - PAGE, 2 * PAGE, FIXED), address - PAGE);
    CHECK_EQUAL(guest->memory->flat[address], 0);
}

static void flat_ram_keeps_its_contents_and_permissions(void)
{
    g_autoptr(Fixture) guest = fixture_new_bare_metal(64);
    guest->memory->flat[BUFFER] = 7;
    CHECK_EQUAL(CALL(guest, MUNMAP, BUFFER, PAGE), 0);
    CHECK_EQUAL(CALL(guest, MPROTECT, BUFFER, PAGE, 0), 0);
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START + PAGE), HEAP_START + PAGE);
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START), HEAP_START);
    CHECK_EQUAL(guest->memory->flat[BUFFER], 7);
    CHECK_EQUAL(guest->memory->regions->len, 1);
}

static void protection_changes_only_mapped_pages(void)
{
    g_autoptr(Fixture) guest = start(32);
    CHECK_EQUAL(CALL(guest, MPROTECT, BUFFER, 1, ACCESS_READ), 0);
    CU_ASSERT(!is_writable(guest, BUFFER + PAGE - 1) && is_writable(guest, BUFFER + PAGE));
    CHECK_EQUAL(CALL(guest, MPROTECT, HEAP_START - PAGE, 2 * PAGE, ACCESS_READ), -ENOMEM);
    CU_ASSERT(is_writable(guest, HEAP_START - PAGE));
}

static void the_top_of_memory_is_off_limits_but_for_protecting_the_stack(void)
{
    g_autoptr(Fixture) guest = start(32);
    GuestAddr shared = memory_shared_start(guest->memory);
    GuestAddr stack = memory_main_stack_top(guest->memory) - PAGE;
    memory_map(guest->memory, shared, PAGE, READ_WRITE);
    memory_map(guest->memory, stack, PAGE, READ_WRITE);
    CHECK_EQUAL(CALL(guest, MUNMAP, shared, PAGE), -EINVAL);
    CHECK_EQUAL(CALL(guest, MUNMAP, stack, PAGE), -EINVAL);
    CHECK_EQUAL(CALL(guest, MPROTECT, shared, PAGE, 0), -ENOMEM);
    CHECK_EQUAL(map_at(guest, memory_program_end(guest->memory), PAGE, FIXED), -ENOMEM);
    CHECK_EQUAL(CALL(guest, MPROTECT, stack, PAGE, ACCESS_ALL), 0);
    CU_ASSERT(is_writable(guest, shared) && memory_allows(guest->memory, stack, 1, ACCESS_ALL));
}

static void bad_arguments_are_errors(void)
{
    g_autoptr(Fixture) guest = start(64);
    CHECK_EQUAL(map(guest, 0), -EINVAL);
    CHECK_EQUAL(map(guest, UINT64_MAX), -ENOMEM);
    CHECK_EQUAL(map_at(guest, HEAP_START + 1, PAGE, FIXED), -EINVAL);
    CHECK_EQUAL(map_at(guest, HEAP_START, -PAGE, FIXED), -ENOMEM);
    CHECK_EQUAL(CALL(guest, MMAP, 0, PAGE, ACCESS_WRITE, SHARED, 9, 0), -EBADF);
    CHECK_EQUAL(CALL(guest, MUNMAP, BUFFER + 1, PAGE), -EINVAL);
    CHECK_EQUAL(CALL(guest, MUNMAP, BUFFER, -PAGE), -EINVAL);
    CHECK_EQUAL(CALL(guest, MPROTECT, BUFFER, PAGE, 0x100), -EINVAL);
}

static void a_guest_gets_no_more_than_the_hosts_memory(void)
{
    g_autoptr(Fixture) guest = start(64);
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    uint64_t most = MIN(physical, guest->memory->size) / 3 * 2;
    CHECK_EQUAL(CALL(guest, BRK, HEAP_START + physical + 1), HEAP_START);
    int64_t address = map(guest, most);
    CU_ASSERT(address > 0);
    CHECK_EQUAL(map(guest, most), -ENOMEM);
    CHECK_EQUAL(CALL(guest, MUNMAP, address, most), 0);
    CHECK_EQUAL(map(guest, most), address);
}

static void endless_fragmentation_is_refused_and_can_be_undone(void)
{
    enum { PAGES = 40000 };
    g_autoptr(Fixture) guest = start(32);
    GuestAddr address = (GuestAddr)map(guest, PAGES * PAGE);
    int64_t status = 0;
    for (unsigned page = 1; page < PAGES && status == 0; page += 2)
        status = CALL(guest, MPROTECT, address + page * PAGE, PAGE, ACCESS_READ);
    CHECK_EQUAL(status, -ENOMEM);
    CHECK_EQUAL(CALL(guest, MUNMAP, address, PAGES * PAGE), 0);
    CU_ASSERT(map(guest, PAGE) > 0);
}

/* Linux allows a process 65530 mappings, and the emulator needs some for itself. */
static void scattered_mappings_do_not_use_up_the_hosts(void)
{
    g_autoptr(Fixture) guest = start(32);
    size_t before, after;
    g_free(read_file("/proc/self/maps", &before));
    for (GuestAddr address = HEAP_START; address < HEAP_START + 2000 * PAGE; address += 2 * PAGE) {
        CHECK_EQUAL(map_at(guest, address, PAGE, FIXED), address);
        CHECK_EQUAL(CALL(guest, MUNMAP, address, PAGE), 0);
    }
    g_free(read_file("/proc/self/maps", &after));
    CU_ASSERT(after < before + 10000);
}

const CU_TestInfo unit_tests[] = {
    TEST(the_break_grows_and_shrinks_with_the_data_region),
    TEST(the_break_and_the_mappings_stop_at_each_other),
    TEST(mappings_grow_downwards_and_holes_are_reused_zeroed),
    TEST(a_fixed_mapping_replaces_only_when_allowed),
    TEST(flat_ram_keeps_its_contents_and_permissions),
    TEST(protection_changes_only_mapped_pages),
    TEST(the_top_of_memory_is_off_limits_but_for_protecting_the_stack),
    TEST(bad_arguments_are_errors),
    TEST(a_guest_gets_no_more_than_the_hosts_memory),
    TEST(endless_fragmentation_is_refused_and_can_be_undone),
    TEST(scattered_mappings_do_not_use_up_the_hosts),
    CU_TEST_INFO_NULL,
};
