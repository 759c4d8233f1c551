// Rust's numbers, for scalar code. No header is included, so that a compile is quick and needs only the compiler.
// Signed arithmetic wraps, because kernels are built with -fwrapv.

typedef _Bool bool;
#define true 1
#define false 0
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define ONCE(pointer) (*(volatile __typeof__(*(pointer))*)(pointer))
// Stores an integer of 32 or 64 bits past the caches of an x86.
#define STREAM(pointer, value) __asm__ volatile("movnti %1, %0" : "=m"(*(pointer)) : "r"(value))
// Keeps the compiler from vectorising the loop around it, which would only cost compile time.
#define SCALAR __asm__ volatile("")
// Hides that an f32 was rounded from an f64. If it is widened again, gcc 12's vectoriser drops both conversions.
#if defined(__clang__)
#define NARROWED(value) (value)
#elif defined(__x86_64__)
#define NARROWED(value) ({ __auto_type narrow = value; __asm__("" : "+x"(narrow)); narrow; })
#else
#define NARROWED(value) ({ __auto_type narrow = value; __asm__("" : "+m"(narrow)); narrow; })
#endif

f32 fabsf(f32), sqrtf(f32), floorf(f32), ceilf(f32), truncf(f32), rintf(f32);
f32 fmodf(f32, f32), copysignf(f32, f32), fmaf(f32, f32, f32);
f64 fabs(f64), sqrt(f64), floor(f64), ceil(f64), trunc(f64), rint(f64);
f64 fmod(f64, f64), copysign(f64, f64), fma(f64, f64, f64);

#define BITS(T) (8 * sizeof(T))
#define IS_SIGNED(T) ((T)-1 < 0)
#define HIGHEST(T) ((T)(~0ull >> (64 - BITS(T) + IS_SIGNED(T))))
#define LOWEST(T) ((T)~HIGHEST(T))
// The float of type F that is one more than the highest T.
#define ABOVE(T, F) ((F)(HIGHEST(T) / 2 + 1) * 2)

// The integer part of a float, or the lowest `i64` if that is out of range or takes more than an instruction to find.
INLINE i64 truncated(f64 a) {
#ifdef __x86_64__
    return __builtin_ia32_cvttsd2si64((f64 __attribute__((vector_size(16)))){a});
#else
    return LOWEST(i64);
#endif
}

// U is the unsigned type of T's size.
#define ORDERED(T, U) \
    INLINE U bits_##T(T a) { return a; } \
    INLINE T from_bits_##T(u64 word) { return word; } \
    INLINE T min_##T(T a, T b) { return b < a ? b : a; } \
    INLINE T max_##T(T a, T b) { return b > a ? b : a; }

#define INTEGER(T, U) \
    ORDERED(T, U) \
    INLINE T opaque_##T(T a) { return a; } \
    INLINE T add_##T(T a, T b) { return a + b; } \
    INLINE T sub_##T(T a, T b) { return a - b; } \
    INLINE T mul_##T(T a, T b) { return a * b; } \
    INLINE T shl_##T(T a, T amount) { return (U)a << amount; } \
    INLINE bool add_overflows_##T(T a, T b) { return __builtin_add_overflow(a, b, &a); } \
    INLINE bool sub_overflows_##T(T a, T b) { return __builtin_sub_overflow(a, b, &a); } \
    INLINE bool mul_overflows_##T(T a, T b) { return __builtin_mul_overflow(a, b, &a); } \
    INLINE u32 count_ones_##T(T a) { return __builtin_popcountll((U)a); } \
    INLINE u32 leading_zeros_##T(T a) { return a == 0 ? BITS(T) : __builtin_clzll((U)a) - (64 - BITS(T)); } \
    INLINE T reverse_bits_##T(T a) { return reversed((U)a) >> (64 - BITS(T)); } \
    INLINE T saturate_##T(f64 a) { \
        const i64 whole = truncated(a); \
        if (!RARELY(whole == LOWEST(i64) || whole != (T)whole || (!IS_SIGNED(T) && whole < 0))) return whole; \
        return a >= ABOVE(T, f64) ? HIGHEST(T) : a > (f64)LOWEST(T) ? (T)a : a != a ? 0 : LOWEST(T); \
    }

// Equal floats differ at most in the sign of zero, which the bitwise step settles.
#define FLOAT(T, U) \
    INLINE U bits_##T(T a) { return (union { T value; U word; }){.value = a}.word; } \
    INLINE T from_bits_##T(u64 word) { return (union { T value; U word; }){.word = word}.value; } \
    INLINE T add_##T(T a, T b) { return a + b; } \
    INLINE T min_##T(T a, T b) { \
        return a < b ? a : a == b ? from_bits_##T(bits_##T(a) | bits_##T(b)) : b != b ? a : b; \
    } \
    INLINE T max_##T(T a, T b) { \
        return a > b ? a : a == b ? from_bits_##T(bits_##T(a) & bits_##T(b)) : b != b ? a : b; \
    }

INLINE u64 reversed(u64 word) {
    word = (word >> 1 & 0x5555555555555555) | (word & 0x5555555555555555) << 1;
    word = (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
    return __builtin_bswap64((word >> 4 & 0x0f0f0f0f0f0f0f0f) | (word & 0x0f0f0f0f0f0f0f0f) << 4);
}
