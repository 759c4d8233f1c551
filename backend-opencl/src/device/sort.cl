// A stable radix sort, a byte at a time from the lowest. A pass takes three launches: each work-group counts the digits
// of its chunk, the counts become starts, and each work-group moves its chunk there, a tile at a time.
//
// The host defines the unsigned types `Key` and `Word`. A value is some number of `Word`s.

enum { DIGITS = 256, ROWS = THREADS / 32, TILE = THREADS * ITEMS, OWN_DIGITS = DIGITS / THREADS };

#define ONES ((Key)~0ul)
#define SIGN ((Key)(ONES ^ ONES >> 1))
// A key that sorts last, whatever the type of the keys.
#define PADDING ((Key)(KEY_IS_SIGNED || KEY_IS_FLOAT ? ONES >> 1 : ONES))

// `counts` has a row of `chunks` for each digit, and then the total of each digit.
typedef struct { u64 keys, sorted_keys, values, sorted_values, counts, value_words, len, shift, chunks, chunk_len; } Pass;

#define PASS_ARGUMENTS \
    const Pass pass, FIXED_ARGUMENTS, const global u8* restrict keys_buffer, global u8* sorted_keys_buffer, \
    const global u8* restrict values_buffer, global u8* sorted_values_buffer, global u8* counts_buffer

#define EACH_ITEM _Pragma("unroll") for (u32 k = 0; k < ITEMS; ++k)
#define EACH_OWN_DIGIT for (u32 digit = own_rank() * OWN_DIGITS; digit < (own_rank() + 1) * OWN_DIGITS; ++digit)

// A byte of the unsigned integer that has the key's order. Every NaN gets the highest.
INLINE u32 digit_of(Key key, u32 shift) {
    const Key infinite = sizeof(Key) == 4 ? 0x7f800000ul : 0x7fful << 52;
    if (KEY_IS_FLOAT) key = (Key)(key & ~SIGN) > infinite ? ONES : key & SIGN ? ~key : key | SIGN;
    else if (KEY_IS_SIGNED) key ^= SIGN;
    return (u32)(key >> shift) % DIGITS;
}

// The sum of `own` over the work-items before this one. `sums` has THREADS + THREADS / 16 words, which nobody is reading.
INLINE u64 sum_before(local u64* sums, u64 own) {
    const u32 rank = own_rank();
    sums[rank] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    u64 sum = 0;
    for (u32 other = rank / 16 * 16; other < rank; ++other) sum += sums[other];
    if (rank % 16 == 15) sums[THREADS + rank / 16] = sum + own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u32 other = 0; other < rank / 16; ++other) sum += sums[THREADS + other];
    return sum;
}

ENTRY(THREADS) sort_count(PASS_ARGUMENTS) {
    local u32 counts[DIGITS];
    const u64 first = get_group_id(0) * pass.chunk_len;
    const global Key* const keys = (global Key*)at(keys_buffer, pass.keys) + first;
    const u32 len = min(pass.len - first, pass.chunk_len);
    EACH_OWN_DIGIT counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u32 start = own_rank(); start < len; start += TILE) {
        Key held[ITEMS];
        EACH_ITEM held[k] = start + k * THREADS < len ? keys[start + k * THREADS] : 0;
        EACH_ITEM if (start + k * THREADS < len) atomic_inc(counts + digit_of(held[k], pass.shift));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_OWN_DIGIT ((global u64*)at(counts_buffer, pass.counts))[digit * pass.chunks + get_group_id(0)] = counts[digit];
}

// A work-group for each digit turns its counts into the sums of those before them.
ENTRY(THREADS) sort_starts(PASS_ARGUMENTS) {
    local u64 sums[THREADS + THREADS / 16];
    global u64* const counts = (global u64*)at(counts_buffer, pass.counts);
    global u64* const row = counts + get_group_id(0) * pass.chunks;
    const u32 each = (pass.chunks + THREADS - 1) / THREADS, first = own_rank() * each, end = min(first + each, (u32)pass.chunks);
    u64 own = 0;
    for (u32 chunk = first; chunk < end; ++chunk) own += row[chunk];
    u64 start = sum_before(sums, own);
    for (u32 chunk = first; chunk < end; ++chunk) {
        const u64 count = row[chunk];
        row[chunk] = start;
        start += count;
    }
    if (own_rank() == THREADS - 1) counts[DIGITS * pass.chunks + get_group_id(0)] = start;
}

