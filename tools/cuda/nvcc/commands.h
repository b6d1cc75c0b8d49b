/* Finding the toolkit's parts, and running other programs. A failure ends the command. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_GNUC_PRINTF(1, 2) _Noreturn void refuse(const char *format, ...);

/* A path within rvsimt's own files, such as "cuda/include". */
char *own_file(const char *name);
char *sibling_command(const char *name);

/* A path in a folder that is removed at the end. */
char *scratch_file(const char *name);

/* What nvcc -v begins with. CMake reads the toolkit's folders from it. */
void describe_toolkit(unsigned architecture);

typedef GPtrArray Command;

/* Both lists end with NULL. */
G_GNUC_NULL_TERMINATED Command *command_new(const char *program, ...);
G_GNUC_NULL_TERMINATED void command_add(Command *command, ...);
void command_add_all(Command *command, const GPtrArray *words);

void commands_configure(bool is_verbose, bool is_dry_run);

/* Returns whether it has succeeded. `output` may be NULL, to let the standard output through. */
bool command_try(Command *command, char **output, char **complaints);

/* Shows what it complains of, with a note if that is something that rvsimt leaves out. */
void command_run(Command *command);
void show_complaints(const char *complaints, bool has_failed);

bool commands_are_dry(void);
