// The structs of DLPack 1.x, laid out as its specification says. Debian's own header is older than
// bool and the read-only flag.
#pragma once

#include <stdint.h>

enum { DLPACK_MAJOR = 1, DLPACK_MINOR = 0 };
enum { DLPACK_CPU = 1, DLPACK_CUDA_HOST = 3 };
enum { DLPACK_INT = 0, DLPACK_UINT = 1, DLPACK_FLOAT = 2, DLPACK_BFLOAT = 4, DLPACK_BOOL = 6 };
enum { DLPACK_READ_ONLY = 1 };

typedef struct {
  uint8_t code, bits;
  uint16_t lanes;
} dlpack_dtype;

typedef struct DLManagedTensorVersioned {
  uint32_t major, minor;
  void *context;
  void (*deleter)(struct DLManagedTensorVersioned *self); // may be NULL
  uint64_t flags;

  void *data;
  int32_t device_type, device_id;
  int32_t rank;
  dlpack_dtype dtype;
  int64_t *shape;
  int64_t *strides; // in elements; NULL if it is row-major
  uint64_t byte_offset;
} dlpack_tensor;
