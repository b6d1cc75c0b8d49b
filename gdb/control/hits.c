/* Which lanes of a path meet a breakpoint or a watchpoint. */
#include "gdb/agent.h"
#include "gdb/control/inferior.h"

/* For `step` and `finish`, gdb may plant a breakpoint of its own where a conditional one stands,
 * and send only that one's conditions. The stub cannot tell. So it reports the focused thread this
 * many times at each address, whatever the conditions say. */
enum { BENEFITS_OF_DOUBT = 16 };

typedef struct {
    const Inferior *inferior;
    Lane lane;
    bool knows_floats; /* the code does */
} Subject;

/* gdb compiles a float in a register as an integer, to which `v != v` never holds. */
static bool read_register(const void *context, unsigned number, uint64_t *value)
{
    const Subject *subject = context;
    const DebugTarget *debug = subject->inferior->debug;
    RegisterInfo info;
    if (!subject->knows_floats && number > debug->pc &&
        debug->register_info(subject->inferior->machine->isa.xlen, number, &info) &&
        info.holds_floats)
        return false;
    if (number == debug->thread_pointer)
        debug->complete_memory(subject->lane.warp->cpu);
    return registers_read_lane(subject->inferior, subject->lane, number, value);
}

static bool read_memory(const void *context, uint64_t address, void *bytes, size_t size)
{
    const Subject *subject = context;
    const Machine *machine = subject->inferior->machine;
    GuestAddr wrapped = machine->isa.xlen == 32 ? (uint32_t)address : address;
    return coordinates_read(subject->lane.warp, subject->lane.lane, address, bytes, size) ||
           memory_peek(machine->memory, wrapped, bytes, size);
}

/* Why a lane should stop: a bit for each condition that holds, or that cannot be evaluated. */
static uint64_t reasons(const Inferior *inferior, const Point *point, Lane lane)
{
    const GPtrArray *own = g_hash_table_lookup(inferior->points.own_conditions,
                                               GSIZE_TO_POINTER(point->where.address));
    const GPtrArray *conditions = own ?: point->conditions;
    const AgentThread thread = {read_register, read_memory,
                                &(Subject){inferior, lane, own != NULL}};
    uint64_t bits = conditions->len == 0;
    for (guint i = 0; i < conditions->len; i++) {
        uint64_t value;
        if (!agent_evaluate(conditions->pdata[i], &thread, &value) || value)
            bits |= (uint64_t)1 << i % 64;
    }
    return bits;
}

LaneMask hits_like(const Inferior *inferior, Lane reported, GuestAddr pc, LaneMask lanes)
{
    const Point *point = points_break_at(&inferior->points, pc);
    uint64_t seen = point ? reasons(inferior, point, reported) : 0;
    FOR_EACH_LANE (lane, point ? lanes : 0) {
        if (reasons(inferior, point, (Lane){reported.warp, lane}) & ~seen)
            lanes &= ~lane_bit(lane);
    }
    return lanes;
}

static LaneMask doubtful_focus(Inferior *inferior, const Hit *hit, LaneMask declined)
{
    GHashTable *spent = inferior->points.doubt_spent;
    uint64_t lane = inferior->focus - hit->first;
    if (!spent || lane >= MAX_LANES || !(declined & lane_bit(lane)) || inferior->state != FORWARD)
        return 0;
    gpointer key = GSIZE_TO_POINTER(hit->pc);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(spent, key));
    if (count == BENEFITS_OF_DOUBT)
        return 0;
    g_hash_table_insert(spent, key, GSIZE_TO_POINTER(count + 1));
    return lane_bit(lane);
}

static LaneMask lanes_with_reasons(const Inferior *inferior, const Point *point, LaneMask lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        if (!reasons(inferior, point, (Lane){inferior->machine->current, lane}))
            lanes &= ~lane_bit(lane);
    }
    return lanes;
}

static void on_breakpoint(Inferior *inferior, const Point *point, LaneMask lanes, Hit *hit)
{
    hit->break_kind = point->where.kind;
    hit->breaks |= lanes_with_reasons(inferior, point, lanes);
    hit->breaks |= doubtful_focus(inferior, hit, lanes & ~hit->breaks);
}

