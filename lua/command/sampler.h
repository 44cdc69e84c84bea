// A timer whose signal tells a trace which line of Lua is running. Without it, a hook does that
// work, and makes Lua's own loops slower. A process can have one, for a VM on the calling thread.
#pragma once

#include "include/neap.h"

void sampler_open(neap_vm *host); // before the VM makes its Lua state
void sampler_close(void);         // before the VM is closed
