// What the command line asks for.
#pragma once

#include "base/error.h"
#include "include/neap.h"

typedef enum {
  COMMAND_NONE,
  COMMAND_HELP,
  COMMAND_VERSION,
  COMMAND_DEVICES,
  COMMAND_CACHE,
  COMMAND_CLEAR_CACHE,
  COMMAND_COMPILE,
  COMMAND_RUN,
  COMMAND_DISASSEMBLE,
  COMMAND_SCRIPT,
  COMMAND_CODE,
  COMMAND_REPL
} command_kind;

typedef struct command {
  command_kind kind;
  neap_options options;
  const char *code;   // of -e
  const char *path;   // of the script or the program; NULL for standard input
  const char *output; // of -o, or NULL
  char **inputs;      // of `run`
  int input_count;
  const char *trace; // its file, or NULL
  bool profile;
  int64_t started; // on the trace's clock
  char **words;    // the whole command line
  int count;
  int script; // the script's position in `words`, or 0 if there is none
} command;

extern const char command_usage[];

// False for wrong usage, which includes a wrong variable for an option that no flag sets.
bool command_parse(command *command, int count, char **words, error_info *error);
