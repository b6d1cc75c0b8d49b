/* `vortex_host IMAGE.vxbin MODE`: runs kernel.c twice through the driver, and prints the results.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime.h"

enum { MAX_THREADS = 256, LANES = 1, WARPS, CORES, PATIENCE = 100000, MINSTRET = 0xb02 };

static Driver vx;
static void *device;

#define MUST(call) ((call) ? (printf("failed: %s\n", #call), exit(1)) : (void)0)

static uint64_t capability(uint32_t id)
{
    uint64_t value;
    MUST(vx.capability(device, id, &value));
    return value;
}

static void *upload(const char *path)
{
    static uint64_t words[1 << 14];
    FILE *file = fopen(path, "rb");
    MUST(!file);
    size_t size = fread(words, 1, sizeof words, file);
    fclose(file);
    void *kernel;
    MUST(vx.reserve(device, words[0], words[1] - words[0], 0, &kernel));
    MUST(vx.write(kernel, words + 2, 0, size - 2 * sizeof *words));
    return kernel;
}

static void misuse(void *buffer)
{
    uint64_t address, value;
    void *other;
    MUST(vx.address(buffer, &address));
    MUST(!vx.write(buffer, &value, UINT64_MAX, sizeof value));
    MUST(!vx.reserve(device, address, 1, 0, &other));
    MUST(!vx.allocate(device, UINT64_MAX, 0, &other));
    MUST(vx.free(buffer));
    MUST(!vx.read(&value, buffer, 0, 1));
}

int main(int argc, char **argv)
{
    MUST(argc != 3 || load_driver(&vx) || vx.open(&device));
    uint64_t threads = capability(LANES) * capability(WARPS) * capability(CORES), issued;
    uint64_t arguments[] = {strtoull(argv[2], NULL, 10), 0};
    uint32_t values[MAX_THREADS] = {0}, entry;
    void *kernel = upload(argv[1]), *results, *block;
    MUST(vx.allocate(device, sizeof values, 0, &results) || vx.address(results, &arguments[1]));
    MUST(vx.allocate(device, sizeof arguments, 0, &block));
    MUST(vx.write(block, arguments, 0, sizeof arguments));
    MUST(vx.write(results, values, 0, sizeof values));
    for (int round = 0; round < 2; round++) {
        MUST(vx.start(device, kernel, block));
        MUST(vx.wait(device, arguments[0] == 3 ? 0 : PATIENCE));
    }
    MUST(vx.read(values, results, 0, sizeof values));
    MUST(vx.counter(device, MINSTRET, 0, &issued) || !issued ||
         vx.read_register(device, 1, &entry));
    printf("%" PRIx64 " %x:", arguments[1], entry);
    for (uint64_t i = 0; i < threads; i++)
        printf(" %u", values[i]);
    printf("\n");
    misuse(results);
    return vx.close(device);
}
