#include "emu/observe/check/findings.h"

#include <inttypes.h>

#include "emu/base/error.h"
#include "emu/base/text.h"
#include "emu/diagnostics/describe.h"

enum { MAX_FINDINGS = 1000 };

static const struct {
    const char *name, *title;
    bool is_warning;
    unsigned unless_forbidden; /* see Dialect */
} kinds[FINDING_KINDS] = {
    [FINDING_RACE] = {"race", .title = "data race on"},
    [FINDING_POSSIBLE_RACE] = {"possible-race",
                               .title = "data race, unless the read is a relaxed atomic one, on",
                               true},
    [FINDING_MISSING_FENCE] = {"missing-fence",
                               .title =
                                   "no fence follows the atomic read that orders the accesses to",
                               true},
    [FINDING_STREAM_RACE] = {"stream-race", .title = "race between streams on"},
    [FINDING_HEAP_OVERFLOW] = {"heap-overflow", .title = "heap overflow at"},
    [FINDING_GLOBAL_OVERFLOW] = {"global-overflow", .title = "overflow of the variable"},
    [FINDING_SHARED_OVERFLOW] = {"shared-overflow", .title = "shared memory overflow at"},
    [FINDING_STACK_OVERFLOW] = {"stack-overflow", .title = "overflow of a local array at"},
    [FINDING_POSSIBLE_OVERFLOW] = {"possible-overflow", .title = "likely overflow of", true},
    [FINDING_BAD_INDEX] = {"bad-index", .title = "an index lies outside its array"},
    [FINDING_FORBIDDEN_ACCESS] = {"forbidden-access", .title = "forbidden access to"},
    [FINDING_USE_AFTER_FREE] = {"use-after-free", .title = "use after free of"},
    [FINDING_DOUBLE_FREE] = {"double-free", .title = "double free of"},
    [FINDING_BAD_FREE] = {"bad-free", .title = "bad free of"},
    [FINDING_BAD_COPY] = {"bad-copy", .title = "bad copy"},
    [FINDING_LEAK] = {"leak", .title = "leak"},
    [FINDING_MISALIGNED] = {"misaligned", .title = "misaligned access to"},
    [FINDING_UNINITIALIZED_HEAP] = {"uninitialized-heap", .title = "read of uninitialized"},
    [FINDING_UNINITIALIZED_GLOBAL] = {"uninitialized-global", .title = "read of uninitialized"},
    [FINDING_UNINITIALIZED_SHARED] = {"uninitialized-shared", .title = "read of uninitialized"},
    [FINDING_UNINITIALIZED_STACK] = {"uninitialized-stack", .title = "read of uninitialized"},
    [FINDING_COLLECTIVE_MEMBERS] = {"collective-members", .title = "wrong members of a collective"},
    [FINDING_ABSENT_SOURCE] = {"absent-source",
                               .title = "a shuffle reads from a lane that takes no part", true,
                               FORBIDS_ABSENT_SOURCES},
    [FINDING_SKIPPED_BARRIER] = {"skipped-barrier",
                                 .title = "a barrier was skipped by threads that have exited", true,
                                 FORBIDS_SKIPPED_BARRIERS},
    [FINDING_SPLIT_BARRIER] = {"split-barrier",
                               .title = "threads meet at barriers on different lines", true,
                               FORBIDS_SPLIT_BARRIERS},
    [FINDING_REFUSED_LAUNCH] = {"refused-launch", .title = "a launch was refused", true},
};

typedef struct {
    FindingReport report;
    const char *locations[2], *functions[2];
    char *message;
    uint64_t count;
    bool is_error, suppressed;
} Finding;

static void finding_free(void *data)
{
    Finding *finding = data;
    g_free(finding->report.object);
    g_free(finding->message);
    g_free(finding);
}

/* ---- Suppressions ---- */

static bool read_suppression(char *line, GStrvBuilder *patterns)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return false;
    *colon = '\0';
    g_autofree char *kind_pattern = g_ascii_strdown(g_strstrip(line), -1);
    g_strv_builder_add_many(patterns, kind_pattern, g_strstrip(colon + 1), NULL);
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++) {
        if (g_pattern_match_simple(kind_pattern, kinds[kind].name))
            return colon[1] != '\0';
    }
    return false;
}

