#include "target-riscv-simt/engine/x86/runtime.h"

#include <sys/mman.h>

enum {
    CODE_SIZE = 16 << 20,
    DATA_SIZE = 4 << 20,
    PAGE_SHIFT = 12,
    PAGE_HASH_FACTOR = 0x61c88647,
    /* All exceptions are masked, and no flag is set. */
    CLEAN_MXCSR = 0x1f80,
};

/* The registers that gcc uses most: sp, s0 and a0 to a6. 0, which is RAX, stands for none. */
static const uint8_t host_registers[INTEGER_ROWS] = {
    [2] = RBX,  [8] = R12,  [10] = R8,  [11] = R9,  [12] = R10,
    [13] = R11, [14] = RSI, [15] = RDI, [16] = R13,
};

static const HostRegister callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

typedef bool Entrance(uint8_t *cpu_base, uint8_t *memory_base, Label code, Budget budget);

/* Those that gcc uses most: ft0 to ft5, and fa0 to fa7. 0 and 1 are scratch. */
static const uint8_t vector_registers[REGISTER_COUNT] = {
    10, 11, 12, 13, 14, 15, [10] = 2, 3, 4, 5, 6, 7, 8, 9,
};

static Operand integer_in_thread(const Runtime *runtime, unsigned row)
{
    return runtime->xlen == 32 ? THREAD_MEMBER(integers.words[row])
                               : THREAD_MEMBER(integers.doublewords[row]);
}

/* ---- The routines ---- */

static void move_guest_registers(Runtime *runtime, unsigned opcode)
{
    for (unsigned row = 0; row < REGISTER_COUNT; row++) {
        if (host_registers[row])
            x86(&runtime->as, opcode, runtime->xlen / 8, host_registers[row],
                integer_in_thread(runtime, row));
        if (vector_registers[row])
            x86_vex(&runtime->as, opcode == X86_LOAD ? X86_VMOVSD : X86_VMOVSD_STORE, 4,
                    vector_registers[row], 0, THREAD_MEMBER(floats[row]));
    }
}

/* An Entrance, whose arguments come in RDI, RSI, RDX and RCX. */
static void emit_entrance(Runtime *runtime)
{
    Assembler *as = &runtime->as;
    runtime->enter = as->next;
    for (size_t i = 0; i < G_N_ELEMENTS(callee_saved); i++)
        x86_push(as, callee_saved[i]);
    x86_move(as, 8, CPU_BASE, in_register(RDI));
    x86_move(as, 8, MEMORY_BASE, in_register(RSI));
    x86_move(as, 8, BUDGET, in_register(RCX));
    move_guest_registers(runtime, X86_LOAD);
    x86(as, X86_MXCSR_GROUP, 4, MXCSR_LOAD, at_address(&runtime->data->clean_mxcsr));
    x86(as, X86_INDIRECT_GROUP, 4, INDIRECT_JUMP, in_register(RDX));
}

static Label emit_exit(Runtime *runtime, bool result)
{
    Assembler *as = &runtime->as;
    RuntimeData *data = runtime->data;
    Label start = as->next;
    x86(as, X86_STORE, 8, RAX, at_address(&data->pc));
    x86(as, X86_STORE, 8, BUDGET, at_address(&data->budget));
    x86(as, X86_MXCSR_GROUP, 4, MXCSR_STORE, at_address(&data->mxcsr));
    move_guest_registers(runtime, X86_STORE);
    for (size_t i = G_N_ELEMENTS(callee_saved); i-- > 0;)
        x86_pop(as, callee_saved[i]);
    x86_move_constant(as, RAX, result);
    x86_return(as);
    return start;
}

static unsigned region_index(GuestAddr address)
{
    return (uint32_t)(address >> PAGE_SHIFT) * PAGE_HASH_FACTOR >> (32 - REGION_TABLE_BITS);
}

/* See Runtime.move_window. A window is its region, less the addresses at which the access would
 * reach past the end. */
