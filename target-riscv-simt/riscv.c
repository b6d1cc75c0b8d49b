/* The Target table, through which the machine runs the processor. */
#include "target-riscv-simt/riscv.h"
#include "target-riscv-simt/reconverge/mechanisms.h"

#include "target-riscv-simt/debug.h"
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/engine/spin/spin.h"
#include "target-riscv-simt/isa/explain.h"
#include "target-riscv-simt/isa/idioms.h"
#include "target-riscv-simt/warp/flow.h"

const MechanismInfo *riscv_simt_mechanism(size_t index)
{
    return mechanism_info_at(index);
}

static const MechanismInfo *choose_mechanism(const char *name, GError **error)
{
    const Mechanism *mechanism = mechanism_find(name, error);
    return mechanism ? &mechanism->info : NULL;
}

static unsigned stack_row_size(const Engine *engine)
{
    return engine->backend->width * engine->xlen / 8;
}

static void *engine_state(Engine *engine, size_t *size)
{
    *size = sizeof engine->monitor;
    return &engine->monitor;
}

static size_t cpu_size(const Cpu *cpu)
{
    return cpu->size;
}

static void inherit(Kernel *kernel, const Cpu *launcher)
{
    kernel->global_pointer = cpu_integer(launcher, REG_GP, 0);
    kernel->float_mode = cpu_frm(launcher, 0);
}

static void proceed(Engine *engine, Cpu *cpu, GuestAddr pc, LaneMask parked, LaneMask ended)
{
    flow_proceed(cpu, engine->core.counters, pc, parked, ended);
    if (ended)
        collective_release(cpu);
}

static void read_syscall(const Cpu *cpu, unsigned lane, Syscall *call)
{
    call->number = cpu_integer(cpu, cpu->call_register, lane);
    for (unsigned i = 0; i < G_N_ELEMENTS(call->args); i++)
        call->args[i] = cpu_integer(cpu, REG_A0 + i, lane);
}

static void write_syscall_result(Cpu *cpu, unsigned lane, int64_t result)
{
    cpu_set_integer(cpu, REG_A0, lane, (uint64_t)result);
}

static Path active_path(const Cpu *cpu)
{
    return cpu->schedule.active;
}

static LaneMask runnable_lanes(const Cpu *cpu)
{
    return cpu->live & ~cpu->parked;
}

static uint64_t issued(const Cpu *cpu)
{
    return cpu->issued;
}

static LaneMask take_issuing_lanes(Cpu *cpu)
{
    LaneMask issuing = cpu->issuing;
    cpu->issuing = 0;
    return issuing;
}

static unsigned parked_paths(const Cpu *cpu, Path *paths)
{
    memcpy(paths, cpu->parked_paths, cpu->parked_count * sizeof *paths);
    return cpu->parked_count;
}

static void describe_mechanism(const Cpu *cpu, GString *text)
{
    if (cpu->live)
        cpu->mechanism->describe(cpu, text);
}

static GuestAddr join_of(Engine *engine, GuestAddr pc)
{
    const FlowBlock *block = flow_graph_find(engine->leader->graph, pc);
    return block ? block->join : NO_JOIN;
}

static void read_registers(const Cpu *cpu, unsigned lane, uint64_t registers[UNWIND_REGISTERS])
{
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        registers[reg] = cpu_integer(cpu, reg, lane);
}

static void disassemble(const Memory *memory, unsigned xlen, GuestAddr pc, GString *text)
{
    Insn insn;
    if (insn_fetch(memory, pc, xlen, &insn))
        insn_disassemble(&insn, pc, xlen, text);
}

static void explain_illegal(const Memory *memory, const Isa *isa, GuestAddr pc, GString *text)
{
    Insn insn;
    if (insn_fetch(memory, pc, isa->xlen, &insn))
        insn_explain_illegal(&insn, isa, text);
}

const Target riscv_simt_target = {
    .debug = &riscv_simt_debug,
    .vortex = &riscv_simt_vortex,
    .can_compile = compiler_suits_host,
    .choose_simd = backend_choose_simd,
    .choose_mechanism = choose_mechanism,
    .engine_new = engine_new,
    .engine_free = engine_free,
    .add_program = engine_add_program,
    .remove_program = engine_remove_program,
    .stack_row_size = stack_row_size,
    .engine_state = engine_state,
    .cpu_new = engine_new_cpu,
    .cpu_free = cpu_free,
    .cpu_size = cpu_size,
    .start = cpu_start,
    .inherit = inherit,
    .run = engine_run,
    .proceed = proceed,
    .wake = flow_wake,
    .add_thread = cpu_add_thread,
    .forget_depths = flow_forget_depths,
    .trap = trap_enter,
    .read_syscall = read_syscall,
    .write_syscall_result = write_syscall_result,
    .active_path = active_path,
    .runnable_lanes = runnable_lanes,
    .issued = issued,
    .take_issuing_lanes = take_issuing_lanes,
    .runnable_paths = flow_runnable_paths,
    .parked_paths = parked_paths,
    .describe_mechanism = describe_mechanism,
    .join_of = join_of,
    .collective_members = collective_members,
    .access_idiom = access_idiom,
    .collective_wait = collective_describe,
    .prove_spin = prove_spin,
    .read_registers = read_registers,
    .disassemble = disassemble,
    .explain_illegal = explain_illegal,
};
