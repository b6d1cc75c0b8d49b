#include "gdb/debugger.h"

#include "gdb/control/inferior.h"

struct Debugger {
    DebuggerConfig config;
    GdbStub *stub;
    Inferior *inferior;     /* NULL once the program is gone */
    GdbRegisters registers; /* of the last program, which gdb may ask about even then */
    GdbStop end;
    bool detached;
};

static Inferior *inferior_of(void *debugger)
{
    Inferior *inferior = ((Debugger *)debugger)->inferior;
    return inferior && inferior->state != ENDED ? inferior : NULL;
}

static bool adopt(Debugger *debugger, Machine *machine, GError **error)
{
    debugger->inferior =
        inferior_new(machine, debugger->stub, debugger->config.history_limit, error);
    if (!debugger->inferior)
        return false;
    inferior_update_libraries(debugger->inferior);
    debugger->inferior->max_instructions = debugger->config.max_instructions;
    registers_free(&debugger->registers);
    debugger->registers = registers_describe(machine->target->debug, machine->isa.xlen);
    debugger->inferior->registers = &debugger->registers;
    return true;
}

static void kill_program(void *target)
{
    Debugger *debugger = target;
    if (!debugger->inferior)
        return;
    bool ended = debugger->inferior->state == ENDED;
    int status = debugger->inferior->status;
    debugger->end = ended ? debugger->inferior->last
                          : (GdbStop){.kind = GDB_STOP_TERMINATED, .code = GDB_SIGNAL_KILL};
    g_clear_pointer(&debugger->inferior, inferior_free);
    debugger->config.ended(debugger->config.context, status);
}

static const GdbRegisters *registers(void *target)
{
    return &((Debugger *)target)->registers;
}

static GdbStop last_stop(void *target)
{
    const Debugger *debugger = target;
    return debugger->inferior ? debugger->inferior->last : debugger->end;
}

/* gdb reads the list when it shows the user a stop, and not for those that it dismisses. */
static void list_threads(void *target, GArray *threads)
{
    Inferior *inferior = inferior_of(target);
    if (!inferior)
        return;
    inferior_stop_seen(inferior);
    thread_list(inferior, threads);
    inferior->listed = threads->len;
    inferior->checked = 0;
    inferior->focus_when_listed = inferior->focus;
}

static bool has_thread(void *target, GdbThread thread)
{
    return inferior_of(target) && thread_exists(inferior_of(target), thread);
}

/* gdb asks whether a thread is alive when the user types `thread N`, and that is the stub's only
 * clue to the new focus. `thread apply all` asks about every thread, and is silent when it returns
 * to the user's. */
static bool check_thread(void *target, GdbThread thread)
{
    if (!has_thread(target, thread))
        return false;
    Inferior *inferior = inferior_of(target);
    inferior->checked += inferior->seen;
    bool ends_sweep = inferior->checked == inferior->listed && inferior->listed > 2;
    inferior->focus = ends_sweep ? inferior->focus_when_listed : thread;
    return true;
}

static bool describe_thread(void *target, GdbThread thread, GString *text)
{
    return inferior_of(target) && thread_describe(inferior_of(target), thread, text);
}

static bool read_register(void *target, GdbThread thread, unsigned number, uint64_t *value)
{
    Inferior *inferior = inferior_of(target);
    if (!inferior || !registers_read(inferior, thread, number, value))
        return false;
    if (number == inferior->debug->pc)
        edits_note_read(inferior, thread);
    return true;
}

static bool write_register(void *target, GdbThread thread, unsigned number, uint64_t value,
                           GError **error)
{
    return inferior_of(target) &&
           edits_write_register(inferior_of(target), thread, number, value, error);
}

/* A warp fills in its thread-local storage only when it first needs it. */
static void complete_stack_at(Inferior *inferior, GuestAddr address)
{
    const Warp *warp = machine_warp_with_stack_at(inferior->machine, address);
    if (warp && warp->live)
        inferior->debug->complete_memory(warp->cpu);
}

static size_t read_memory(void *target, GdbThread thread, uint64_t address, uint8_t *bytes,
                          size_t size)
{
    Inferior *inferior = inferior_of(target);
    if (!inferior)
        return 0;
    Lane found = thread_find(inferior->machine, thread);
    if (coordinates_read(found.warp, found.lane, address, bytes, size))
        return size;
    const Memory *memory = inferior->machine->memory;
    complete_stack_at(inferior, address);
    size_t done = memory_peek(memory, address, bytes, size) ? size : 0;
    while (done < size && memory_peek(memory, address + done, bytes + done, 1))
        done++;
    preview_overlay(inferior->reported.stores, address, bytes, done);
    return done;
}

static bool write_memory(void *target, uint64_t address, const uint8_t *bytes, size_t size)
{
    Inferior *inferior = inferior_of(target);
    if (inferior)
        complete_stack_at(inferior, address);
    return inferior && edits_write_memory(inferior, address, bytes, size);
}

