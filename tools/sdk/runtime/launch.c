/* Launching kernels. */
#include "runtime.h"
#include "stream.h"
#include "syscall.h"

#include <errno.h>
#include <simt.h>
#include <string.h>

extern const char __simt_kernel_return[];

bool __simt_in_kernel;

static int launch(simt_kernel *kernel, void *arg, const simt_launch_config *config)
{
    const struct rvsimt_launch request = {
        .size = sizeof request,
        .entry = (uintptr_t)kernel,
        .argument = (uintptr_t)arg,
        .exit = (uintptr_t)__simt_kernel_return,
        .grid = {config->grid.x, config->grid.y ?: 1, config->grid.z ?: 1},
        .block = {config->block.x, config->block.y ?: 1, config->block.z ?: 1},
        .shared_size = config->shared_size ?: RVSIMT_DEFAULT_SHARED_SIZE,
        .stack_size = config->stack_size ?: RVSIMT_DEFAULT_STACK_SIZE,
        .tls_image = (uintptr_t)__simt_tls.image,
        .tls_image_size = __simt_tls.image_size,
        .tls_size = __simt_tls.size,
        .tls_align = __simt_tls.alignment,
    };

    if (__simt_in_kernel)
        return -EPERM;
    if (request.shared_size < config->shared_size || request.stack_size < config->stack_size)
        return -ENOMEM; /* beyond 32 bits */

    __simt_in_kernel = true;
    int result = SYSCALL(LAUNCH, &request); /* picolibc numbers its errors as Linux does */
    __simt_in_kernel = false;
    __simt_lines_finish();
    return result;
}

int simt_launch(simt_kernel *kernel, void *arg, unsigned blocks, unsigned threads_per_block)
{
    return launch(kernel, arg,
                  &(simt_launch_config){.grid.x = blocks, .block.x = threads_per_block});
}

int __simt_launch_grid(simt_kernel *kernel, void *arg, const simt_launch_config *config,
                       size_t config_size)
{
    simt_launch_config complete = {0};

    if (!config || config_size > sizeof complete)
        return -EINVAL;
    memcpy(&complete, config, config_size);
    return launch(kernel, arg, &complete);
}
