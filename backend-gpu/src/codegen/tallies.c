// The arithmetic of exact float adds, in C that is also CUDA C++ and OpenCL C. A backend first defines GLOBAL, INLINE,
// OUTLINE, `high_product`, `device_fence`, and the `bits_`, `from_bits_` and atomic `global_` functions that are used.
//
// The terms of one number go to three words, each of which takes the rounding errors of the one before. What the third
// rounds away goes to a wide integer from a pool. Settling rounds the total of them all once, and leaves their memory
// zeroed for the next launch.
//
// The pool can run out. A number then keeps a bound on what it has lost, and is a fault only if its rounding is in doubt.

// A word stops growing where its terms are under half its last place, so those below this can never make it overflow.
#define HUGE_TERM 0x1p960
#define LARGEST 0x1.fffffffffffffp1023
enum { LIMBS = 34, PROBES = 32 };
// The flags of a tally's notes. The other bits are those of an f64, the bound on what is lost.
#define TOUCHED ((u64)1)
#define IS_WIDE ((u64)2)
#define NOTE_FLAGS ((u64)3)
// A flag of a key in the pool, whose other bits tell one tally from all the rest.
#define OF_SCRATCH ((u64)1 << 63)

typedef struct {
    f64 words[3];
    u64 notes;
} Tally;

// A hash table of multiples of the least subnormal, in two's complement. A free slot's key is zero.
typedef struct {
    // The blocks that have settled, and whether any scratch has taken a slot.
    GLOBAL u64* counters;
    GLOBAL u64* keys;
    GLOBAL u64* limbs;
    u64 slots;
} Pool;

// An f32's total is rounded to odd, so that it can be rounded again.
typedef struct {
    f64 value;
    bool is_in_doubt;
} Total;

// The tallies of views are side by side, so they collide only if they outnumber the slots.
INLINE u64 slot_of(Pool pool, u64 key, u32 probe) {
    if (probe == 0 && (key & OF_SCRATCH) == 0) return key / sizeof(Tally) % pool.slots;
    const u64 mixed = (key * PROBES + probe) * 0x9e3779b97f4a7c15;
    return high_product((u64)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15), pool.slots);
}

INLINE f64 rounding_error(f64 a, f64 b) {
    const f64 sum = a + b, of_b = sum - a;
    return (a - (sum - of_b)) + (b - of_b);
}

// Gives what the addition lost. That is NaN once the word is not finite, and the later words then do not count.
INLINE f64 add_to_word(GLOBAL f64* word, f64 term) { return rounding_error(global_add_f64(word, term), term); }

INLINE bool is_huge(f64 term) { return fabs(term) >= HUGE_TERM && fabs(term) <= LARGEST; }

// Adds to the limbs of a slot, or to the thread's `own`.
INLINE void add_to_limbs(f64 term, GLOBAL u64* of_slot, u64* own, bool is_own) {
    const u64 magnitude = bits_f64(fabs(term)), exponent = magnitude >> 52;
    const u64 shift = exponent - (exponent != 0), significand = magnitude - (shift << 52);
    u64 part = significand << shift % 64, above = significand >> 1 >> (63 - shift % 64);
#pragma unroll 1
    for (u32 limb = shift / 64; limb < LIMBS && (part | above) != 0; ++limb) {
        const u64 added = term < 0 ? -part : part;
        const u64 old = is_own ? (own[limb] += added) - added : global_add_u64(of_slot + limb, added);
        part = above + (term < 0 ? old < part : old + part < part);
        above = 0;
    }
}

OUTLINE void add_remainder(Pool pool, GLOBAL Tally* tally, u64 key, f64 rest) {
    u64 notes = global_or_u64(&tally->notes, TOUCHED) | TOUCHED;
#pragma unroll 1
    for (u32 probe = 0; probe < PROBES && notes <= NOTE_FLAGS; ++probe) {
        const u64 slot = slot_of(pool, key, probe), owner = global_compare_exchange_u64(pool.keys + slot, 0, key);
        if (owner != 0 && owner != key) continue;
        if (owner == 0) global_or_u64(&tally->notes, IS_WIDE);
        if (owner == 0 && (key & OF_SCRATCH) != 0) global_or_u64(pool.counters + 1, 1);
        // The slot's last owner zeroed its limbs before it freed it.
        device_fence();
        add_to_limbs(rest, pool.limbs + slot * LIMBS, 0, false);
        return;
    }
    for (u64 expected = ~notes; notes != expected;) {
        const u64 above = bits_f64(from_bits_f64(notes & ~NOTE_FLAGS) + fabs(rest)) + NOTE_FLAGS + 1;
        const u64 bound = above > bits_f64(LARGEST) ? bits_f64(LARGEST) + 1 : above;
        expected = notes;
        notes = global_compare_exchange_u64(&tally->notes, expected, (bound & ~NOTE_FLAGS) | (notes & NOTE_FLAGS));
    }
}

// `list` has a length, and then `room` for the first numbers that are touched.
INLINE void touch(GLOBAL Tally* tally, GLOBAL u64* list, u64 room, u64 number) {
    if (room == 0) {
        global_or_u64(&tally->notes, TOUCHED);
    } else if ((global_or_u64(&tally->notes, TOUCHED) & TOUCHED) == 0) {
        const u64 place = global_add_u64(list, 1);
        if (place < room) list[1 + place] = number;
    }
}

