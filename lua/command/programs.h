// The subcommands for bytecode files, and for the kernel cache.
#pragma once

#include "lua/command/arguments.h"

// `neap run` and `neap dis`, which make no Lua state.
neap_status command_run_program(neap_vm *vm, const command *command);

int command_cache(const command *command); // gives the exit status
