// Exact float adds. Core's `exact` module has the method and the rest of this struct, and takes any term that is unusual.

enum { WAITING = 16 };

typedef struct {
    u64 number;
    f64 term;
} Add;

// The high digit and the low one.
typedef u64 Digits __attribute__((vector_size(16), aligned(8)));
typedef f64 TwoFloats __attribute__((vector_size(16)));

typedef struct {
    Digits* digits;
    Digits zeros;
    f64 bound, high_magic, low_magic, outgrown_at;
    i64 adds_left;
} Scale;

typedef struct Tally {
    // Each word is stored negated.
    f64 (*pairs)[2];
    bool is_shared, is_listing;
    void (*add)(struct Tally*, u64 number, f64 term);
    void (*add_to_second)(struct Tally*, u64 number, f64 lost);
    void (*list)(struct Tally*, u64 number);
    void (*settle)(struct Tally*, u8* data);
    void (*rescale)(struct Tally*, f64 term);
    Scale scale;
    u64 adds;
    Add waiting[WAITING];
} Tally;

#define IS_MODEST(term) (__builtin_fabs(term) < 0x1p960)

INLINE f64 rounding_error(f64 a, f64 b) {
    const f64 sum = a + b, of_b = sum - a;
    return (a - (sum - of_b)) + (b - of_b);
}

INLINE bool adds_exactly(f64 a, f64 b) { return a + b - a == b && a + b - b == a; }

INLINE void note_touch(Tally* tally, u64 number, f64 old, f64 term) {
    if (RARELY(tally->is_listing) && bits_f64(old) == bits_f64(-0.0) && bits_f64(term) != bits_f64(-0.0)) tally->list(tally, number);
}

INLINE void add_alone(Tally* tally, u64 number, f64 term) {
    f64* const pair = tally->pairs[number];
    const f64 high = -pair[0], low = -pair[1], lost = rounding_error(high, term);
    if (RARELY(!IS_MODEST(term) || !adds_exactly(low, lost))) return tally->add(tally, number, term);
    pair[0] = -(high + term), pair[1] = -(low + lost);
    note_touch(tally, number, high, term);
}

INLINE bool replace(f64* word, f64* old, f64 value) {
    return __atomic_compare_exchange(word, old, &value, true, RELAXED, RELAXED);
}

// An atomic waits for its cache line, and holds up all later loads. So an add fetches its pair, and is made later.
INLINE void add_beside_others(Tally* tally, u64 next_number, f64 next_term) {
    __builtin_prefetch(tally->pairs + next_number, 1);
    Add* const oldest = &tally->waiting[tally->adds++ % WAITING];
    const u64 number = oldest->number;
    const f64 term = oldest->term;
    *oldest = (Add){next_number, next_term};
    if (RARELY(!IS_MODEST(term))) return tally->add(tally, number, term);
    f64 *const pair = tally->pairs[number], high = ONCE(pair), low = ONCE(pair + 1);
    while (!replace(pair, &high, -(-high + term))) {}
    note_touch(tally, number, -high, term);
    const f64 lost = rounding_error(-high, term);
    if (lost != 0 && !(adds_exactly(-low, lost) && replace(pair + 1, &low, low - lost))) tally->add_to_second(tally, number, lost);
}

// Defines `high`, `low` and `fits` for a term, or for a vector of them. `bits` gives the bits of either, and by those -0 does
// not fit.
#define CUT_INTO_DIGITS(scale, term, bits) \
    const __auto_type high = term + scale->high_magic; \
    const __auto_type rest = term - (high - scale->high_magic); \
    const __auto_type low = rest + scale->low_magic; \
    const __auto_type fits = ((bits(term) & 0x7fffffffffffffff) < (i64)bits_f64(scale->bound)) & (bits(low - scale->low_magic) == bits(rest))

#define DIGITS(high, low, zeros) ((Digits)(TwoFloats){high, low} - zeros)

INLINE void add_exactly(Tally* tally, u64 number, f64 term) {
    if (tally->is_shared) return add_beside_others(tally, number, term);
    Scale* const scale = &tally->scale;
    CUT_INTO_DIGITS(scale, term, bits_f64);
    if (!RARELY(!fits || --scale->adds_left < 0)) {
        scale->digits[number] += DIGITS(high, low, scale->zeros);
        return;
    }
    if (RARELY(__builtin_fabs(term) >= scale->outgrown_at || scale->adds_left < 0)) tally->rescale(tally, term);
    add_alone(tally, number, term);
}

// Adds the terms of the lanes in `mask`. `number` is an expression in the lane `l`.
#define ADD_LANES_EXACTLY(to, mask, number, values) { \
    Tally* const tally = to; \
    Scale* const scale = &tally->scale; \
    const vf64 terms = CONVERT(vf64, values); \
    CUT_INTO_DIGITS(scale, terms, (vi64)); \
    if (!RARELY(!ALL(mask & AS_MASK(fits)) || (scale->adds_left -= W) < 0)) { \
        Digits *const digits = scale->digits, zeros = scale->zeros; \
        IN_ALL digits[number] += DIGITS(high[l], low[l], zeros); \
    } else { \
        IN_EACH(mask) add_exactly(tally, number, terms[l]); \
    } \
}
