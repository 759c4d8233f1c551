// Rust's numbers. Nothing here depends on C++'s promotions, or on what C++ leaves undefined.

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

#define EK_INLINE __device__ __forceinline__

#ifdef EINKORN_EMULATOR
#define memcpy __builtin_memcpy
#else
[[noreturn]] EK_INLINE void ek_exit() {
    asm volatile("exit;");
    __builtin_unreachable();
}
#endif

namespace ek {

template <bool FIRST, class A, class B> struct Choose { typedef A Type; };
template <class A, class B> struct Choose<false, A, B> { typedef B Type; };

// The unsigned type that arithmetic on a T wraps in.
template <class T> using Word = typename Choose<sizeof(T) == 8, u64, u32>::Type;

template <class T> constexpr bool IS_FLOAT = T(0.5) != T(0);
template <class T> constexpr bool IS_SIGNED = T(-1) < T(0);
template <class T> constexpr u32 BITS = sizeof(T) * 8;
template <class T> constexpr T HIGHEST = T(~0ull >> (64 - BITS<T> + IS_SIGNED<T>));
template <class T> constexpr T LOWEST = T(~HIGHEST<T>);

// The bits of a number, zero-extended to a word.
template <class T> EK_INLINE Word<T> bits(T x) { return Word<T>(x) & Word<T>(~0ull >> (64 - BITS<T>)); }
EK_INLINE u32 bits(f32 x) { return __float_as_uint(x); }
EK_INLINE u64 bits(f64 x) { return __double_as_longlong(x); }

template <class T> EK_INLINE T from_bits(u64 word) { return T(word); }
template <> EK_INLINE f32 from_bits<f32>(u64 word) { return __uint_as_float(u32(word)); }
template <> EK_INLINE f64 from_bits<f64>(u64 word) { return __longlong_as_double(word); }

// ptxas drops the wrap from a 16-bit negation that is then widened. So the optimiser must not see that
// only 16 bits of a result are used.
template <class T> EK_INLINE T wrap(Word<T> word) {
#ifndef EINKORN_EMULATOR
    if constexpr (sizeof(T) == 2) asm("" : "+r"(word));
#endif
    return T(word);
}

// Returns `x`, and hides its value from the optimiser. It costs no instruction.
template <class T> EK_INLINE T opaque(T x) {
    Word<T> word = x;
#ifndef EINKORN_EMULATOR
    if constexpr (sizeof(T) == 8) asm("" : "+l"(word));
    else asm("" : "+r"(word));
#endif
    return T(word);
}

// Conversions of half precision. Nothing reads `result` on a GPU, so the compiler drops the code that computed it.
EK_INLINE f32 f16_to_f32(f32 result, u16 half) {
#ifndef EINKORN_EMULATOR
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(half));
#endif
    return result;
}

EK_INLINE u16 f32_to_f16(u16 result, f32 x) {
#ifndef EINKORN_EMULATOR
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
#endif
    return result;
}

template <class T> EK_INLINE T add(T a, T b) {
    if constexpr (IS_FLOAT<T>) return a + b;
    else return wrap<T>(Word<T>(a) + Word<T>(b));
}
template <class T> EK_INLINE T sub(T a, T b) { return wrap<T>(Word<T>(a) - Word<T>(b)); }
template <class T> EK_INLINE T mul(T a, T b) { return wrap<T>(Word<T>(a) * Word<T>(b)); }
template <class T> EK_INLINE T shl(T a, T amount) { return T(Word<T>(a) << amount); }

// Equal floats differ at most in the sign of zero, which the bitwise step settles.
template <class T> EK_INLINE T lesser(T a, T b) {
    if constexpr (IS_FLOAT<T>) return a == b ? from_bits<T>(bits(a) | bits(b)) : b < a || a != a ? b : a;
    else return b < a ? b : a;
}

template <class T> EK_INLINE T greater(T a, T b) {
    if constexpr (IS_FLOAT<T>) return a == b ? from_bits<T>(bits(a) & bits(b)) : b > a || a != a ? b : a;
    else return b > a ? b : a;
}

// These two tests must not compare a result with an operand: NVRTC 13.0 miscounts a loop that leaves on `a + k < a`,
// where `k` is its counter.
template <class T> EK_INLINE bool add_overflows(T a, T b) {
    return IS_SIGNED<T> && b < T(0) ? a < sub(LOWEST<T>, b) : a > sub(HIGHEST<T>, b);
}

template <class T> EK_INLINE bool sub_overflows(T a, T b) {
    return IS_SIGNED<T> && b < T(0) ? a > add(HIGHEST<T>, b) : a < add(LOWEST<T>, b);
}

template <class T> EK_INLINE bool mul_overflows(T a, T b) {
    if constexpr (sizeof(T) < 8) {
        typedef typename Choose<IS_SIGNED<T>, i64, u64>::Type Wide;
        return Wide(a) * Wide(b) != Wide(mul(a, b));
    } else if constexpr (IS_SIGNED<T>) {
        const u64 high = __umul64hi(a, b) - (a < 0 ? u64(b) : 0) - (b < 0 ? u64(a) : 0);
        return high != u64(mul(a, b) >> 63);
    } else {
        return __umul64hi(a, b) != 0;
    }
}

template <class T> EK_INLINE u32 count_ones(T x) { return __popcll(bits(x)); }
template <class T> EK_INLINE u32 leading_zeros(T x) { return __clzll(bits(x)) - (64 - BITS<T>); }
template <class T> EK_INLINE T reverse_bits(T x) { return T(__brevll(bits(x)) >> (64 - BITS<T>)); }

// `as`, from a float to an integer: it saturates, and NaN gives zero.
template <class T, class Float> EK_INLINE T saturate(Float x) {
    constexpr Float ABOVE = Float(HIGHEST<T> / 2 + 1) * 2;
    return x >= ABOVE ? HIGHEST<T> : x > Float(LOWEST<T>) ? T(x) : x != x ? T(0) : LOWEST<T>;
}

}  // namespace ek