static GStrv read_suppressions(const char *path, GError **error)
{
    g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = NULL;
    gsize size = 0;
    if (path && !g_file_get_contents(path, &text, &size, &failure)) {
        error_set(error, ERROR_FILE, "--suppress: %s", failure->message);
        return NULL;
    }
    if (text && strlen(text) != size) {
        error_set(error, ERROR_FILE, "--suppress: '%s' is UTF-16, or not text; save it as UTF-8",
                  path);
        return NULL;
    }
    g_auto(GStrv) lines = text_split_lines(text ?: "");
    for (unsigned index = 0; lines[index]; index++) {
        char *line = lines[index];
        line[strcspn(line, "#")] = '\0';
        if (*g_strstrip(line) && !read_suppression(line, patterns)) {
            error_set(error, ERROR_FILE,
                      "%s:%u: write KIND:PATTERN, as in race:counter or *:kernel.c:12", path,
                      index + 1);
            return NULL;
        }
    }
    return g_strv_builder_end(patterns);
}

static bool pattern_names(const char *pattern, const Finding *finding)
{
    g_autofree char *in_folder = g_strconcat("*/", pattern, NULL),
                    *with_line = g_strconcat(pattern, ":*", NULL);
    g_autofree char *both = g_strconcat("*/", with_line, NULL);
    const char *object = finding->report.object ?: "";
    g_autofree char *variable = g_strndup(object, strcspn(object, "[.+,"));
    const char *const forms[] = {pattern, in_folder, with_line, both};
    bool found = g_pattern_match_simple(pattern, variable) || g_str_equal(pattern, object);
    for (size_t i = 0; i < 2 && finding->locations[i]; i++) {
        found |= g_pattern_match_simple(pattern, finding->functions[i]);
        for (size_t form = 0; form < G_N_ELEMENTS(forms); form++)
            found |= g_pattern_match_simple(forms[form], finding->locations[i]);
    }
    return found;
}

static bool is_suppressed(const Findings *findings, const Finding *finding)
{
    for (GStrv pair = findings->suppressions; *pair; pair += 2) {
        if (g_pattern_match_simple(pair[0], kinds[finding->report.kind].name) &&
            pattern_names(pair[1], finding))
            return true;
    }
    return false;
}

/* ---- Collecting ---- */

Action action_in(const Kernel *kernel, const char *what, ThreadId thread, GuestAddr pc)
{
    Action action = {.what = what, .thread = thread, .pc = pc};
    memcpy(action.grid, kernel->grid, sizeof action.grid);
    memcpy(action.block, kernel->block, sizeof action.block);
    return action;
}

bool findings_init(Findings *findings, Machine *machine, Backtracer *backtrace, void *context,
                   const char *suppressions, GError **error)
{
    *findings = (Findings){machine,
                           backtrace,
                           context,
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           g_ptr_array_new_with_free_func(finding_free),
                           read_suppressions(suppressions, error)};
    return findings->suppressions != NULL;
}

void findings_clear(Findings *findings)
{
    g_hash_table_unref(findings->by_pcs);
    g_hash_table_unref(findings->by_lines);
    g_ptr_array_unref(findings->all);
    g_strfreev(findings->suppressions);
}

static gpointer pcs_key(FindingKind kind, GuestAddr pc, GuestAddr other_pc)
{
    return GSIZE_TO_POINTER((pc / 2 << 35) ^ (other_pc / 2 << 5) ^ kind);
}

bool findings_count(Findings *findings, FindingKind kind, GuestAddr pc, GuestAddr other_pc)
{
    Finding *finding = g_hash_table_lookup(findings->by_pcs, pcs_key(kind, pc, other_pc));
    if (finding)
        finding->count++;
    return finding || findings->all->len == MAX_FINDINGS;
}

typedef struct {
    uint32_t block, warp, lane;
} Position;

static Position position_of(const Machine *machine, const Action *action)
{
    uint32_t block_size = action->block[0] * action->block[1] * action->block[2];
    uint32_t within = (uint32_t)action->thread % block_size, lanes = machine->config.lanes;
    return (Position){(uint32_t)action->thread / block_size, within / lanes, within % lanes};
}

