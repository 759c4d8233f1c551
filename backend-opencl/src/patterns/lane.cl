// The lane that a work-item stands for in this round, of the LANES that share out a nested loop. Each is STRIDE
// work-items. There are several rounds only in a team that is too large for a work-group.
const u32 lane = rank / STRIDE + round * (RANKS / STRIDE);
if (IS_OUTER) p->thread = lane * STRIDE / VECTOR_LENGTH;