static void on_nan_catch(Inferior *inferior, const Point *point, Path path,
                         const ProbedAccess *access, Hit *hit)
{
    const Machine *machine = inferior->machine;
    LaneMask makers =
        inferior->debug->nan_makers(machine->memory, machine->current->cpu, path, NULL);
    hit->nans =
        lanes_with_reasons(inferior, point, makers ?: stray_nans_find(inferior, path, access));
}

static LaneMask lanes_touching(const GdbPoint *watch, const ProbedAccess *access)
{
    bool writes = access->kind != PROBED_LOAD && access->kind != PROBED_LOAD_RESERVED;
    bool reads = !writes || access->kind == PROBED_ATOMIC;
    if ((watch->kind == GDB_POINT_WRITE && !writes) || (watch->kind == GDB_POINT_READ && !reads))
        return 0;
    LaneMask touching = 0;
    FOR_EACH_LANE (lane,
                   access->kind == PROBED_STORE_CONDITIONAL ? access->storing : access->lanes) {
        GuestAddr address = access->addresses[lane];
        if (address - watch->address < watch->size || watch->address - address < access->size)
            touching |= lane_bit(lane);
    }
    return touching;
}

/* The one lane to report for a watchpoint. Of lanes that write to one place it is the highest,
 * whose value stays. */
static LaneMask representative_lane(const Inferior *inferior, const Hit *hit,
                                    const ProbedAccess *access, LaneMask touching)
{
    unsigned chosen = (unsigned)(thread_choose(inferior, hit->first, touching) - hit->first);
    FOR_EACH_LANE (lane, access->kind == PROBED_LOAD ? 0 : touching) {
        if (lane > chosen && access->addresses[lane] == access->addresses[chosen])
            chosen = lane;
    }
    return lane_bit(chosen);
}

static void on_watchpoint(const Inferior *inferior, GdbPoint watch, const ProbedAccess *access,
                          Hit *hit)
{
    LaneMask lanes = lanes_touching(&watch, access);
    if (lanes && !inferior->points.every_watcher)
        lanes = representative_lane(inferior, hit, access, lanes);
    hit->watches |= lanes;
    FOR_EACH_LANE (lane, lanes)
        hit->watched[lane] = (GdbPoint){watch.kind, MAX(watch.address, access->addresses[lane]), 0};
}

void hits_find(Inferior *inferior, Path path, const ProbedAccess *access, Hit *hit)
{
    hit->pc = path.pc;
    hit->first = thread_of(inferior->machine, inferior->machine->current, 0);
    hit->breaks = hit->watches = hit->nans = 0;
    FOR_EACH_POINT (point, &inferior->points) {
        if (point_is_break(point) && point->where.address == path.pc)
            on_breakpoint(inferior, point, path.lanes, hit);
        else if (point_is_break(point) && point->where.address == NAN_ADDRESS)
            on_nan_catch(inferior, point, path, access, hit);
        else if (!point_is_break(point) && access && access->size)
            on_watchpoint(inferior, point->where, access, hit);
    }
    hit->caught = hit->nans;
    if (!hit->breaks && catches_launch_at(inferior, path.pc))
        hit->caught = path.lanes;
    hit->breaks |= hit->caught;
}

GdbStop hits_take(Inferior *inferior, Hit *hit, bool watches_first)
{
    bool watch = hit->watches && (watches_first || !hit->breaks);
    LaneMask *lanes = watch ? &hit->watches : &hit->breaks;
    GdbThread thread = watch
                           ? hit->first + lanes_first(*lanes)
                           : thread_choose(inferior, hit->first, (*lanes & hit->caught) ?: *lanes);
    unsigned lane = (unsigned)(thread - hit->first);
    *lanes &= ~lane_bit(lane);
    if (!watch)
        catches_announce(inferior, hit, thread);
    if (!watch && (hit->caught & lane_bit(lane)))
        return (GdbStop){.kind = GDB_STOP_SIGNAL, .code = GDB_SIGNAL_NONE, .thread = thread};
    if (!watch)
        return (GdbStop){.kind = GDB_STOP_BREAKPOINT, .thread = thread, .point = hit->break_kind};
    return (GdbStop){.kind = GDB_STOP_WATCHPOINT,
                     .thread = thread,
                     .point = hit->watched[lane].kind,
                     .address = hit->watched[lane].address};
}
