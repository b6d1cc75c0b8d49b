/* Gives rvsimt the stack that it needs, whatever `ulimit -s` says. */
#pragma once

typedef int MainFunction(int argc, char **argv);

/* Returns what `function` does. It gets the process's signals, as the first thread would. */
int stack_run_with_room(MainFunction *function, int argc, char **argv);
