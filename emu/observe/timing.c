/* Simty gives each of its W resident warps every W-th cycle, called a slot, whether the warp can
 * use it or not. So warps do not delay each other, and each has a clock of its own that counts its
 * slots. */
#include "emu/observe/timing.h"

#include <inttypes.h>

#include "emu/cpu/debug_target.h"

/* In cycles. */
enum {
    FIRST_COMMIT = 8,
    REDIRECT_LATENCY = 8, /* from a fetch until a check of its PC can steer another */
    LOAD_LATENCY = 8,
};

enum { PATH_CHANGE_SLOTS = 2, WORD = 4 };

/* Simty has only the first of these units; the others' latencies are assumed. */
static const unsigned result_latencies[] = {
    [UNIT_INTEGER] = 1, [UNIT_MULTIPLY] = 4, [UNIT_FLOAT] = 6, [UNIT_DIVIDE] = 24};

typedef enum { BRANCHES, PATH_CHANGES, LOADS, REPLAYS, OPERANDS, BARRIERS, NO_WARP, CAUSES } Cause;

static const char *const cause_names[CAUSES] = {"branches", "path_changes", "loads",  "replays",
                                                "operands", "barriers",     "no_warp"};

typedef struct {
    uint64_t slots;                /* that have passed */
    uint64_t ready[OPERAND_COUNT]; /* the slot from which each register can be read */
    uint64_t number;               /* warp_number + 1 of the warp that has this clock */
    GuestAddr next_pc;             /* where the pipeline expects the warp to go on */
    bool after_jump, after_barrier;
    uint64_t barrier_slot; /* when it last came to a barrier */
} WarpClock;

struct Timing {
    Machine *machine;
    Observer observer;
    Probe probe;
    GHashTable *instructions; /* by PC */
    uint64_t code_version;

    GArray *clocks;  /* of WarpClock, one per resident warp */
    uint64_t cycles; /* of the launches that have ended */
    uint64_t issued, stalls[CAUSES];
};

static uint64_t slots_for(const Timing *timing, unsigned cycles)
{
    return (cycles + timing->clocks->len - 1) / timing->clocks->len;
}

static void stall(Timing *timing, WarpClock *clock, Cause cause, uint64_t slots)
{
    clock->slots += slots;
    timing->stalls[cause] += slots;
}

static void stall_until(Timing *timing, WarpClock *clock, Cause cause, uint64_t slot)
{
    stall(timing, clock, cause, slot - MIN(slot, clock->slots));
}

static uint64_t wrong_path_fetches(const Timing *timing)
{
    return slots_for(timing, REDIRECT_LATENCY) - 1;
}

/* When several wrong instructions are in flight, the last of them restarts the fetch once more. */
static uint64_t redirect_slots(const Timing *timing)
{
    uint64_t wrong = wrong_path_fetches(timing);
    return wrong > 1 ? 2 * wrong : wrong;
}

/* The lanes that one issue of an access serves. */
static LaneMask served_with_first(const Timing *timing, const Instruction *instruction,
                                  const GuestAddr *addresses, LaneMask lanes)
{
    GuestAddr first = addresses[lanes_first(lanes)],
              row = (GuestAddr)timing->machine->config.lanes * WORD;
    bool is_load = instruction->access == ACCESS_READ;
    LaneMask served = lanes & -lanes;
    if (instruction->size != WORD || instruction->access == (ACCESS_READ | ACCESS_WRITE))
        return served;
    FOR_EACH_LANE (lane, lanes) {
        if (addresses[lane] == first - first % row + lane * WORD ||
            (is_load && addresses[lane] == first))
            served |= lane_bit(lane);
    }
    return served;
}

static LaneMask with_first_target(const GuestAddr *targets, LaneMask lanes)
{
    LaneMask same = 0;
    FOR_EACH_LANE (lane, lanes)
        same |= (LaneMask)(targets[lane] == targets[lanes_first(lanes)]) << lane;
    return same;
}

/* A replay takes a slot, and wastes another if the next instruction was fetched behind it. */
static void replay(Timing *timing, WarpClock *clock, const Instruction *instruction, LaneMask lanes)
{
    const Machine *machine = timing->machine;
    GuestAddr addresses[MAX_LANES];
    FOR_EACH_LANE (lane, lanes)
        addresses[lane] = machine->target->debug->address(machine->current->cpu, lane, instruction);
    while ((lanes &= instruction->access ? ~served_with_first(timing, instruction, addresses, lanes)
                                         : ~with_first_target(addresses, lanes)))
        stall(timing, clock, REPLAYS, 1 + (wrong_path_fetches(timing) > 0));
}

static uint64_t last_arrival(const Timing *timing, const Warp *warp)
{
    guint first = (guint)(warp->block->warps - timing->machine->residency.warps);
    uint64_t slot = 0;
    for (guint i = first; i < MIN(first + warp->block->warp_count, timing->clocks->len); i++)
        slot = MAX(slot, g_array_index(timing->clocks, WarpClock, i).barrier_slot);
    return slot;
}

