// Ctrl-C, which stops the call in hand, even where that waits for input.
#pragma once

#include "lua/repl/repl.h"

#include <stdbool.h>

// All are for the thread that makes the calls.
bool interrupts_catch(const repl_host *host); // false if there is no timer
void interrupts_release(void);
void interrupts_begin_call(void);
bool interrupts_end_call(void); // whether one came
