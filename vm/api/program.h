// What is behind a neap_program.
#pragma once

#include "vm/api/api.h"
#include "vm/programs/program.h"

struct neap_program {
  holder holder;
  neap_vm *host;
  vm_program *program;
};
