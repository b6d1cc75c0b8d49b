/* A session is what a caller's handle stands for: the options, and the run that they shape. The
 * run, with its machine, is made once it is known whether the machine is to hold a program.
 *
 * A public function goes like this:
 *
 *     ENTER(session, handle);
 *     g_autoptr(GError) error = NULL;
 *     return do_it(session_machine(session), &error) ? RVSIMT_OK : fail_with(error);
 */
#pragma once

#include "emu/env/start.h"
#include "tools/lib/caller.h"
#include "tools/lib/handles.h"
#include "tools/lib/messages.h"
#include "tools/lib/options.h"

typedef struct Run Run;
typedef struct GdbServer GdbServer;

/* What rvsimt_load_program was given. gdb's `run` starts it again. */
typedef struct {
    char *path;
    char *first_path; /* gdb may name another file for a run, and then go back to this one */
    GBytes *bytes;    /* of the first file, if that was given in memory */
    GStrv argv, envp;
} ProgramRequest;

struct Session {
    rvsimt_machine *handle;
    Interrupts *interrupts;
    Caller caller; /* during a call */
    locale_t c_locale;

    GStrv words; /* that the options point into */
    Options options;
    int stdio[3];
    Messages messages;
    const Dialect *dialect;
    const char *(*name_caller)(void *context, uint64_t caller);
    int hosts_status; /* see rvsimt_note_exit */

    ProgramRequest program; /* all NULL unless a program was loaded */
    Run *run;               /* NULL before the start, and when gdb has ended the program */
    GdbServer *server;      /* NULL unless gdb is awaited or attached */
    bool has_started, has_finished;
    int last_status; /* of a run that has ended under gdb */
};

/* Declares `session`, and reserves it for this thread until the enclosing block is left. Returns
 * from the function if the handle is bad or busy. */
#define ENTER(session, handle)                                                                     \
    __attribute__((cleanup(session_leave))) Session *session = NULL;                               \
    do {                                                                                           \
        rvsimt_status refusal = session_enter(handle, &(session));                                 \
        if (refusal)                                                                               \
            return refusal;                                                                        \
    } while (0)

rvsimt_status session_enter(rvsimt_machine *handle, Session **session);
void session_leave(Session **session);

/* A way of starting: builds a machine from what the options say. See emu/env/start.h. */
typedef Machine *Starter(Session *session, const MachineConfig *machine,
                         const EnvironmentConfig *environment, void *context, GError **error);

/* Opens the outputs, has `start` make the machine, attaches the instruments, and listens for gdb.
 * It succeeds once in a session. A failure leaves the session as it was. */
bool session_start(Session *session, Starter *start, void *context, GError **error);

/* NULL if there is none now. */
Machine *session_machine(const Session *session);

/* Fails unless there is a machine, and rvsimt_finish has not been called. */
rvsimt_status session_check_runnable(const Session *session);

/* Does the work of rvsimt_run. */
bool session_advance(Session *session, uint64_t budget, GError **error);

/* program.c: starts session->program again in a new run, with these arguments. An empty argv[0]
 * stands for the same program. */
bool program_restart(Session *session, char *const *argv, GError **error);
void program_request_clear(ProgramRequest *request);
