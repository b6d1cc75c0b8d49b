#include "target-riscv-simt/engine/x86/warp/runtime.h"

enum { MAX_RECORD_BYTES = 32 << 20, SPARE_CODE = 2 << 20, SPARE_CONSTANTS = 256 << 10 };

/* The seventh keeps the stack aligned for calls. */
static const HostRegister callee_saved[] = {RBX, RBP, R12, R13, R14, R15, RCX};

static void emit_mask_expansion(Assembler *as, unsigned lanes)
{
    for (int32_t first = 0; first < (int32_t)lanes; first += VECTOR_BYTES) {
        Operand mask = CPU_MEMBER(schedule.active.lanes), bytes = DATA_MEMBER(active);
        mask.offset += first / 8;
        bytes.offset += first;
        x86_vex(as, VPBROADCASTD, 4, 0, 0, mask);
        x86_vex(as, VPSHUFB, 4, 0, 0, DATA_MEMBER(byte_of_lane));
        x86_vex(as, VPAND, 4, 0, 0, DATA_MEMBER(bit_of_lane));
        x86_vex(as, VPCMPEQB, 4, 0, 0, DATA_MEMBER(bit_of_lane));
        x86_vex(as, VMOVDQU_STORE, 4, 0, 0, bytes);
    }
}

/* See warp_runtime_run for its arguments. */
static Label emit_entrance(Assembler *as, unsigned masked_lanes)
{
    Label start = as->next;
    for (size_t i = 0; i < G_N_ELEMENTS(callee_saved); i++)
        x86_push(as, callee_saved[i]);
    x86_move(as, 8, CPU_BASE, in_register(RDI));
    x86_move(as, 8, MEMORY_BASE, in_register(RSI));
    x86_move(as, 8, BUDGET, in_register(RCX));
    x86_move(as, 8, DATA_BASE, in_register(R8));
    x86_move(as, 8, LANE, in_register(R9));
    emit_mask_expansion(as, masked_lanes);
    x86(as, X86_INDIRECT_GROUP, 4, INDIRECT_JUMP, in_register(RDX));
    return start;
}

static Label emit_departure(Assembler *as)
{
    Label start = as->next;
    x86(as, X86_STORE, 8, BUDGET, DATA_MEMBER(budget));
    x86_release_vectors(as);
    for (size_t i = G_N_ELEMENTS(callee_saved); i-- > 0;)
        x86_pop(as, callee_saved[i]);
    x86_return(as);
    return start;
}

static Label emit_exit_preparer(Assembler *as, Label (*prepare_exit)(Exit *exit))
{
    static const HostRegister in_use[] = {RDX, RDI, R8, R9, R10, R11 /* for alignment */};
    Label start = as->next;
    for (size_t i = 0; i < G_N_ELEMENTS(in_use); i++)
        x86_push(as, in_use[i]);
    x86_release_vectors(as);
    x86_move(as, 8, RDI, in_register(RAX));
    x86_move_constant(as, RAX, (uintptr_t)prepare_exit);
    x86(as, X86_INDIRECT_GROUP, 4, INDIRECT_CALL, in_register(RAX));
    for (size_t i = G_N_ELEMENTS(in_use); i-- > 0;)
        x86_pop(as, in_use[i]);
    x86(as, X86_INDIRECT_GROUP, 4, INDIRECT_JUMP, in_register(RAX));
    return start;
}

WarpRuntime *warp_runtime_new(Engine *engine, Label (*prepare_exit)(Exit *exit))
{
    Runtime *base = runtime_new(engine->xlen);
    if (!base)
        return NULL;
    WarpRuntime *runtime = g_new0(WarpRuntime, 1);
    runtime->engine = engine;
    runtime->base = base;
    runtime->data = g_aligned_alloc(1, sizeof(WarpData), _Alignof(WarpData));
    runtime->data->clean_mxcsr = base->data->clean_mxcsr;
    runtime->data->zero = 0;
    for (unsigned lane = 0; lane < VECTOR_BYTES; lane++) {
        runtime->data->byte_of_lane[lane] = lane / 8;
        runtime->data->bit_of_lane[lane] = 1 << lane % 8;
    }
    runtime->constants =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    runtime->gather_windows = g_ptr_array_new();
    runtime->records = g_ptr_array_new_with_free_func(g_free);
    for (LaneSet lanes = 0; lanes < LANE_SET_COUNT; lanes++)
        runtime->enter[lanes] = emit_entrance(&base->as, lanes == FOR_SOME ? engine->lanes : 0);
    runtime->leave = emit_departure(&base->as);
    runtime->prepare_exit = emit_exit_preparer(&base->as, prepare_exit);
    base->first_block = base->as.next;
    return runtime;
}

void warp_runtime_free(WarpRuntime *runtime)
{
    runtime_free(runtime->base);
    g_aligned_free(runtime->data);
    g_free(runtime->builder);
    g_hash_table_unref(runtime->constants);
    g_ptr_array_unref(runtime->gather_windows);
    g_ptr_array_unref(runtime->records);
    g_free(runtime);
}

void warp_runtime_flush(WarpRuntime *runtime)
{
    runtime_flush(runtime->base);
    engine_forget_windows(runtime->engine); /* some of those operations are records */
    g_ptr_array_set_size(runtime->gather_windows, 0);
    g_hash_table_remove_all(runtime->constants);
    g_ptr_array_set_size(runtime->records, 0);
    runtime->constant_bytes = runtime->record_bytes = 0;
}

bool warp_runtime_has_room(const WarpRuntime *runtime)
{
    return runtime_has_room(runtime->base, SPARE_CODE) &&
           runtime->constant_bytes + SPARE_CONSTANTS <= CONSTANT_BYTES &&
           runtime->record_bytes <= MAX_RECORD_BYTES;
}

void *warp_runtime_keep(WarpRuntime *runtime, const void *record, size_t size)
{
    void *copy = g_memdup2(record, size);
    g_ptr_array_add(runtime->records, copy);
    runtime->record_bytes += size;
    return copy;
}

int32_t warp_runtime_variable(WarpRuntime *runtime, const void *bytes, size_t size)
{
    g_assert(runtime->constant_bytes + size <= CONSTANT_BYTES && size % VECTOR_BYTES == 0);
    memcpy(runtime->data->constants + runtime->constant_bytes, bytes, size);
    runtime->constant_bytes += size;
    return (int32_t)(offsetof(WarpData, constants) + runtime->constant_bytes - size);
}

int32_t warp_runtime_constant(WarpRuntime *runtime, const void *bytes, size_t size)
{
    g_autoptr(GBytes) key = g_bytes_new(bytes, size);
    int32_t offset = GPOINTER_TO_INT(g_hash_table_lookup(runtime->constants, key));
    if (offset)
        return offset;
    offset = warp_runtime_variable(runtime, bytes, size);
    g_hash_table_insert(runtime->constants, g_steal_pointer(&key), GINT_TO_POINTER(offset));
    return offset;
}
