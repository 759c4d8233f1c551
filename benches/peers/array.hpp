// `Array<T>`, in the memory of whichever peer is being built.
#pragma once

#ifdef __CUDACC__
#include "cuda_memory.cuh"
#else
#include "openmp_memory.hpp"
#endif
