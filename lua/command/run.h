// The command's VM: running a script, code or the REPL in it, and reporting how that ended.
#pragma once

#include "lua/command/arguments.h"

// Each gives the exit status.
int command_run(const command *command);
int command_fail(const char *message);
