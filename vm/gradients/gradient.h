// Reverse-mode differentiation of a body.
//
// The body is replayed, and then walked backwards with one rule for each op. Rules record ordinary
// instructions, so backward work fuses, runs on every device and can be differentiated again. The
// conventions are vm/programs/replay.h's.
#pragma once

#include "vm/record.h"

// The body's first output is a float of rank 0. This leaves, as the last temporaries, its gradient
// by each of the first `wanted` inputs, and then all the outputs.
bool gradient_record(vm *vm, const body *b, node_run inputs, int wanted);
