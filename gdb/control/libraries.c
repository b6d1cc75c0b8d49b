/* What gdb knows as shared libraries: a Linux program's, or a device's modules. */
#include "emu/env/linux/libraries.h"

#include "emu/env/device.h"
#include "gdb/control/inferior.h"

static void append(GArray *list, uint64_t id, const Program *program, bool is_on_disk)
{
    GdbLibrary library = {id,           program->path,       is_on_disk,        program->start,
                          program->end, program->file_bytes, program->file_size};
    g_array_append_val(list, library);
}

bool inferior_list_libraries(const Inferior *inferior, GArray *list)
{
    const Machine *machine = inferior->machine;
    const GPtrArray *modules = machine_is_device(machine) ? device_modules(machine) : NULL;
    const GPtrArray *libraries = libraries_of(machine);
    for (guint i = 0; modules && i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        append(list, module->id, module->program, false);
    }
    for (guint i = 0; libraries && i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        if (library->is_loaded)
            append(list, i + 1, library->program, true);
    }
    return modules || libraries;
}

typedef struct {
    uint64_t id;
    Range addresses;
} Told;

static GArray *survey(const Inferior *inferior)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(GdbLibrary));
    GArray *told = g_array_new(FALSE, FALSE, sizeof(Told));
    inferior_list_libraries(inferior, list);
    for (guint i = 0; i < list->len; i++) {
        const GdbLibrary *library = &g_array_index(list, GdbLibrary, i);
        g_array_append_vals(told, &(Told){library->id, {library->address, library->end}}, 1);
    }
    return told;
}

static bool holds(const GArray *all, const Told *wanted)
{
    for (guint i = 0; i < all->len; i++) {
        if (memcmp(&g_array_index(all, Told, i), wanted, sizeof *wanted) == 0)
            return true;
    }
    return false;
}

/* gdb does not remove the breakpoints of a library that has gone. */
static void drop_breakpoints(GArray *points, Range gone)
{
    for (guint i = points->len; i-- > 0;) {
        const Point *point = &g_array_index(points, Point, i);
        if (point_is_break(point) && point->where.address >= gone.start &&
            point->where.address < gone.end)
            g_array_remove_index(points, i);
    }
}

bool inferior_update_libraries(Inferior *inferior)
{
    if (inferior->libraries && inferior->programs_version == inferior->machine->programs_version)
        return false;
    inferior->programs_version = inferior->machine->programs_version;
    g_autoptr(GArray) before = inferior->libraries;
    inferior->libraries = survey(inferior);
    bool has_changed = before && before->len != inferior->libraries->len;
    for (guint i = 0; before && i < before->len; i++) {
        const Told *old = &g_array_index(before, Told, i);
        if (!holds(inferior->libraries, old)) {
            drop_breakpoints(inferior->points.all, old->addresses);
            has_changed = true;
        }
    }
    return has_changed;
}

/* A library's function is looked up when it is first called. The procedure linkage table then ends
 * in `jr t3` to the dynamic loader, where gdb finds no lines and would step out again. So the
 * user's `step` goes on until the loader has taken its frames off the stack and left. */
void inferior_follow_resolver(Inferior *inferior, GuestAddr pc)
{
    enum { T3 = 28 };
    Machine *machine = inferior->machine;
    Forward *forward = &inferior->forward;
    const GPtrArray *libraries = libraries_of(machine);
    Lane lane = thread_find(machine, forward->request.thread);
    uint64_t sp;
    Instruction jump;
    if (!libraries || !lane.warp || !inferior->catches.enters_launch ||
        !inferior->debug->read_register(lane.warp->cpu, lane.lane, inferior->debug->sp, &sp))
        return;
    const Program *loader = ((const Library *)libraries->pdata[0])->program;
    if (!program_spans(loader, lane_pc(inferior, lane)))
        forward->resolver_sp = sp >= forward->resolver_sp ? 0 : forward->resolver_sp;
    else if (!program_spans(loader, pc) && machine_decode(machine, pc, &jump) && jump.indirect &&
             jump.base == T3 && !jump.writes)
        forward->resolver_sp = forward->resolver_sp ?: sp;
}
