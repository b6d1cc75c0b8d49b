/* Loads and stores at any addresses, and the faults that they can raise. All lanes are checked
 * before any goes ahead, so a fault leaves the warp as it was. */
#include "target-riscv-simt/engine/helpers/helpers.h"

/* The furthest that an instruction's offset reaches below its base register. */
enum { MAX_OFFSET = 2048 };

GuestAddr access_address(const Op *op, const Cpu *cpu, unsigned lane)
{
    return wrap_to_xlen(cpu_integer(cpu, op->rs1, lane) + (uint64_t)op->immediate, cpu->xlen);
}

/* Whether the access is to a frame that reaches below the lane's stack. What lies there may well be
 * mapped: it may be a neighbour's stack. */
static bool overflows_stack(const Cpu *cpu, unsigned lane, GuestAddr address)
{
    GuestAddr bottom = cpu_integer(cpu, ROW_STACK_BOTTOM, lane),
              sp = cpu_integer(cpu, REG_SP, lane);
    return address < bottom && address + MAX_OFFSET >= sp && bottom - address <= MEMORY_GAP &&
           sp + MEMORY_GAP >= bottom;
}

/* Adds a lane to the fault, unless a lower lane has one of another kind. */
static void note_fault(Fault *fault, FaultKind kind, const Cpu *cpu, unsigned lane,
                       GuestAddr address)
{
    if (!fault->lanes) {
        GuestAddr lowest = MIN(address, cpu_integer(cpu, REG_SP, lane));
        fault->kind = kind;
        fault->address = address;
        fault->excess = cpu_integer(cpu, ROW_STACK_BOTTOM, lane) - lowest;
    }
    if (fault->kind == kind)
        fault->lanes |= lane_bit(lane);
}

static bool check(const Op *op, Cpu *cpu, Engine *engine, unsigned permissions, unsigned alignment)
{
    Fault fault = {.size = op->size};
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        GuestAddr address = access_address(op, cpu, lane);
        if (overflows_stack(cpu, lane, address))
            note_fault(&fault, FAULT_STACK_OVERFLOW, cpu, lane, address);
        else if (address & (alignment - 1))
            note_fault(&fault, FAULT_MISALIGNED_ATOMIC, cpu, lane, address);
        else if (!memory_allows(engine->memory, address, op->size, permissions))
            note_fault(&fault, permissions & ACCESS_WRITE ? FAULT_STORE : FAULT_LOAD, cpu, lane,
                       address);
    }
    return !fault.lanes || raise_fault(op, cpu, engine, fault);
}

static bool is_aligned_in_one_region(const Op *op, const Cpu *cpu, const Memory *memory,
                                     unsigned permissions)
{
    LaneMask lanes = cpu->schedule.active.lanes;
    const Region *region = memory_region_at(memory, access_address(op, cpu, lanes_first(lanes)));
    bool fits = region && !(permissions & ~region->permissions);
    FOR_EACH_LANE (lane, fits ? lanes : 0) {
        GuestAddr address = access_address(op, cpu, lane);
        fits &= address >= region->start && address < region->end &&
                region->end - address >= op->size && !(address & (op->size - 1));
    }
    return fits;
}

bool access_check_atomic(const Op *op, Cpu *cpu, Engine *engine, unsigned permissions)
{
    return is_aligned_in_one_region(op, cpu, engine->memory, permissions) ||
           check(op, cpu, engine, permissions, op->size);
}

static void load(const Op *op, Cpu *cpu, const Memory *memory, unsigned lane, AccessType access)
{
    uint64_t value = 0;
    memory_peek(memory, access_address(op, cpu, lane), &value, access.size);
    unsigned spare = 64 - 8 * access.size;
    if (access.value == FLOATING)
        cpu_set_float(cpu, op->rd, lane, value | ~(UINT64_MAX >> spare));
    else if (access.value == SIGNED)
        cpu_set_integer(cpu, op->rd, lane, (uint64_t)((int64_t)(value << spare) >> spare));
    else
        cpu_set_integer(cpu, op->rd, lane, value);
}

static void store(const Op *op, const Cpu *cpu, Memory *memory, unsigned lane, AccessType access)
{
    uint64_t value =
        access.value == FLOATING ? cpu_float(cpu, op->rs2, lane) : cpu_integer(cpu, op->rs2, lane);
    memory_poke(memory, access_address(op, cpu, lane), &value, access.size);
}

static bool transfer(const Op *op, Cpu *cpu, Engine *engine, AccessType access)
{
    if (!check(op, cpu, engine, access.permission, 1))
        return false;
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        if (access.permission == MAY_READ)
            load(op, cpu, engine->memory, lane, access);
        else
            store(op, cpu, engine->memory, lane, access);
    }
    return true;
}

bool access_execute(const Op *op, Cpu *cpu, Engine *engine)
{
    return transfer(op, cpu, engine, engine->backend->find_access(op->opcode)->access);
}

bool access_load_half(const Op *op, Cpu *cpu, Engine *engine)
{
    return transfer(op, cpu, engine, (AccessType){2, FLOATING, MAY_READ});
}

bool access_store_half(const Op *op, Cpu *cpu, Engine *engine)
{
    return transfer(op, cpu, engine, (AccessType){2, FLOATING, MAY_WRITE});
}

/* Faults if the next instruction would move sp below the stack. A thread that has switched to a
 * stack of its own making is not checked. */
bool access_check_new_frame(const Op *op, Cpu *cpu, Engine *engine)
{
    Fault fault = {.kind = FAULT_STACK_OVERFLOW};
    FOR_EACH_LANE (lane, cpu->schedule.active.lanes) {
        GuestAddr sp = cpu_integer(cpu, REG_SP, lane);
        uint64_t growth =
            wrap_to_xlen(cpu_integer(cpu, op->rs2, lane) * (uint64_t)-op->immediate, cpu->xlen);
        bool grows = op->immediate < 0 || growth >> (cpu->xlen - 1) == 0;
        uint64_t room = sp - cpu_integer(cpu, ROW_STACK_BOTTOM, lane);
        if (cpu_stack_holds(cpu, lane, sp) && grows && growth > room) {
            fault.excess = fault.lanes ? fault.excess : growth - room;
            fault.lanes |= lane_bit(lane);
        }
    }
    return !fault.lanes || raise_fault(op, cpu, engine, fault);
}
