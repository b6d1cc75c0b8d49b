/* Creates and starts a warp's state, and reads and writes its registers one lane at a time. */
#include "target-riscv-simt/warp/cpu.h"

#include "emu/cpu/kernel.h"
#include "target-riscv-simt/warp/flow.h"
#include "target-riscv-simt/warp/machine_mode.h"

static size_t round_up_to_row(size_t size)
{
    return size + -size % ROW_ALIGNMENT;
}

Cpu *cpu_new(const CpuConfig *config, const WarpStacks *stacks)
{
    unsigned xlen = config->isa.xlen, width = config->width;
    size_t rows_size = rows_doubles_offset(xlen, width) + sizeof(double) * REGISTER_COUNT * width;
    size_t mechanism_offset = round_up_to_row(sizeof(Cpu) + rows_size);
    size_t csrs_offset = round_up_to_row(mechanism_offset + config->mechanism->state_size);
    bool has_machine_mode = config->isa.has_machine_mode;
    size_t csrs_size = sizeof(MachineMode) + sizeof(uint64_t) * MACHINE_CSRS * width;
    size_t size = round_up_to_row(csrs_offset + (has_machine_mode ? csrs_size : 0));

    Cpu *cpu = g_aligned_alloc0(1, size, ROW_ALIGNMENT);
    cpu->isa = config->isa;
    cpu->xlen = xlen;
    cpu->width = width;
    cpu->all_lanes = lanes_below(config->lanes);
    cpu->size = size;
    cpu->mechanism = config->mechanism;
    cpu->machine_csrs_offset = has_machine_mode ? csrs_offset : 0;
    cpu->call_register = config->isa.is_embedded ? REG_T0 : REG_A7;
    cpu->graph = config->graph;
    cpu->shared_sp = config->shared_sp;
    cpu->watches_sp = config->watches_sp;
    cpu->mechanism_offset = mechanism_offset;
    cpu->start_registers = config->start_registers;
    cpu->stacks = *stacks;
    cpu->interleaved_size = stacks->rows ? stacks->size : 0;
    for (unsigned lane = 0; lane < config->lanes; lane++)
        cpu_set_integer(cpu, ROW_STACK_BOTTOM, lane, stacks->bottom + lane * stacks->stride);
    cpu->nearest[ROUND_NEAREST_EVEN] = cpu->nearest[ROUND_DYNAMIC] = ~(LaneMask)0;
    return cpu;
}

Cpu *cpu_copy(const Cpu *cpu)
{
    return memcpy(g_aligned_alloc(1, cpu->size, ROW_ALIGNMENT), cpu, cpu->size);
}

void cpu_free(Cpu *cpu)
{
    g_aligned_free(cpu);
}

static void set_id(Cpu *cpu, unsigned csr, uint64_t value)
{
    cpu->ids[csr - CSR_GLOBAL_ID] = value;
}

static void split_id(uint64_t axes[3], uint32_t id, const uint32_t sizes[3])
{
    bool is_in_first_row = id < sizes[0]; /* which saves the divisions */
    uint32_t row = is_in_first_row ? 0 : id / sizes[0];
    axes[2] = is_in_first_row ? 0 : row / sizes[1];
    axes[1] = row - axes[2] * sizes[1];
    axes[0] = id - row * sizes[0];
}

static void start_coordinates(Cpu *cpu, const WarpStart *start)
{
    const Kernel *kernel = start->kernel;
    uint64_t *coordinates = cpu->ids + ID_CSR_COUNT;
    split_id(coordinates + COORD_THREAD, start->warp_id * kernel->warp_size, kernel->block);
    split_id(coordinates + COORD_BLOCK, start->block_id, kernel->grid);
    for (unsigned axis = 0; axis < 3; axis++) {
        coordinates[COORD_BLOCK_SIZE + axis] = kernel->block[axis];
        coordinates[COORD_GRID_SIZE + axis] = kernel->grid[axis];
    }
    cpu->is_one_row = kernel->block[0] == kernel->block_size ||
                      coordinates[COORD_THREAD] + kernel->warp_size <= kernel->block[0];
}

static void start_ids(Cpu *cpu, const WarpStart *start)
{
    const Kernel *kernel = start->kernel;
    uint64_t first_thread = (uint64_t)start->warp_id * kernel->warp_size;
    set_id(cpu, CSR_GLOBAL_ID, (uint64_t)start->block_id * kernel->block_size + first_thread);
    set_id(cpu, CSR_GLOBAL_SIZE, (uint64_t)kernel->blocks * kernel->block_size);
    set_id(cpu, CSR_BLOCK_ID, start->block_id);
    set_id(cpu, CSR_BLOCK_SIZE, kernel->block_size);
    set_id(cpu, CSR_THREAD_ID, first_thread);
    set_id(cpu, CSR_WARP_ID, start->warp_id);
    set_id(cpu, CSR_WARP_SIZE, kernel->warp_size);
    set_id(cpu, CSR_SHARED, kernel->fixed_shared ?: start->shared);
    set_id(cpu, CSR_SHARED_SIZE, kernel->shared_size);
}

