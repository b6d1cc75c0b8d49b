#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/env/start.h"
#include "target-riscv-simt/riscv.h"
#include "tests/fuzz/support.h"

char *fuzz_file(const void *bytes, size_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("fuzz", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size)
        g_error("cannot write the input to a file");
    return path;
}

GBytes *fuzz_elf(unsigned xlen, const void *code, size_t size)
{
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), code, (guint)size);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(ImagePiece));
    g_array_append_vals(pieces, &(ImagePiece){FUZZ_ENTRY, bytes}, 1);
    return g_byte_array_free_to_bytes(image_write_elf(xlen, FUZZ_ENTRY, pieces));
}

/* Nothing can be made in a folder that has been removed. */
static const char *empty_folder(void)
{
    static char path[32];
    if (!*path) {
        g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
        snprintf(path, sizeof path, "/proc/self/fd/%d", open(folder, O_PATH));
        rmdir(folder);
    }
    return path;
}

static EnvironmentConfig confine(const char *path, MachineConfig *config)
{
    /* So no call waits. */
    static const volatile sig_atomic_t interrupted = 1;
    static char *argv[2];
    static int sink = -1;
    if (sink < 0)
        sink = open("/dev/null", O_WRONLY);
    argv[0] = (char *)path;
    config->target = &riscv_simt_target;
    config->quantum = 64;
    config->yield = true;
    config->interrupted = &interrupted;
    return (EnvironmentConfig){.argv = argv,
                               .envp = argv + 1,
                               .stdio = {-1, sink, sink},
                               .memory_cap = 64 << 20,
                               .sandbox = empty_folder()};
}

Machine *fuzz_machine(const char *path, MachineConfig config, unsigned boot_warps)
{
    EnvironmentConfig environment = confine(path, &config);
    environment.boot_warps = boot_warps;
    Program *program = program_open(path, NULL, NULL);
    return program ? start_program(&config, &environment, program, NULL) : NULL;
}

Machine *fuzz_device(MachineConfig config, Isa isa)
{
    EnvironmentConfig environment = confine("", &config);
    return start_device(&config, &environment, isa, NULL);
}
