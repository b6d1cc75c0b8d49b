/* Finds each module a place in memory, and takes it out again. */
#include <inttypes.h>

#include "emu/env/device/state.h"
#include "emu/memory/pages.h"

void module_free(void *module)
{
    program_free(((Module *)module)->program);
    g_free(module);
}

const GPtrArray *device_modules(const Machine *machine)
{
    return device_of(machine)->modules;
}

const Module *device_find_module(const Machine *machine, uint64_t id)
{
    const GPtrArray *modules = device_modules(machine);
    for (guint i = 0; i < modules->len; i++) {
        if (((const Module *)modules->pdata[i])->id == id)
            return modules->pdata[i];
    }
    return NULL;
}

static Range pages_of(GuestAddr start, GuestAddr end)
{
    return (Range){page_floor(start), page_ceiling(end)};
}

static bool overlap(Range a, Range b)
{
    return a.start < b.end && b.start < a.end;
}

/* ---- Unloading ---- */

static void release_memory(Machine *machine, const Module *module)
{
    Heap *heap = host_heap(machine->host);
    for (Range range; heap_find_owned(heap, module->id, &range) && device_release(machine, range);)
        continue;
    heap_settle_break(heap);
}

/* The module's addresses may be used again after this. */
static void forget(Machine *machine, const Module *module)
{
    release_memory(machine, module);
    launch_retire_kernels(machine, module->program, device_of(machine)->keeps_unloaded);
    debuginfo_remove(machine->debug_info, module->program);
}

/* Makes room by forgetting the unloaded modules in a range. Returns whether there were any. */
static bool forget_unloaded(Machine *machine, Range range)
{
    GPtrArray *unloaded = device_of(machine)->unloaded;
    guint count = unloaded->len;
    for (guint i = count; i-- > 0;) {
        const Module *module = unloaded->pdata[i];
        if (overlap(range, pages_of(module->program->start, module->program->end))) {
            forget(machine, module);
            g_ptr_array_remove_index(unloaded, i);
        }
    }
    return unloaded->len < count;
}

/* A report decodes the instructions that have run, so they go back where they were. */
static void keep_code(Machine *machine, const Module *module)
{
    Heap *heap = host_heap(machine->host);
    const Program *program = module->program;
    Range pages = pages_of(program->start, program->end);
    if (heap_map(heap, (Mapping){pages.start, pages.end, ACCESS_EXECUTE, MAPPING_LAZY,
                                 .owner = module->id}))
        return;
    for (guint i = 0; i < program->code->len; i++) {
        const CodeSegment *code = &g_array_index(program->code, CodeSegment, i);
        memory_poke(machine->memory, code->address, code->bytes, code->size);
    }
}

void device_unload(Machine *machine, const Module *module)
{
    Device *device = device_of(machine);
    guint index = 0;
    device_drop_launch(machine);
    machine_remove_program(machine, module->program);
    g_ptr_array_find(device->modules, module, &index);
    if (device->keeps_unloaded && !device->raw) {
        release_memory(machine, module);
        keep_code(machine, module);
        g_ptr_array_add(device->unloaded, g_ptr_array_steal_index(device->modules, index));
    } else {
        forget(machine, module);
        g_ptr_array_remove_index(device->modules, index);
    }
}

/* ---- Loading ---- */

static bool check_isa(const Machine *machine, const Program *program, GError **error)
{
    const Isa *isa = &machine->isa;
    if (program->xlen != isa->xlen)
        return error_set(error, ERROR_PROGRAM,
                         "%s is built for RV%u, and the machine is RV%u; build it %s --rv64, or "
                         "create the machine with --xlen %u",
                         program->path, program->xlen, isa->xlen,
                         isa->xlen == 64 ? "with" : "without", program->xlen);
    if (program->is_embedded != isa->is_embedded ||
        program->floats_in_integers != isa->floats_in_integers ||
        program->doubles_in_integers != isa->doubles_in_integers)
        return error_set(error, ERROR_PROGRAM,
                         "%s and the machine differ in E, Zfinx or Zdinx; build all modules with "
                         "one -march, and load one before allocating",
                         program->path);
    return true;
}

static bool move_into_room(Machine *machine, Program *program, GError **error)
{
    Heap *heap = host_heap(machine->host);
    Range bounds = {MOVABLE_START, program->xlen == 32 ? UINT64_MAX : LUI_REACH - GUEST_PAGE_SIZE};
    GuestAddr linked = program->start & -program->alignment, place;
    uint64_t size = page_ceiling(program->end) - linked;
    while (!(place = heap_find_room_within(heap, bounds, size, program->alignment))) {
        if (!forget_unloaded(machine, bounds))
            return device_refuse_memory(machine, "a module", size, error);
    }
    return program_relocate(program, place - linked, error);
}

