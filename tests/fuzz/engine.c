/* The first two bytes choose a machine, and the rest are its code. Whatever that does, the machine
 * must stop within its budget and be able to say why. */
#include "emu/diagnostics/diagnostics.h"
#include "tests/fuzz/support.h"

enum { HEADER = 2, BUDGET = 600 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const mechanisms[] = {
        "depth-pc",     "simty",       "min-pc",     "min-sp-pc",        "takahashi",
        "lorie-strong", "ipdom-stack", "mask-stack", "activity-counter", "ptpc"};
    static const unsigned widths[] = {1, 3, 32, 64};
    if (size <= HEADER)
        return 0;
    g_autoptr(GBytes) elf = fuzz_elf(data[0] & 1 ? 64 : 32, data + HEADER, size - HEADER);
    g_autoptr(Machine) machine =
        fuzz_machine(fuzz_file(g_bytes_get_data(elf, NULL), g_bytes_get_size(elf)),
                     (MachineConfig){.lanes = widths[data[0] >> 1 & 3],
                                     .shared_sp = data[0] >> 5 & 1,
                                     .blames_branches = data[0] >> 6 & 1,
                                     .jit = data[0] >> 7 ? JIT_ALWAYS : JIT_HOT,
                                     .mechanism = mechanisms[data[1] % G_N_ELEMENTS(mechanisms)]},
                     (data[0] >> 3 & 3) % 3);
    g_assert(machine);
    g_autoptr(GString) text = g_string_new(NULL);
    const Stop *stop = machine_run(machine, &(uint64_t){BUDGET});
    if (stop->kind == STOP_NONE)
        diagnose_whereabouts(machine, text);
    diagnose_stop(machine, stop, text);
    g_assert(stop->kind == STOP_EXITED || text->len);
    return 0;
}

void fuzz_seeds(GPtrArray *seeds)
{
    static const uint32_t plain[] = {
        0xf1402573, /* csrr a0, mhartid */
        0xff010113, /* 1: addi sp, sp, -16 */
        0x00a12023, /* sw a0, 0(sp) */
        0xd0057553, /* fcvt.s.w fa0, a0 */
        0x18a57553, /* fdiv.s fa0, fa0, fa0 */
        0x00a125af, /* amoadd.w a1, a0, (sp) */
        0x9805550b, /* simt.shfl a0, a0, zero */
        0xffe50513, /* addi a0, a0, -2 */
        0x00a05463, /* blez a0, 2f */
        0xfe1ff0ef, /* jal 1b */
        0x8200500b, /* 2: simt.barrier */
        0x8000500b, /* simt.exit */
    };
    static const uint32_t structured[] = {
        0xf1402573, /* csrr a0, mhartid */
        0xa200500b, /* simt.loop */
        0x00055e7b, /* 1: simt.while a0, 4f */
        0x0005367b, /* simt.if a0, 2f */
        0xfff50513, /* addi a0, a0, -1 */
        0x0000447b, /* simt.else 3f */
        0x8200500b, /* 2: simt.barrier */
        0xa000500b, /* 3: simt.fi */
        0xfe0064fb, /* simt.done 1b */
        0x8000500b, /* 4: simt.exit */
    };
    for (uint8_t i = 0; i < 20; i++) {
        GByteArray *seed =
            g_byte_array_append(g_byte_array_new(), (uint8_t[]){i * 37 | 8, i}, HEADER);
        bool is_plain = i % 10 < 7;
        g_byte_array_append(seed, (const uint8_t *)(is_plain ? plain : structured),
                            is_plain ? sizeof plain : sizeof structured);
        g_ptr_array_add(seeds, g_byte_array_free_to_bytes(seed));
    }
}
