// Text that is safe to show: a terminal would obey the control codes in a script's or a file's.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_ESCAPED_BYTES = 4 }; // for each byte of the text

// Copies as much as fits, with a NUL. Control codes, marks that reorder text and bytes that are not
// UTF-8 become \xNN. `keeps_lines` spares newlines and tabs. Escaping twice changes nothing more.
void escape_text(char *out, size_t size, const char *text, size_t length, bool keeps_lines);
