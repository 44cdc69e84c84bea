// Errors as values.
#include "base/error.h"

#include "base/escape.h"

#include <stdio.h>
#include <string.h>

void error_set_list(error_info *error, error_code code, const char *format, va_list arguments) {
  char raw[sizeof error->message];
  vsnprintf(raw, sizeof raw, format, arguments);
  error->code = code;
  escape_text(error->message, sizeof error->message, raw, strlen(raw), false);
}

bool(error_set)(error_info *error, error_code code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(error, code, format, arguments);
  va_end(arguments);
  return false;
}

bool(error_no_memory)(error_info *error) { return error_set(error, ERROR_MEMORY, "out of memory"); }
