/* Host threads that help with a piece of work if they can get to it in time. */
#pragma once

#include <stdbool.h>

typedef struct Crew Crew;

/* Has up to `size` threads; fewer if the host refuses. They take no signals. */
Crew *crew_new(unsigned size, void (*work)(void *context, unsigned member), void *context);
void crew_free(Crew *crew);

/* Asks members 0 to count - 1 to call `work` once each. */
void crew_offer(Crew *crew, unsigned count);

/* Withdraws the offer from those that have not begun, and waits for the others. */
void crew_gather(Crew *crew);
