/* The device itself, and the table of functions that Vortex's runtime asks for. */
#include "tools/vortex/driver.h"

Shape shape;

static GHashTable *registers; /* the configuration registers that have been written, by address */

int refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    device_say("%s", text);
    return FAILED;
}

int result_of(rvsimt_status status)
{
    return status ? refuse("%s", rvsimt_error_message()) : 0;
}

static unsigned option_or(const char *name, unsigned usual)
{
    const char *value = device_option(name);
    return value ? (unsigned)g_ascii_strtoull(value, NULL, 10) : usual;
}

static int open_device(void **handle)
{
    if (!handle)
        return refuse("vx_dev_open needs a place for the handle");
    device.fixed_options = "--machine vortex";
    device_start(RVSIMT_LANGUAGE_SIMT, NULL);
    if (!g_str_equal(device_option("--machine"), "vortex"))
        return refuse("this program is for Vortex; leave out --machine %s",
                      device_option("--machine"));
    const char *isa = device_option("--isa") ?: "rv32";
    shape = (Shape){option_or("--xlen", g_ascii_strncasecmp(isa, "rv32", 4) ? 64 : 32),
                    option_or("--lanes", 4), option_or("--warps", 4), option_or("--cores", 1)};
    registers = registers ?: g_hash_table_new(NULL, NULL);
    *handle = &shape;
    return 0;
}

/* The machine stays, so that one set of results covers the whole process. */
static int close_device(void *handle G_GNUC_UNUSED)
{
    run_finish();
    buffers_free_all();
    return 0;
}

/* misa of RV32 in the lower half, whatever the XLEN, and Vortex's own features in the upper. */
static uint64_t isa_flags(void)
{
    enum { LOCAL_MEMORY = 1 << 4, ZICOND = 1 << 5, XLEN_SHIFT = 30 };
    uint64_t flags = (uint64_t)(LOCAL_MEMORY | ZICOND) << 32 | (uint64_t)shape.xlen / 32
                                                                   << XLEN_SHIFT;
    for (const char *letter = "ACDFIMUX"; *letter; letter++)
        flags |= 1u << (*letter - 'A');
    return flags;
}

static int get_capability(void *handle G_GNUC_UNUSED, uint32_t id, uint64_t *value)
{
    enum { VERSION = 0, LOCAL_MEMORY_SIZE = 16 << 10, MEMORY_BANKS = 1 };
    const uint64_t by_id[] = {VERSION,      shape.lanes,   shape.warps,       shape.cores,
                              CACHE_LINE,   memory_size(), LOCAL_MEMORY_SIZE, isa_flags(),
                              MEMORY_BANKS, memory_size()};
    if (id >= G_N_ELEMENTS(by_id))
        return refuse("the device has no capability %u; it lacks Vortex's tensor cores", id);
    *value = by_id[id];
    return 0;
}

static int read_register(void *handle G_GNUC_UNUSED, uint32_t address, uint32_t *value)
{
    void *found;
    if (!g_hash_table_lookup_extended(registers, GUINT_TO_POINTER(address), NULL, &found))
        return refuse("nothing has been written to configuration register 0x%x", address);
    *value = GPOINTER_TO_UINT(found);
    return 0;
}

static int write_register(void *handle G_GNUC_UNUSED, uint32_t address, uint32_t value)
{
    run_finish();
    g_hash_table_insert(registers, GUINT_TO_POINTER(address), GUINT_TO_POINTER(value));
    return 0;
}

/* A start sets these, as it does in hardware. */
static int start(void *handle, Buffer *kernel, Buffer *arguments)
{
    enum { FIRST_STARTUP_REGISTER = 1 };
    if (run_start(handle, kernel, arguments))
        return FAILED;
    const uint64_t halves[] = {kernel->address, kernel->address >> 32, arguments->address,
                               arguments->address >> 32};
    for (unsigned i = 0; i < G_N_ELEMENTS(halves); i++)
        g_hash_table_insert(registers, GUINT_TO_POINTER(FIRST_STARTUP_REGISTER + i),
                            GUINT_TO_POINTER((uint32_t)halves[i]));
    return 0;
}

/* As it ends, each core copies its counter CSRs to a table in memory. */
static int read_counter(void *handle G_GNUC_UNUSED, uint32_t csr, uint32_t core, uint64_t *value)
{
    enum { FIRST_CSR = 0xb00, COUNTERS = 32, TABLE = 0x80 };
    if (csr - FIRST_CSR >= COUNTERS || core >= shape.cores)
        return refuse("there is no counter 0x%x on core %u", csr, core);
    uint64_t index = (uint64_t)core * COUNTERS + csr - FIRST_CSR;
    return result_of(
        rvsimt_read(device.machine, TABLE + index * sizeof *value, value, sizeof *value));
}

/* In the order of the runtime's own structure. */
typedef struct {
    int (*open)(void **);
    int (*close)(void *);
    int (*get_capability)(void *, uint32_t, uint64_t *);
    int (*allocate)(void *, uint64_t, int, Buffer **);
    int (*reserve)(void *, uint64_t, uint64_t, int, Buffer **);
    int (*free)(Buffer *);
    int (*restrict_access)(Buffer *, uint64_t, uint64_t, int);
    int (*address)(Buffer *, uint64_t *);
    int (*usage)(void *, uint64_t *, uint64_t *);
    int (*write)(Buffer *, const void *, uint64_t, uint64_t);
    int (*read)(void *, Buffer *, uint64_t, uint64_t);
    int (*start)(void *, Buffer *, Buffer *);
    int (*wait)(void *, uint64_t);
    int (*read_register)(void *, uint32_t, uint32_t *);
    int (*write_register)(void *, uint32_t, uint32_t);
    int (*read_counter)(void *, uint32_t, uint32_t, uint64_t *);
} Functions;

__attribute__((visibility("default"))) int vx_dev_init(Functions *functions)
{
    if (!functions)
        return FAILED;
    *functions = (Functions){open_device,    close_device,  get_capability,  buffer_allocate,
                             buffer_reserve, buffer_free,   buffer_restrict, buffer_address,
                             buffers_usage,  buffer_write,  buffer_read,     start,
                             run_wait,       read_register, write_register,  read_counter};
    return 0;
}

__attribute__((constructor)) static void arrange_finish(void)
{
    device_finish_at_exit(run_finish);
}
