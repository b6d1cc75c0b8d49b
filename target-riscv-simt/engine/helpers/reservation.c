/* Load-reserved and store-conditional.
 *
 * An sc succeeds only if its engine's monitor has watched the word since the lr and seen no store,
 * and no other host thread has written the word atomically. An sc may also fail because the monitor
 * has let go of the word. The thread's next lr then has a higher priority, so every loop that is
 * not beaten to its word comes to an end, however its warp is scheduled. */
#include "emu/base/abi.h"
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/flow.h"

/* The monitor does not see what a system call writes, so a call ends all leases. But then a thread
 * that keeps making calls could starve the others. From this priority on, a lease ends only if the
 * call has changed its word. */
enum { PRIORITY_OVER_CALLS = 8 };

static uint64_t read_word(const Engine *engine, GuestAddr address, unsigned size)
{
    const void *place = memory_locate(engine->memory, address);
    return size == 4 ? (uint64_t) * (const volatile int32_t *)place
                     : *(const volatile uint64_t *)place;
}

/* ---- The instructions ---- */

static void reserve(const Op *op, Cpu *cpu, Engine *engine, unsigned lane)
{
    Reservation *reservation = &cpu->reservations[lane];
    GuestAddr address = cpu_integer(cpu, op->rs1, lane);
    WordVersion *version = core_word_version(&engine->core, address);
    reservation->version = version ? word_version_read(version) : 0;
    reservation->value = read_word(engine, address, op->size);
    reservation->address = address;
    reservation->engine = engine;
    if (!(cpu->reserving & lane_bit(lane)))
        reservation->priority = 0;
    /* A lease is slow. One that no sc seems to want is taken only once an sc has gone without. */
    bool is_needless = op->is_lone && !reservation->priority;
    reservation->ticket = is_needless || (engine->core.concurrent && !version)
                              ? 0
                              : monitor_reserve(&engine->monitor, address, op->size,
                                                reservation->value, reservation->priority);
    cpu_set_integer(cpu, op->rd, lane, reservation->value);
}

/* An lr ends its code block, so that the instructions after it run one by one in
 * reservation_step. */
bool reservation_load(const Op *op, Cpu *cpu, Engine *engine)
{
    LaneMask lanes = cpu->schedule.active.lanes;
    if (!access_check_atomic(op, cpu, engine, ACCESS_READ))
        return false;
    if (engine->core.concurrent)
        __sync_synchronize(); /* for lr.aqrl */
    FOR_EACH_LANE (lane, lanes)
        reserve(op, cpu, engine, lane);
    cpu->reserving |= lanes;

    Sharing *sharing = &engine->leader->sharing;
    if (!engine->core.concurrent) {
        sharing->keeps_versions = true;
    } else if (!sharing->keeps_versions) {
        sharing->wants_versions = true;
        raise_event(op, cpu, engine, EVENT_PROBE); /* to hand the warp back to the leader */
    }
    flow_step(cpu, engine->core.counters, &(Path){op_next_pc(op, cpu->xlen), lanes}, 1, 0);
    return false;
}

typedef enum {
    CLAIM_GOOD,
    CLAIM_LAPSED, /* the monitor has let go of the word */
    CLAIM_LOST,
} Claim;

static Claim check_claim(const Op *op, const Cpu *cpu, Engine *engine, unsigned lane)
{
    const Reservation *reservation = &cpu->reservations[lane];
    GuestAddr address = cpu_integer(cpu, op->rs1, lane);
    /* The value shows what a debugger, or another host thread's plain store, has changed. */
    if (!(cpu->reserving & lane_bit(lane)) || reservation->address != address ||
        reservation->value != read_word(engine, address, op->size))
        return CLAIM_LOST;
    const Lease *lease = monitor_find(&engine->monitor, address, op->size);
    if (!lease || !reservation->ticket || reservation->engine != engine)
        return CLAIM_LAPSED;
    if (lease->written >= reservation->ticket)
        return CLAIM_LOST;
    return lease->ticket == reservation->ticket && monitor_holds(&engine->monitor, lease)
               ? CLAIM_GOOD
               : CLAIM_LAPSED;
}

/* Of the lanes that hold one word, the lowest wins. */
LaneMask reservation_holders(const Op *op, const Cpu *cpu, Engine *engine)
{
    LaneMask holders = 0;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        GuestAddr address = cpu_integer(cpu, op->rs1, lane);
        bool beaten = !memory_allows(engine->memory, address, op->size, ACCESS_WRITE);
        FOR_EACH_LANE (other, holders)
            beaten |= cpu->reservations[other].address == address;
        if (!beaten && check_claim(op, cpu, engine, lane) == CLAIM_GOOD)
            holders |= lane_bit(lane);
    }
    return holders;
}

/* Stores under the word's sequence lock, and fails if another host thread has taken that since the
 * lr. Other lanes of this warp that share the lock get its new version, so their sc can still
 * succeed. */
