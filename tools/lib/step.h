/* What a run keeps for single steps. It is made at the first one. */
#pragma once

typedef struct Stepper Stepper;

void stepper_free(Stepper *stepper);
