// Finding and loading modules.
#include "backends/module.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Where modules lie, from the folder of this code: in a build, and then as installed with the
// command, with the library or a rock, and with lua/5.4/neap.so.
static const char *const places[] = {"", "/" NEAP_BIN_TO_LIB "/neap", "/neap", "/../../neap"};

// The folder of the program or shared library that holds this code, or empty if it is unknown.
static char home[PATH_MAX];

// Runs at load, since a library may have been opened by a relative path, and the host may move.
__attribute__((constructor)) static void find_home(void) {
  Dl_info info;
  struct link_map *object = NULL;
  bool in_library = dladdr1(places, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
  char *slash =
      realpath(in_library ? object->l_name : "/proc/self/exe", home) ? strrchr(home, '/') : NULL;
  *(slash ? slash : home) = '\0';
}

static const void *open_module(const char *name, const char *path, error_info *error) {
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  const void *table = handle ? dlsym(handle, "neap_module") : NULL;
  if (!table) error_set(error, ERROR_SYSTEM, "cannot load the %s module: %s", name, dlerror());
  return table;
}

const void *module_load(const char *name, error_info *error) {
  for (size_t i = 0; *home && i < COUNT_OF(places); i++) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s%s/neap-%s.so", home, places[i], name);
    if (length < (int)sizeof path && access(path, F_OK) == 0) return open_module(name, path, error);
  }
  // A program that links the static library has the modules' folder on its run path.
  char file[NAME_MAX];
  snprintf(file, sizeof file, "neap-%s.so", name);
  const void *table = open_module(name, file, error);
  if (table || !strstr(error->message, file)) return table;
  error_set(error, ERROR_SYSTEM,
            "cannot find the %s module: there is no %s in %s, in " NEAP_BIN_TO_LIB
            "/neap from there, or on the library path",
            name, file, *home ? home : "Neap's folder");
  return NULL;
}
