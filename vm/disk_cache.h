// Compiled kernels on disk, shared between processes. A failure here only ever costs time.
#pragma once

#include "base/error.h"
#include "base/hash.h"

typedef struct disk_cache disk_cache;

// Touches no file until it is used. A NULL `folder` means NEAP_CACHE_DIR, else
// $XDG_CACHE_HOME/neap, else ~/.cache/neap. NULL only if memory ran out.
disk_cache *disk_cache_open(const char *folder);
void disk_cache_close(disk_cache *cache);

// The bytes stored under `key` by this build of Neap, to be freed with memory_free; or NULL.
void *disk_cache_load(disk_cache *cache, digest key, size_t *size);
void disk_cache_store(disk_cache *cache, digest key, const void *bytes, size_t size);

typedef struct {
  const char *folder; // as long as the cache is open
  int entries;
  size_t bytes; // on disk
} disk_cache_usage;

// Counts the entries of every build, and with `clears` removes them. A missing folder has none.
bool disk_cache_survey(disk_cache *cache, bool clears, disk_cache_usage *usage, error_info *error);
