/* The registers that a debugger sees, in the features that gdb knows for RISC-V. */
#include <stdio.h>

#include "target-riscv-simt/debug.h"
#include "target-riscv-simt/engine/helpers/helpers.h"
#include "target-riscv-simt/warp/counters.h"
#include "target-riscv-simt/warp/machine_mode.h"

#define CPU_FEATURE "org.gnu.gdb.riscv.cpu"
#define FPU_FEATURE "org.gnu.gdb.riscv.fpu"
#define CSR_FEATURE "org.gnu.gdb.riscv.csr"

enum { FIRST_FLOAT = DEBUG_PC + 1, FIRST_CSR = FIRST_FLOAT + REGISTER_COUNT };

static const unsigned csrs[] = {
    CSR_FFLAGS,        CSR_FRM,         CSR_FCSR,      CSR_CYCLE,       CSR_INSTRET,    CSR_MHARTID,
    CSR_GLOBAL_ID,     CSR_GLOBAL_SIZE, CSR_BLOCK_ID,  CSR_BLOCK_SIZE,  CSR_THREAD_ID,  CSR_WARP_ID,
    CSR_WARP_SIZE,     CSR_LANE_ID,     CSR_SHARED,    CSR_SHARED_SIZE, CSR_MSTATUS,    CSR_MISA,
    CSR_MEDELEG,       CSR_MIDELEG,     CSR_MIE,       CSR_MTVEC,       CSR_MCOUNTEREN, CSR_MENVCFG,
    CSR_MCOUNTINHIBIT, CSR_MSCRATCH,    CSR_MEPC,      CSR_MCAUSE,      CSR_MTVAL,      CSR_MIP,
    CSR_MCYCLE,        CSR_MINSTRET,    CSR_MVENDORID, CSR_MARCHID,     CSR_MIMPID,
};

const char *debug_feature_types(const char *feature)
{
    if (!g_str_equal(feature, FPU_FEATURE))
        return "";
    return "<union id=\"riscv_double\"><field name=\"float\" type=\"ieee_single\"/>"
           "<field name=\"double\" type=\"ieee_double\"/></union>\n";
}

static const char *integer_type(unsigned number)
{
    if (number == REG_RA || number == DEBUG_PC)
        return "code_ptr";
    return number == REG_SP || number == REG_GP || number == REG_TP ? "data_ptr" : "int";
}

static const char *role_of(unsigned number)
{
    static const char *const roles[DEBUG_PC + 1] = {
        [REG_RA] = "ra", [REG_SP] = "sp", [8] = "fp", [REG_A0] = "arg1",
        "arg2",          "arg3",          "arg4",     "arg5",
        "arg6",          "arg7",          "arg8",     [DEBUG_PC] = "pc"};
    return roles[number];
}

static void name_numbered(Register reg, RegisterInfo *info)
{
    bool is_float = reg.file == FILE_FLOAT;
    snprintf(info->name, sizeof info->name, "%c%u", is_float ? 'f' : 'x', reg.number);
    info->alias = register_name(reg);
    info->in_dwarf = true;
    info->dwarf_number = reg.number + (is_float ? REGISTER_COUNT : 0);
    info->holds_floats = is_float;
}

static void describe_csr(unsigned xlen, unsigned csr, RegisterInfo *info)
{
    bool of_floats = csr_is_float(csr);
    *info = (RegisterInfo){.feature = of_floats ? FPU_FEATURE : CSR_FEATURE,
                           .type = csr == CSR_SHARED ? "data_ptr" : "int",
                           .bits = of_floats ? 32 : xlen,
                           .writable = of_floats};
    /* In an expression, a dot would select a member. */
    g_strlcpy(info->name, csr_name(csr, xlen), sizeof info->name);
    g_strdelimit(info->name, ".", '_');
}

bool debug_register_info(unsigned xlen, unsigned number, RegisterInfo *info)
{
    if (number <= DEBUG_PC) {
        *info = (RegisterInfo){"pc", CPU_FEATURE, integer_type(number),
                               xlen, true,        .role = role_of(number)};
        if (number != DEBUG_PC)
            name_numbered((Register){FILE_INTEGER, number}, info);
    } else if (number < FIRST_CSR) {
        *info = (RegisterInfo){"", FPU_FEATURE, "riscv_double", 64, .writable = true};
        name_numbered((Register){FILE_FLOAT, number - FIRST_FLOAT}, info);
    } else if (number - FIRST_CSR < G_N_ELEMENTS(csrs)) {
        describe_csr(xlen, csrs[number - FIRST_CSR], info);
    } else {
        return false;
    }
    return true;
}

