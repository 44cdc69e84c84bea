// A request to abandon the work in hand, which any thread or a signal handler may make.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

// ERROR_NONE, ERROR_INTERRUPTED or ERROR_TIME. It stays set until the call that it stops has ended.
typedef atomic_int stop_flag;

static inline bool stop_is_requested(const stop_flag *flag) {
  return atomic_load_explicit(flag, memory_order_relaxed) != ERROR_NONE;
}

// The first reason stands.
static inline void stop_request(stop_flag *flag, error_code reason) {
  int none = ERROR_NONE;
  atomic_compare_exchange_strong(flag, &none, (int)reason);
}

static inline void stop_clear(stop_flag *flag) {
  atomic_store_explicit(flag, ERROR_NONE, memory_order_relaxed);
}

// False, with the reason as the error, once a stop has been requested.
static inline bool stop_check(const stop_flag *flag, error_info *error) {
  error_code reason = (error_code)atomic_load_explicit(flag, memory_order_relaxed);
  return reason == ERROR_NONE ||
         error_set(error, reason,
                   reason == ERROR_TIME ? "the time limit has passed" : "interrupted");
}
