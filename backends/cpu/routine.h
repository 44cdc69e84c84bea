// The routines of compiler/routine.h on the CPU.
#pragma once

#include "backends/cpu/instruction_set.h"
#include "backends/cpu/pool.h"
#include "backends/cpu/team.h"
#include "compiler/routine.h"

typedef struct {
  routine_call call;
  const void *a, *b;
  void *out;
  team team;
  pool *pool;
  const instruction_set *isa;
} routine;

// These are in routines/. Each gives false, having written nothing, if it lacks scratch memory.
bool routine_scan(const routine *r);
bool routine_sort(const routine *r);
bool routine_argsort(const routine *r);
bool routine_nonzero(const routine *r);
bool routine_accumulate(const routine *r);