/* ---- CSRs ---- */

static bool has_csr(const Cpu *cpu, unsigned csr)
{
    if (csr_is_vortexs(csr))
        return isa_has(&cpu->isa, EXTENSION_XVORTEX);
    return csr_name(csr, cpu->xlen) && (cpu->machine_csrs_offset || !csr_needs_machine_mode(csr));
}

static bool is_counter(unsigned csr, unsigned counter)
{
    return csr_is_counter(csr) && csr_counter(csr) == counter;
}

uint64_t debug_csr_value(const Cpu *cpu, unsigned lane, unsigned csr)
{
    uint64_t value = 0;
    if (csr_is_float(csr))
        value = csr_read_float(cpu, csr, lane);
    else if (csr_counts_instructions(csr))
        value = counter_read(cpu, csr_counter(csr), lane, cpu->issued) >> csr_counter_shift(csr);
    else if (csr_as_id(csr))
        value = cpu_id(cpu, csr_as_id(csr), lane);
    else if (csr_is_vortexs(csr))
        value = vortex_read_mask(cpu, csr);
    else if (csr_is_machine_level(csr))
        value = machine_mode_read(cpu, csr, lane);
    return wrap_to_xlen(value, cpu->xlen);
}

bool debug_read_csr(const Cpu *cpu, unsigned lane, unsigned csr, uint64_t *value)
{
    if (!has_csr(cpu, csr) || is_counter(csr, COUNTER_TIME))
        return false;
    *value = debug_csr_value(cpu, lane, csr);
    /* instret is kept per lane only in programs that read it, so otherwise it is unknown. */
    return !is_counter(csr, COUNTER_INSTRET) || cpu->width == 1 || cpu->counts_missed;
}

bool debug_write_csr(Cpu *cpu, unsigned lane, unsigned csr, uint64_t value)
{
    enum { FIRST_READ_ONLY = 0xc00 };
    if (!has_csr(cpu, csr) || csr >= FIRST_READ_ONLY)
        return false;
    value = wrap_to_xlen(value, cpu->xlen);
    if (csr_is_float(csr)) {
        csr_write_float(cpu, csr, lane, value);
    } else if (csr_counts_instructions(csr)) {
        uint64_t kept = counter_read(cpu, csr_counter(csr), lane, cpu->issued) &
                        ~(wrap_to_xlen(UINT64_MAX, cpu->xlen) << csr_counter_shift(csr));
        counter_write(cpu, csr_counter(csr), lane, kept | value << csr_counter_shift(csr));
    } else if (csr == CSR_MCOUNTINHIBIT) {
        counters_inhibit(cpu, lane, value);
    } else {
        machine_mode_write(cpu, csr, lane, value);
    }
    return true;
}

/* ---- By gdb's numbers ---- */

bool debug_read_register(const Cpu *cpu, unsigned lane, unsigned number, uint64_t *value)
{
    if (number < DEBUG_PC) {
        *value = cpu_integer(cpu, number, lane);
    } else if (number == DEBUG_PC) {
        *value = debug_path_of(cpu, lane).pc;
    } else if (number < FIRST_CSR) {
        *value = cpu_float(cpu, number - FIRST_FLOAT, lane);
    } else {
        return debug_read_csr(cpu, lane, csrs[number - FIRST_CSR], value);
    }
    return true;
}

void debug_write_register(Cpu *cpu, unsigned lane, unsigned number, uint64_t value)
{
    if (number < DEBUG_PC) {
        cpu_set_integer(cpu, number == REG_ZERO ? ROW_SINK : number, lane, value);
    } else if (number < FIRST_CSR) {
        cpu_set_float(cpu, number - FIRST_FLOAT, lane, value);
    } else {
        csr_write_float(cpu, csrs[number - FIRST_CSR], lane, value);
    }
}
