// Errors as values: a function that can fail returns false (or NULL) and fills an error_info.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

typedef enum {
  ERROR_NONE,
  ERROR_INVALID, // a wrong shape, dtype, option or file
  ERROR_INDEX,   // a bad index found in data; the message starts with the line that recorded it
  ERROR_MEMORY,
  ERROR_SYSTEM, // the operating system or a library failed
  ERROR_INTERRUPTED,
  ERROR_TIME, // the time limit has passed
} error_code;

typedef struct {
  error_code code;
  char message[768];
} error_info;

// Both return false, so that a caller can `return error_set(...)`. Control codes are escaped.
bool error_set(error_info *error, error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool error_no_memory(error_info *error);
void error_set_list(error_info *error, error_code code, const char *format, va_list arguments);

#ifdef __clang_analyzer__ // which looks at one file at a time
#define error_set(...) (error_set(__VA_ARGS__), false)
#define error_no_memory(error) (error_no_memory(error), false)
#endif
