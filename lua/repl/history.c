// The history's file: $XDG_STATE_HOME/neap/history, in libedit's format.
#include "lua/repl/history.h"

#include "base/folders.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_ENTRIES = 2000 };

// The path of a file in Neap's folder of state. False if there is no such folder to be had.
static bool state_path(char path[PATH_MAX], const char *name) {
  const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
  if (state && *state == '/') return snprintf(path, PATH_MAX, "%s/neap/%s", state, name) < PATH_MAX;
  return home && *home &&
         snprintf(path, PATH_MAX, "%s/.local/state/neap/%s", home, name) < PATH_MAX;
}

History *history_open(void) {
  History *entries = history_init();
  if (!entries) return NULL;
  HistEvent event;
  history(entries, &event, H_SETSIZE, MOST_ENTRIES);
  history(entries, &event, H_SETUNIQUE, 1);
  char path[PATH_MAX];
  if (state_path(path, "history")) history(entries, &event, H_LOAD, path);
  return entries;
}

// Makes the folder if need be. Closing the descriptor unlocks it.
static int lock_folder(void) {
  char path[PATH_MAX];
  if (!state_path(path, "")) return -1;
  folders_make(path);
  int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) flock(folder, LOCK_EX);
  return folder;
}

void history_add(History *entries, const char *entry) {
  HistEvent event;
  history(entries, &event, H_ENTER, entry);
  char path[PATH_MAX], draft[PATH_MAX];
  int folder = lock_folder();
  if (folder < 0) return;
  History *saved = history_open();
  if (saved && state_path(path, "history") && state_path(draft, "history.new") &&
      history(saved, &event, H_ENTER, entry) >= 0 && history(saved, &event, H_SAVE, draft) >= 0)
    rename(draft, path);
  if (saved) history_end(saved);
  close(folder);
}
