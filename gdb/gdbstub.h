/* gdb's remote serial protocol, in all-stop mode. The stub takes bytes and gives bytes, and knows
 * its target only as a table of callbacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { GDB_PACKET_SIZE = 16384 };

/* Above 0. */
typedef uint64_t GdbThread;

/* gdb has signal numbers of its own. */
enum {
    GDB_SIGNAL_NONE = 0,
    GDB_SIGNAL_INT = 2,
    GDB_SIGNAL_TRAP = 5,
    GDB_SIGNAL_KILL = 9,
    GDB_SIGNAL_STOP = 17,
    GDB_SIGNAL_XCPU = 24,
};

/* Numbered as in the Z packets. */
typedef enum {
    GDB_POINT_BREAK,
    GDB_POINT_HARDWARE_BREAK,
    GDB_POINT_WRITE,
    GDB_POINT_READ,
    GDB_POINT_ACCESS,
} GdbPointKind;

typedef struct {
    GdbPointKind kind;
    uint64_t address, size;
} GdbPoint;

typedef enum {
    GDB_STOP_SIGNAL,
    GDB_STOP_BREAKPOINT,
    GDB_STOP_WATCHPOINT,
    GDB_STOP_HISTORY_BEGIN,
    GDB_STOP_LIBRARIES, /* the list has changed; gdb reads it, and resumes by itself */
    GDB_STOP_EXITED,
    GDB_STOP_TERMINATED,
} GdbStopKind;

typedef struct {
    GdbStopKind kind;
    int code; /* the signal of SIGNAL and TERMINATED, or the status of EXITED */
    GdbThread thread;
    GdbPointKind point; /* that was hit, */
    uint64_t address;   /* and for a watchpoint, where */
} GdbStop;

typedef struct {
    GdbThread thread;                /* that gdb names, or 0 */
    bool alone;                      /* gdb takes the other threads to stand still */
    bool step;                       /* the named thread, else it continues */
    uint64_t range_start, range_end; /* a step goes on while the PC is in here */
    int signal;
    bool from_lldb;
} GdbResume;

typedef struct {
    const char *description; /* XML */
    unsigned count;
    const uint8_t *sizes;  /* in bytes, at most 8 */
    unsigned expedited[4]; /* go with every stop, since gdb would ask for them */
} GdbRegisters;

/* An ELF file that the target has loaded. gdb reads it through the stub. */
typedef struct {
    uint64_t id; /* above 0, and never used for another */
    const char *path;
    bool is_on_disk;  /* so its path means something to the user, and is no other's */
    uint64_t address; /* of its first segment */
    uint64_t end;
    const char *bytes;
    size_t size;
} GdbLibrary;

/* Those that return bool fail with false. A callback of the last group may be NULL, which leaves
 * its feature out. */
typedef struct {
    const GdbRegisters *(*registers)(void *target);
    GdbStop (*last_stop)(void *target);

    void (*list_threads)(void *target, GArray *threads);
    bool (*has_thread)(void *target, GdbThread thread);
    /* gdb asks whether a thread lives, as it does before it switches to one. */
    bool (*check_thread)(void *target, GdbThread thread);
    bool (*describe_thread)(void *target, GdbThread thread, GString *text);

    bool (*read_register)(void *target, GdbThread thread, unsigned number, uint64_t *value);
    /* The reason for a failure, if one is given, is shown to the user. */
    bool (*write_register)(void *target, GdbThread thread, unsigned number, uint64_t value,
                           GError **error);
    /* Returns how many bytes from the start it could read. */
    size_t (*read_memory)(void *target, GdbThread thread, uint64_t address, uint8_t *bytes,
                          size_t size);
    bool (*write_memory)(void *target, uint64_t address, const uint8_t *bytes, size_t size);

    /* `conditions` holds agent expressions as GBytes. They replace those that the point had. */
    bool (*insert_point)(void *target, GdbPoint point, GPtrArray *conditions);
    bool (*remove_point)(void *target, GdbPoint point);

    /* These only set the target going. It answers with gdbstub_report, at once or later. */
    bool (*resume)(void *target, const GdbResume *resume);
    void (*interrupt)(void *target);

    void (*detach)(void *target);
    void (*kill)(void *target);

    /* Like `resume`, backwards. gdb names a thread only if it is to run alone. */
    bool (*reverse)(void *target, const GdbResume *resume);
    /* Starts the program afresh, stopped. `argv` ends in NULL; an empty argv[0] is the same one. */
    bool (*restart)(void *target, char *const *argv);
    void (*monitor)(void *target, const char *command, GString *reply);
    /* Where a thread's local storage begins. */
    bool (*thread_storage)(void *target, GdbThread thread, uint64_t *address);
    /* How far the program lies from the addresses in its file. Fails if that goes without
     * saying. */
    bool (*load_bias)(void *target, uint64_t *bias);
    /* Appends to an array of GdbLibrary. Fails if the target is of a kind that never has any. */
    bool (*list_libraries)(void *target, GArray *libraries);
} GdbTarget;

typedef struct GdbStub GdbStub;

GdbStub *gdbstub_new(const GdbTarget *callbacks, void *target);
void gdbstub_free(GdbStub *stub);

/* Takes bytes from gdb, cut into pieces anywhere. */
void gdbstub_receive(GdbStub *stub, const uint8_t *bytes, size_t size);

/* The bytes that are due to gdb. The caller erases what it has sent. */
GString *gdbstub_output(GdbStub *stub);

/* For a target that is running: says that it has stopped, or writes to gdb's console. */
void gdbstub_report(GdbStub *stub, GdbStop stop);
void gdbstub_print(GdbStub *stub, const char *text);

/* Whether gdb stays connected when the program is gone, to start it again. */
bool gdbstub_is_extended(const GdbStub *stub);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GdbStub, gdbstub_free)
