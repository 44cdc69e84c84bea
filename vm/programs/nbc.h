// The .nbc format, which docs/bytecode.md specifies: a header, a description, and the constants.
#pragma once

#include "vm/programs/program.h"

#define NBC_MAGIC "\x89NBC\r\n\x1a\n"

enum {
  NBC_VERSION = 1,
  NBC_ALIGNMENT = 64, // of each constant
  NBC_LONGEST_DESCRIPTION = 64 << 20,
  NBC_MOST_FILES = 1024,   // of source
  NBC_LONGEST_NAME = 1024, // of one of those, or of a free size
};
#define NBC_LARGEST ((uint64_t)1 << 34) // bytes in a file

typedef struct {
  char magic[8];
  uint32_t version, flags;
  uint64_t size;     // of the whole file
  uint64_t checksum; // of all that follows the header
} nbc_header;

// A program's instructions, and the two tables that run beside them.
typedef struct {
  byte_vec code, numbers, lines;
  VEC(int) files; // the VM's number for each that the lines name
  site site;      // of the lines' last run, which is yet to be written
  int run;
} nbc_code;

bool nbc_encode(vm *vm, const body *b, nbc_code *result);
void nbc_code_free(nbc_code *code);

// The whole file, for the caller to free whether or not this succeeds.
bool nbc_write(vm *vm, const vm_program *p, text *file);
