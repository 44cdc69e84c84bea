// Starting MPI and finalising it, which it wants done by one thread.
//
// A process's first thread is normally the one that exits. Any other may have ended by then, so it
// leaves both to a thread that does nothing else: the *keeper*.
#pragma once

#include <stdbool.h>

bool keeper_start_mpi(void); // once at most
void keeper_end_mpi(void);   // once at most, after a start