static bool check_own_place(Machine *machine, const Program *program, GError **error)
{
    Range pages = pages_of(program->start, program->end);
    const char *rival = "memory that is in use, or that the machine lacks";
    forget_unloaded(machine, pages);
    if (pages.start && heap_is_free(host_heap(machine->host), pages))
        return true;
    for (guint i = 0; i < machine->programs->len; i++) {
        const Program *other = machine->programs->pdata[i];
        rival = overlap(pages, pages_of(other->start, other->end)) ? other->path : rival;
    }
    return error_set(error, ERROR_PROGRAM,
                     "%s must lie at 0x%" PRIx64 " to 0x%" PRIx64 ", which clashes with %s; build "
                     "it with rvsimt-cc --module, so that it can move",
                     program->path, program->start, program->end, rival);
}

/* A page that two segments share gets the permissions of both. */
static bool map_segment(Machine *machine, const Segment *segment)
{
    Heap *heap = host_heap(machine->host);
    Range pages = pages_of(segment->address, segment->address + segment->size);
    Range first = {pages.start, pages.start + GUEST_PAGE_SIZE};
    unsigned earlier = memory_region_at(machine->memory, first.start)->granted;
    return !heap_protect(heap, pages, segment->permissions) &&
           !heap_protect(heap, first, segment->permissions | earlier) &&
           memory_poke(machine->memory, segment->address, segment->bytes, segment->file_size);
}

static bool map_module(Machine *machine, const Module *module, GError **error)
{
    const Program *program = module->program;
    Range pages = pages_of(program->start, program->end);
    bool mapped =
        !heap_map(host_heap(machine->host), (Mapping){pages.start, pages.end, .owner = module->id});
    for (guint i = 0; mapped && i < program->segments->len; i++)
        mapped = map_segment(machine, &g_array_index(program->segments, Segment, i));
    if (mapped)
        return true;
    release_memory(machine, module);
    return device_refuse_memory(machine, "a module", pages.end - pages.start, error);
}

/* 0 if there is none. */
static GuestAddr address_of(const Program *program, const char *symbol)
{
    GuestAddr address = 0;
    program_find_symbol(program, symbol, &address, NULL);
    return address >= program->start && address <= program->end ? address : 0;
}

static void find_array(const Program *program, const char *first, const char *last,
                       GuestAddr *start, GuestAddr *end)
{
    *start = address_of(program, first);
    *end = *start ? address_of(program, last) : 0;
}

/* All that a device needs of the guest runtime goes by these names, in executables too. */
static bool find_runtime(Module *module, GError **error)
{
    const Program *program = module->program;
    find_array(program, "__init_array_start", "__init_array_end", &module->constructors,
               &module->constructors_end);
    find_array(program, "__simt_locks_start", "__simt_locks_end", &module->locks,
               &module->locks_end);
    module->kernel_return = address_of(program, "__simt_kernel_return");
    return module->kernel_return ||
           error_set(error, ERROR_PROGRAM,
                     "%s has no kernels to launch, or its symbols are stripped; build it with "
                     "rvsimt-cc --module, and strip it only with -g",
                     program->path);
}

static bool install(Machine *machine, Module *module, GError **error)
{
    Program *program = module->program;
    if (!(program->is_movable ? move_into_room(machine, program, error)
                              : check_own_place(machine, program, error)) ||
        !find_runtime(module, error) || !map_module(machine, module, error))
        return false;
    heap_settle_break(host_heap(machine->host));
    /* All of a module's code runs in kernels, so its runtime must always take its locks. */
    GuestAddr in_kernel = address_of(program, "__simt_in_kernel");
    memory_write(machine->memory, in_kernel, &(bool){true}, sizeof(bool));
    return true;
}

const Module *device_load(Machine *machine, Program *program, GError **error)
{
    Device *device = device_of(machine);
    Module *module =
        g_memdup2(&(Module){.id = ++device->last_id, .program = program}, sizeof *module);
    device_drop_launch(machine);
    if (!check_isa(machine, program, error) ||
        !(device->raw ? device->raw->check_module(machine, program, error)
                      : install(machine, module, error))) {
        module_free(module);
        return NULL;
    }
    g_ptr_array_add(device->modules, module);
    debuginfo_add(machine->debug_info, program);
    machine_add_program(machine, program);
    return module;
}

bool device_constructor(const Machine *machine, const Module *module, unsigned index,
                        DeviceLaunch *launch)
{
    enum { STACK_SIZE = 256 << 10 };
    uint64_t word = machine->isa.xlen / 8;
    GuestAddr place = module->constructors + index * word;
    *launch = (DeviceLaunch){.grid = {1}, .block = {1}, .stack_size = STACK_SIZE};
    return place < module->constructors_end &&
           memory_read(machine->memory, place, &launch->kernel, word);
}