void cpu_start(Cpu *cpu, const WarpStart *start)
{
    const Kernel *kernel = start->kernel;
    cpu->kernel = kernel;
    cpu->issued = 0;
    cpu->reserving = 0;
    cpu->tls_pending = kernel->tls_size != 0;
    if (cpu->counts_missed)
        memset(cpu->missed, 0, sizeof cpu->missed);
    start_ids(cpu, start);
    start_coordinates(cpu, start);
    if (cpu->machine_csrs_offset)
        machine_mode_reset(cpu);
    memset(cpu->flags, 0, sizeof cpu->flags);
    if (kernel->float_mode || ~cpu->nearest[ROUND_DYNAMIC])
        cpu_set_frm(cpu, ~(LaneMask)0, kernel->float_mode);
    StartRegisters registers = {
        .ra = kernel->return_address,
        .gp = kernel->global_pointer,
        .a0 = kernel->argument,
        .sp_offset = kernel->sp_offset,
        .tp_offset = kernel->tls_offset,
        .has_tls = kernel->tls_size != 0,
    };
    cpu->start_registers(cpu, &registers);
    if (kernel->main_argv)
        cpu_set_integer(cpu, REG_A1, 0, kernel->main_argv);
    flow_start(cpu, (Path){kernel->entry, start->lanes});
}

void cpu_add_thread(Cpu *cpu, unsigned lane, GuestAddr pc, const ThreadOrigin *origin)
{
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        cpu_set_integer(cpu, reg, lane, cpu_integer(origin->cpu, reg, origin->lane));
        cpu_set_float(cpu, reg, lane, cpu_float(origin->cpu, reg, origin->lane));
    }
    cpu_set_flags(cpu, lane_bit(lane), cpu_flags(origin->cpu, origin->lane));
    cpu_set_frm(cpu, lane_bit(lane), cpu_frm(origin->cpu, origin->lane));
    if (origin->is_clone)
        cpu_set_integer(cpu, REG_A0, lane, 0);
    if (origin->stack)
        cpu_set_integer(cpu, REG_SP, lane, origin->stack);
    if (origin->tls)
        cpu_set_integer(cpu, REG_TP, lane, origin->tls);
    cpu->reserving &= ~lane_bit(lane);
    flow_add_lane(cpu, lane, pc);
}

void cpu_fill_tls(Cpu *cpu)
{
    const Kernel *kernel = cpu->kernel;
    size_t word = cpu->xlen / 8;
    uint8_t *to = cpu->stacks.rows + kernel->tls_offset * cpu->width;
    for (uint64_t offset = 0; offset < kernel->tls_size; offset += word) {
        for (unsigned lane = 0; lane < cpu->width; lane++, to += word) {
            if (word == 4)
                memcpy(to, kernel->tls_image + offset, 4);
            else
                memcpy(to, kernel->tls_image + offset, 8);
        }
    }
    cpu->tls_pending = false;
}

LaneMask cpu_mask(const Cpu *cpu, unsigned row, unsigned lane)
{
    return cpu_integer(cpu, row, lane) |
           (cpu->xlen == 32 ? cpu_integer(cpu, row + 1, lane) << 32 : 0);
}

void cpu_set_mask(Cpu *cpu, unsigned row, LaneMask lanes, LaneMask value)
{
    if (row == ROW_SINK)
        return;
    FOR_EACH_LANE (lane, lanes) {
        cpu_set_integer(cpu, row, lane, value);
        if (cpu->xlen == 32)
            cpu_set_integer(cpu, row + 1, lane, value >> 32);
    }
}

static uint32_t *single_of(const Cpu *cpu, size_t reg, unsigned lane)
{
    uint32_t *singles = (uint32_t *)(cpu->rows + rows_singles_offset(cpu->xlen, cpu->width));
    return &singles[reg * cpu->width + lane];
}

static uint64_t *double_of(const Cpu *cpu, size_t reg, unsigned lane)
{
    uint64_t *doubles = (uint64_t *)(cpu->rows + rows_doubles_offset(cpu->xlen, cpu->width));
    return &doubles[reg * cpu->width + lane];
}

uint64_t cpu_float(const Cpu *cpu, unsigned reg, unsigned lane)
{
    bool boxed = cpu->boxed[reg] & lane_bit(lane);
    return boxed ? NAN_BOX | *single_of(cpu, reg, lane) : *double_of(cpu, reg, lane);
}

void cpu_set_float(Cpu *cpu, unsigned reg, unsigned lane, uint64_t value)
{
    if (value >= NAN_BOX) {
        cpu->boxed[reg] |= lane_bit(lane);
        *single_of(cpu, reg, lane) = (uint32_t)value;
    } else {
        cpu->boxed[reg] &= ~lane_bit(lane);
        *double_of(cpu, reg, lane) = value;
    }
}

static void write_bit_masks(LaneMask *masks, unsigned count, LaneMask lanes, unsigned value)
{
    for (unsigned bit = 0; bit < count; bit++)
        masks[bit] = value >> bit & 1 ? masks[bit] | lanes : masks[bit] & ~lanes;
}

void cpu_set_flags(Cpu *cpu, LaneMask lanes, unsigned flags)
{
    write_bit_masks(cpu->flags, FLAG_COUNT, lanes, flags);
}

void cpu_set_frm(Cpu *cpu, LaneMask lanes, unsigned frm)
{
    write_bit_masks(cpu->frm, FRM_BITS, lanes, frm);
    cpu->nearest[ROUND_DYNAMIC] = ~(cpu->frm[0] | cpu->frm[1] | cpu->frm[2]);
}
