/* Races between the host's copies and the launches or copies of other streams. A copy has no
 * shadow: it is kept as a range, for as long as something later may run beside it. */
#include "emu/diagnostics/describe.h"
#include "emu/observe/check/checker.h"

static uint64_t end_of(const HostCopy *copy)
{
    return copy->start + (copy->rows - 1) * copy->pitch + copy->width;
}

static bool overlaps(const HostCopy *copy, GuestAddr start, uint64_t size)
{
    if (start >= end_of(copy) || start + size <= copy->start)
        return false;
    uint64_t column = start > copy->start ? (start - copy->start) % copy->pitch : 0;
    return column < copy->width || column + size > copy->pitch;
}

static void report(Checker *checker, const HostCopy *copy, Action action, GuestAddr address)
{
    if (findings_count(&checker->findings, FINDING_STREAM_RACE, action.pc, 0))
        return;
    g_autofree char *place = describe_caller(checker->machine, copy->caller);
    g_autofree char *remedy = g_strdup_printf(
        "the copy or fill at %s %s it, in another stream: use one stream, or wait for an event or "
        "for that stream",
        place ?: "an unknown line", copy->writes ? "writes" : "reads");
    findings_add(&checker->findings, (FindingReport){FINDING_STREAM_RACE,
                                                     {action},
                                                     names_of_place(checker, address),
                                                     g_intern_string(remedy)});
}

void host_copies_choose(Checker *checker)
{
    const GArray *concurrent = checker->machine->launch_order.concurrent;
    GArray *copies = checker->host_copies;
    g_array_set_size(checker->concurrent_copies, 0);
    if (!concurrent || !concurrent->len)
        g_array_set_size(copies, 0);
    for (guint i = 0; copies->len && i < concurrent->len; i++) {
        LaunchRange range = g_array_index(concurrent, LaunchRange, i);
        for (guint each = copies->len;
             range.last && each-- > 0 &&
             g_array_index(copies, HostCopy, each).number >= range.first;) {
            if (g_array_index(copies, HostCopy, each).number <= range.last)
                g_array_append_val(checker->concurrent_copies,
                                   g_array_index(copies, HostCopy, each));
        }
    }
}

/* ---- A kernel's access after a copy ---- */

void host_copies_check_access(const Visit *v, LaneMask lanes)
{
    const GArray *copies = v->checker->concurrent_copies;
    const GuestAddr *addresses = v->access->addresses;
    GuestAddr lowest = UINT64_MAX, highest = 0;
    FOR_EACH_LANE (lane, lanes) {
        lowest = MIN(lowest, addresses[lane]);
        highest = MAX(highest, addresses[lane]);
    }
    for (guint i = 0; i < copies->len; i++) {
        const HostCopy *copy = &g_array_index(copies, HostCopy, i);
        if (!(copy->writes || v->writes) || highest + v->access->size <= copy->start ||
            lowest >= end_of(copy))
            continue;
        FOR_EACH_LANE (lane, lanes) {
            if (overlaps(copy, addresses[lane], v->access->size))
                report(v->checker, copy, visit_action(v, lane), addresses[lane]);
        }
    }
}

/* ---- A copy after others' accesses ---- */

typedef struct {
    Checker *checker;
    const HostCopy *copy;
    GuestAddr address;
} Search;

static void judge_record(void *context, const Record *record, Deed deed)
{
    const Search *search = context;
    Checker *checker = search->checker;
    if ((search->copy->writes || deed == PLAIN_WRITE || deed == ATOMIC_WRITE) &&
        launch_is_among(order_launch_at(&checker->order, record->time),
                        checker->machine->launch_order.concurrent))
        report(checker, search->copy, races_past_action(checker, record, deed, 0), search->address);
}

static void check_row(Checker *checker, const HostCopy *copy, GuestAddr start)
{
    Shadow *shadow = &checker->shadow;
    for (GuestAddr at = start; at < start + copy->width;) {
        const ShadowPage *page = shadow_page(shadow, at);
        bool is_used = page && page->cells && page->era == shadow->era;
        if (is_used)
            shadow_visit_cell(shadow, &page->cells[at % GUEST_PAGE_SIZE >> page->shift],
                              judge_record, &(Search){checker, copy, at});
        at = (at | (is_used ? (1U << page->shift) - 1 : GUEST_PAGE_SIZE - 1)) + 1;
    }
}

static void compare_copies(Checker *checker, const HostCopy *copy, const HostCopy *other)
{
    bool meet = false;
    for (uint64_t row = 0; !meet && (copy->writes || other->writes) && row < copy->rows; row++)
        meet = overlaps(other, copy->start + row * copy->pitch, copy->width);
    if (!meet)
        return;
    g_autofree char *place = describe_caller(checker->machine, other->caller);
    g_autofree char *text =
        g_strdup_printf("the copy or fill at %s %s the same bytes, in another stream",
                        place ?: "an unknown line", other->writes ? "writes" : "reads");
    findings_add_hosts(&checker->findings, "stream-race", copy->caller, text, true);
}

void host_copies_note(void *context, HostCopy copy)
{
    Checker *checker = context;
    const Machine *machine = checker->machine;
    const GArray *concurrent = machine->launch_order.concurrent;
    if (!concurrent || machine->launch.running)
        return;
    const GArray *copies = checker->host_copies;
    /* One call of the host's may come in parts. */
    if (!copies->len || g_array_index(copies, HostCopy, copies->len - 1).number != copy.number)
        host_copies_choose(checker);
    for (guint i = 0; i < checker->concurrent_copies->len; i++)
        compare_copies(checker, &copy, &g_array_index(checker->concurrent_copies, HostCopy, i));
    for (uint64_t row = 0; concurrent->len && row < copy.rows; row++)
        check_row(checker, &copy, copy.start + row * copy.pitch);
    g_array_append_val(checker->host_copies, copy);
}
