// Escaping control codes.
#include "base/escape.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static bool is_control(uint32_t code) {
  return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The bytes of the character at `at`, or 0 if it is malformed or a control code.
static size_t plain_length(const unsigned char *at, size_t left) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t length = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
  if (!length || length > left || *at > 0xf4) return 0;
  uint32_t code = length == 1 ? *at : *at & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((at[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (at[i] & 0x3f);
  }
  bool is_valid = code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return is_valid && !is_control(code) ? length : 0;
}

void escape_text(char *out, size_t size, const char *text, size_t length, bool keeps_lines) {
  const unsigned char *at = (const unsigned char *)text, *end = at + length;
  while (at < end) {
    size_t plain = keeps_lines && (*at == '\n' || *at == '\t') ? 1 : plain_length(at, end - at);
    size_t written = plain ? plain : MOST_ESCAPED_BYTES;
    if (written >= size) break;
    if (plain)
      memcpy(out, at, plain);
    else
      snprintf(out, size, "\\x%02x", *at);
    at += plain ? plain : 1;
    out += written;
    size -= written;
  }
  *out = '\0';
}
