#include "emu/memory/footprint.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_PER_FAULT = 2 << 20, /* a huge page */
    LEAST_GROWTH = 2 << 20,   /* between two counts */
};

struct Meter {
    uintptr_t start, end;
    uint64_t counted;  /* at the last count */
    uint64_t growth;   /* of the process since then, */
    Footprint process; /* when it was last looked at, */
    uint64_t faults;   /* after so many faults */
};

Footprint footprint_of_process(void)
{
    uint64_t mapped = 0, resident = 0, shared = 0, page = (uint64_t)getpagesize();
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return (Footprint){0};
    int found = fscanf(file, "%" SCNu64 " %" SCNu64 " %" SCNu64, &mapped, &resident, &shared);
    fclose(file);
    return found == 3 ? (Footprint){mapped * page, (resident - shared) * page} : (Footprint){0};
}

/* In smaps, a line with a mapping's addresses precedes those with its figures. */
static uint64_t count_anonymous(uintptr_t start, uintptr_t end)
{
    FILE *file = fopen("/proc/self/smaps", "re");
    if (!file)
        return 0;
    uint64_t kibibytes = 0;
    bool inside = false;
    char *line = NULL, *rest;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        uint64_t address = g_ascii_strtoull(line, &rest, 16);
        if (*rest == '-')
            inside = address >= start && address < end;
        else if (inside &&
                 (g_str_has_prefix(line, "Anonymous:") || g_str_has_prefix(line, "Swap:")))
            kibibytes += g_ascii_strtoull(strchr(line, ':') + 1, NULL, 10);
    }
    free(line);
    fclose(file);
    return kibibytes << 10;
}

static uint64_t count_faults(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) ? 0 : (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

Meter *meter_new(const void *start, size_t size)
{
    Meter *meter = g_new(Meter, 1);
    *meter = (Meter){.start = (uintptr_t)start, .end = (uintptr_t)start + size};
    return meter;
}

static void look_at_process(Meter *meter, uint64_t faults)
{
    if (faults == meter->faults)
        return;
    Footprint now = footprint_of_process();
    /* Memory that the rest of the process gives back would hide as much growth, so each fault is
     * taken to have added a page at least. */
    meter->growth += MAX(now.anonymous - MIN(now.anonymous, meter->process.anonymous),
                         (faults - meter->faults) * (uint64_t)getpagesize());
    meter->process = now;
    meter->faults = faults;
}

bool meter_exceeds(Meter *meter, uint64_t limit)
{
    uint64_t faults = count_faults();
    if (meter->counted + meter->growth + (faults - meter->faults) * MOST_PER_FAULT > limit)
        look_at_process(meter, faults);
    if (meter->counted + meter->growth > limit && meter->growth >= LEAST_GROWTH) {
        meter->counted = count_anonymous(meter->start, meter->end);
        meter->growth = 0;
    }
    return meter->counted > limit;
}

uint64_t meter_mapped(Meter *meter)
{
    look_at_process(meter, count_faults());
    return meter->process.mapped;
}