static Label emit_window_mover(Runtime *runtime, const AddressWindow *regions)
{
    const int32_t start = offsetof(AddressWindow, start), size = offsetof(AddressWindow, size);
    Assembler *as = &runtime->as;
    Label entry = as->next;
    x86(as, X86_STORE, 8, RAX, at_address(&runtime->data->missed_address));
    x86_push(as, RBX);
    x86_push(as, RSI);

    /* RBX = &regions[region_index(RAX)] */
    x86_move(as, 8, RBX, in_register(RAX));
    x86_shift(as, SHIFT_SHR, 8, RBX, PAGE_SHIFT);
    x86(as, X86_IMUL_IMMEDIATE, 4, RBX, in_register(RBX));
    x86_bytes(as, PAGE_HASH_FACTOR, 4);
    x86_shift(as, SHIFT_SHR, 4, RBX, 32 - REGION_TABLE_BITS);
    x86_shift(as, SHIFT_SHL, 4, RBX, __builtin_ctz(sizeof *regions));
    x86(as, X86_LEA, 8, RSI, at_address(regions));
    x86_alu(as, ALU_ADD, 8, RBX, in_register(RSI));

    /* RSI = the region's size less RCX, or 0 if that would be negative */
    x86_move(as, 8, RSI, in_memory(RBX, size));
    x86_alu(as, ALU_SUB, 8, RSI, in_register(RCX));
    x86_move_constant(as, RCX, 0);
    x86(as, X86_CMOV + IF_BELOW, 8, RSI, in_register(RCX));

    x86_move(as, 8, RBX, in_memory(RBX, start));
    x86(as, X86_STORE, 8, RBX, in_memory(RDX, start));
    x86(as, X86_STORE, 8, RSI, in_memory(RDX, size));
    x86_alu(as, ALU_SUB, 8, RAX, in_register(RBX));
    x86_alu(as, ALU_CMP, 8, RAX, in_register(RSI));
    x86_pop(as, RSI);
    x86_pop(as, RBX);
    x86_return(as);
    return entry;
}

static void emit_locked_exchange(Assembler *as, unsigned size, HostRegister base,
                                 HostRegister value)
{
    x86_bytes(as, X86_LOCK, 1);
    x86(as, X86_CMPXCHG, size, value, in_memory(base, 0));
}

/* See Runtime.swap_word, and word_versions.h for what this does with RSI. */
static Label emit_word_swapper(Runtime *runtime, unsigned size)
{
    Assembler *as = &runtime->as;
    Label entry = as->next;
    x86_push(as, RSI);
    x86_move(as, 8, RSI, at_address(&runtime->data->word_versions));
    x86(as, X86_TEST, 8, RSI, in_register(RSI));
    Label to_versioned = x86_jump(as, IF_NOT_EQUAL, NULL);
    emit_locked_exchange(as, size, RCX, RDX);
    x86_pop(as, RSI);
    x86_return(as);

    /* RSI = word_version(RSI, the guest's address) */
    x86_patch(as, to_versioned, as->next);
    x86_push(as, RDI);
    x86_push(as, RAX);
    x86_move(as, 8, RDI, in_register(RCX));
    x86_alu(as, ALU_SUB, 8, RDI, in_register(MEMORY_BASE));
    x86_shift(as, SHIFT_SHR, 8, RDI, 3);
    x86_move_constant(as, RAX, DOUBLEWORD_HASH_FACTOR);
    x86(as, X86_IMUL, 8, RDI, in_register(RAX));
    x86_shift(as, SHIFT_SHR, 8, RDI, 64 - WORD_VERSION_BITS);
    x86(as, X86_LEA, 8, RSI, indexed(RSI, RDI, __builtin_ctz(sizeof(WordVersion)), 0));

    /* Nothing after either exchange changes the flags. */
    x86_move(as, 4, RAX, in_memory(RSI, 0));
    x86_alu_constant(as, ALU_AND, 4, in_register(RAX), ~1);
    x86(as, X86_LEA, 4, RDI, in_memory(RAX, 1));
    emit_locked_exchange(as, 4, RSI, RDI);
    x86_pop(as, RAX);
    Label to_end = x86_jump(as, IF_NOT_EQUAL, NULL);
    emit_locked_exchange(as, size, RCX, RDX);
    x86(as, X86_LEA, 4, RDI, in_memory(RDI, 1));
    x86(as, X86_STORE, 4, RDI, in_memory(RSI, 0));
    x86_patch(as, to_end, as->next);
    x86_pop(as, RDI);
    x86_pop(as, RSI);
    x86_return(as);
    return entry;
}

/* ---- Memory for code ---- */

/* The code is mapped twice, so that no address is both writable and executable. The order is: the
 * code as it runs, the data, and the code as it is written. */
