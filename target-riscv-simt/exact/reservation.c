/* Load-reserved and store-conditional. A reservation is lost when the word changes, or when another
 * store-conditional to it succeeds, even one that leaves it as it was. */
#include "target-riscv-simt/exact/exact.h"

static ConditionalStore *last_conditional_store(Engine *engine, GuestAddr address)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return &engine->leader->monitor.stores[address * golden_ratio >> (64 - CONDITIONAL_STORE_BITS)];
}

static void lock_monitor(Engine *engine)
{
    if (engine->concurrent)
        pthread_mutex_lock(&engine->leader->monitor_lock);
}

static void unlock_monitor(Engine *engine)
{
    if (engine->concurrent)
        pthread_mutex_unlock(&engine->leader->monitor_lock);
}

static uint64_t read_word(const Op *op, const Engine *engine, GuestAddr address)
{
    const void *place = memory_locate(engine->memory, address);
    return op->size == 4 ? (uint64_t) * (const int32_t *)place : *(const uint64_t *)place;
}

bool reservation_load(const Op *op, Cpu *cpu, Engine *engine)
{
    if (!access_check_atomic(op, cpu, engine, ACCESS_READ))
        return false;
    lock_monitor(engine);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        GuestAddr address = cpu_integer(cpu, op->rs1, lane);
        uint64_t value = read_word(op, engine, address);
        cpu->reservations[lane] = (Reservation){address, value, engine->leader->monitor.clock};
        cpu_set_integer(cpu, op->rd, lane, value);
    }
    unlock_monitor(engine);
    cpu->reserving |= cpu->schedule.active.lanes;
    return true;
}

static bool holds_reservation(const Op *op, const Cpu *cpu, Engine *engine, unsigned lane)
{
    GuestAddr address = cpu_integer(cpu, op->rs1, lane);
    const Reservation *reservation = &cpu->reservations[lane];
    const ConditionalStore *last = last_conditional_store(engine, address);
    return (cpu->reserving & lane_bit(lane)) && reservation->address == address &&
           (last->address != address || last->time <= reservation->time) &&
           reservation->value == read_word(op, engine, address);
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
        if (!beaten && holds_reservation(op, cpu, engine, lane))
            holders |= lane_bit(lane);
    }
    return holders;
}

static bool store_conditionally(const Op *op, Cpu *cpu, Engine *engine, unsigned lane)
{
    if (!holds_reservation(op, cpu, engine, lane))
        return false;
    GuestAddr address = cpu->reservations[lane].address;
    uint64_t value = cpu_integer(cpu, op->rs2, lane);
    if (!engine->concurrent && op->size == 4)
        *(uint32_t *)memory_locate(engine->memory, address) = (uint32_t)value;
    else if (!engine->concurrent)
        *(uint64_t *)memory_locate(engine->memory, address) = value;
    else if (!host_word_swap(memory_locate(engine->memory, address), op->size,
                             cpu->reservations[lane].value, value))
        return false;
    *last_conditional_store(engine, address) =
        (ConditionalStore){address, ++engine->leader->monitor.clock};
    return true;
}

bool reservation_store(const Op *op, Cpu *cpu, Engine *engine)
{
    if (!access_check_atomic(op, cpu, engine, ACCESS_READ | ACCESS_WRITE))
        return false;
    lock_monitor(engine);
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes)
        cpu_set_integer(cpu, op->rd, lane, !store_conditionally(op, cpu, engine, lane));
    unlock_monitor(engine);
    cpu->reserving &= ~cpu->schedule.active.lanes;
    return true;
}