static bool insert_point(void *target, GdbPoint point, GPtrArray *conditions)
{
    return inferior_of(target) && points_insert(&inferior_of(target)->points, point, conditions);
}

static bool remove_point(void *target, GdbPoint point)
{
    return !inferior_of(target) || points_lift(&inferior_of(target)->points, point);
}

static bool resume(void *target, const GdbResume *request)
{
    return inferior_of(target) && forward_resume(inferior_of(target), request);
}

static bool reverse(void *target, const GdbResume *request)
{
    return inferior_of(target) && reverse_resume(inferior_of(target), request);
}

static void interrupt(void *target)
{
    inferior_interrupt(inferior_of(target));
}

static void detach(void *target)
{
    Debugger *debugger = target;
    if (!inferior_of(debugger))
        return;
    inferior_release(debugger->inferior);
    g_clear_pointer(&debugger->inferior, inferior_free);
    debugger->detached = true;
}

static bool restart(void *target, char *const *argv)
{
    Debugger *debugger = target;
    g_autoptr(GError) error = NULL;
    if (debugger->detached)
        return false;
    kill_program(debugger);
    Machine *machine = debugger->config.restart(debugger->config.context, argv, &error);
    if (machine && adopt(debugger, machine, &error))
        return true;
    debugger->config.complain(debugger->config.context, error);
    return false;
}

static void monitor(void *target, const char *command, GString *reply)
{
    if (inferior_of(target))
        monitor_handle(inferior_of(target), command, reply);
    else
        g_string_append(reply, "The program is not being run.\n");
}

static bool thread_storage(void *target, GdbThread thread, uint64_t *address)
{
    const Inferior *inferior = inferior_of(target);
    return inferior && registers_read(inferior, thread, inferior->debug->thread_pointer, address) &&
           *address;
}

/* lldb takes a Linux program not to be loaded until it is told where. */
static bool load_bias(void *target, uint64_t *bias)
{
    const Program *program = inferior_of(target) ? inferior_of(target)->machine->program : NULL;
    *bias = program ? program->load_bias : 0;
    return *bias || (program && program->kind == PROGRAM_LINUX);
}

static bool list_libraries(void *target, GArray *libraries)
{
    const Inferior *inferior = inferior_of(target);
    return inferior && inferior_list_libraries(inferior, libraries);
}

static const GdbTarget callbacks = {
    .registers = registers,
    .last_stop = last_stop,
    .list_threads = list_threads,
    .has_thread = has_thread,
    .check_thread = check_thread,
    .describe_thread = describe_thread,
    .read_register = read_register,
    .write_register = write_register,
    .read_memory = read_memory,
    .write_memory = write_memory,
    .insert_point = insert_point,
    .remove_point = remove_point,
    .resume = resume,
    .interrupt = interrupt,
    .detach = detach,
    .kill = kill_program,
    .reverse = reverse,
    .restart = restart,
    .monitor = monitor,
    .thread_storage = thread_storage,
    .load_bias = load_bias,
    .list_libraries = list_libraries,
};

Debugger *debugger_new(Machine *machine, const DebuggerConfig *config, GError **error)
{
    g_autoptr(Debugger) debugger = g_new0(Debugger, 1);
    debugger->config = *config;
    debugger->stub = gdbstub_new(&callbacks, debugger);
    debugger->end.kind = GDB_STOP_EXITED;
    return adopt(debugger, machine, error) ? g_steal_pointer(&debugger) : NULL;
}

void debugger_free(Debugger *debugger)
{
    g_clear_pointer(&debugger->inferior, inferior_free);
    registers_free(&debugger->registers);
    gdbstub_free(debugger->stub);
    g_free(debugger);
}

GdbStub *debugger_stub(Debugger *debugger)
{
    return debugger->stub;
}

DebuggerState debugger_state(const Debugger *debugger)
{
    if (!debugger->inferior)
        return debugger->detached ? DEBUGGER_DETACHED : DEBUGGER_IDLE;
    if (host_side_has_turn(debugger->inferior))
        return DEBUGGER_HOSTS_TURN;
    return debugger->inferior->state == STOPPED ? DEBUGGER_STOPPED : DEBUGGER_RUNNING;
}

void debugger_host_will_act(Debugger *debugger)
{
    if (debugger->inferior)
        host_side_will_act(debugger->inferior);
}

void debugger_host_will_change_modules(Debugger *debugger)
{
    if (debugger->inferior)
        host_side_will_change_modules(debugger->inferior);
}

void debugger_end_program(Debugger *debugger, int status)
{
    debugger->inferior->status = status;
    inferior_report(debugger->inferior, (GdbStop){.kind = GDB_STOP_EXITED, .code = status});
    kill_program(debugger);
}

void debugger_advance(Debugger *debugger)
{
    Inferior *inferior = debugger->inferior;
    if (inferior && inferior->state == FORWARD)
        forward_advance(inferior);
    else if (inferior && inferior->state == BACKWARD)
        reverse_advance(inferior);
    if (inferior && inferior->state == ENDED)
        kill_program(debugger);
}
