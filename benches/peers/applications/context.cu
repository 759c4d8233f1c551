// A process that creates a CUDA context, and does nothing else.

#include "../cuda_memory.cuh"

int main() { check(cudaFree(nullptr)); }