static bool store_among_engines(const Op *op, Cpu *cpu, Engine *engine, unsigned lane)
{
    const Reservation own = cpu->reservations[lane];
    WordVersion *version = core_word_version(&engine->core, own.address);
    if (!word_version_try_lock(version, own.version))
        return false;
    bool stored = host_word_swap(memory_locate(engine->memory, own.address), op->size, own.value,
                                 cpu_integer(cpu, op->rs2, lane));
    uint32_t next = word_version_unlock(version);
    FOR_EACH_LANE (other, cpu->schedule.active.lanes) {
        Reservation *reservation = &cpu->reservations[other];
        if (reservation->version == own.version &&
            core_word_version(&engine->core, reservation->address) == version)
            reservation->version = next;
    }
    return stored;
}

static bool store(const Op *op, Cpu *cpu, Engine *engine, unsigned lane)
{
    GuestAddr address = cpu->reservations[lane].address;
    uint64_t value = cpu_integer(cpu, op->rs2, lane);
    monitor_note_store(&engine->monitor, address, op->size);
    if (engine->core.concurrent)
        return store_among_engines(op, cpu, engine, lane);
    if (op->size == 4)
        *(uint32_t *)memory_locate(engine->memory, address) = (uint32_t)value;
    else
        *(uint64_t *)memory_locate(engine->memory, address) = value;
    return true;
}

bool reservation_store(const Op *op, Cpu *cpu, Engine *engine)
{
    if (!access_check_atomic(op, cpu, engine, ACCESS_READ | ACCESS_WRITE))
        return false;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        Claim claim = check_claim(op, cpu, engine, lane);
        bool stored = claim == CLAIM_GOOD && store(op, cpu, engine, lane);
        cpu_set_integer(cpu, op->rd, lane, !stored);
        cpu->reservations[lane].ticket = 0;
        if (claim == CLAIM_LAPSED)
            cpu->reservations[lane].priority++;
        else
            cpu->reserving &= ~lane_bit(lane);
    }
    return true;
}

/* ---- What runs between them ---- */

/* The operation of the next instruction, if that is a store or an atomic operation. */
static const Op *find_store(Engine *engine, const Cpu *cpu)
{
    GuestAddr pc = cpu->schedule.active.pc;
    const CodeBlock *block = *code_cache_recent(&engine->core.code, BLOCK_STEP, pc);
    if (block->pc != pc)
        block = code_cache_find(engine, BLOCK_STEP, pc, UINT64_MAX);
    const Op *op = block->ops;
    while (op->opcode > OP_ILLEGAL && op->opcode != OP_READ_ID && op->opcode != OP_FETCH_FAULT)
        op++; /* past probes and checks */
    bool stores = op->size && opcode_has(op->opcode, STORES) && !opcode_has(op->opcode, EXCLUSIVE);
    return stores ? op : NULL;
}

static bool outlasts_call(const Engine *engine, const Lease *lease)
{
    return lease->priority >= PRIORITY_OVER_CALLS &&
           memory_allows(engine->memory, lease->address, lease->size, ACCESS_READ) &&
           read_word(engine, lease->address, lease->size) == lease->value;
}

static void review_after_call(Engine *engine)
{
    Monitor *monitor = &engine->monitor;
    monitor->after_call = false;
    for (size_t set = 0; set < G_N_ELEMENTS(monitor->sets); set++) {
        for (size_t way = 0; way < MONITOR_WAYS; way++) {
            Lease *lease = &monitor->sets[set][way];
            if (monitor_holds(monitor, lease) && !outlasts_call(engine, lease))
                monitor_end(monitor, lease);
        }
    }
}

static void note_instruction(Engine *engine, const Cpu *cpu)
{
    Monitor *monitor = &engine->monitor;
    EventKind kind = engine->event.kind;
    /* Leases do not age in a dry run. Otherwise spin detection would see an sc fail for a lapsed
     * lease, and take the retry loop for an endless one. */
    if (engine->in_dry_run)
        return;
    monitor_tick(monitor, cpu->stacks.bottom);
    /* A launched kernel runs on another engine, whose stores this monitor does not see. */
    if (kind == EVENT_SYSCALL && engine->for_main_thread &&
        cpu_integer(cpu, cpu->call_register, 0) == RVSIMT_SYS_LAUNCH)
        monitor_end_all(monitor);
    monitor->after_call =
        (kind == EVENT_SYSCALL || kind == EVENT_SEMIHOSTING) && monitor_is_watching(monitor);
}

Budget reservation_step(Engine *engine, Cpu *cpu)
{
    if (engine->monitor.after_call)
        review_after_call(engine);
    const Op *op = find_store(engine, cpu);
    LaneMask storing = op ? cpu->schedule.active.lanes : 0;
    GuestAddr addresses[MAX_LANES];
    FOR_EACH_LANE (lane, storing)
        addresses[lane] = access_address(op, cpu, lane);

    Budget issued = engine->backend->run(cpu, engine, 1);
    if (!issued)
        return 0;
    FOR_EACH_LANE (lane, engine->event.kind == EVENT_FAULT ? 0 : storing)
        monitor_note_store(&engine->monitor, addresses[lane], op->size);
    note_instruction(engine, cpu);
    return issued;
}
