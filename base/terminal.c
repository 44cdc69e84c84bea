// What a terminal can show, from its descriptor and the environment.
#include "base/terminal.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

bool terminal_is_capable(int descriptor) {
  const char *kind = variable("TERM");
  return kind && strcmp(kind, "dumb") != 0 && isatty(descriptor);
}

bool terminal_has_colour(int descriptor) {
  return !variable("NO_COLOR") && terminal_is_capable(descriptor);
}

bool terminal_has_unicode(void) {
  static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *locale = variable(names[i]);
    if (locale) return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
  }
  return false;
}

terminal_size terminal_size_of(int descriptor) {
  struct winsize size = {0};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
    return (terminal_size){80, 24};
  return (terminal_size){size.ws_col, size.ws_row};
}

void terminal_write_harmless(FILE *stream, const char *text, size_t length) {
  const unsigned char *bytes = (const unsigned char *)text;
  for (size_t i = 0; i < length; i++) {
    if (bytes[i] == 0xc2 && i + 1 < length && bytes[i + 1] >> 5 == 4) // U+0080 to U+009F
      fprintf(stream, "\\xC2\\x%02X", bytes[++i]);
    else if (bytes[i] == 0x7f || (bytes[i] < ' ' && bytes[i] != '\t' && bytes[i] != '\n'))
      fprintf(stream, "\\x%02X", bytes[i]);
    else
      fputc(bytes[i], stream);
  }
}
