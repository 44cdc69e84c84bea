// The plan cache.
#include "vm/plan_cache.h"

#include <string.h>

enum { MOST_PLANS = 1024, MOST_BYTES = 16 << 20 };

void plan_cache_release(cached_plan *entry, const device_table *devices) {
  if (--entry->holders) return;
  task **next = entry->tasks;
  VEC_EACH (step, entry->plan.steps) {
    device *d = devices->items[step->device];
    for (int i = 0; i < step->kernels.count; i++, next++)
      if (*next) d->backend->discard(d, *next);
  }
  plan_free(&entry->plan);
  memory_free(entry);
}

static cached_plan **find(plan_cache *cache, uint64_t hash, const uint8_t *key, size_t size) {
  cached_plan **link = &cache->buckets[hash % PLAN_BUCKETS];
  while (*link && ((*link)->hash != hash || (*link)->key_size != size ||
                   memcmp((*link)->key, key, size) != 0))
    link = &(*link)->next_in_bucket;
  return link;
}

static void drop_oldest(plan_cache *cache, const device_table *devices) {
  cached_plan *entry = (cached_plan *)cache->plans.oldest;
  recency_remove(&cache->plans, &entry->link);
  *find(cache, entry->hash, entry->key, entry->key_size) = entry->next_in_bucket;
  cache->bytes -= entry->plan.arena.total;
  plan_cache_release(entry, devices);
}

static bool prepare_tasks(cached_plan *entry, const device_table *devices, error_info *error) {
  task **next = entry->tasks;
  VEC_EACH (step, entry->plan.steps) {
    device *d = devices->items[step->device];
    VEC_EACH (k, step->kernels) {
      *next = d->backend->prepare(d, *k, error);
      if (!*next++) return false;
    }
  }
  return true;
}

static cached_plan *make(const device_table *devices, const byte_vec *key,
                         const bytecode_call *call, pass_set disabled, error_info *error) {
  plan made;
  plan_options options = devices_plan_options(devices, disabled);
  if (!plan_make(&made, call, &options, error)) return NULL;
  size_t size = sizeof(cached_plan) + sizeof(task *) * (size_t)made.kernel_count;
  cached_plan *entry = memory_zeroed(size + (size_t)key->count);
  if (!entry) {
    plan_free(&made);
    error_no_memory(error);
    return NULL;
  }
  entry->plan = made;
  entry->holders = 1;
  entry->key_size = (size_t)key->count;
  entry->key = memcpy((char *)entry + size, key->items, entry->key_size);
  if (prepare_tasks(entry, devices, error)) return entry;
  plan_cache_release(entry, devices);
  return NULL;
}

cached_plan *plan_cache_get(plan_cache *cache, const device_table *devices, const byte_vec *key,
                            const bytecode_call *call, pass_set disabled, error_info *error) {
  uint64_t hash = hash_bytes(key->items, (size_t)key->count);
  cached_plan **link = find(cache, hash, key->items, (size_t)key->count), *entry = *link;
  if (entry) {
    recency_remove(&cache->plans, &entry->link);
  } else {
    entry = *link = make(devices, key, call, disabled, error);
    if (!entry) return NULL;
    entry->hash = hash;
    cache->bytes += entry->plan.arena.total;
    while (cache->plans.count && (cache->plans.count >= MOST_PLANS || cache->bytes > MOST_BYTES))
      drop_oldest(cache, devices);
  }
  recency_add(&cache->plans, &entry->link);
  return entry;
}

void plan_cache_clear(plan_cache *cache, const device_table *devices) {
  while (cache->plans.count) drop_oldest(cache, devices);
}
