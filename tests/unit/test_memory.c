#include "emu/memory/memory.h"

#include "tests/unit/runner.h"

enum { READ_WRITE = ACCESS_READ | ACCESS_WRITE, UNMAPPED = -1 };

/* The model: a permission and a value for each byte of a few pages. */
enum { MODEL_BASE = 0x10000, MODEL_SIZE = 5 * GUEST_PAGE_SIZE };

typedef struct {
    int permissions[MODEL_SIZE];
    uint8_t bytes[MODEL_SIZE];
} Model;

static bool model_allows(const Model *model, int start, int end, int access)
{
    for (int at = start; at < end; at++) {
        if (model->permissions[at] == UNMAPPED || (access & ~model->permissions[at]))
            return false;
    }
    return true;
}

static void change_both(Memory *memory, Model *model, int start, int end, int permissions)
{
    if (permissions == UNMAPPED)
        memory_unmap(memory, MODEL_BASE + start, end - start);
    else
        CU_ASSERT(memory_map(memory, MODEL_BASE + start, end - start, permissions));
    for (int at = start; at < end; at++) {
        model->permissions[at] = permissions;
        model->bytes[at] = permissions == UNMAPPED ? 0 : model->bytes[at];
    }
}

static void write_both(Memory *memory, Model *model, int start, int end, uint8_t value)
{
    uint8_t bytes[MODEL_SIZE];
    memset(bytes, value, sizeof bytes);
    bool allowed = model_allows(model, start, end, ACCESS_WRITE);
    CHECK_EQUAL(memory_write(memory, MODEL_BASE + start, bytes, end - start), allowed);
    if (allowed)
        memset(model->bytes + start, value, end - start);
}

/* Each run of equal permissions must be exactly one region, with the model's bytes. */
static bool same_as_model(const Memory *memory, const Model *model)
{
    for (int start = 0, end = 0; start < MODEL_SIZE; start = end) {
        while (end < MODEL_SIZE && model->permissions[end] == model->permissions[start])
            end++;
        const Region *region = memory_region_at(memory, MODEL_BASE + start);
        uint8_t bytes[MODEL_SIZE];
        if (!region ? model->permissions[start] != UNMAPPED
                    : region->start != MODEL_BASE + (GuestAddr)start ||
                          region->end != MODEL_BASE + (GuestAddr)end ||
                          (int)region->permissions != model->permissions[start] ||
                          !memory_peek(memory, region->start, bytes, end - start) ||
                          memcmp(bytes, model->bytes + start, end - start) != 0)
            return false;
    }
    return true;
}

static void random_changes_match_a_byte_by_byte_model(void)
{
    static const int choices[] = {UNMAPPED, 0, ACCESS_READ, READ_WRITE, READ_WRITE, ACCESS_ALL};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Memory) memory = memory_new(32, NULL);
    g_autofree Model *model = g_new0(Model, 1);
    change_both(memory, model, 0, MODEL_SIZE, UNMAPPED);
    for (int round = 0; round < 3000; round++) {
        int start = g_rand_int_range(random, 0, MODEL_SIZE);
        int end = g_rand_int_range(random, start, MODEL_SIZE + 1);
        if (g_rand_boolean(random))
            write_both(memory, model, start, end, (uint8_t)round);
        else
            change_both(memory, model, start, end, choices[round % G_N_ELEMENTS(choices)]);
        CU_ASSERT_FATAL(same_as_model(memory, model));
    }
}

static void ranges_cannot_leave_the_address_space(void)
{
    for (unsigned xlen = 32; xlen <= 64; xlen += 32) {
        g_autoptr(Memory) memory = memory_new(xlen, NULL);
        uint64_t word;
        CU_ASSERT(memory_map(memory, 0, 16, READ_WRITE));
        CU_ASSERT(memory_map(memory, memory->size - 4, 4, READ_WRITE));
        CU_ASSERT_FALSE(memory_map(memory, memory->size - 4, 5, READ_WRITE));
        CU_ASSERT_FALSE(memory_map(memory, 16, UINT64_MAX, READ_WRITE));
        CU_ASSERT_FALSE(memory_read(memory, memory->size - 4, &word, 8));
        CU_ASSERT_FALSE(memory_read(memory, UINT64_MAX - 3, &word, 8));
        CU_ASSERT_FALSE(memory_allows(memory, 0, UINT64_MAX, 0));
    }
}

