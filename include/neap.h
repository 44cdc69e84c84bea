/* Neap in a host program, from C or C++. The manual's page on embedding has more.
 *
 * - A function that can fail gives a neap_status. Then neap_error has the message, every output is
 *   NULL, and the VM and its arrays still work. Freeing NULL does nothing.
 * - One thread uses a VM, its arrays and its programs at a time. Separate VMs may run at once.
 * - Axes and elements count from 0 here. Arrays are row-major.
 */
#ifndef NEAP_H
#define NEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NEAP_API __attribute__((visibility("default")))

#define NEAP_VERSION_MAJOR 0
#define NEAP_VERSION_MINOR 1
#define NEAP_VERSION_PATCH 0

/* The version of the library that is running, such as "0.1.0". */
NEAP_API const char *neap_version(void);

typedef struct neap_vm neap_vm;
typedef struct neap_array neap_array;
typedef struct neap_program neap_program;

struct lua_State;
struct DLManagedTensorVersioned;

typedef enum neap_status {
  NEAP_OK = 0,
  NEAP_ERROR_ARGUMENT = 1,    /* an argument or an option is wrong */
  NEAP_ERROR_SCRIPT = 2,      /* a script did not compile, or it or a program raised an error */
  NEAP_ERROR_MEMORY = 3,      /* the memory limit was reached, or the machine's */
  NEAP_ERROR_TIME = 4,        /* the time limit passed */
  NEAP_ERROR_INTERRUPTED = 5, /* by neap_interrupt */
  NEAP_ERROR_SYSTEM = 6       /* a file, a device or a library failed */
} neap_status;

/* ---- VMs ---- */

/* Start from NEAP_OPTIONS_INIT. A field that is left as 0 or NULL has its default; for those with
 * a variable beside them, that variable's value if it is set. */
typedef struct neap_options {
  size_t size;         /* of this struct, so that later versions can add fields */
  const char *device;  /* NEAP_DEVICE: "cpu", "cuda", "cuda:N" or "auto" */
  int threads;         /* NEAP_THREADS: else the cores that the process may use */
  size_t memory_limit; /* bytes, for arrays and Lua's heap together */
  double time_limit;   /* wall seconds, for each outermost call */
  bool sandbox;        /* scripts reach no file, process, environment or native code */
  /* Unless there is a limit, leave out the hook that lets Lua's own loops be stopped. They run up
   * to three times as fast, and neap_interrupt acts only when array work runs. */
  bool unhooked;
  const char *jit;       /* NEAP_JIT: "auto", "always" or "never" */
  const char *disable;   /* NEAP_DISABLE: a list of "fold", "fuse", "pin" and "reuse" */
  const char *cache_dir; /* NEAP_CACHE_DIR: the folder for compiled kernels */
} neap_options;

#define NEAP_OPTIONS_INIT {sizeof(neap_options), NULL, 0, 0, 0, false, false, NULL, NULL, NULL}

/* `options` may be NULL, and is not kept. A VM makes its Lua state when it first needs one. */
NEAP_API neap_status neap_open(const neap_options *options, neap_vm **vm);

/* Arrays, programs and DLPack exports that remain may be freed afterwards. Exports and pointers
 * from neap_array_data stay valid until then. */
NEAP_API void neap_close(neap_vm *vm);

/* The message of the latest failure, which lasts until the next call on the VM. `vm` may be NULL,
 * as after a failed neap_open. Never NULL; it has no control code but newline and tab. */
NEAP_API const char *neap_error(const neap_vm *vm);

/* Makes the call that is running on `vm`, if there is one, end with NEAP_ERROR_INTERRUPTED. Any
 * thread or signal handler may call this while the VM is open. */
NEAP_API void neap_interrupt(neap_vm *vm);

/* Writes what the VM does from now on to `path`, as Chrome's trace JSON. One trace runs at a time.
 * Both may be called from a host function. neap_close also stops it, but reports nothing. */
