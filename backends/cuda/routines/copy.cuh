// Copying a few small parts of an array, which the blocks take in turn.

template <class T> INLINE void copy_parts(const copy_arguments &a) {
  const copy_rows &part = a.parts[blockIdx.x % a.count];
  uint32 i = blockIdx.x / a.count * THREADS + threadIdx.x, width = part.width / sizeof(T);
  int64 at = part.start + i / width * part.pitch + i % width * sizeof(T);
  if (i / width < part.count) *(T *)(a.to + at) = *(const T *)(a.from + at);
}
