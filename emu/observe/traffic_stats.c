#include "emu/observe/traffic_stats.h"

#include <inttypes.h>

#include "emu/base/text.h"

void traffic_summarize(const ProfileResults *results, GString *text)
{
    if (results->kernels->len)
        g_string_append_printf(text, "memory:\n  %-20s %15s %15s %15s\n", "kernel",
                               "global sectors", "ideal sectors", "bank conflicts");
    for (guint i = 0; i < results->kernels->len; i++) {
        const KernelProfile *kernel = results->kernels->pdata[i];
        const Traffic *traffic = kernel->traffic;
        g_string_append_printf(
            text, "  %-20s %15" PRIu64 " %15" PRIu64 " %15" PRIu64 "\n", kernel->name,
            traffic[GLOBAL_LOADS].cost + traffic[GLOBAL_STORES].cost,
            traffic[GLOBAL_LOADS].ideal + traffic[GLOBAL_STORES].ideal,
            traffic_excess(&traffic[SHARED_LOADS]) + traffic_excess(&traffic[SHARED_STORES]));
    }
}

static json_t *global_to_json(const Traffic *traffic)
{
    return json_pack("{sI sI sI}", "accesses", (json_int_t)traffic->accesses, "sectors",
                     (json_int_t)traffic->cost, "ideal_sectors", (json_int_t)traffic->ideal);
}

static json_t *shared_to_json(const Traffic *traffic)
{
    return json_pack("{sI sI}", "accesses", (json_int_t)traffic->accesses, "bank_conflicts",
                     (json_int_t)traffic_excess(traffic));
}

static void set_traffic(json_t *object, const Traffic traffic[TRAFFIC_KINDS])
{
    json_object_set_new(object, "global_loads", global_to_json(&traffic[GLOBAL_LOADS]));
    json_object_set_new(object, "global_stores", global_to_json(&traffic[GLOBAL_STORES]));
    json_object_set_new(object, "shared_loads", shared_to_json(&traffic[SHARED_LOADS]));
    json_object_set_new(object, "shared_stores", shared_to_json(&traffic[SHARED_STORES]));
}

static json_t *line_to_json(DebugInfo *info, const LineTraffic *line)
{
    json_t *object = json_pack("{ss}", "function", debuginfo_function(info, line->owner));
    SourceLine source = debuginfo_charged_line(info, line->owner);
    if (!source.library) {
        g_autofree char *file = text_printable(source.file);
        json_object_set_new(object, "file", json_string(file));
        json_object_set_new(object, "line", json_integer(source.line));
    }
    set_traffic(object, line->traffic);
    return object;
}

static bool leaves_the_stack(const LineTraffic *line)
{
    for (unsigned kind = 0; kind < STACK_ACCESSES; kind++) {
        if (line->traffic[kind].accesses)
            return true;
    }
    return false;
}

void traffic_add_json(const ProfileResults *results, json_t *statistics)
{
    set_traffic(statistics, results->traffic);
    json_t *objects = json_object_get(statistics, "kernels");
    for (guint i = 0; i < json_array_size(objects); i++) {
        const KernelProfile *kernel = results->kernels->pdata[i];
        json_t *object = json_array_get(objects, i), *lines = json_array();
        for (guint j = 0; j < kernel->lines->len; j++) {
            const LineTraffic *line = &g_array_index(kernel->lines, LineTraffic, j);
            if (leaves_the_stack(line))
                json_array_append_new(lines, line_to_json(results->debug_info, line));
        }
        set_traffic(object, kernel->traffic);
        json_object_set_new(object, "lines", lines);
    }
}
