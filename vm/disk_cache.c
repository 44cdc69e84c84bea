// Compiled kernels on disk.
//
// An entry is one file, named by a hash of its key and of Neap's build. It holds a seal (a hash of
// that name and the contents), then the contents. Files are only ever renamed into place or
// removed, so processes need no lock. The contents are run as code, so nothing is used that another
// user could have written.
#include "vm/disk_cache.h"

#include "base/folders.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/vec.h"
#include "vm/build_identity.h"
#include "vm/replace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_SUFFIX ".kernel"

enum {
  CAPACITY = 64 << 20,
  TRIMMED_SIZE = CAPACITY / 4 * 3,
  BYTES_BETWEEN_TRIMS = CAPACITY / 64,
  LARGEST_ENTRY = CAPACITY / 8,
  DISK_BLOCK = 4096,
  NAME_DIGITS = 32,
  ABANDONED_SECONDS = 3600,
};

struct disk_cache {
  text folder; // empty if there is nowhere to keep a cache
};

typedef struct {
  char text[NAME_DIGITS + sizeof ENTRY_SUFFIX];
} entry_name;

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static void choose_folder(text *path, const char *folder) {
  const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
  if (!folder) folder = variable("NEAP_CACHE_DIR");
  if (folder)
    text_printf(path, "%s", folder);
  else if (caches && caches[0] == '/')
    text_printf(path, "%s/neap", caches);
  else if (home)
    text_printf(path, "%s/.cache/neap", home);
}

disk_cache *disk_cache_open(const char *folder) {
  disk_cache *cache = memory_zeroed(sizeof *cache);
  if (!cache) return NULL;
  choose_folder(&cache->folder, folder);
  if (!cache->folder.failed) return cache;
  disk_cache_close(cache);
  return NULL;
}

void disk_cache_close(disk_cache *cache) {
  if (cache) text_free(&cache->folder);
  memory_free(cache);
}

// Where each user has a group of their own, with their number, mkdir lets that group write.
static bool is_private(const struct stat *status) {
  bool own_group = status->st_gid == getegid() && getegid() == geteuid();
  return status->st_uid == geteuid() &&
         !(status->st_mode & (own_group ? S_IWOTH : S_IWOTH | S_IWGRP));
}

// Gives -1 if the folder is missing or cannot be trusted. Working through the descriptor means that
// the folder which was checked is the one that is used.
static int open_folder(const disk_cache *cache) {
  if (!cache->folder.length) return -1;
  int folder = open(cache->folder.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat status;
  if (folder < 0 || (fstat(folder, &status) == 0 && is_private(&status))) return folder;
  close(folder);
  return -1;
}

static digest combine(digest first, const void *bytes, size_t size) {
  digest both[] = {first, hash_digest(bytes, size)};
  return hash_digest(both, sizeof both);
}

static digest identify(digest key) { return combine(key, build_identity, strlen(build_identity)); }

static entry_name name_of(digest identity) {
  entry_name name;
  snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, identity.high,
           identity.low);
  return name;
}

static bool is_entry(const char *name) {
  return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
         strcmp(name + NAME_DIGITS, ENTRY_SUFFIX) == 0;
}

static bool read_sealed(int file, digest identity, void *bytes, size_t size) {
  digest stored;
  if (read(file, &stored, sizeof stored) != (ssize_t)sizeof stored) return false;
  if (read(file, bytes, size) != (ssize_t)size) return false;
  digest seal = combine(identity, bytes, size);
  return seal.low == stored.low && seal.high == stored.high;
}

static void *read_entry(int file, digest identity, size_t *size) {
  struct stat status;
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status)) return NULL;
  off_t length = status.st_size - (off_t)sizeof(digest);
  if (length < 0 || length > LARGEST_ENTRY) return NULL;
  void *bytes = memory_allocate((size_t)length);
  if (!bytes || !read_sealed(file, identity, bytes, (size_t)length)) {
    memory_free(bytes);
    return NULL;
  }
  futimens(file, NULL); // an entry's age counts from its last use
  *size = (size_t)length;
  return bytes;
}

