// parallel_for over a range, or over a box of several dimensions.

namespace ek {

// Each block takes `span` items at a time.
struct Line { u64 first, count, span; };

template <int UNROLL, class Start> EK_INLINE void parallel_for(const Line& line, Start start) {
#pragma unroll 1
    for (u64 base = blockIdx.x * line.span; base < line.count; base += gridDim.x * line.span) {
        const auto item = [&](auto guard, u64 k) { return start(guard, Point<1>{{line.first + k}}); };
        strided<UNROLL, false>(base + threadIdx.x, lesser(base + line.span, line.count), THREADS, item, [](Nothing) {});
    }
}

// A block covers 2^shift indices of an axis. Its first `lead` are idle in the first tile, which
// lines warps up with memory.
struct Axis { u64 first, extent, lead, shift; Divisor tiles; };

// The axes go from the fastest to the slowest. Along that, each thread takes `planes` indices in a row.
template <int RANK, bool FIRST_IS_FASTEST> struct Box { u64 tiles, planes; Axis axes[RANK]; };

template <int UNROLL, int RANK, bool FIRST_IS_FASTEST, class Start>
EK_INLINE void parallel_for(const Box<RANK, FIRST_IS_FASTEST>& box, Start start) {
#pragma unroll 1
    for (u64 tile = blockIdx.x; tile < box.tiles; tile += gridDim.x) {
        Point<RANK> point;
        u64 rest = tile, planes = 0;
        u32 thread = threadIdx.x;
        bool inside = true;
#pragma unroll
        for (int place = 0; place < RANK; ++place) {
            const Axis& axis = box.axes[place];
            const bool slowest = place == RANK - 1;
            const u32 shift = axis.shift;
            u64 offset = ((slowest ? rest : axis.tiles.take_from(rest)) << shift) + (thread & ((1u << shift) - 1));
            offset = slowest ? offset * box.planes : offset - axis.lead;
            thread >>= shift;
            inside &= offset < axis.extent;
            planes = lesser(box.planes, axis.extent - offset);
            point.index[FIRST_IS_FASTEST ? place : RANK - 1 - place] = axis.first + offset;
        }
        const auto item = [&](auto guard, u64 plane) {
            Point<RANK> moved = point;
            moved.index[FIRST_IS_FASTEST ? RANK - 1 : 0] += plane;
            return start(guard, moved);
        };
        if (!inside || thread != 0) continue;
        // Knowing that there is at most one batch lets the compiler share loads between its planes.
        strided<UNROLL, false>(0, UNROLL > 1 ? lesser(planes, u64(UNROLL)) : planes, 1, item, [](Nothing) {});
    }
}

}  // namespace ek
