// Copying several parts of an array in one launch, with a thread for each element.
#include "backends/cuda/routines/job.h"

_Static_assert((int)MOST_COPIED_PARTS >= (int)MOST_COPY_BOXES, "each box has a part");

bool gpu_copy_parts(gpu *g, copy_arguments *a, int element_size, error_info *error) {
  static const dtype words[] = {
      [1] = DTYPE_UINT8, [2] = DTYPE_UINT16, [4] = DTYPE_UINT32, [8] = DTYPE_UINT64};
  int64_t most = 0;
  for (int i = 0; i < a->count; i++) most = MAX(most, a->parts[i].count * a->parts[i].width);
  job j = {g, error};
  job_launch(&j, (job_step){COPY_PARTS, FLAVOUR_TYPED, words[element_size], a,
                            divide_up(most / element_size, THREADS) * a->count});
  return !j.failed;
}
