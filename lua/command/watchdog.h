// The last resort of --time-limit: a library's call, or a match of a string, cannot be stopped, so
// the process ends if one runs on past the limit.
#pragma once

#include "base/error.h"

// Until this is called, the other two do nothing.
bool watchdog_open(double limit, error_info *error);
void watchdog_start(void);
void watchdog_stop(void);
