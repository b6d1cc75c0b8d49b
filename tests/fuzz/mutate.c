/* Drives a fuzz target without libFuzzer: on seeded mutations of its seeds, as a quick test.
 * `TARGET --write-seeds FOLDER` gives libFuzzer a corpus to start from. */
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

enum { ROUNDS = 1500, MAX_MUTATIONS = 6, MAX_PIECE = 24 };

static guint below(GRand *random, gsize limit)
{
    return limit ? g_rand_int(random) % limit : 0;
}

static void mutate(GRand *random, GString *input, const GPtrArray *seeds)
{
    guint at = below(random, input->len);
    gsize size;
    const char *other = g_bytes_get_data(seeds->pdata[below(random, seeds->len)], &size);
    guint from = below(random, size), length = below(random, MAX_PIECE);
    switch (below(random, 5)) {
    case 0:
        g_string_erase(input, at, MIN(length, input->len - at));
        break;
    case 1:
        g_string_insert_len(input, at, other + from, MIN(length, size - from));
        break;
    case 2:
        g_string_overwrite_len(input, at, other + from, 1);
        break;
    default:
        g_string_overwrite_len(input, at, &(char){(char)g_rand_int(random)}, 1);
    }
}

static int write_seeds(const GPtrArray *seeds, const char *folder)
{
    for (guint i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed%u", folder, i);
        gsize size;
        const char *bytes = g_bytes_get_data(seeds->pdata[i], &size);
        if (!g_file_set_contents(path, bytes, (gssize)size, NULL))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    fuzz_seeds(seeds);
    if (argc == 3 && g_str_equal(argv[1], "--write-seeds"))
        return write_seeds(seeds, argv[2]);

    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(g_getenv("RVSIMT_TEST_SEED") ?: "1"));
    for (guint round = 0; round < ROUNDS; round++) {
        gsize size;
        const char *seed = g_bytes_get_data(seeds->pdata[round % seeds->len], &size);
        g_autoptr(GString) input = g_string_new_len(seed, (gssize)size);
        for (guint count = round < seeds->len ? 0 : 1 + below(random, MAX_MUTATIONS); count;
             count--)
            mutate(random, input, seeds);
        LLVMFuzzerTestOneInput((const uint8_t *)input->str, input->len);
    }
    return EXIT_SUCCESS;
}
