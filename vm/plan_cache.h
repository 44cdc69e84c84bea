// The plans that a VM has made lately, each with its kernels ready for their devices.
#pragma once

#include "base/recency.h"
#include "compiler/plan.h"
#include "vm/devices.h"

typedef struct cached_plan {
  recency_link link;
  struct cached_plan *next_in_bucket;
  uint64_t hash;
  uint8_t *key;
  size_t key_size;
  int holders; // the cache is one, until it drops the plan
  int users;   // the holders that are programs' instances
  plan plan;
  task *tasks[]; // one for each kernel, in the order of the steps
} cached_plan;

enum { PLAN_BUCKETS = 512 };

typedef struct {
  cached_plan *buckets[PLAN_BUCKETS];
  recency_list plans;
  size_t bytes;
} plan_cache;

// Finds or makes the plan for a call. `key` is its code followed by its shapes. The result lasts
// until the next call of this function, or for as long as it is counted among the holders.
cached_plan *plan_cache_get(plan_cache *cache, const device_table *devices, const byte_vec *key,
                            const bytecode_call *call, pass_set disabled, error_info *error);
void plan_cache_release(cached_plan *plan, const device_table *devices);
void plan_cache_clear(plan_cache *cache, const device_table *devices);
