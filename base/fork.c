// Noticing a fork.
#include "base/fork.h"

#include <pthread.h>
#include <stddef.h>

static int depth;

static void enter_child(void) { depth++; }

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, enter_child);
}

int fork_depth(void) { return depth; }
