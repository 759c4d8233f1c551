// What einkorn-gpu's `tallies.c` needs, which follows this file.

#define GLOBAL
#define INLINE EK_INLINE
#define OUTLINE __device__ __noinline__

INLINE u64 bits_f64(f64 x) { return ek::bits(x); }
INLINE f64 from_bits_f64(u64 word) { return ek::from_bits<f64>(word); }
INLINE u64 high_product(u64 a, u64 b) { return __umul64hi(a, b); }
INLINE void device_fence() { __threadfence(); }
INLINE f64 global_add_f64(f64* place, f64 value) { return atomicAdd(place, value); }
INLINE u64 global_add_u64(u64* place, u64 value) { return atomicAdd(place, value); }
INLINE u64 global_or_u64(u64* place, u64 value) { return atomicOr(place, value); }
INLINE u64 global_swap_u64(u64* place, u64 value) { return atomicExch(place, value); }
INLINE u64 global_compare_exchange_u64(u64* place, u64 expected, u64 value) { return atomicCAS(place, expected, value); }
INLINE u64 global_load_u64(u64* place) { return *(volatile u64*)place; }