NEAP_API neap_status neap_trace_start(neap_vm *vm, const char *path);

/* Waits for the work that a GPU has queued, and closes the file. Fails if a write to it did. */
NEAP_API neap_status neap_trace_stop(neap_vm *vm);

/* ---- Arrays ---- */

typedef enum neap_dtype {
  NEAP_NO_DTYPE = -1,
  NEAP_BOOL = 0, /* one byte; any but 0 is true */
  NEAP_INT8 = 1,
  NEAP_INT16 = 2,
  NEAP_INT32 = 3,
  NEAP_INT64 = 4,
  NEAP_UINT8 = 5,
  NEAP_UINT16 = 6,
  NEAP_UINT32 = 7,
  NEAP_UINT64 = 8,
  NEAP_FLOAT16 = 9,
  NEAP_BFLOAT16 = 10,
  NEAP_FLOAT32 = 11,
  NEAP_FLOAT64 = 12
} neap_dtype;

#define NEAP_MAX_RANK 8

/* Tells the host, once, that Neap is done with its memory. It must not call Neap. It is not called
 * if the array could not be made. */
typedef void (*neap_release)(void *argument);

/* An array over the host's memory, with no copy. Neap never writes there, and the host may refill
 * it between calls: what a script keeps of it is copied as the call returns. `data` must be aligned
 * to its element's size. `release` may be NULL. */
NEAP_API neap_status neap_array_wrap(neap_vm *vm, const void *data, neap_dtype dtype, int rank,
                                     const int64_t *shape, neap_release release, void *argument,
                                     neap_array **array);

/* The same for memory that never changes, such as weights, which is never copied on the host. It
 * must last until `release` is called or, with none, until the array is freed and the VM closed. */
NEAP_API neap_status neap_array_adopt(neap_vm *vm, const void *data, neap_dtype dtype, int rank,
                                      const int64_t *shape, neap_release release, void *argument,
                                      neap_array **array);

/* An array with its own copy of the data. */
NEAP_API neap_status neap_array_copy(neap_vm *vm, const void *data, neap_dtype dtype, int rank,
                                     const int64_t *shape, neap_array **array);

/* Arrays of rank 0 that reach a script as a Lua float, integer or boolean. */
NEAP_API neap_status neap_array_number(neap_vm *vm, double value, neap_array **array);
NEAP_API neap_status neap_array_integer(neap_vm *vm, int64_t value, neap_array **array);
NEAP_API neap_status neap_array_boolean(neap_vm *vm, bool value, neap_array **array);

/* Gives `array`, which then needs one more neap_array_free. */
NEAP_API neap_array *neap_array_retain(neap_array *array);
NEAP_API void neap_array_free(neap_array *array);

/* None of these runs anything. For NULL they give NEAP_NO_DTYPE, -1, NULL, 0, 0 and NULL. */
NEAP_API neap_dtype neap_array_dtype(const neap_array *array);
NEAP_API int neap_array_rank(const neap_array *array);
NEAP_API const int64_t *neap_array_shape(const neap_array *array);
NEAP_API int64_t neap_array_size(const neap_array *array); /* in elements */
NEAP_API size_t neap_array_bytes(const neap_array *array);
NEAP_API const char *neap_array_device(const neap_array *array);

/* Copies the elements out. `bytes` must equal neap_array_bytes. */
NEAP_API neap_status neap_array_read(neap_array *array, void *out, size_t bytes);

/* The elements on the host, with no copy there, until the array is freed. For an argument of a
 * host function, until that function returns. */
NEAP_API neap_status neap_array_data(neap_array *array, const void **data);

/* The one element of an array of any dtype. */
NEAP_API neap_status neap_array_item(neap_array *array, double *value);

/* Takes over a DLPack 1.x tensor in host memory; on failure it is still the caller's. A row-major
 * tensor is wrapped, as by neap_array_wrap, and any other is copied. */
