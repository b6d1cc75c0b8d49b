/* The start and the end of a process, and cudaDeviceReset. */
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <unistd.h>

#include "tools/cuda/runtime/registry.h"
#include "tools/cuda/runtime/runtime.h"

static void preload_section(uintptr_t base, const GElf_Shdr *header)
{
    const ImageWrapper *wrappers = GSIZE_TO_POINTER(base + header->sh_addr);
    for (size_t i = 0; i < header->sh_size / sizeof *wrappers; i++)
        registry_preload(&wrappers[i]);
}

/* The program's constructors have yet to run, but its files list what they will register. */
static int preload_object(struct dl_phdr_info *object, size_t size G_GNUC_UNUSED,
                          void *unused G_GNUC_UNUSED)
{
    int fd = open(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        if (g_strcmp0(elf_strptr(elf, names, header.sh_name), IMAGE_SECTION) == 0)
            preload_section(object->dlpi_addr, &header);
    }
    elf_end(elf);
    close(fd);
    return 0;
}

static void settle(void)
{
    call_lock();
    queue_drain();
    allocations_report_leaks(false);
    failure_note(cudaErrorCudartUnloading);
    failure_reveal();
    call_end(cudaSuccess);
}

/* With options there is a machine even if no call needs one, so that its results get written. A
 * debugger gets every kernel's symbols, and the program waits for it to go on. */
__attribute__((constructor)) static void start_process(void)
{
    device_finish_at_exit(settle);
    if (!g_getenv(OPTIONS_VARIABLE))
        return;
    call_begin(NULL);
    if (device.is_debugged) {
        elf_version(EV_CURRENT);
        dl_iterate_phdr(preload_object, NULL);
        device_run(INT64_MAX);
    }
    call_end(cudaSuccess);
}

static cudaError_t reset(void)
{
    if (!device.machine)
        return cudaSuccess;
    if (synchronise() == cudaErrorCudartUnloading)
        return cudaErrorCudartUnloading;
    allocations_report_leaks(true);
    concurrency_wait(NULL);
    failure_forget();
    textures_reset();
    arrays_reset();
    registry_unload();
    allocations_reset();
    registry_restart();
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    return PLAIN_CALL(reset());
}

cudaError_t cudaThreadExit(void)
{
    return PLAIN_CALL(reset());
}
