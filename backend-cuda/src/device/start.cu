// The first thing that every kernel does.
//
// From sm_90 on, a kernel is launched while the one before it is still ending, and waits here for that one's writes.
// ptxas may move a read-only load up past the wait, but not past an exit that it cannot rule out.
#if __CUDA_ARCH__ >= 900
#define EK_START                                                                      \
    unsigned ek_lanes;                                                                \
    asm volatile("griddepcontrol.wait; activemask.b32 %0;" : "=r"(ek_lanes) :: "memory"); \
    if (ek_lanes == 0) return
#else
#define EK_START
#endif
