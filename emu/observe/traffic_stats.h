/* A profile's sectors and bank conflicts, as part of the statistics. */
#pragma once

#include <jansson.h>

#include "emu/observe/profile.h"

void traffic_summarize(const ProfileResults *results, GString *text);

/* `statistics` is from stats_to_json. */
void traffic_add_json(const ProfileResults *results, json_t *statistics);
