// ROUTINE_CONVOLVE, by oneDNN.
#pragma once

#include "backends/cpu/libraries.h"
#include "backends/cpu/routine.h"

// Leaves the caller's OpenMP settings as they were.
bool cpu_convolve(cpu_libraries **libraries, const routine *r, error_info *error);
