// Float matrix products, by libraries that load on first use: oneDNN and OpenBLAS.
#pragma once

#include "backends/cpu/libraries.h"
#include "compiler/matmul.h"

// Uses at most `threads` threads, and leaves the caller's OpenMP settings as they were.
bool cpu_matmul(cpu_libraries **libraries, int threads, const matmul_call *call, const void *a,
                const void *b, void *out, error_info *error);
