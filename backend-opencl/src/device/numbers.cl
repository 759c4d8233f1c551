// Rust's numbers, and what every module needs. Signed arithmetic goes by way of unsigned, so that it wraps.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#pragma clang diagnostic ignored "-Weverything"
#if FAST_MATH
#pragma OPENCL FP_CONTRACT ON
#else
#pragma OPENCL FP_CONTRACT OFF
#endif

// Memory is cleared, and enums are stored, through other types than it is read.
#define NUMBER(type, name) typedef type __attribute__((may_alias)) name
NUMBER(char, i8);
NUMBER(short, i16);
NUMBER(int, i32);
NUMBER(long, i64);
NUMBER(uchar, u8);
NUMBER(ushort, u16);
NUMBER(uint, u32);
NUMBER(ulong, u64);
NUMBER(float, f32);
// The pieces in which large elements are moved.
NUMBER(uint, Chunk4);
NUMBER(uint2, Chunk8);
NUMBER(uint4, Chunk16);

// Oclgrind cannot run what its own inliner makes, so its checks define this as `static`.
#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif
#define OUTLINE static __attribute__((noinline))
#define ASSERT_SIZE(T, bytes) typedef char T##_has_the_size_that_the_host_expects[sizeof(T) == (bytes) ? 1 : -1]

// Intel's compiler for processors must not vectorise. Across work-items it can give one a neighbour's element, where a
// branch chooses between two local arrays. Within one, it reorders sums of floats unless they may trap.
#ifdef cl_intel_vec_len_hint
#pragma OPENCL EXTENSION cl_intel_vec_len_hint : enable
#pragma clang fp exceptions(maytrap)
#define HINTS __attribute__((intel_vec_len_hint(1)))
#else
#define HINTS
#endif

// A kernel takes its parameter, these, and then the buffer of each address in its parameter.
#define ENTRY(threads) kernel HINTS __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define FIXED_ARGUMENTS local ulong2* shared, const global u64* restrict tables

INLINE global u8* at(const global u8* buffer, u64 address) { return (global u8*)buffer + address % (1ul << OFFSET_BITS); }
INLINE u32 own_rank(void) { return get_local_id(0); }

// NVIDIA's compilers need some values hidden from them. They drop the wrap from a 16-bit negation that is then widened,
// and miscount some loops.
#ifdef __NV_CL_C_VERSION
INLINE u32 hidden_u32(u32 word) { asm("" : "+r"(word)); return word; }
INLINE u64 hidden_u64(u64 word) { asm("" : "+l"(word)); return word; }
#else
INLINE u32 hidden_u32(u32 word) { return word; }
INLINE u64 hidden_u64(u64 word) { return word; }
#endif

// Ends a work-item. NVIDIA's compiler makes each jump out of a scope into a `switch`, and then keeps some of those.
#ifdef __NV_CL_C_VERSION
#define EXIT_IF_ABLE() { asm volatile("exit;"); __builtin_unreachable(); }
#else
#define EXIT_IF_ABLE()
#endif

// Orders a work-item's accesses as other work-groups see them. OpenCL 1.2's own fence need not reach so far.
#if defined(__NV_CL_C_VERSION)
#define device_fence() asm volatile("membar.gl;" ::: "memory")
#elif defined(__AMDGCN__)
#define device_fence() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#else
#define device_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

#define BITS(T) (8 * (u32)sizeof(T))
#define IS_SIGNED(T) ((T)-1 < 0)
#define HIGHEST(T) ((T)(~0ul >> (64 - BITS(T) + IS_SIGNED(T))))
#define LOWEST(T) ((T)~HIGHEST(T))

INLINE u64 reversed(u64 word) {
    word = (word >> 1 & 0x5555555555555555) | (word & 0x5555555555555555) << 1;
    word = (word >> 2 & 0x3333333333333333) | (word & 0x3333333333333333) << 2;
    return as_ulong(as_uchar8((word >> 4 & 0x0f0f0f0f0f0f0f0f) | (word & 0x0f0f0f0f0f0f0f0f) << 4).s76543210);
}