static void describe_actor(GString *text, const Machine *machine, const Action *action)
{
    Position at = position_of(machine, action);
    Coordinates where = coordinates_of(action->grid, action->block, (uint64_t)action->thread);
    if (action->thread == MAIN_THREAD)
        g_string_append(text, "the main thread");
    else if (machine->config.dialect->name_thread)
        machine->config.dialect->name_thread(text, &where);
    else
        g_string_append_printf(text, "thread %" PRId64 " (block %u, warp %u, lane %u)",
                               action->thread, at.block, at.warp, at.lane);
}

/* Where the access is in a kernel's own body, its line has said it all. */
static void describe_callers(GString *text, const Machine *machine, const GArray *frames)
{
    if (frames->len < 2)
        return;
    g_string_append(text, "  backtrace:\n");
    for (guint i = 0; i < MIN(frames->len, MAX_SHOWN_FRAMES); i++) {
        const Frame *frame = &g_array_index(frames, Frame, i);
        g_string_append_printf(text, "    #%-2u ", i);
        describe_address(text, machine, frame->pc);
        g_string_append_printf(text, " %s at %s%s\n", frame->function, frame->location,
                               frame->inlined ? " (inlined)" : "");
    }
    if (frames->len > MAX_SHOWN_FRAMES)
        g_string_append(text, "    ...\n");
}

static char *compose_message(Machine *machine, const Finding *finding, const GArray *frames)
{
    const FindingReport *report = &finding->report;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s%s%s%s\n",
                    finding->is_error ? "" : "warning: ", kinds[report->kind].title,
                    report->object ? " " : "", report->object ?: "");
    for (size_t i = 0; i < 2 && report->actions[i].what; i++) {
        const Action *action = &report->actions[i];
        g_string_append_printf(text, "  %s by ", action->what);
        describe_actor(text, machine, action);
        g_string_append_printf(text, " at %s, in %s\n", finding->locations[i],
                               finding->functions[i]);
    }
    describe_callers(text, machine, frames);
    describe_launch(text, machine);
    g_string_append_printf(text, "  %s\n", report->remedy);
    return g_string_free(text, FALSE);
}

static void stop_for_debugger(Machine *machine, const Finding *finding)
{
    unsigned lane;
    const Warp *warp = machine_find_thread(machine, finding->report.actions->thread, &lane);
    if (machine->config.debugged && warp && machine->stop.kind == STOP_NONE)
        machine_stop(machine, (Stop){.kind = STOP_NOTICE,
                                     .warp = warp,
                                     .pc = finding->report.actions->pc,
                                     .lanes = lane_bit(lane),
                                     .finding = finding->message});
}

static GArray *frames_of(const Findings *findings, const Action *action)
{
    unsigned lane;
    const Warp *warp = machine_find_thread(findings->machine, action->thread, &lane);
    return warp && warp->live & lane_bit(lane)
               ? findings->backtrace(findings->context, warp, lane, action->pc)
               : g_array_new(FALSE, FALSE, sizeof(Frame));
}

static GuestAddr users_pc(const Machine *machine, const GArray *frames, GuestAddr pc)
{
    bool is_in_library = debuginfo_source_line(machine->debug_info, pc).library;
    for (guint i = 1; is_in_library && i < frames->len; i++) {
        if (!g_array_index(frames, Frame, i).library)
            return g_array_index(frames, Frame, i).pc - 1;
    }
    return pc;
}

/* An action inside a library is blamed on the user's call. The library has other callers, so such a
 * finding cannot be recognised again by its PC. */
void findings_add(Findings *findings, FindingReport report)
{
    Machine *machine = findings->machine;
    Finding *finding = g_memdup2(&(Finding){.report = report}, sizeof *finding);
    g_autoptr(GArray) frames = frames_of(findings, report.actions);
    GuestAddr pcs[] = {users_pc(machine, frames, report.actions->pc), report.actions[1].pc};
    for (size_t i = 0; i < 2 && report.actions[i].what; i++) {
        finding->locations[i] = debuginfo_charged_location(machine->debug_info, pcs[i]);
        finding->functions[i] = debuginfo_function(machine->debug_info, pcs[i]);
    }
    const char *a = finding->locations[0], *b = finding->locations[1] ?: "";
    char *key = g_strdup_printf("%d\n%s\n%s", report.kind, strcmp(a, b) < 0 ? a : b,
                                strcmp(a, b) < 0 ? b : a);
    Finding *known = g_hash_table_lookup(findings->by_lines, key);
    if (known) {
        finding_free(finding);
        g_free(key);
    } else {
        g_hash_table_insert(findings->by_lines, key, known = finding);
        g_ptr_array_add(findings->all, finding);
        finding->is_error =
            !kinds[report.kind].is_warning ||
            dialect_forbids(machine->config.dialect, kinds[report.kind].unless_forbidden);
        finding->message = compose_message(machine, finding, frames);
        finding->suppressed = is_suppressed(findings, finding);
        if (!finding->suppressed)
            stop_for_debugger(machine, finding);
    }
    known->count++;
    if (pcs[0] == report.actions->pc || known->count > MAX_FINDINGS)
        g_hash_table_insert(findings->by_pcs,
                            pcs_key(report.kind, report.actions->pc, report.actions[1].pc), known);
}

