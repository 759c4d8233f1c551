// A thread's copy of an element, which it loads or stores in chunks of WIDTH bytes. CHUNKS has a bit for each.
// Its fields are then reached as their own types, which NVRTC allows: it does not infer from types what may overlap.

namespace ek {

struct __align__(16) Quad { u64 low, high; };

template <class T> EK_INLINE T load_read_only(const T* from) { return __ldg(from); }

#ifndef EINKORN_EMULATOR
EK_INLINE Quad load_read_only(const Quad* from) {
    const ulonglong2 both = __ldg((const ulonglong2*)from);
    return {both.x, both.y};
}
#endif

template <u32 BYTES, u32 WIDTH, u64 CHUNKS> struct Element {
    typedef typename Choose<WIDTH == 16, Quad, typename Choose<WIDTH == 8, u64, u32>::Type>::Type Chunk;
    static constexpr u32 COUNT = BYTES / WIDTH;

    Chunk chunks[COUNT];

    EK_INLINE unsigned char* bytes() const { return (unsigned char*)chunks; }

    template <bool READ_ONLY> EK_INLINE void load(const unsigned char* element, bool is_allowed) {
        const Chunk* const from = (const Chunk*)element;
#pragma unroll
        for (u32 k = 0; k < COUNT; ++k) {
            if (CHUNKS >> k & 1) chunks[k] = !is_allowed ? Chunk{} : READ_ONLY ? load_read_only(from + k) : from[k];
        }
    }

    EK_INLINE void store(unsigned char* element) const {
#pragma unroll
        for (u32 k = 0; k < COUNT; ++k) {
            if (CHUNKS >> k & 1) ((Chunk*)element)[k] = chunks[k];
        }
    }

    // Memory is written in sectors of 32 bytes, and a store of half of one costs as much as the whole. So if the whole
    // warp is here, neighbouring threads trade halves, and store each other's sectors together.
    EK_INLINE void store_sectors(unsigned char* element) const {
        if (__activemask() != ~0u) return store(element);
        const bool is_odd = threadIdx.x % 2;
        const i64 to_other = __shfl_xor_sync(~0u, u64(element), 1) - u64(element);
        Chunk* const even = (Chunk*)(element + (is_odd ? to_other : 0)) + is_odd;
        Chunk* const odd = (Chunk*)(element + (is_odd ? 0 : to_other)) + is_odd;
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < COUNT; k += 2) {
            if ((CHUNKS >> k & 1) == 0) continue;
            const auto pick = [&](Quad of_odd, Quad of_even) {
                return Quad{is_odd ? of_odd.low : of_even.low, is_odd ? of_odd.high : of_even.high};
            };
            const Quad sent = pick(chunks[k], chunks[k + 1]);
            const Quad got = {__shfl_xor_sync(~0u, sent.low, 1), __shfl_xor_sync(~0u, sent.high, 1)};
            even[k] = pick(got, chunks[k]);
            odd[k] = pick(chunks[k + 1], got);
        }
        __syncwarp();
    }
};

}  // namespace ek
