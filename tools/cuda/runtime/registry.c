/* The constructors that clang writes tell of each file's device code, and of its kernels and
 * variables. A module is loaded when one of those is first used. */
#include "tools/cuda/runtime/registry.h"

#include "tools/cuda/runtime/runtime.h"
#include "tools/offload/mirrors.h"

struct Binary {
    const Image *image;
    Module *module;     /* NULL until it is loaded */
    GPtrArray *symbols; /* it owns them */
};

static GHashTable *binaries; /* by their images */
static GHashTable *symbols;  /* by their addresses on the host */

/* The first module that has malloc serves all. */
static uint64_t heap_functions[2];

static Binary *binary_of(const Image *image)
{
    binaries = binaries ?: g_hash_table_new(NULL, NULL);
    symbols = symbols ?: g_hash_table_new(NULL, NULL);
    Binary *binary = g_hash_table_lookup(binaries, image);
    if (!binary) {
        binary = g_new(Binary, 1);
        *binary = (Binary){image, .symbols = g_ptr_array_new_with_free_func(g_free)};
        g_hash_table_insert(binaries, (void *)image, binary);
    }
    return binary;
}

/* ---- Loading ---- */

static void share_heap(const Module *module)
{
    const Export *heap = module_find(module, HEAP_EXPORT);
    if (heap && !heap_functions[0])
        rvsimt_read(device.machine, heap->record.address, heap_functions, sizeof heap_functions);
    else if (heap)
        rvsimt_write(device.machine, heap->record.address, heap_functions, sizeof heap_functions);
}

static void place_managed(void *name G_GNUC_UNUSED, void *export, void *unused G_GNUC_UNUSED)
{
    const ExportRecord *record = &((const Export *)export)->record;
    void *memory;
    if (record->kind != EXPORT_MANAGED)
        return;
    if (allocate(&memory, record->size, MEMORY_MANAGED))
        device_say("there is no room for a __managed__ variable; raise --memory");
    rvsimt_read(device.machine, record->initial, memory, record->size);
    rvsimt_write(device.machine, record->address, &memory, sizeof memory);
}

static bool load(Binary *binary)
{
    const Image *image = binary->image;
    if (binary->module)
        return true;
    device_start(RVSIMT_LANGUAGE_CUDA, caller_name);
    queue_drain();
    if (binary->module) /* another thread was quicker */
        return true;
    if (strcmp(image->magic, IMAGE_MODULE) != 0)
        device_say(
            "this program has device code that rvsimt-nvcc did not build; build all of it again");
    else if ((binary->module = module_load(image->name, image + 1, image->size))) {
        share_heap(binary->module);
        g_hash_table_foreach(binary->module->exports, place_managed, NULL);
    }
    return binary->module;
}

/* A managed variable is a pointer on both sides, and the program names it by where that points. */
static bool resolve(Symbol *symbol)
{
    if (symbol->export)
        return true;
    if (!load(symbol->binary) ||
        !(symbol->export = module_find(symbol->binary->module, symbol->name)))
        return false;
    const ExportRecord *record = &symbol->export->record;
    symbol->address = record->address;
    if (record->kind == EXPORT_VARIABLE) {
        allocation_note(record->address, record->size, MEMORY_VARIABLE);
    } else if (record->kind == EXPORT_MANAGED) {
        rvsimt_read(device.machine, record->address, &symbol->address, sizeof symbol->address);
        *(uint64_t *)symbol->shadow = symbol->address;
        g_hash_table_insert(symbols, GSIZE_TO_POINTER(symbol->address), symbol);
    }
    return true;
}

Symbol *registry_find(const void *on_host, bool is_kernel)
{
    Symbol *symbol = symbols ? g_hash_table_lookup(symbols, on_host) : NULL;
    return symbol && symbol->is_kernel == is_kernel && resolve(symbol) ? symbol : NULL;
}

void registry_preload(const ImageWrapper *wrapper)
{
    if (strcmp(wrapper->image->magic, IMAGE_MODULE) == 0)
        load(binary_of(wrapper->image));
}

/* The host may use a managed variable without any call, so those cannot wait. */
static void resolve_if_managed(void *image G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    const Binary *binary = data;
    for (guint i = 0; binary->image->has_managed && i < binary->symbols->len; i++) {
        if (!((Symbol *)binary->symbols->pdata[i])->is_kernel)
            resolve(binary->symbols->pdata[i]);
    }
}

static void unload(void *image G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    Binary *binary = data;
    for (guint i = 0; i < binary->symbols->len; i++) {
        Symbol *symbol = binary->symbols->pdata[i];
        if (symbol->export && symbol->export->record.kind == EXPORT_MANAGED)
            g_hash_table_remove(symbols, GSIZE_TO_POINTER(symbol->address));
        symbol->export = NULL;
    }
    g_clear_pointer(&binary->module, module_unload);
}

void registry_unload(void)
{
    heap_functions[0] = 0;
    if (binaries)
        g_hash_table_foreach(binaries, unload, NULL);
}

void registry_restart(void)
{
    if (binaries)
        g_hash_table_foreach(binaries, resolve_if_managed, NULL);
}

/* ---- What compiled code calls ---- */

/* Each file that uses a template's kernel registers it. Any of them will do. */
static void add_symbol(Binary *binary, void *on_host, const char *name, bool is_kernel)
{
    Symbol *symbol = g_new(Symbol, 1);
    *symbol =
        (Symbol){binary, name, .is_kernel = is_kernel, .shadow = on_host, .max_dynamic_shared = -1};
    call_lock();
    g_ptr_array_add(binary->symbols, symbol);
    if (!g_hash_table_contains(symbols, on_host))
        g_hash_table_insert(symbols, on_host, symbol);
    call_end(cudaSuccess);
}

EXPORTED Binary *__cudaRegisterFatBinary(const ImageWrapper *wrapper)
{
    call_lock();
    Binary *binary = binary_of(wrapper->image);
    call_end(cudaSuccess);
    return binary;
}

EXPORTED void __cudaRegisterFatBinaryEnd(Binary *binary)
{
    call_lock();
    resolve_if_managed(NULL, binary, NULL);
    call_end(cudaSuccess);
}

/* The program's code is going. Its module stays, since results and other modules may need it. */
EXPORTED void __cudaUnregisterFatBinary(Binary *binary)
{
    call_lock();
    for (guint i = 0; i < binary->symbols->len; i++) {
        const Symbol *symbol = binary->symbols->pdata[i];
        if (g_hash_table_lookup(symbols, symbol->shadow) == symbol)
            g_hash_table_remove(symbols, symbol->shadow);
    }
    g_hash_table_remove(binaries, binary->image);
    call_end(cudaSuccess);
}

/* These three get more arguments, which say nothing that the module does not. */

EXPORTED void __cudaRegisterFunction(Binary *binary, void *stub, const char *name)
{
    add_symbol(binary, stub, name, true);
}

EXPORTED void __cudaRegisterVar(Binary *binary, void *shadow, const char *name)
{
    add_symbol(binary, shadow, name, false);
}

EXPORTED void __cudaRegisterTexture(Binary *binary, void *reference, const char *name)
{
    add_symbol(binary, reference, name, false);
}