static void issue(Timing *timing, WarpClock *clock, const Instruction *instruction, Path path)
{
    const Warp *warp = timing->machine->current;
    if (clock->number != warp_number(warp) + 1)
        clock->number = warp_number(warp) + 1;
    else if (path.pc != clock->next_pc && clock->after_jump)
        stall(timing, clock, BRANCHES, redirect_slots(timing));
    else if (path.pc != clock->next_pc)
        stall(timing, clock, PATH_CHANGES, MAX(PATH_CHANGE_SLOTS, redirect_slots(timing)));
    if (clock->after_barrier && !warp->at_barrier)
        stall_until(timing, clock, BARRIERS, last_arrival(timing, warp));
    for (size_t i = 0; i < G_N_ELEMENTS(instruction->reads); i++)
        stall_until(timing, clock, OPERANDS, clock->ready[instruction->reads[i]]);

    if (instruction->writes)
        clock->ready[instruction->writes] =
            clock->slots + slots_for(timing, result_latencies[instruction->unit]);
    clock->slots++;
    timing->issued++;
    if (instruction->access || instruction->indirect)
        replay(timing, clock, instruction, path.lanes);
    if (instruction->access & ACCESS_READ)
        stall(timing, clock, LOADS, slots_for(timing, LOAD_LATENCY) - 1);
    clock->next_pc = path.pc + instruction->length;
    clock->after_jump = instruction->jumps;
    clock->after_barrier = instruction->is_barrier || (clock->after_barrier && warp->at_barrier);
    clock->barrier_slot = instruction->is_barrier ? clock->slots : clock->barrier_slot;
}

/* Adds the warps' clocks to the totals, and resets them for the next launch. */
static void close_launch(Timing *timing)
{
    uint64_t warps = timing->clocks->len, end = 0, used = 0;
    for (uint64_t i = 0; i < warps; i++) {
        uint64_t slots = g_array_index(timing->clocks, WarpClock, i).slots;
        end = slots ? MAX(end, (slots - 1) * warps + i + 1) : end;
        used += slots;
    }
    timing->cycles += end ? end + FIRST_COMMIT - 1 : 0;
    timing->stalls[NO_WARP] += end - used;
    g_array_set_size(timing->clocks, 0);
}

static const Instruction *instruction_at(Timing *timing, GuestAddr pc)
{
    const Machine *machine = timing->machine;
    if (timing->code_version != machine->memory->version)
        g_hash_table_remove_all(timing->instructions);
    timing->code_version = machine->memory->version;
    Instruction *instruction = g_hash_table_lookup(timing->instructions, GSIZE_TO_POINTER(pc));
    if (!instruction) {
        instruction = g_new0(Instruction, 1);
        machine_decode(machine, pc, instruction);
        g_hash_table_insert(timing->instructions, GSIZE_TO_POINTER(pc), instruction);
    }
    return instruction;
}

static ProbeVerdict observe(void *context, GuestAddr pc, LaneMask lanes)
{
    Timing *timing = context;
    const Machine *machine = timing->machine;
    const Residency *residency = &machine->residency;
    if (host_is_replaying(machine->host))
        return PROBE_CONTINUE;
    guint index = (guint)(machine->current - residency->warps);
    /* An open launch has room for far more threads than are likely to come. */
    guint warps = MAX(machine->launch.kind == LAUNCH_OPEN
                          ? 0
                          : residency->slot_count * residency->slots->warp_count,
                      index + 1);
    if (timing->clocks->len < warps)
        g_array_set_size(timing->clocks, warps);
    issue(timing, &g_array_index(timing->clocks, WarpClock, index), instruction_at(timing, pc),
          (Path){pc, lanes});
    return PROBE_CONTINUE;
}

static void on_launch(void *context)
{
    Timing *timing = context;
    if (!host_is_replaying(timing->machine->host))
        close_launch(timing);
}

Timing *timing_new(Machine *machine)
{
    Timing *timing = g_new0(Timing, 1);
    timing->machine = machine;
    timing->probe =
        (Probe){.hit = observe, .context = timing, .classes = PROBE_ANY, .warps_only = true};
    timing->instructions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    timing->clocks = g_array_new(FALSE, TRUE, sizeof(WarpClock));
    timing->observer = (Observer){.launch_began = on_launch, .context = timing};
    machine_add_observer(machine, &timing->observer);
    probes_add(&machine->probes, &timing->probe);
    return timing;
}

void timing_free(Timing *timing)
{
    g_hash_table_unref(timing->instructions);
    g_array_unref(timing->clocks);
    g_free(timing);
}

void timing_summarize(Timing *timing, GString *text)
{
    close_launch(timing);
    g_string_append_printf(text, "timing: %" PRIu64 " cycles on Simty's pipeline\n",
                           timing->cycles);
    g_string_append_printf(text, "  %-20s %15" PRIu64 "\n", "issuing", timing->issued);
    for (Cause cause = 0; cause < CAUSES; cause++) {
        g_autofree char *name = g_strdelimit(g_strdup(cause_names[cause]), "_", ' ');
        g_string_append_printf(text, "  stall: %-13s %15" PRIu64 "\n", name, timing->stalls[cause]);
    }
}

void timing_add_json(Timing *timing, json_t *statistics)
{
    close_launch(timing);
    json_t *stalls = json_object();
    for (Cause cause = 0; cause < CAUSES; cause++)
        json_object_set_new(stalls, cause_names[cause],
                            json_integer((json_int_t)timing->stalls[cause]));
    json_object_set_new(statistics, "cycles", json_integer((json_int_t)timing->cycles));
    json_object_set_new(statistics, "stalls", stalls);
}