NEAP_API neap_status neap_array_from_dlpack(neap_vm *vm, struct DLManagedTensorVersioned *tensor,
                                            neap_array **array);

/* A read-only tensor that shares the array's memory on the host. Any thread may call its deleter,
 * before or after the array is freed or the VM closed. */
NEAP_API neap_status neap_array_to_dlpack(neap_array *array,
                                          struct DLManagedTensorVersioned **tensor);

/* ---- Programs ---- */

/* Each loads and verifies a .nbc file, from a path or from bytes that are not kept. Nothing here
 * makes a Lua state. */
NEAP_API neap_status neap_program_load(neap_vm *vm, const char *path, neap_program **program);
NEAP_API neap_status neap_program_read(neap_vm *vm, const void *bytes, size_t size,
                                       neap_program **program);
NEAP_API void neap_program_free(neap_program *program);

/* These count arrays. Those in a table come in the order of its keys: integers, then strings by
 * their bytes. For NULL they give -1. */
NEAP_API int neap_program_argument_count(const neap_program *program);
NEAP_API int neap_program_result_count(const neap_program *program);

/* Gives an argument's rank, or -1 if there is no such argument. `shape` has room for NEAP_MAX_RANK
 * sizes, and a free one is -1. `dtype` and `shape` may be NULL. */
NEAP_API int neap_program_argument(const neap_program *program, int index, neap_dtype *dtype,
                                   int64_t *shape);

/* Runs the program where its arguments live. Its first `result_count` results are computed, and
 * become arrays for the caller to free. A number takes the dtype that the program wants. */
NEAP_API neap_status neap_program_run(neap_program *program, neap_array *const *arguments,
                                      int argument_count, neap_array **results, int result_count);

/* ---- Scripts ---- */

/* Each runs a chunk in the VM's Lua state, where it can require "neap" and its globals last.
 * Messages call the code `name`, which may be NULL. */
NEAP_API neap_status neap_run_string(neap_vm *vm, const char *code, const char *name);
NEAP_API neap_status neap_run_file(neap_vm *vm, const char *path);

/* Calls a global function, or one in a table, such as "model.predict". Its first `result_count`
 * results, which may be arrays, numbers, booleans or nested tables of numbers, are computed and
 * become arrays for the caller to free. */
NEAP_API neap_status neap_call(neap_vm *vm, const char *function, neap_array *const *arguments,
                               int argument_count, neap_array **results, int result_count);

/* A C function that scripts call. It borrows the arguments, and hands over an array in each of
 * `results`; to hand back an argument, retain it. It may call Neap on this VM. Any status but
 * NEAP_OK raises an error in the script, with the message of neap_fail or of the call that failed.
 */
typedef neap_status (*neap_function)(neap_vm *vm, void *context, neap_array *const *arguments,
                                     int argument_count, neap_array **results);

/* Makes `function`, which has `result_count` results, the global `name`. */
NEAP_API neap_status neap_register(neap_vm *vm, const char *name, neap_function function,
                                   void *context, int result_count);

/* Sets the VM's message and gives NEAP_ERROR_SCRIPT, for a host function to return. */
NEAP_API neap_status neap_fail(neap_vm *vm, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Calls a lua_CFunction in the VM's Lua state, protected and under the limits, with `context` as a
 * light userdata at index 1. This is the way to pass strings and tables. */
NEAP_API neap_status neap_with_lua(neap_vm *vm, int (*function)(struct lua_State *L),
                                   void *context);

/* Opens the module in a host's own Lua 5.4 state: luaL_requiref(L, "neap", luaopen_neap, 0). */
NEAP_API int luaopen_neap(struct lua_State *L);

/* The VM of a state that has opened the module, or NULL. The state owns it, and closes it. */
NEAP_API neap_vm *neap_from_lua(struct lua_State *L);

#ifdef __cplusplus
}
#endif

#endif
