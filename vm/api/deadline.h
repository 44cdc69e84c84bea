// The time limit: a thread that sleeps until a call's time is up, and then asks it to stop.
#pragma once

#include "base/stop.h"

typedef struct deadline deadline;

// Makes *slot at first, and again in the child of a fork.
bool deadline_start(deadline **slot, stop_flag *flag, double seconds, error_info *error);
void deadline_cancel(deadline *deadline);
void deadline_close(deadline *deadline); // NULL is ignored
