/* The steps of a build. docs/cuda-internals.md draws them. */
#pragma once

#include "tools/cuda/image.h"
#include "tools/cuda/nvcc/commands.h"
#include "tools/cuda/nvcc/request.h"

/* ---- compile.c ---- */

/* `output` may be NULL for GOAL_TEXT. */
void compile(const Request *request, const Input *source, const char *output);

/* gcc or g++, or what -ccbin puts in their place. */
Command *host_command(const Request *request, Language language);

/* ---- chevrons.c ---- */

/* clang reads <<< and >>> only without spaces inside. Returns the options that make it see mended
 * copies of those files that need it, among the ones in a makefile's rule. */
GPtrArray *mend_chevrons(const char *rule);

/* ---- images.c ---- */

/* These return the path of a new file. */
char *make_module(const GPtrArray *bitcode_files);
char *wrap_in_image(Image header, const char *path);

/* Links the relocatable device code of the inputs, and writes a host object that holds it. Returns
 * false, having written nothing, if there is none and `may_skip` is set. */
bool link_device_code(const Request *request, const char *output, bool may_skip);
