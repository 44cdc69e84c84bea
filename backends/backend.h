// What a device must offer the VM. A new kind of device is a new folder with one such table.
//
// The host does its work at once. Any other device *queues* it: calls return early, the work runs
// in order, and its memory is hidden from the host. Memory may be released while work that uses it
// is still queued.
#pragma once

#include "base/hash.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/trace.h"
#include "compiler/kernel.h"
#include "compiler/matmul.h"
#include "compiler/place.h"
#include "compiler/routine.h"

typedef enum { JIT_AUTO, JIT_ALWAYS, JIT_NEVER } jit_mode;

typedef struct {
  uint64_t kernels; // launches and library calls
  uint64_t compiles, cache_hits;
  uint64_t syncs; // times that the host stopped to wait for a device
} backend_counters;

// What the VM lends a device for as long as it is open.
typedef struct {
  int threads;
  jit_mode jit;
  bool pool_memory;
  backend_counters *counters;
  void *cache; // compiled code on disk: load gives NULL, or bytes for memory_free
  void *(*cache_load)(void *cache, digest key, size_t *size);
  void (*cache_store)(void *cache, digest key, const void *bytes, size_t size);
  const stop_flag *stop; // may be NULL
} backend_host;

typedef struct backend backend;

// A backend's own state for a device starts with this.
typedef struct {
  const backend *backend;
  char name[16];
  device_traits traits;
  uint64_t queued;   // grows with each piece of work
  uint64_t finished; // a value of `queued` up to which the work is known to be done
  trace *trace;      // the VM's, or NULL
} device;

// A kernel made ready for one device.
typedef struct task task;

// Where a kernel reports an index that failed a check.
typedef struct {
  scalar value;
  uint64_t failed;
} status_word;

typedef struct {
  // For each access, the address of its first element, or that element's position if the access is
  // an INDEX or is carried.
  const int64_t *origins;
  const void *const *carried; // for each access that is carried, its whole array on the host
  const scalar *uniforms;
  status_word *const *statuses; // for each check, on a device that queues
  // The host gives up part of the way once this is set. NULL if it must not, as the kernel is
  // overwriting an operand.
  const stop_flag *stop;
} launch_arguments;

// The first check that failed in a launch on the host, and the index that failed it.
typedef struct {
  int check;
  scalar value;
} launch_fault;

// A launch on the host that costs one call each time that it is made: `run(arguments)`. It is good
// until the device is next used in any other way.
typedef struct {
  void (*run)(void *arguments); // NULL if the launch cannot be repeated so, or is not worth it
  void *arguments;
  const int64_t *failed; // not 0 once a check has failed
  int origin_count;
  int64_t *origins;   // which the caller may move on, as it may change the uniforms that it gave
  const int *sources; // for each, the kernel's access that it moves with
} repeated_launch;

// `sizes` elements of two buffers that have one layout. Strides are positive, and descend.
typedef struct {
  int element_size;
  shape sizes;
  int64_t offset, strides[MAX_RANK];
} copy_box;
enum { MOST_COPY_BOXES = 2 * MAX_RANK };

// The whole of a buffer on the host.
typedef struct {
  int64_t address, bytes;
} memory_span;

// Launches and copies that the host may put off, to run them as a wave (compiler/waves.h). Until
// `catch_up`, the device is used only for these, and to allocate and release. Their memory must be
// the device's own, and each task is put off once. What is put off cannot fail or be stopped.
typedef struct {
  // `buffers` has an entry for each access. A long launch runs at once instead, and may be stopped.
  bool (*launch)(device *device, task *task, const launch_arguments *arguments,
                 const memory_span *buffers, error_info *error);
  bool (*copy)(device *device, memory_span to, const void *from, const copy_box *box,
               error_info *error);
  void (*catch_up)(device *device);
} deferred_work;

struct backend {
  // How many devices there are. With none, the error says why.
  int (*count)(error_info *error);
  bool (*describe)(int number, text *out, error_info *error); // in a few words, for people
  device *(*open)(const backend_host *host, int number, error_info *error);
  void (*close)(device *device);

  void *(*allocate)(device *device, size_t bytes, error_info *error); // ERROR_MEMORY if it is full
  void (*release)(device *device, void *memory, size_t bytes);
  // It may also copy what lies between a box's elements. Boxes have one element size, and may be
  // empty.
  bool (*copy)(device *device, void *to, const void *from, const copy_box *boxes, int count,
               error_info *error);

  // The kernel outlives its task. Whatever can fail for lack of code or memory fails in `prepare`
  // or before `launch` writes anything. On the host, a failed check is ERROR_INDEX with `fault`
  // filled in. Elsewhere it sets its status word, and the kernel goes on with a valid index.
  task *(*prepare)(device *device, const kernel *kernel, error_info *error);
  bool (*launch)(device *device, task *task, const launch_arguments *arguments, launch_fault *fault,
                 error_info *error);
  void (*discard)(device *device, task *task);

  bool (*matmul)(device *device, const matmul_call *call, const void *a, const void *b, void *out,
                 error_info *error);

  // Like `launch`, it fails before it writes anything, or not at all.
  bool (*routine)(device *device, const routine_call *call, const void *a, const void *b, void *out,
                  error_info *error);

  // The code that the task would compile, for people to read.
  bool (*print_source)(device *device, task *task, text *out, error_info *error);

  // The rest are only for devices that queue.

  // Between two devices of this backend, or one and the host, which is NULL. Host memory is done
  // with on return, so a transfer to the host waits. `bytes` is not 0.
  bool (*transfer)(device *to_device, void *to, device *from_device, const void *from, size_t bytes,
                   error_info *error);
  bool (*wait)(device *device, error_info *error); // does nothing if all its work has finished
  void (*poll)(device *device);                    // moves `finished` on, and never waits
  // Words that both the host and kernels can reach at this address, until the device is closed.
  status_word *(*allocate_statuses)(device *device, int count, error_info *error);
  void (*end_trace)(device *device); // waits, and adds the work that the trace still lacks

  // Only for the host, and for a task that has been launched. It is likely to run `times` more.
  bool (*repeat)(device *device, task *task, const launch_arguments *arguments, int64_t times,
                 repeated_launch *result, error_info *error);
  const deferred_work *deferred; // only for the host
};

extern const backend cpu_backend;
