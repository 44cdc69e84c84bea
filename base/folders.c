// Making folders.
#include "base/folders.h"

#include <limits.h>
#include <sys/stat.h>

void folders_make(const char *path) {
  char start[PATH_MAX];
  for (int end = 1; end < PATH_MAX && path[end - 1]; end++) {
    start[end - 1] = path[end - 1];
    start[end] = '\0';
    if (path[end] == '/' || path[end] == '\0') mkdir(start, 0700);
  }
}
