// Relaxed atomics on every number, in both memories. Each gives the old value.

// Swaps in `updated`, which may use `old`. A narrow number is changed inside the word around it, which allocations are
// padded to hold. The first attempt guesses zero, since a plain load would race with the others' atomics.
#define UPDATE(space, T, W, prefix, updated) \
    const u32 shift = sizeof(T) < 4 ? (u32)(size_t)place % 4 * 8 : 0; \
    volatile space W* const word = (volatile space W*)((space u8*)place - shift / 8); \
    const W mask = (W)(~0ul >> (64 - BITS(T))) << shift; \
    for (W seen = 0;;) { \
        const W guess = seen; \
        const T old = from_bits_##T(guess >> shift); \
        seen = prefix##_cmpxchg(word, guess, (guess & ~mask) | bits_##T(updated) << shift); \
        if (seen == guess) return old; \
    }

// The same, unless `has_instruction`, which works on a word of type N.
#define ATOMIC(space, T, W, prefix, name, updated, has_instruction, instruction, N) \
    INLINE T space##_##name##_##T(space T* place, T value) { \
        if (has_instruction) return from_bits_##T(prefix##_##instruction((volatile space N*)place, (N)bits_##T(value))); \
        UPDATE(space, T, W, prefix, updated) \
    }

// W is the word that holds a T. `prefix` starts the names of OpenCL's atomics on one.
#define ANY_NUMBER(space, T, W, prefix) \
    ATOMIC(space, T, W, prefix, swap, value, sizeof(T) >= 4, xchg, W) \
    INLINE T space##_compare_exchange_##T(space T* place, T expected, T value) { \
        if (sizeof(T) >= 4) return from_bits_##T(prefix##_cmpxchg((volatile space W*)place, bits_##T(expected), bits_##T(value))); \
        UPDATE(space, T, W, prefix, old == expected ? value : old) \
    } \
    INLINE T space##_load_##T(space T* place) { return space##_compare_exchange_##T(place, 0, 0); }

// N is the word with T's order.
#define INTEGER_ATOMICS(space, T, W, prefix, N) \
    ANY_NUMBER(space, T, W, prefix) \
    ATOMIC(space, T, W, prefix, add, add_##T(old, value), sizeof(T) >= 4, add, W) \
    ATOMIC(space, T, W, prefix, min, min_##T(old, value), sizeof(T) >= 4, min, N) \
    ATOMIC(space, T, W, prefix, max, max_##T(old, value), sizeof(T) >= 4, max, N) \
    ATOMIC(space, T, W, prefix, and, old & value, sizeof(T) >= 4, and, W) \
    ATOMIC(space, T, W, prefix, or, old | value, sizeof(T) >= 4, or, W) \
    ATOMIC(space, T, W, prefix, xor, old ^ value, sizeof(T) >= 4, xor, W)

#define FLOAT_ATOMICS(space, T, W, prefix) \
    ANY_NUMBER(space, T, W, prefix) \
    ATOMIC(space, T, W, prefix, add_by_swapping, old + value, false, xchg, W) \
    ATOMIC(space, T, W, prefix, min, min_##T(old, value), false, xchg, W) \
    ATOMIC(space, T, W, prefix, max, max_##T(old, value), false, xchg, W)

#define ATOMICS(space) \
    INTEGER_ATOMICS(space, i8, u32, atomic, i32) \
    INTEGER_ATOMICS(space, i16, u32, atomic, i32) \
    INTEGER_ATOMICS(space, i32, u32, atomic, i32) \
    INTEGER_ATOMICS(space, i64, u64, atom, i64) \
    INTEGER_ATOMICS(space, u8, u32, atomic, u32) \
    INTEGER_ATOMICS(space, u16, u32, atomic, u32) \
    INTEGER_ATOMICS(space, u32, u32, atomic, u32) \
    INTEGER_ATOMICS(space, u64, u64, atom, u64) \
    FLOAT_ATOMICS(space, f32, u32, atomic)

ATOMICS(global)
ATOMICS(local)
#if HAS_F64
FLOAT_ATOMICS(global, f64, u64, atom)
FLOAT_ATOMICS(local, f64, u64, atom)
#endif

#define local_add_f32 local_add_by_swapping_f32
#define local_add_f64 local_add_by_swapping_f64

// OpenCL 1.2 has no atomic add of floats, and swapping is slow where many add to one number.
#ifdef __NV_CL_C_VERSION
// NVIDIA's takes subnormal f32s for zeros. Beside a large enough value they do not count, and cannot result.
INLINE f32 global_add_f32(global f32* place, f32 value) {
    if (!FAST_MATH && !(fabs(value) >= 0x1p-100f)) return global_add_by_swapping_f32(place, value);
    asm volatile("atom.global.add.f32 %0, [%1], %0;" : "+f"(value) : "l"(place) : "memory");
    return value;
}

#if HAS_F64
INLINE f64 global_add_f64(global f64* place, f64 value) {
    asm volatile("atom.global.add.f64 %0, [%1], %0;" : "+d"(value) : "l"(place) : "memory");
    return value;
}
#endif
#else
#define global_add_f32 global_add_by_swapping_f32
#define global_add_f64 global_add_by_swapping_f64
#endif

// A work-group's copy of a view starts as -0, the float that changes no sum.
#define CLEAR_COPY(T, copy, count, view) \
    for (u32 k = own_rank(); k < count; k += THREADS) ((local T*)(copy))[k] = (T)-0.0f

#define ADD_COPY(T, copy, count, view) \
    for (u32 k = own_rank(); k < count; k += THREADS) { \
        const T sum = ((local T*)(copy))[k]; \
        if (bits_##T(sum) != bits_##T((T)-0.0f)) global_add_##T((global T*)(view) + k, sum); \
    }

// What einkorn-gpu's `tallies.c` needs.
#define GLOBAL global
#define high_product mul_hi