void findings_add_hosts(Findings *findings, const char *kind, uint64_t caller, const char *text,
                        bool is_error)
{
    FindingKind found = 0;
    while (found < FINDING_KINDS && !g_str_equal(kinds[found].name, kind))
        found++;
    if (found == FINDING_KINDS || findings_count(findings, found, 2 * caller, 0))
        return;
    g_autofree char *place = describe_caller(findings->machine, caller);
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){{found, .object = text_printable(text), .remedy = ""},
                         {g_intern_string(place ?: "the host")},
                         {""},
                         .count = 1,
                         .is_error = is_error};
    finding->message =
        g_strdup_printf("%s%s at %s: %s\n", is_error ? "" : "warning: ",
                        found == FINDING_STREAM_RACE ? "race between streams" : kinds[found].title,
                        finding->locations[0], finding->report.object);
    finding->suppressed = is_suppressed(findings, finding);
    g_ptr_array_add(findings->all, finding);
    g_hash_table_insert(findings->by_pcs, pcs_key(found, 2 * caller, 0), finding);
}

/* ---- Telling ---- */

static bool is_error(const Finding *finding)
{
    return !finding->suppressed && finding->is_error;
}

bool findings_hold_errors(const Findings *findings)
{
    for (guint i = 0; i < findings->all->len; i++) {
        if (is_error(findings->all->pdata[i]))
            return true;
    }
    return false;
}

void findings_report(const Findings *findings, const char *ending,
                     void (*say)(void *, const char *), void *context)
{
    unsigned errors = 0, shown = 0;
    for (guint i = 0; i < findings->all->len; i++) {
        const Finding *finding = findings->all->pdata[i];
        if (finding->suppressed)
            continue;
        g_autofree char *text = g_strdup_printf("%s  seen %" PRIu64 " time%s\n", finding->message,
                                                finding->count, finding->count > 1 ? "s" : "");
        say(context, text);
        errors += is_error(finding);
        shown++;
    }
    g_autofree char *total = g_strdup_printf(
        "--check found %u error%s and %u warning%s%s%s\n", errors, errors == 1 ? "" : "s",
        shown - errors, shown - errors == 1 ? "" : "s",
        findings->all->len == MAX_FINDINGS ? ", and looked no further" : "", ending);
    say(context, total);
}

static json_t *action_to_json(const Machine *machine, const Finding *finding, size_t index)
{
    const Action *action = &finding->report.actions[index];
    Position at =
        action->thread == MAIN_THREAD ? (Position){0, 0, 0} : position_of(machine, action);
    return json_pack("{ss sI sI si si ss ss}", "what", action->what, "thread",
                     (json_int_t)action->thread, "block", (json_int_t)at.block, "warp", at.warp,
                     "lane", at.lane, "location", finding->locations[index], "function",
                     finding->functions[index]);
}

json_t *findings_to_json(const Findings *findings)
{
    json_t *list = json_array();
    for (guint i = 0; i < findings->all->len; i++) {
        const Finding *finding = findings->all->pdata[i];
        if (finding->suppressed)
            continue;
        json_t *actions = json_array();
        for (size_t action = 0; action < 2 && finding->report.actions[action].what; action++)
            json_array_append_new(actions, action_to_json(findings->machine, finding, action));
        json_array_append_new(
            list, json_pack("{ss ss sI ss? ss so}", "kind", kinds[finding->report.kind].name,
                            "severity", is_error(finding) ? "error" : "warning", "count",
                            (json_int_t)finding->count, "object", finding->report.object, "remedy",
                            finding->report.remedy, "accesses", actions));
    }
    return list;
}
