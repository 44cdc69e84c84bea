// Products of a matrix and a few vectors, by the loops of isa/lines.c, in the form of a library.
#pragma once

#include "backends/cpu/library_module.h"

// Whether `matvec_module` can do the product, and any tile of it, and is the fastest way.
bool matvec_suits(const matrix_product *p);

extern const library_module matvec_module;