// U is the unsigned type of T's size, and W the one that its arithmetic wraps in.
#define ORDERED(T, U, W) \
    INLINE W bits_##T(T a) { return (U)a; } \
    INLINE T from_bits_##T(u64 word) { return word; } \
    INLINE T min_##T(T a, T b) { return b < a ? b : a; } \
    INLINE T max_##T(T a, T b) { return b > a ? b : a; }

// The tests for overflow do not compare a result with an operand, which NVIDIA's compilers get wrong in some loops.
#define INTEGER(T, U, W) \
    ORDERED(T, U, W) \
    INLINE T wrap_##T(W word) { return sizeof(T) == 2 ? hidden_##W(word) : word; } \
    INLINE T opaque_##T(T a) { return hidden_##W(a); } \
    INLINE T add_##T(T a, T b) { return wrap_##T((W)a + (W)b); } \
    INLINE T sub_##T(T a, T b) { return wrap_##T((W)a - (W)b); } \
    INLINE T mul_##T(T a, T b) { return wrap_##T((W)a * (W)b); } \
    INLINE T shl_##T(T a, T amount) { return (W)a << amount; } \
    INLINE bool add_overflows_##T(T a, T b) { return b < 0 ? a < sub_##T(LOWEST(T), b) : a > sub_##T(HIGHEST(T), b); } \
    INLINE bool sub_overflows_##T(T a, T b) { return b < 0 ? a > add_##T(HIGHEST(T), b) : a < add_##T(LOWEST(T), b); } \
    INLINE bool mul_overflows_##T(T a, T b) { \
        const T low = mul_##T(a, b); \
        return sizeof(T) == 8 ? mul_hi(a, b) != (T)(low < 0 ? -1 : 0) : (u64)a * (u64)b != (u64)low; \
    } \
    INLINE u32 count_ones_##T(T a) { return popcount(bits_##T(a)); } \
    INLINE u32 leading_zeros_##T(T a) { return clz(bits_##T(a)) - (BITS(W) - BITS(T)); } \
    INLINE T reverse_bits_##T(T a) { return reversed((U)a) >> (64 - BITS(T)); }

// `as`, from a float to an integer: it saturates, and NaN gives zero.
#define SATURATE(F, T) \
    INLINE T saturate_##F##_##T(F a) { \
        return a >= (F)(HIGHEST(T) / 2 + 1) * 2 ? HIGHEST(T) : a > (F)LOWEST(T) ? (T)a : a != a ? 0 : LOWEST(T); \
    }

// Equal floats differ at most in the sign of zero, which the bitwise step settles.
#define FLOAT(T, W, as_word, as_number) \
    INLINE W bits_##T(T a) { return as_word(a); } \
    INLINE T from_bits_##T(u64 word) { return as_number((W)word); } \
    INLINE T add_##T(T a, T b) { return a + b; } \
    INLINE T min_##T(T a, T b) { return a == b ? from_bits_##T(bits_##T(a) | bits_##T(b)) : b < a || a != a ? b : a; } \
    INLINE T max_##T(T a, T b) { return a == b ? from_bits_##T(bits_##T(a) & bits_##T(b)) : b > a || a != a ? b : a; } \
    SATURATE(T, i8) SATURATE(T, i16) SATURATE(T, i32) SATURATE(T, i64) \
    SATURATE(T, u8) SATURATE(T, u16) SATURATE(T, u32) SATURATE(T, u64)

ORDERED(bool, u8, u32)
INTEGER(i8, u8, u32)
INTEGER(i16, u16, u32)
INTEGER(i32, u32, u32)
INTEGER(i64, u64, u64)
INTEGER(u8, u8, u32)
INTEGER(u16, u16, u32)
INTEGER(u32, u32, u32)
INTEGER(u64, u64, u64)
FLOAT(f32, u32, as_uint, as_float)

#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
NUMBER(double, f64);
FLOAT(f64, u64, as_ulong, as_double)
#endif