static uint8_t *map_memory(void)
{
    enum { TOTAL = 2 * CODE_SIZE + DATA_SIZE, WRITABLE = PROT_READ | PROT_WRITE };
    uint8_t *start =
        mmap(NULL, TOTAL, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    uint8_t *alias = start + CODE_SIZE + DATA_SIZE;
    if (mmap(alias, CODE_SIZE, WRITABLE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == alias &&
        mremap(alias, 0, CODE_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start &&
        mprotect(start, CODE_SIZE, PROT_READ | PROT_EXEC) == 0)
        return start;
    munmap(start, TOTAL);
    return NULL;
}

/* The host raises its flags in the same cases as RISC-V, as long as the result is not a NaN. */
static void tabulate_flags(RuntimeData *data)
{
    /* The host's bits for inexact, underflow, overflow, division by zero and invalid. */
    static const uint8_t host_bits[FLAG_COUNT] = {5, 4, 3, 2, 0};
    for (unsigned mxcsr = 0; mxcsr < MXCSR_FLAG_SETS; mxcsr++) {
        for (unsigned flag = 0; flag < FLAG_COUNT; flag++)
            data->flags_by_mxcsr[mxcsr] |= (mxcsr >> host_bits[flag] & 1) << flag;
    }
}

Runtime *runtime_new(unsigned xlen)
{
    uint8_t *start = map_memory();
    if (!start)
        return NULL;
    Runtime *runtime = g_new(Runtime, 1);
    RuntimeData *data = (RuntimeData *)(start + CODE_SIZE);
    *runtime =
        (Runtime){.xlen = xlen, .as = {start, CODE_SIZE + DATA_SIZE}, .start = start, .data = data};
    data->clean_mxcsr = CLEAN_MXCSR;
    data->sign_masks[0][0] = (uint64_t)1 << 31;
    data->sign_masks[1][0] = (uint64_t)1 << 63;
    data->nan_box[0] = NAN_BOX;
    tabulate_flags(data);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        runtime->float_homes[reg] =
            vector_registers[reg] ? in_register(vector_registers[reg]) : THREAD_MEMBER(floats[reg]);
    for (unsigned row = 0; row < INTEGER_ROWS; row++)
        runtime->homes[row] = host_registers[row] ? in_register(host_registers[row])
                                                  : integer_in_thread(runtime, row);
    emit_entrance(runtime);
    runtime->leave = emit_exit(runtime, false);
    runtime->leave_to_interpreter = emit_exit(runtime, true);
    for (size_t i = 0; i < G_N_ELEMENTS(data->regions); i++)
        runtime->move_window[i] = emit_window_mover(runtime, data->regions[i]);
    runtime->swap_word[0] = emit_word_swapper(runtime, 4);
    runtime->swap_word[1] = emit_word_swapper(runtime, 8);
    runtime->first_block = runtime->as.next;
    return runtime;
}

void runtime_free(Runtime *runtime)
{
    munmap((void *)runtime->start, 2 * CODE_SIZE + DATA_SIZE);
    g_free(runtime);
}

void runtime_forget_windows(Runtime *runtime)
{
    if (!runtime->knows_regions)
        return;
    runtime->knows_regions = false;
    memset(runtime->data->regions, 0, sizeof runtime->data->regions);
    memset(runtime->data->windows, 0, runtime->window_count * sizeof(AddressWindow));
}

void runtime_flush(Runtime *runtime)
{
    runtime_forget_windows(runtime);
    runtime->as.next = runtime->first_block;
    runtime->window_count = 0;
}

bool runtime_has_room(const Runtime *runtime, size_t bytes)
{
    size_t windows = runtime->window_count + MAX_BLOCK_LENGTH;
    return (size_t)(runtime->as.next - runtime->start) + bytes <= CODE_SIZE &&
           sizeof(RuntimeData) + windows * sizeof(AddressWindow) <= DATA_SIZE;
}

/* ---- Running ---- */

bool runtime_learn_region(Runtime *runtime, const Memory *memory)
{
    RuntimeData *data = runtime->data;
    GuestAddr address = data->missed_address;
    data->missed_address = 0;
    const Region *region = address ? memory_region_at(memory, address) : NULL;
    if (!region || !(region->permissions & ACCESS_READ))
        return false;
    AddressWindow whole = {region->start, region->end - region->start};
    bool is_news = memcmp(&data->regions[0][region_index(address)], &whole, sizeof whole) != 0;
    runtime->knows_regions = true;
    data->regions[0][region_index(address)] = whole;
    if (region->permissions & ACCESS_WRITE)
        data->regions[1][region_index(address)] = whole;
    return is_news;
}

/* clang's sanitizer would look for a type signature in front of the entrance. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
bool runtime_run(Runtime *runtime, Label code, Cpu *cpu, const Engine *engine, Budget *budget)
{
    RuntimeData *data = runtime->data;
    const Memory *memory = engine->memory;
    thread_load(&data->thread, cpu, runtime->uses_floats);
    data->word_versions = engine->core.versions;
    bool needs_interpreter = ((Entrance *)runtime->enter)((uint8_t *)&data->thread + CPU_BIAS,
                                                          memory->flat, code, *budget);
    *budget = data->budget;
    cpu->schedule.active.pc = data->pc & ~(GuestAddr)1;
    data->thread.fflags |= data->flags_by_mxcsr[data->mxcsr % MXCSR_FLAG_SETS];
    thread_store(&data->thread, cpu, runtime->uses_floats);
    if (needs_interpreter)
        runtime_learn_region(runtime, memory);
    return needs_interpreter;
}
