/* The maths functions of CUDA and OpenCL return a NaN as a constant, which all lanes may load and
 * no arithmetic makes. So on a device `catch nan` also stops where the first NaN is used, unless
 * it has come from memory. */
#include "emu/cpu/commit.h"
#include "emu/env/device.h"
#include "gdb/control/inferior.h"

static bool is_nan(uint64_t bits, bool is_single)
{
    return is_single ? (uint32_t)bits << 1 > 0xff000000 : bits << 1 > 0xffe0000000000000;
}

static bool is_float(uint8_t operand)
{
    return operand >= FIRST_FLOAT_OPERAND;
}

/* Compilers also move floats through integer registers. There only the canonical NaN counts. */
static bool holds_nan(uint8_t operand, uint64_t bits, unsigned size)
{
    if (is_float(operand))
        return size >= 4 && is_nan(bits, size == 4);
    return size == 4 ? (uint32_t)bits == 0x7fc00000 : size == 8 && bits == 0x7ff8000000000000;
}

/* With a `size` of 0, the boxing tells a single from a double. */
static LaneMask lanes_with_nan_in(const Inferior *inferior, uint8_t operand, unsigned size,
                                  LaneMask lanes)
{
    unsigned number = is_float(operand) ? REGISTER_F0 + operand - FIRST_FLOAT_OPERAND : operand;
    LaneMask found = 0;
    FOR_EACH_LANE (lane, operand ? lanes : 0) {
        uint64_t bits = 0;
        inferior->debug->read_register(inferior->machine->current->cpu, lane, number, &bits);
        if (holds_nan(operand, bits, size ?: bits >> 32 == UINT32_MAX ? 4 : 8))
            found |= lane_bit(lane);
    }
    return found;
}

static bool loads_nan_variable(const Memory *memory, const ProbedAccess *access, uint8_t operand)
{
    FOR_EACH_LANE (lane, access->lanes) {
        uint64_t bits = 0;
        if (memory_peek(memory, access->addresses[lane], &bits, access->size) &&
            holds_nan(operand, bits, access->size) &&
            memory_allows(memory, access->addresses[lane], access->size, ACCESS_WRITE))
            return true;
    }
    return false;
}

unsigned stray_nans_classes(const Inferior *inferior)
{
    bool looks = machine_is_device(inferior->machine) && !inferior->catches.has_met_nan &&
                 inferior->state == FORWARD && points_break_at(&inferior->points, NAN_ADDRESS);
    return looks ? PROBE_LOADS | PROBE_STORES : 0;
}

/* Stacks are left out, since the constant may be spilt there. */
LaneMask stray_nans_find(Inferior *inferior, Path path, const ProbedAccess *access)
{
    const Machine *machine = inferior->machine;
    Instruction instruction;
    if (!stray_nans_classes(inferior) || (access && access->shape == ADDRESSES_OWN_STACKS) ||
        !machine_decode(machine, path.pc, &instruction))
        return 0;
    if (access && access->kind == PROBED_LOAD)
        inferior->catches.has_met_nan =
            loads_nan_variable(machine->memory, access, instruction.writes);
    if (access)
        return lanes_with_nan_in(inferior, instruction.reads[1], access->size, path.lanes);
    LaneMask users = 0;
    for (size_t i = 0; instruction.may_make_nan && i < G_N_ELEMENTS(instruction.reads); i++)
        users |= lanes_with_nan_in(inferior, instruction.reads[i], 0, path.lanes);
    return users;
}
