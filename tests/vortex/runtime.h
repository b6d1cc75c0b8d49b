/* The table that Vortex 2.x's runtime gets from its driver. */
#include <stdint.h>

typedef struct {
    int (*open)(void **device);
    int (*close)(void *device);
    int (*capability)(void *device, uint32_t id, uint64_t *value);
    int (*allocate)(void *device, uint64_t size, int flags, void **buffer);
    int (*reserve)(void *device, uint64_t address, uint64_t size, int flags, void **buffer);
    int (*free)(void *buffer);
    int (*access)(void *buffer, uint64_t offset, uint64_t size, int flags);
    int (*address)(void *buffer, uint64_t *address);
    int (*usage)(void *device, uint64_t *free_bytes, uint64_t *used_bytes);
    int (*write)(void *buffer, const void *from, uint64_t offset, uint64_t size);
    int (*read)(void *to, void *buffer, uint64_t offset, uint64_t size);
    int (*start)(void *device, void *kernel, void *arguments);
    int (*wait)(void *device, uint64_t milliseconds);
    int (*read_register)(void *device, uint32_t address, uint32_t *value);
    int (*write_register)(void *device, uint32_t address, uint32_t value);
    int (*counter)(void *device, uint32_t csr, uint32_t core, uint64_t *value);
} Driver;

/* Loads the driver that VORTEX_DRIVER names. Returns 0 if it has. */
__attribute__((visibility("default"))) int load_driver(Driver *driver);
