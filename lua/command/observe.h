// --trace and --profile: they start before the script, and end however it does.
#pragma once

#include "lua/command/arguments.h"

// Does nothing unless the command asks for one of them. False if the trace cannot be written.
bool observe_start(neap_vm *host, const command *command, error_info *error);

// Each says what the command does from now on.
void observe_loading(const char *name);
void observe_running(void);
void observe_waiting(const char *awaited);

// After a signal that was caught for the trace's sake, finishes and ends the process by it.
void observe_check_signal(void);

// Closes the Lua state and devices if asked, ends the trace and prints the profile. Gives the exit
// status.
int observe_finish(int status, bool closes_state);