static void only_lost_permissions_change_the_version(void)
{
    g_autoptr(Memory) memory = memory_new(32, NULL);
    memory_map(memory, 0x1000, 0x1000, ACCESS_READ);
    memory_map(memory, 0x1000, 0x2000, ACCESS_ALL);
    CHECK_EQUAL(memory->version + memory->data_version, 0);
    memory_map(memory, 0x1000, 1, ACCESS_READ | ACCESS_EXECUTE);
    CHECK_EQUAL(memory->version, 0);
    CHECK_EQUAL(memory->data_version, 1);
    memory_unmap(memory, 0x2000, 1);
    CHECK_EQUAL(memory->version, 1);
    CHECK_EQUAL(memory->data_version, 2);
}

static void strings_must_end_within_their_bounds(void)
{
    g_autoptr(Memory) memory = memory_new(32, NULL);
    memory_map(memory, 0x1000, 8, ACCESS_READ);
    CU_ASSERT(memory_poke(memory, 0x1000, "warp\0end", 8));
    g_autofree char *text = memory_read_string(memory, 0x1000, 4);
    CHECK_STRING(text, "warp");
    CU_ASSERT_PTR_NULL(memory_read_string(memory, 0x1000, 3));
    CU_ASSERT_PTR_NULL(memory_read_string(memory, 0x1005, 100));
}

enum { WARPS = 2, LANES = 3, STACK_SIZE = 64, ROW_SIZE = 16 };

static Memory *memory_with_stacks(void)
{
    Memory *memory = memory_new(32, NULL);
    memory->stacks = (Stacks){
        .base = memory_stacks_start(memory) + STACK_GAP,
        .size = STACK_SIZE,
        .stride = STACK_SIZE + STACK_GAP,
        .warps = WARPS,
        .lanes = LANES,
        .word_size = 4,
        .row_size = ROW_SIZE,
    };
    CU_ASSERT(memory_make_stacks(memory));
    return memory;
}

static void stacks_look_linear_and_are_private(void)
{
    g_autoptr(Memory) memory = memory_with_stacks();
    uint8_t pattern[WARPS * LANES][STACK_SIZE - 1], found[STACK_SIZE - 1];
    for (unsigned thread = 0; thread < WARPS * LANES; thread++) {
        for (size_t byte = 0; byte < sizeof found; byte++)
            pattern[thread][byte] = (uint8_t)(41 * thread + byte);
        GuestAddr bottom = stacks_bottom(&memory->stacks, thread / LANES, thread % LANES);
        CU_ASSERT(memory_write(memory, bottom + 1, pattern[thread], sizeof found));
    }
    for (unsigned thread = 0; thread < WARPS * LANES; thread++) {
        GuestAddr bottom = stacks_bottom(&memory->stacks, thread / LANES, thread % LANES);
        CU_ASSERT(memory_read(memory, bottom + 1, found, sizeof found));
        CHECK_EQUAL(memcmp(found, pattern[thread], sizeof found), 0);
    }
}

static void one_word_of_every_lane_forms_a_row(void)
{
    g_autoptr(Memory) memory = memory_with_stacks();
    const char *const words[LANES] = {"aaaa", "bbbb", "cccc"};
    for (unsigned lane = 0; lane < LANES; lane++)
        memory_write(memory, stacks_bottom(&memory->stacks, 1, lane) + 5 * 4, words[lane], 4);
    CHECK_STRING((const char *)stacks_rows(&memory->stacks, 1) + 5 * ROW_SIZE, "aaaabbbbcccc");
}

static void stacks_end_in_gaps_and_hold_no_code(void)
{
    g_autoptr(Memory) memory = memory_with_stacks();
    GuestAddr bottom = stacks_bottom(&memory->stacks, 0, 1);
    CU_ASSERT(memory_allows(memory, bottom, STACK_SIZE, READ_WRITE));
    CU_ASSERT_FALSE(memory_allows(memory, bottom - 1, 1, 0));
    CU_ASSERT_FALSE(memory_allows(memory, bottom, STACK_SIZE + 1, 0));
    CU_ASSERT_FALSE(memory_allows(memory, bottom, 4, ACCESS_EXECUTE));
    CU_ASSERT_FALSE(memory_allows(memory, stacks_bottom(&memory->stacks, WARPS, 0), 1, 0));
}

const CU_TestInfo unit_tests[] = {
    TEST(random_changes_match_a_byte_by_byte_model), TEST(ranges_cannot_leave_the_address_space),
    TEST(only_lost_permissions_change_the_version),  TEST(strings_must_end_within_their_bounds),
    TEST(stacks_look_linear_and_are_private),        TEST(one_word_of_every_lane_forms_a_row),
    TEST(stacks_end_in_gaps_and_hold_no_code),       CU_TEST_INFO_NULL,
};
