/* Each line of the input goes to a debugged machine as a packet, with its checksum; a line that
 * begins with a tilde goes as it is. The stub must answer only in well-formed packets. */
#include "gdb/debugger.h"
#include "tests/fuzz/support.h"

enum { MAX_LINES = 64, ADVANCES = 12 };

/* Lanes part, use their stacks, meet at a barrier, and exit. */
static const uint32_t code[] = {
    0xf1402573, /* csrr a0, mhartid */
    0x00157593, /* andi a1, a0, 1 */
    0x00058463, /* beqz a1, 1f */
    0xfea12e23, /* sw a0, -4(sp) */
    0x8200500b, /* 1: simt.barrier */
    0xffc12603, /* lw a2, -4(sp) */
    0x05d00893, /* li a7, 93 */
    0x00000073, /* ecall */
};

static Machine *start(void *context, char *const *argv G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    Machine **machine = context;
    g_autoptr(GBytes) elf = fuzz_elf(32, code, sizeof code);
    g_clear_pointer(machine, machine_free);
    return *machine = fuzz_machine(fuzz_file(g_bytes_get_data(elf, NULL), g_bytes_get_size(elf)),
                                   (MachineConfig){.lanes = 4, .debugged = true}, 2);
}

static void ended(void *context G_GNUC_UNUSED, int status G_GNUC_UNUSED)
{
}

static void complain(void *context G_GNUC_UNUSED, const GError *error G_GNUC_UNUSED)
{
}

static void check_output(GString *output)
{
    for (const char *next = output->str; next < output->str + output->len; next++) {
        if (*next == '+' || *next == '-')
            continue;
        g_assert(*next == '$');
        uint8_t sum = 0;
        while (*++next != '#')
            sum += (uint8_t)*next;
        g_assert(g_ascii_xdigit_value(next[1]) * 16 + g_ascii_xdigit_value(next[2]) == sum);
        next += 2;
    }
    g_string_truncate(output, 0);
}

static void send_line(Debugger *debugger, const uint8_t *line, size_t size)
{
    g_autoptr(GString) packet = g_string_new_len((const char *)line, (gssize)size);
    if (packet->str[0] != '~') {
        uint8_t sum = 0;
        for (size_t i = 0; i < size; i++)
            sum += line[i];
        g_string_append_printf(g_string_prepend_c(packet, '$'), "#%02x", sum);
    }
    gdbstub_receive(debugger_stub(debugger), (const uint8_t *)packet->str, packet->len);
    for (unsigned i = 0; i < ADVANCES; i++)
        debugger_advance(debugger);
    check_output(gdbstub_output(debugger_stub(debugger)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Machine) machine = NULL;
    DebuggerConfig config = {1 << 24, UINT64_MAX, start, ended, complain, &machine};
    g_autoptr(Debugger) debugger = debugger_new(start(&machine, NULL, NULL), &config, NULL);
    for (size_t done = 0, lines = 0; done < size && lines < MAX_LINES; lines++) {
        const uint8_t *end = memchr(data + done, '\n', size - done) ?: data + size;
        send_line(debugger, data + done, (size_t)(end - data) - done);
        done = (size_t)(end - data) + 1;
    }
    return 0;
}

void fuzz_seeds(GPtrArray *seeds)
{
    static const char *const sessions[] = {
        "qSupported:swbreak+\n!\n?\nqXfer:features:read:target.xml:0,"
        "ff\nqfThreadInfo\nHg3\ng\np20\n"
        "qThreadExtraInfo,3\nT4\nm10100,20\nM10104,2:0100\nX10104,1:a\nvCont;c\nvRun;\nD",
        "Z0,1010c,4\nc\nz0,1010c,4\nvCont;s:3\nvCont;s:3\nZ0,1010c,4\nc\nqfThreadInfo\nPa="
        "01000000\n"
        "vCont;r10100,10120:5;c\nbs\nbc\nHc3\nbs\n~\003\nk",
        "Z0,10108,4;X7,26000a22051327X10,260002220403191620220122020227\nZ2,c0003ffc,4000\nc\nc\n"
        "Z4,c0000000,ffffff\nc\nvCont;s:2\nbc\nqRcmd,73746570\nqRcmd,7761727073\nc",
        "Z0,fffffffe,2\nc\nqRcmd,6c616e6573\nqRcmd,7061746873\nP1=00000000\nP20=14010100\nZ0,0,"
        "2\nc\n"
        "bs\nP20=0c010100\nC0b\nS05\n~$g#00-+$\nvKill;1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sessions); i++)
        g_ptr_array_add(seeds, g_bytes_new_static(sessions[i], strlen(sessions[i])));
}