ENTRY(THREADS) sort_pass(PASS_ARGUMENTS) {
    // Where the chunk's next item with each digit goes. While a tile is written, less the digit's first place in it.
    local u64 starts[DIGITS];
    local u64 sums[THREADS + THREADS / 16];
    // First how many items of each row have each digit, and then the first place of those.
    local u16 places[ROWS][DIGITS];
    // The lanes of each row whose current item has each digit. Steps alternate between two sets.
    local union { u32 peers[2][ROWS][DIGITS]; Key keys[TILE]; Word words[TILE]; } tile;

    const u32 rank = own_rank(), row = rank / 32, lane = rank % 32, own = row * 32 * ITEMS + lane, shift = pass.shift;
    const global u64* const counts = (global u64*)at(counts_buffer, pass.counts);
    u64 total = 0;
    EACH_OWN_DIGIT total += counts[DIGITS * pass.chunks + digit];
    total = sum_before(sums, total);
    EACH_OWN_DIGIT {
        starts[digit] = total + counts[digit * pass.chunks + get_group_id(0)];
        total += counts[DIGITS * pass.chunks + digit];
    }

    const u64 end = min(pass.len, (get_group_id(0) + 1) * pass.chunk_len);
    for (u64 first = get_group_id(0) * pass.chunk_len; first < end; first += TILE) {
        // Only the input's last tile is short. It is padded, and the padding is never written.
        const u32 len = min(end - first, (u64)TILE);
        const global Key* const source = (global Key*)at(keys_buffer, pass.keys) + first + own;
        Key keys[ITEMS];
        EACH_ITEM keys[k] = own + 32 * k < len ? source[32 * k] : PADDING;
        for (u32 digit = lane; digit < DIGITS; digit += 32) places[row][digit] = tile.peers[0][row][digit] = tile.peers[1][row][digit] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);

        u32 moves[ITEMS];
        EACH_ITEM {
            const u32 digit = digit_of(keys[k], shift);
            local u32* const shared_peers = &tile.peers[k % 2][row][digit];
            atomic_or(shared_peers, 1u << lane);
            barrier(CLK_LOCAL_MEM_FENCE);
            const u32 peers = *shared_peers;
            moves[k] = places[row][digit] + popcount(peers & ((1u << lane) - 1));
            barrier(CLK_LOCAL_MEM_FENCE);
            // The last of the peers counts them all.
            if (peers >> lane == 1) places[row][digit] = moves[k] + 1, *shared_peers = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        u32 place = 0, ends[OWN_DIGITS];
        EACH_OWN_DIGIT for (u32 other = 0; other < ROWS; ++other) place += places[other][digit];
        place = sum_before(sums, place);
        EACH_OWN_DIGIT {
            starts[digit] -= place;
            for (u32 other = 0; other < ROWS; ++other) {
                const u32 count = places[other][digit];
                places[other][digit] = place;
                place += count;
            }
            ends[digit % OWN_DIGITS] = place;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ITEM {
            moves[k] += places[row][digit_of(keys[k], shift)];
            tile.keys[moves[k]] = keys[k];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        u32 digits[ITEMS];
        EACH_ITEM {
            const u32 place = k * THREADS + rank;
            const Key key = tile.keys[place];
            digits[k] = digit_of(key, shift);
            if (place < len) ((global Key*)at(sorted_keys_buffer, pass.sorted_keys))[starts[digits[k]] + place] = key;
        }
#if HAS_VALUES
        const global Word* const values = (global Word*)at(values_buffer, pass.values);
        global Word* const sorted_values = (global Word*)at(sorted_values_buffer, pass.sorted_values);
        for (u64 word = 0, words = pass.value_words; word < words; ++word) {
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH_ITEM if (own + 32 * k < len) tile.words[moves[k]] = values[(first + own + 32 * k) * words + word];
            barrier(CLK_LOCAL_MEM_FENCE);
            EACH_ITEM {
                const u32 place = k * THREADS + rank;
                if (place < len) sorted_values[(starts[digits[k]] + place) * words + word] = tile.words[place];
            }
        }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_OWN_DIGIT starts[digit] += ends[digit % OWN_DIGITS];
    }
}
