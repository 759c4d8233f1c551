// The words that the host gives each pattern, and the points of items. `Index` is `u32` if that holds every index and
// offset of the launch, and if not `u64`.

enum { MAX_RANK = 6 };

// The indices of one item. Of a signed index, only as many low bits as an `Index` has are valid.
typedef struct { u64 index[MAX_RANK]; } Point;

// `reciprocal` is 2^64 / `value`, rounded up, or zero where that would not be exact for 32 bits.
typedef struct { u64 value, reciprocal; } Divisor;

// Returns the remainder, and leaves the quotient in `rest`. A divisor of 32 bits has a reciprocal unless it is 1.
INLINE Index div_rem(Divisor divisor, Index* rest) {
    const Index whole = *rest;
    if (divisor.reciprocal != 0 && whole == (u32)whole) *rest = mul_hi((u64)(u32)whole, divisor.reciprocal);
    else if (sizeof(Index) == 8) *rest = whole / divisor.value;
    return whole - *rest * (Index)divisor.value;
}

// How many of `count` things, in parts of `len`, are in the part that starts at `start`.
INLINE Index part_len(Index count, Index start, Index len) { return start < count ? min((Index)(count - start), len) : 0; }

// How many numbers below `end` there are from `first` on, `step` apart.
INLINE Index turns_of(Index first, Index end, u32 step) { return first < end ? (end - first - 1) / step + 1 : 0; }

// The turns of a serial loop that may go in batches.
INLINE u32 batched_turns(bool has_turns, u64 count) { return has_turns && count == (u32)count ? count : 0; }

// Whether the item `nth` of a batch exists.
#define IS_PRESENT (!IS_SHORT || nth == 0 || nth < turns)

// Work-groups start in the order of their numbers. With `backward`, the first of them takes the last of the work.
INLINE Index first_part(u64 backward) { return (u32)backward ? (u32)get_num_groups(0) - 1 - (u32)get_group_id(0) : (u32)get_group_id(0); }

// A range. Each work-group takes `span` items at a time.
typedef struct { u64 backward, first, count, span; } Line;

INLINE Point line_point(u64 first, u64 number) {
    const Point point = {{first + number}};
    return point;
}

// A work-group covers 2^shift indices of an axis. In the first tile the first `lead` work-items are idle, which lines the
// others up with memory.
typedef struct { u64 first, extent, lead, shift; Divisor tiles; } Axis;

// The axes go from the fastest to the slowest. Along the slowest, each work-item takes `planes` indices in a row.
typedef struct { u64 backward, tiles, planes; Axis axes[RANK]; } Box;

INLINE Point later_plane(Point point, u64 planes) {
    point.index[FIRST_IS_FASTEST ? RANK - 1 : 0] += planes;
    return point;
}

// A work-group's own copy, in local memory, of a view that the kernel only adds to.
typedef struct { u64 offset, count; } Copy;

// What one launch does with the states in the workspace: it turns the `len` at `from` into fewer at `to`, one from each
// `fan`. The last one `finishes`. Work-groups stride over its `parts`, and each has the workspace's start to spill to.
typedef struct { u64 workspace, result, parts, from, len, to, fan, finishes; } Step;

#define STATES(place) ((global State*)(p->workspace + in->work.step.place))

// A reduction over a range or a box. One that goes by slabs has `groups` work-groups for each window.
typedef struct {
    Step step;
    u64 count, tiles, tile_len, first[RANK];
    Divisor extent[RANK];
#if FIRST_IS_FASTEST
    u64 slabs, slab_len;
    Divisor groups;
#endif
} Tiles;

INLINE Point tile_point(const PARAMETERS Tiles* work, u64 number) {
    Point point;
    Index rest = number;
#pragma unroll
    for (int axis = RANK - 1; axis > 0; --axis) point.index[axis] = (Index)work->first[axis] + div_rem(work->extent[axis], &rest);
    point.index[0] = RANK == 1 ? (Index)work->first[0] + number : (Index)work->first[0] + rest;
    return point;
}

// A scan.
typedef struct { Step step; u64 first, count; } Sweep;

// A team's part of local memory, or of the workspace. Its scratch comes first, and then any exchange.
typedef struct { u64 bytes, scratch_bytes; } TeamMemory;

// This launch runs the teams from `first` up to `end`, of a league of `size`.
typedef struct { Step step; u64 size, first, end, teams_in_group; TeamMemory shared, spilled; } League;

// The box of a nested loop.
typedef struct { Index first[MAX_RANK], extent[MAX_RANK]; } Bounds;

INLINE Index item_count(const Bounds* bounds, int dimensions) {
    Index count = 1;
#pragma unroll
    for (int axis = 0; axis < MAX_RANK; ++axis) count *= axis < dimensions ? bounds->extent[axis] : 1;
    return count;
}

INLINE Point nested_point(const Bounds* bounds, int dimensions, u64 number) {
    Point point;
    Index rest = number;
#pragma unroll
    for (int axis = MAX_RANK - 1; axis > 0; --axis) {
        const Index extent = axis < dimensions && bounds->extent[axis] != 0 ? bounds->extent[axis] : 1;
        point.index[axis] = bounds->first[axis] + rest % extent;
        rest /= extent;
    }
    point.index[0] = dimensions == 1 ? bounds->first[0] + number : bounds->first[0] + rest;
    return point;
}
