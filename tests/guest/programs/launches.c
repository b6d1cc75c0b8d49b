/* What a launch refuses, and what it gives its threads. */
#include "cases.h"

#include <errno.h>
#include <fenv.h>
#include <stdatomic.h>

static atomic_uint threads_run;

KERNEL(count)
{
    threads_run++;
}

static int try_grid(simt_launch_config config)
{
    return simt_launch_grid(count, NULL, &config);
}

static void bad_geometry(void)
{
    assert(simt_launch(count, NULL, 1, 0) == -EINVAL);
    assert(simt_launch(count, NULL, 0, 1) == -EINVAL);
    assert(simt_launch(count, NULL, 1, 1025) == -EINVAL);
    assert(simt_launch(count, NULL, 1 << 22, 1024) == -EINVAL);
    assert(simt_launch_grid(count, NULL, NULL) == -EINVAL);
    assert(try_grid((simt_launch_config){.grid = {1, 1, 1}, .block = {0, 4, 4}}) == -EINVAL);
    assert(try_grid((simt_launch_config){.grid = {1, 1, 1}, .block = {16, 16, 5}}) == -EINVAL);

    /* Products that wrap around to something small, in 32 bits and in 64. */
    assert(try_grid((simt_launch_config){.grid.x = 1, .block = {0x80000001, 2, 1}}) == -EINVAL);
    assert(try_grid((simt_launch_config){.grid = {0x10000, 0x10001, 1}, .block.x = 1}) == -EINVAL);
    assert(try_grid((simt_launch_config){.grid = {1u << 31, 1u << 31, 4}, .block.x = 1}) ==
           -EINVAL);

    assert(threads_run == 0);
    assert(simt_launch(count, NULL, 3, 1024) == 0 && threads_run == 3 * 1024);
}

static void bad_kernel(void)
{
    assert(simt_launch(NULL, NULL, 1, 1) == -EFAULT);
    assert(simt_launch((simt_kernel *)&threads_run, NULL, 1, 1) == -EFAULT);
}

static void too_much_memory(void)
{
    const simt_launch_config small = {.grid.x = 1, .block.x = 1024};
    simt_launch_config config = small;

    config.stack_size = SIZE_MAX;
    assert(try_grid(config) == -ENOMEM);
    config = small;
    config.shared_size = SIZE_MAX;
    assert(try_grid(config) == -ENOMEM);
    assert(threads_run == 0);
    assert(try_grid(small) == 0 && threads_run == 1024);
}

KERNEL(launch_again)
{
    assert(simt_launch(count, NULL, 1, 1) == -EPERM);
    threads_run += 100;
}

static void nested(void)
{
    launch(launch_again, NULL, 2, 3);
    assert(threads_run == 600);
}

/* Each thread fills its share of all the shared memory, and checks its neighbour's. */
static void use_all_shared(void *arg)
{
    unsigned *words = simt_shared(), count = simt_shared_size() / sizeof *words;
    volatile uintptr_t address = (uintptr_t)words;

    assert(simt_shared_size() == *(size_t *)arg && address % 16 == 0);
    for (unsigned i = simt_thread_id(); i < count; i += simt_block_size())
        words[i] = i ^ simt_block_id() << 20;
    simt_barrier();
    for (unsigned i = simt_thread_id() + 1; i < count; i += simt_block_size())
        assert(words[i] == (i ^ simt_block_id() << 20));
}

static void shared_sizes(void)
{
    size_t size = 64 * 1024;

    launch(use_all_shared, &size, 5, 100);
    for (size = 16; size <= 1 << 20; size *= 16) {
        const simt_launch_config config = {.grid.x = 3, .block.x = 64, .shared_size = size};

        assert(simt_launch_grid(use_all_shared, &size, &config) == 0);
    }
}

static void use_stack(void *arg)
{
    size_t count = *(size_t *)arg / sizeof(unsigned);
    volatile unsigned words[count];

    for (size_t i = 0; i < count; i++)
        words[i] = i + simt_global_id();
    simt_barrier();
    for (size_t i = 0; i < count; i++)
        assert(words[i] == i + simt_global_id());
}

static void stack_sizes(void)
{
    const simt_launch_config config = {.grid.x = 2, .block.x = 40, .stack_size = 128 * 1024};

    launch(use_stack, &(size_t){15 * 1024}, 2, 40);
    assert(simt_launch_grid(use_stack, &(size_t){127 * 1024}, &config) == 0);
}

KERNEL(check_rounding)
{
    assert(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetround(FE_DOWNWARD);
    feraiseexcept(FE_INVALID);
}

static void rounding_mode(void)
{
    fesetround(FE_UPWARD);
    feraiseexcept(FE_OVERFLOW);
    launch(check_rounding, NULL, 300, 40);
    assert(fegetround() == FE_UPWARD && !fetestexcept(FE_INVALID));
}

static void many_launches(void)
{
    for (unsigned threads = 1; threads <= 1000; threads++)
        launch(count, NULL, 1, threads);
    assert(threads_run == 500500);
}

MAIN(CASE(bad_geometry), CASE(bad_kernel), CASE(too_much_memory), CASE(nested), CASE(shared_sizes),
     CASE(stack_sizes), CASE(rounding_mode), CASE(many_launches))
