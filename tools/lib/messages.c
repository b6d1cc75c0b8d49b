#include "tools/lib/messages.h"

#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "emu/host/blocking.h"
#include "tools/lib/session.h"

#define ERASE_TO_END_OF_LINE "\033[K"

void messages_hide_progress(Messages *messages)
{
    if (messages->line_is_shown)
        fputs("\r" ERASE_TO_END_OF_LINE, stderr);
    messages->line_is_shown = false;
}

/* Once the run is to end, a reader of stderr that has stalled must not hold that up. */
static bool may_write(Session *session)
{
    enum { PATIENCE_MILLISECONDS = 200 };
    Messages *messages = &session->messages;
    if (session->interrupts->fatal && !messages->is_mute)
        messages->is_mute = !blocking_ready(STDERR_FILENO, POLLOUT, PATIENCE_MILLISECONDS);
    return !messages->is_mute;
}

void messages_say(Session *session, const char *text)
{
    Messages *messages = &session->messages;
    if (messages->callback) {
        caller_restore(&session->caller);
        messages->callback(messages->context, text);
        caller_save(&session->caller, session->c_locale);
        signal_mask_prepare();
    } else if (may_write(session)) {
        const Machine *machine = session_machine(session);
        messages_hide_progress(messages);
        signal_mask_prepare();
        fprintf(stderr, "%srvsimt: %s", machine && host_mid_line(machine->host) ? "\n" : "", text);
    }
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static char *describe_work(const Machine *machine)
{
    const Launch *launch = &machine->launch;
    if (!machine->environment.has_grid)
        return g_strdup_printf("threads: %u", machine_count_threads(machine));
    return g_strdup_printf("%s: %u of %u blocks (%.0f%%)",
                           debuginfo_function(machine->debug_info, launch->kernel.entry),
                           launch->blocks_ended, launch->kernel.blocks,
                           100.0 * launch->blocks_ended / launch->kernel.blocks);
}

void messages_show_progress(Messages *messages, const Machine *machine)
{
    const Launch *launch = &machine->launch;
    double seconds = (double)(g_get_monotonic_time() - launch->start_time) / 1e6;
    if (!messages->shows_progress || !launch->running || seconds < 1 ||
        host_mid_line(machine->host)) {
        messages_hide_progress(messages);
        return;
    }
    g_autofree char *work = describe_work(machine);
    g_autofree char *line =
        g_strdup_printf("rvsimt: %s, %.0f million warp instructions, %.0f s", work,
                        (double)launch->counters.warp_instructions / 1e6, seconds);
    /* A line that wrapped could not be erased. */
    fprintf(stderr, "\r%.*s" ERASE_TO_END_OF_LINE, terminal_columns() - 1, line);
    messages->line_is_shown = true;
}
