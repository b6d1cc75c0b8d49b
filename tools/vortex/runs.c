/* Starts a kernel, which runs while the host waits for it. */
#include "tools/vortex/driver.h"

#define ELF_VARIABLE "RVSIMT_VORTEX_ELF"

static bool is_running, has_failed;

/* The runtime uploads only an image. Symbols and lines come from the ELF file that it was made of,
 * which Vortex's makefiles leave beside it. The library takes that only if the code is the same. */
static void name_code(const Buffer *kernel)
{
    static Buffer named;
    static rvsimt_module module;
    if (kernel->address == named.address && kernel->contents == named.contents)
        return;
    named = *kernel;
    if (module)
        rvsimt_unload_module(device.machine, module);
    module = 0;
    const char *chosen = g_getenv(ELF_VARIABLE);
    g_autofree char *path = g_canonicalize_filename(chosen ?: "kernel.elf", NULL);
    rvsimt_file file = {.size = sizeof file, .path = path};
    if (rvsimt_load_module(device.machine, &file, &module) && chosen)
        device_say("warning: " ELF_VARIABLE " is ignored: %s", rvsimt_error_message());
}

int run_start(void *handle G_GNUC_UNUSED, Buffer *kernel, Buffer *arguments)
{
    uint64_t entry, scratch;
    if (buffer_address(kernel, &entry) || buffer_address(arguments, &scratch))
        return FAILED;
    run_finish();
    name_code(kernel);
    rvsimt_launch_config launch = {.size = sizeof launch,
                                   .kernel = entry,
                                   .arguments = &scratch,
                                   .arguments_length = sizeof scratch};
    has_failed = result_of(rvsimt_launch(device.machine, &launch));
    is_running = !has_failed;
    return has_failed ? FAILED : 0;
}

/* Running out of time is no error of rvsimt's, so only the result tells of it. */
int run_wait(void *handle G_GNUC_UNUSED, uint64_t milliseconds)
{
    if (is_running) {
        rvsimt_state state = device_run((int64_t)MIN(milliseconds, INT64_MAX / 1000) * 1000).state;
        is_running = state == RVSIMT_RUNNING;
        has_failed = state > RVSIMT_IDLE;
        device_flush_output();
    }
    return is_running || has_failed ? FAILED : 0;
}

void run_finish(void)
{
    run_wait(&shape, UINT64_MAX);
}
