/* For the start of the process: see startup.c. */
#pragma once

#include "tools/cuda/image.h"

/* Loads a module now, instead of at its first use. */
void registry_preload(const ImageWrapper *wrapper);