void *disk_cache_load(disk_cache *cache, digest key, size_t *size) {
  int folder = open_folder(cache);
  if (folder < 0) return NULL;
  digest identity = identify(key);
  int file = openat(folder, name_of(identity).text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  close(folder);
  if (file < 0) return NULL;
  void *bytes = read_entry(file, identity, size);
  close(file);
  return bytes;
}

typedef struct {
  entry_name name;
  struct timespec used;
  size_t footprint;
} listed_entry;

typedef VEC(listed_entry) listing;

// The folder may hold the user's own files too, which are left alone.
static void list_file(int folder, const char *name, listing *entries) {
  struct stat status;
  if (!is_entry(name) && !replace_is_temporary(name)) return;
  if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
  if (is_entry(name)) {
    listed_entry entry = {.used = status.st_mtim,
                          .footprint = round_up((size_t)status.st_size, DISK_BLOCK)};
    memcpy(entry.name.text, name, sizeof entry.name.text);
    (void)VEC_PUSH(*entries, entry);
  } else if (status.st_mtime < time(NULL) - ABANDONED_SECONDS) {
    unlinkat(folder, name, 0);
  }
}

static int newest_first(const void *left, const void *right) {
  struct timespec a = ((const listed_entry *)left)->used, b = ((const listed_entry *)right)->used;
  if (a.tv_sec != b.tv_sec) return a.tv_sec > b.tv_sec ? -1 : 1;
  return (int)(b.tv_nsec - a.tv_nsec);
}

static listing list_folder(int folder) {
  listing entries = {0};
  int second = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *files = second < 0 ? NULL : fdopendir(second);
  if (!files) {
    if (second >= 0) close(second);
    return entries;
  }
  for (const struct dirent *file; (file = readdir(files));)
    list_file(folder, file->d_name, &entries);
  closedir(files);
  return entries;
}

static void trim(int folder) {
  listing entries = list_folder(folder);
  if (entries.count)
    qsort(entries.items, (size_t)entries.count, sizeof *entries.items, newest_first);
  size_t total = 0;
  VEC_EACH (entry, entries) {
    total += entry->footprint;
    if (total > TRIMMED_SIZE) unlinkat(folder, entry->name.text, 0);
  }
  VEC_FREE(entries);
}

// Listing a full cache costs more than compiling does, and processes share no counter. So a store
// trims with a chance in proportion to its size: the odds of passing CAPACITY first are e^-16.
static bool is_turn_to_trim(digest seal, size_t size) {
  return seal.low % BYTES_BETWEEN_TRIMS < round_up(sizeof seal + size, DISK_BLOCK);
}

void disk_cache_store(disk_cache *cache, digest key, const void *bytes, size_t size) {
  if (size > LARGEST_ENTRY) return;
  if (cache->folder.length) folders_make(cache->folder.data);
  int folder = open_folder(cache);
  if (folder < 0) return;
  digest identity = identify(key), seal = combine(identity, bytes, size);
  const file_part parts[] = {{&seal, sizeof seal}, {bytes, size}};
  replace_private_file(folder, name_of(identity).text, parts, COUNT_OF(parts));
  if (is_turn_to_trim(seal, size)) trim(folder);
  close(folder);
}

bool disk_cache_survey(disk_cache *cache, bool clears, disk_cache_usage *usage, error_info *error) {
  if (!cache->folder.length)
    return error_set(error, ERROR_INVALID, "there is no cache: set NEAP_CACHE_DIR or HOME");
  *usage = (disk_cache_usage){cache->folder.data};
  if (access(usage->folder, F_OK) != 0 && errno == ENOENT) return true;
  int folder = open_folder(cache), failure = 0;
  if (folder < 0)
    return error_set(error, ERROR_SYSTEM,
                     "the cache '%s' is not used: it must be a folder that only its user can write",
                     usage->folder);
  listing entries = list_folder(folder);
  VEC_EACH (entry, entries) {
    usage->entries++;
    usage->bytes += entry->footprint;
    if (clears && unlinkat(folder, entry->name.text, 0) != 0 && errno != ENOENT) failure = errno;
  }
  VEC_FREE(entries);
  close(folder);
  return !failure || error_set(error, ERROR_SYSTEM, "cannot clear the cache '%s': %s",
                               usage->folder, strerror(failure));
}
