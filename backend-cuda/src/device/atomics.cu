// Relaxed atomics on every number. Each gives the old value.

namespace ek {

// A narrow number is changed inside the word around it, which allocations are padded to hold.
template <class T, class Change> EK_INLINE T atomic_update(T* place, Change change) {
    const u32 shift = sizeof(T) < 4 ? u32(u64(place) & 3) * 8 : 0;
    Word<T>* const word = (Word<T>*)((unsigned char*)place - shift / 8);
    const Word<T> mask = Word<T>(~0ull >> (64 - BITS<T>)) << shift;
    // The first attempt guesses zero, since a plain load here would race with the other threads' atomics.
    Word<T> seen = 0;
    while (true) {
        const T old = from_bits<T>(seen >> shift);
        const Word<T> expected = seen;
        seen = atomicCAS(word, expected, (expected & ~mask) | bits(T(change(old))) << shift);
        if (seen == expected) return old;
    }
}

template <class T> constexpr bool IS_NATIVE = sizeof(T) >= 4;

template <class T> EK_INLINE T atomic_add(T* place, T value) {
    if constexpr (IS_FLOAT<T>) return atomicAdd(place, value);
    else if constexpr (IS_NATIVE<T>) return T(atomicAdd((Word<T>*)place, Word<T>(value)));
    else return atomic_update(place, [=](T old) { return add(old, value); });
}

// The hardware's f32 add takes subnormals for zeros. Beside a large enough value they do not count, and cannot result.
template <class T> EK_INLINE T add_unflushed(T* place, T value) {
    if (sizeof(T) == 8 || fabs(value) >= T(0x1p-100)) return atomicAdd(place, value);
    return atomic_update(place, [=](T old) { return old + value; });
}

template <class T> EK_INLINE T atomic_min(T* place, T value) {
    if constexpr (IS_NATIVE<T> && !IS_FLOAT<T>) return atomicMin(place, value);
    else return atomic_update(place, [=](T old) { return lesser(old, value); });
}

template <class T> EK_INLINE T atomic_max(T* place, T value) {
    if constexpr (IS_NATIVE<T> && !IS_FLOAT<T>) return atomicMax(place, value);
    else return atomic_update(place, [=](T old) { return greater(old, value); });
}

#define EK_ATOMIC_ON_BITS(name, native, updated)                                              \
    template <class T> EK_INLINE T name(T* place, T value) {                                  \
        if constexpr (IS_NATIVE<T>) return from_bits<T>(native((Word<T>*)place, bits(value))); \
        else return atomic_update(place, [=](T old) { return updated; });                     \
    }

EK_ATOMIC_ON_BITS(atomic_and, atomicAnd, old & value)
EK_ATOMIC_ON_BITS(atomic_or, atomicOr, old | value)
EK_ATOMIC_ON_BITS(atomic_xor, atomicXor, old ^ value)
EK_ATOMIC_ON_BITS(atomic_swap, atomicExch, ((void)old, value))

template <class T> EK_INLINE T atomic_compare_exchange(T* place, T expected, T value) {
    if constexpr (IS_NATIVE<T>) return from_bits<T>(atomicCAS((Word<T>*)place, bits(expected), bits(value)));
    else return atomic_update(place, [=](T old) { return old == expected ? value : old; });
}

// In shared memory, compute-sanitizer would take a volatile load for a race.
template <class T> EK_INLINE T atomic_load(T* place) {
#ifndef EINKORN_EMULATOR
    if (__isGlobal(place)) return *(volatile T*)place;
#endif
    return atomic_update(place, [](T old) { return old; });
}

// A block's own copy, in shared memory, of a view that the kernel only adds to. It starts as -0, the float that changes
// no sum.
template <class T> struct Copy {
    u64 offset, count;

    EK_INLINE T* data() const { return (T*)(ek_shared + offset); }

    EK_INLINE void clear() const {
        for (u32 k = threadIdx.x; k < count; k += blockDim.x) data()[k] = T(-0.0);
    }

    EK_INLINE void add_to(unsigned char* view) const {
        for (u32 k = threadIdx.x; k < count; k += blockDim.x) {
            if (bits(data()[k]) != bits(T(-0.0))) atomic_add((T*)view + k, data()[k]);
        }
    }
};

}  // namespace ek
