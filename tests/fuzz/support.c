#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "target-riscv-simt/riscv.h"
#include "tests/fuzz/fuzz.h"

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

#define WRITE_HEADERS(bits, file, total)                                                           \
    do {                                                                                           \
        Elf##bits##_Ehdr header = {                                                                \
            .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS##bits, ELFDATA2LSB, 1},       \
            .e_type = ET_EXEC,                                                                     \
            .e_machine = EM_RISCV,                                                                 \
            .e_version = EV_CURRENT,                                                               \
            .e_entry = FUZZ_ENTRY,                                                                 \
            .e_phoff = sizeof header,                                                              \
            .e_ehsize = sizeof header,                                                             \
            .e_phentsize = sizeof(Elf##bits##_Phdr),                                               \
            .e_phnum = 1};                                                                         \
        Elf##bits##_Phdr segment = {.p_type = PT_LOAD,                                             \
                                    .p_flags = PF_R | PF_X,                                        \
                                    .p_vaddr = FUZZ_ENTRY - CODE_OFFSET,                           \
                                    .p_paddr = FUZZ_ENTRY - CODE_OFFSET,                           \
                                    .p_filesz = (total),                                           \
                                    .p_memsz = (total)};                                           \
        memcpy(file, &header, sizeof header);                                                      \
        memcpy((file) + sizeof header, &segment, sizeof segment);                                  \
    } while (0)

GBytes *fuzz_elf(unsigned xlen, const void *code, size_t size)
{
    enum { CODE_OFFSET = 0x100 };
    size_t total = CODE_OFFSET + size;
    uint8_t *file = g_malloc0(total);
    if (xlen == 32)
        WRITE_HEADERS(32, file, total);
    else
        WRITE_HEADERS(64, file, total);
    memcpy(file + CODE_OFFSET, code, size);
    return g_bytes_new_take(file, total);
}

Machine *fuzz_machine(const char *path, MachineConfig config)
{
    static const volatile sig_atomic_t never;
    static char *argv[2];
    static int sink = -1;
    if (sink < 0)
        sink = open("/dev/null", O_WRONLY);
    argv[0] = (char *)path;
    config.target = &riscv_simt_target;
    config.quantum = 64;
    config.yield = true;
    config.argv = argv;
    config.envp = argv + 1;
    config.stdio[0] = -1;
    config.stdio[1] = config.stdio[2] = sink;
    config.interrupted = config.interrupted ?: &never;
    return machine_new(&config, NULL);
}
