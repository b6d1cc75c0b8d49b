/* What a command line of nvcc's asks for. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    GOAL_EXECUTABLE,
    GOAL_RUN,
    GOAL_OBJECTS,
    GOAL_TEXT, /* preprocessed source, or dependencies */
    GOAL_ARCHIVE,
    GOAL_DEVICE_LINK,
} Goal;

typedef enum { SOURCE_NONE, SOURCE_CUDA, SOURCE_C, SOURCE_CXX } Language;

/* A file or an option for the linker, whose order matters. */
typedef struct {
    char *text;
    Language language;
    bool is_option;
} Input;

typedef struct {
    Goal goal;
    GArray *inputs;          /* of Input */
    GPtrArray *common;       /* options for every compiler: macros, folders */
    GPtrArray *host;         /* for the host's half, and its link */
    GPtrArray *dependencies; /* -MD and its kin */
    GPtrArray *run_arguments;
    const char *output, *output_folder, *host_compiler, *standard;
    Language language; /* of all sources, or SOURCE_NONE to go by their names */
    unsigned architecture;
    bool is_relocatable, debugs_device, debugs_host, avoids_fusing;
    bool is_verbose, is_dry_run, wants_help, wants_version;
} Request;

/* Ends the command if the words make no sense. */
void request_read(Request *request, char **words);

bool request_has_flag(const GPtrArray *flags, const char *prefix);
bool request_has_input(const Request *request, const char *text);

#define FOR_EACH_INPUT(input, request)                                                             \
    for (Input * (input) = (Input *)(request)->inputs->data;                                       \
         (input) < (Input *)(request)->inputs->data + (request)->inputs->len; (input)++)
