// Large float32 matrix products for AMD's processors with AVX2, in the form of a library.
//
// OpenBLAS, oneDNN and BLIS all wait there for memory while they pack the second factor. This
// fetches each narrow panel of it while the last one is in use, which makes a dense layer a tenth
// faster.
#pragma once

#include "backends/cpu/library_module.h"

// On x86-64: whether `gemm_module` runs on this processor, and can do the product well.
bool gemm_suits(const matrix_product *p);

extern const library_module gemm_module;