INLINE void add_to_tally(Pool pool, GLOBAL Tally* tally, u64 key, f64 term, GLOBAL u64* list, u64 room, u64 number) {
    if (bits_f64(term) == bits_f64(-0.0)) return;
    if (!is_huge(term)) {
        const f64 old = global_add_f64(tally->words, term);
        if (old == 0) touch(tally, list, room, number);
        term = rounding_error(old, term);
        if (!(fabs(term) > 0)) return;
        if ((term = add_to_word(tally->words + 1, term)) == 0) return;
        if ((term = add_to_word(tally->words + 2, term)) == 0) return;
    } else {
        touch(tally, list, room, number);
    }
    // Only this copy needs an address, so the common case keeps `pool` in registers.
    const Pool passed = {pool.counters, pool.keys, pool.limbs, pool.slots};
    add_remainder(passed, tally, key, term);
}

// Rounds to the neighbour whose last bit is set. Rounding that to an f32 gives the f32 nearest the sum itself.
INLINE f64 odd_sum(f64 a, f64 b) {
    const f64 sum = a + b, lost = rounding_error(a, b);
    return lost == 0 ? sum : from_bits_f64((bits_f64(sum) - ((lost < 0) != (sum < 0))) | 1);
}

OUTLINE f64 round_limbs(const u64* limbs, bool is_single) {
    const bool is_negative = limbs[LIMBS - 1] >> 63;
    // The top two limbs of the magnitude, and whether any below them is not zero.
    u64 high = 0, low = 0, previous = 0, top = 1;
    bool is_inexact = false, has_lower = false;
#pragma unroll 1
    for (u32 k = 0; k < LIMBS; ++k) {
        const u64 limb = is_negative ? ~limbs[k] + (!has_lower && previous == 0) : limbs[k];
        if (k == 1 || (k > 1 && limb != 0)) high = limb, low = previous, top = k, is_inexact = has_lower;
        has_lower |= previous != 0;
        previous = limb;
    }
    u64 exponent = 64 * (top - 1), halfway = 0;
#pragma unroll 1
    for (; high != 0 || low >> 53 != 0; ++exponent) {
        is_inexact |= halfway;
        halfway = low & 1;
        low = low >> 1 | high << 63;
        high >>= 1;
    }
    const u64 kept = (exponent << 52) + low;
    const u64 rounded = is_single ? kept | halfway | is_inexact : kept + (halfway & (kept | is_inexact));
    const f64 magnitude = from_bits_f64(rounded > bits_f64(LARGEST) ? bits_f64(LARGEST) + 1 : rounded);
    return is_negative ? -magnitude : magnitude;
}

// The total of any tally. It frees the tally's slots, of which it has several if scratch freed an earlier one meanwhile.
OUTLINE Total wide_total(Pool pool, Tally tally, u64 key, f64 first, bool is_single) {
    u64 limbs[LIMBS] = {0};
#pragma unroll 1
    for (u32 probe = 0; probe < PROBES && (tally.notes & IS_WIDE) != 0; ++probe) {
        const u64 slot = slot_of(pool, key, probe);
        if (global_load_u64(pool.keys + slot) != key) continue;
#pragma unroll 1
        for (u64 k = 0, carry = 0; k < LIMBS; ++k) {
            const u64 part = global_swap_u64(pool.limbs + slot * LIMBS + k, 0), sum = limbs[k] + part;
            limbs[k] = sum + carry;
            carry = sum < part || limbs[k] < carry;
        }
        device_fence();
        global_swap_u64(pool.keys + slot, 0);
    }
    Total total = {first + tally.words[0], false};
    if (!(fabs(first) <= LARGEST && fabs(tally.words[0]) <= LARGEST)) return total;
    const f64 lost = from_bits_f64(tally.notes & ~NOTE_FLAGS);
    const f64 terms[] = {first, tally.words[0], tally.words[1], tally.words[2], lost, -lost, -lost};
#pragma unroll 1
    for (u32 k = 0; k < (lost == 0 ? 5 : 7); ++k) {
        add_to_limbs(terms[k], 0, limbs, true);
        if (k == 4) total.value = round_limbs(limbs, is_single);
    }
    if (lost == 0) return total;
    const f64 most = total.value, least = round_limbs(limbs, is_single);
    total.is_in_doubt = lost > LARGEST || (is_single ? bits_f64((f32)least) != bits_f64((f32)most) : bits_f64(least) != bits_f64(most));
    return total;
}

// The sum of `first` and a tally that has been touched, which is left zeroed.
INLINE Total settle_tally(Pool pool, GLOBAL Tally* place, u64 key, f64 first, bool is_single) {
    const Tally tally = *place, zeros = {{0, 0, 0}, 0};
    *place = zeros;
    const f64 high = tally.words[0], low = tally.words[1];
    if (tally.notes != TOUCHED || tally.words[2] != 0 || !(fabs(first) < HUGE_TERM && fabs(high) <= LARGEST)) {
        return wide_total(pool, tally, key, first, is_single);
    }
    // Boldo and Melquiond's sum of three.
    const f64 head = first + (high + low), tail = odd_sum(rounding_error(first, high + low), rounding_error(high, low));
    const Total total = {is_single ? odd_sum(head, tail) : head + tail, false};
    return total;
}

// Frees a slot that a team took, and that a fault kept it from settling.
INLINE void free_if_of_scratch(Pool pool, u64 slot) {
    if ((global_load_u64(pool.keys + slot) & OF_SCRATCH) == 0) return;
    pool.keys[slot] = 0;
    for (u32 k = 0; k < LIMBS; ++k) pool.limbs[slot * LIMBS + k] = 0;
}
