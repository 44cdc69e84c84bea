// A place in a script.
#pragma once

typedef struct {
  int file; // among those that the VM, or a program's file, lists
  int line;
} site;
