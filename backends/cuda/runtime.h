// The state of an open GPU, and what the files that drive the CUDA runtime offer one another.
//
// A `gpu` belongs to one VM and has one stream, so nothing here needs a lock, and memory that is
// released can serve the next piece of work at once. Freeing memory and unloading code make the
// runtime wait in secret, so they are put off until the stream is known to be empty.
#pragma once

#include "backends/cuda/gpu.h"
#include "backends/cuda/libraries.h"
#include "backends/cuda/routines/routines.h"
#include "base/recency.h"
#include "base/vec.h"

enum { POOL_CLASSES = 48 << 5, STAGING_PARTS = 4, CODE_BUCKETS = 256 };

// A place in the stream that the host can ask about.
typedef struct {
  cudaEvent_t event; // made on first use
  uint64_t queued;
} stream_mark;

typedef VEC(void *) block_list;
typedef struct gpu_timing gpu_timing;

struct gpu {
  device device;
  backend_host host;
  const cudart_library *api;
  int number, multiprocessors;
  int architecture; // as in sm_90

  cudaStream_t stream;
  cudaError_t fault; // the first of the errors that CUDA never recovers from
  int fault_origin;  // the number of the device that had it
  stream_mark polled, handover;
  gpu *next_peer;       // in a circle of the devices that copies have linked
  bool relies_on_peers; // a copy from one may still be queued

  struct {
    block_list idle[POOL_CLASSES], pinned;
    size_t idle_bytes, scratch_bytes;
    void *scratch, *counters;
  } pool;

  struct {
    char *memory;
    int part;
    size_t used; // of that part
    stream_mark left[STAGING_PARTS];
  } staging;

  struct {
    digest setting; // of all but the source that decides what the compiler makes
    gpu_code *buckets[CODE_BUCKETS];
    recency_list unused;
  } code;
  routine_code routines;

  const cublas_library *cublas;
  cublasHandle_t cublas_handle;

  gpu_timing *timing; // once a trace has seen work here
};

static inline bool gpu_is_idle(const gpu *g) { return g->device.finished == g->device.queued; }

// stream.c

// Comes before any call to the runtime. It makes the device current, unless it cannot be used.
bool gpu_enter(gpu *g, error_info *error);
// The same for clean-up, which goes on after a fault.
bool gpu_enter_to_close(gpu *g);
bool gpu_is_usable(const gpu *g, error_info *error);
// Turns a call's result into an error that says "cannot ACTION".
bool gpu_check(gpu *g, cudaError_t result, const char *action, error_info *error);
// The same for a call that added work to the stream.
bool gpu_check_queued(gpu *g, cudaError_t result, const char *action, error_info *error);
bool gpu_mark(gpu *g, stream_mark *mark, error_info *error);
bool gpu_wait_for_mark(gpu *g, const stream_mark *mark, error_info *error);
bool gpu_wait(device *device, error_info *error);
void gpu_poll(device *device);
void gpu_rely_on(gpu *g, gpu *source); // for a copy that has been queued
void gpu_leave_peers(gpu *g);
void gpu_close_stream(gpu *g);

// pool.c

void *gpu_allocate(device *device, size_t bytes, error_info *error);
void gpu_release(device *device, void *memory, size_t bytes);
void *gpu_allocate_pinned(gpu *g, size_t bytes, error_info *error); // until the device is closed
status_word *gpu_allocate_statuses(device *device, int count, error_info *error);
// Frees the idle blocks, which may wait. True if a call that lacked memory is worth trying again.
bool gpu_make_room(gpu *g);
void gpu_tidy_pool(gpu *g); // while the stream is empty
void gpu_close_pool(gpu *g, bool entered);

// transfer.c

bool gpu_transfer(device *to_device, void *to, device *from_device, const void *from, size_t bytes,
                  error_info *error);

// copy.c

bool gpu_copy(device *device, void *to, const void *from, const copy_box *boxes, int count,
              error_info *error);

// timing.c: these do nothing without a trace.

// Around each call that queues work. `tier` is NULL for a copy.
void gpu_time_start(gpu *g, const char *tier);
void gpu_time_stop(gpu *g);
// The time that a transfer has spent behind earlier work becomes a wait.
void gpu_time_copy_ended(gpu *g);
trace_activity gpu_begin_wait(gpu *g); // for trace_end
void gpu_end_trace(device *device);

// compile.c

// The prelude, then this source.
text gpu_complete_source(const char *source, size_t length);
digest gpu_compiler_setting(int architecture, int toolkit_version);
// Gives a cubin or PTX, for memory_free.
void *gpu_compile(const gpu *g, const char *name, const char *source, size_t *size,
                  error_info *error);

// code.c

void gpu_tidy_code(gpu *g); // while the stream is empty
void gpu_close_code(gpu *g, bool entered);

// matmul.c

bool gpu_matmul(device *device, const matmul_call *call, const void *a, const void *b, void *out,
                error_info *error);
void gpu_close_matmul(gpu *g);
