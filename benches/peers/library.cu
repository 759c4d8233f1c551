// The rows of ../library/main.rs, in CUDA.

#include <cuda_fp16.h>

#include "array.hpp"

constexpr int THREADS = 256;

template <class Body>
__global__ void each(size_t len, Body body) {
    size_t i = static_cast<size_t>(blockIdx.x) * THREADS + threadIdx.x;
    if (i < len) body(i);
}

template <class Body>
void for_each(size_t len, Body body) {
    each<<<blocks_for(len, THREADS), THREADS>>>(len, body);
}

template <class Item>
Answer sample_of(size_t len, Item item) {
    return Array<double>(len, item).sample();
}

// A thread takes PAIRS pairs of halves, with one load from each input.
template <int PAIRS>
void wide_triad(const Case& row, __half* a, const __half* b, const __half* c, __half s) {
    struct alignas(4 * PAIRS) Wide {
        __half2 pairs[PAIRS];
    };
    for_each(row.size / (2 * PAIRS), [=] __device__(size_t i) {
        Wide sum = reinterpret_cast<const Wide*>(b)[i];
        const Wide scaled = reinterpret_cast<const Wide*>(c)[i];
        for (int k = 0; k < PAIRS; ++k) sum.pairs[k] = __hfma2(__half2half2(s), scaled.pairs[k], sum.pairs[k]);
        reinterpret_cast<Wide*>(a)[i] = sum;
    });
}

struct UniformHalf {
    uint64_t stream;
    __device__ __half operator()(size_t i) const { return __float2half(float(Uniform{stream}(i))); }
};

struct Widened {
    const __half* data;
    __device__ double operator()(size_t i) const { return __half2float(data[i]); }
};

void plain_triad(const Case& row, __half* a, const __half* b, const __half* c, __half s) {
    for_each(row.size, [=] __device__(size_t i) { a[i] = __hfma(s, c[i], b[i]); });
}

void half_triad(const Case& row) {
    const Array<__half> a(row.size, UniformHalf{0}), b(row.size, UniformHalf{1}), c(row.size, UniformHalf{2});
    const auto measure = [&](const char* variant, auto triad) {
        a.clear();
        row.measure(variant, [&] { triad(row, a, b, c, __float2half(0.4f)); }, [&] { return sample_of(row.size, Widened{a}); });
    };
    measure("plain", plain_triad);
    measure("half2", wide_triad<1>);
    measure("16 bytes a thread", wide_triad<4>);
}

struct Vector {
    double x, y, z;
};

struct alignas(16) Quaternion {
    double x, y, z, w;
};

__device__ Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ Vector operator*(Vector a, double s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ Vector cross(Vector a, Vector b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

__device__ Vector turned(Vector axis, double w, Vector v) {
    const Vector twice = cross(axis, v) * 2;
    return v + twice * w + cross(axis, twice);
}

struct RandomVector {
    __device__ Vector operator()(size_t i) const { return {Uniform{1}(i), Uniform{2}(i), Uniform{3}(i)}; }
};

struct RandomQuaternion {
    __device__ Quaternion operator()(size_t i) const { return {Uniform{4}(i), Uniform{5}(i), Uniform{6}(i), Uniform{7}(i)}; }
};

struct Length {
    const Vector* data;
    __device__ double operator()(size_t i) const { return norm3d(data[i].x, data[i].y, data[i].z); }
};

void each_torque(size_t len, Vector* torque, const Vector* spin, const Quaternion* orientation) {
    const Vector x{2.0, 0.1, 0.2}, y{0.1, 3.0, 0.3}, z{0.2, 0.3, 5.0};
    for_each(len, [=] __device__(size_t i) {
        const Quaternion q = orientation[i];
        const double scale = rsqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
        const Vector axis = Vector{q.x, q.y, q.z} * scale, own = turned(axis * -1, q.w * scale, spin[i]);
        torque[i] = turned(axis, q.w * scale, cross(own, x * own.x + y * own.y + z * own.z));
    });
}

void torques(const Case& row) {
    const Array<Vector> spin(row.size, RandomVector{}), torque(row.size, RandomVector{});
    const Array<Quaternion> orientation(row.size, RandomQuaternion{});
    row.measure("plain", [&] { each_torque(row.size, torque, spin, orientation); }, [&] { return sample_of(row.size, Length{torque}); });
}

using Key = unsigned long long;

// Linear probing, in a table that ends half full. No key is 0, which marks a vacant slot.
struct Table {
    Key* slots;
    unsigned* counts;
    size_t mask;

    __device__ size_t first_slot(Key key) const {
        key = (key ^ key >> 33) * 0xff51afd7ed558ccdull;
        key = (key ^ key >> 33) * 0xc4ceb9fe1a85ec53ull;
        return (key ^ key >> 33) & mask;
    }
};

struct RandomKey {
    size_t len, capacity;
    __device__ Key operator()(size_t i) const { return bits(2, capacity == len ? i : bits(1, i) % capacity); }
};

struct Count {
    Table table;
    const Key* keys;
    __device__ double operator()(size_t i) const {
        size_t slot = table.first_slot(keys[i]);
        while (table.slots[slot] != keys[i] && table.slots[slot] != 0) slot = (slot + 1) & table.mask;
        return table.counts[slot];
    }
};

template <bool LOADS_FIRST>
void insert(size_t len, Table table, const Key* keys) {
    for_each(len, [=] __device__(size_t i) {
        const Key key = keys[i];
        for (size_t slot = table.first_slot(key);; slot = (slot + 1) & table.mask) {
            Key seen = LOADS_FIRST ? __ldcg(table.slots + slot) : 0;
            if (seen == 0) seen = atomicCAS(table.slots + slot, 0, key);
            if (seen == 0 || seen == key) {
                atomicAdd(table.counts + slot, 1);
                return;
            }
        }
    });
}

void inserts(const Case& row) {
    const Array<Key> keys(row.size, RandomKey{row.size, row.width}), slots(2 * row.width, Zero{});
    const Array<unsigned> counts(2 * row.width, Zero{});
    const Table table{slots, counts, 2 * row.width - 1};
    const auto measure = [&](const char* variant, auto launch) {
        const auto clear = [&] { slots.clear(), counts.clear(); };
        row.measure(variant, clear, [&] { launch(row.size, table, keys); }, [&] { return sample_of(row.size, Count{table, keys}); });
    };
    measure("exchange at once", insert<false>);
    measure("load first", insert<true>);
}

int main(int argc, char** argv) {
    const Rows rows{{"half_triad", half_triad}, {"torques", torques}, {"distinct_keys", inserts}, {"repeated_keys", inserts}};
    return run_rows(argc, argv, machine(), rows);
}
