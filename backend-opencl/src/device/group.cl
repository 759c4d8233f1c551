// The barriers of a work-group, at which it learns of faults and takes votes.
//
// Each barrier has a word for faults and one for votes. Those alternate between two pairs, so that nobody writes a word
// that another may still be reading.

// A processor's compiler turns the code between barriers into loops over work-items, and two of them need help.
#if IS_PROCESSOR && defined(__clang__)
// Clang ends the lives of a scope's variables in one block for all its exits, which makes paths that seem to skip barriers.
// PoCL then puts barriers of its own in code that not all work-items run. With an indirect jump, clang tracks no lives.
#define WITHOUT_LIFETIMES() if (false) { never: goto *&&never; }
// Intel's can lose a value that it derives from the count, between one barrier and the next.
typedef volatile u32 BarrierCount;
#else
#define WITHOUT_LIFETIMES()
typedef u32 BarrierCount;
#endif

#define START_GROUP() \
    WITHOUT_LIFETIMES() \
    local u32 signals[4]; \
    BarrierCount barriers = 0; \
    if (own_rank() < 4) signals[own_rank()] = 0; \
    barrier(CLK_LOCAL_MEM_FENCE)

// After a fault in any work-item, all of the group stop.
INLINE u32 synced(volatile local u32* signals, u32 barriers, u32 paused) {
    if (FAULTS && paused == STOPPED) signals[barriers % 2] = 1;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return FAULTS && signals[barriers % 2] != 0 ? STOPPED : paused;
}

INLINE void vote(volatile local u32* signals, u32 barriers, u32 paused) {
    if (!paused) signals[2 + barriers % 2] = barriers;
}

#define SYNC() (paused = synced(signals, ++barriers, paused))
// A barrier, which gives the same answer in all of the group.
#define ALL_PAUSED() (vote(signals, barriers + 1, paused), SYNC(), signals[2 + barriers % 2] != barriers)

// The memory in which a group of a range's fold exchanges `count` states.
#if EXCHANGE_SPILLS
#define GROUP_STATES(count) ((global State*)p->workspace + get_group_id(0) * (count))
#define TEAM_EXCHANGE (p->spill + in->work.spilled.scratch_bytes)
#else
#define GROUP_STATES(count) ((local State*)p->shared)
#define TEAM_EXCHANGE (p->shared + (u32)in->work.shared.scratch_bytes)
#endif

#if IS_LIGHT
#define UNROLL_IF_LIGHT _Pragma("unroll")
#else
#define UNROLL_IF_LIGHT _Pragma("unroll 1")
#endif
