//! What the emulator and a GPU must both do. Running the same cases on a GPU shows that the emulator is faithful.

use einkorn_gpu::driver::{DriverError, Grid};

use super::rig::{Rig, grid};

macro_rules! on_each_driver {
    ($($case:ident),* $(,)?) => {
        mod emulator {
            $(#[test]
            fn $case() {
                super::$case(&super::Rig::new(crate::open()));
            })*
        }

        #[cfg(feature = "cuda")]
        mod gpu {
            $(#[test]
            #[ignore = "needs a GPU"]
            fn $case() {
                // SAFETY: a rig gives its driver only that driver's own handles.
                super::$case(&super::Rig::new(unsafe { einkorn_cuda::open_driver(0) }));
            })*
        }
    };
}

on_each_driver!(
    every_thread_runs_once,
    barriers_order_shared_memory,
    shuffles_read_the_right_lanes,
    divergent_groups_shuffle_apart,
    exited_threads_stop_counting,
    a_sleeping_thread_lets_others_run,
    atomics_and_intrinsics_match_rust,
    a_block_can_have_all_the_shared_memory,
    a_thread_can_have_large_locals,
    copies_keep_every_byte,
    order_joins_two_streams,
    kernels_write_mapped_memory,
    a_failed_allocation_leaves_the_device_usable,
    bad_source_gives_the_log,
);

fn per_thread(threads: u32, value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..threads).map(value).collect()
}

fn every_thread_runs_once(rig: &Rig) {
    let body = "const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        out[block * blockDim.x + t] += block * 96 + t + gridDim.z;";
    let grid = Grid { blocks: [3, 5, 2], ..grid(1, 96) };
    assert_eq!(rig.run(grid, 2880, body).unwrap(), per_thread(2880, |i| i + 2));
}

fn barriers_order_shared_memory(rig: &Rig) {
    let body = "unsigned value = t;
        #pragma unroll
        for (int step = 0; step < 5; ++step) {
            shared[t] = value;
            __syncthreads();
            value = shared[(t + 33) % 512];
            __syncthreads();
        }
        out[blockIdx.x * 512 + t] = value;";
    assert_eq!(rig.run(grid(3, 512), 1536, body).unwrap(), per_thread(1536, |i| (i + 165) % 512));
}

fn shuffles_read_the_right_lanes(rig: &Rig) {
    let body = "out[t] = __shfl_sync(~0u, t, 5);
        out[64 + t] = __shfl_sync(~0u, t, 11, 8);
        out[128 + t] = __shfl_down_sync(~0u, t, 3, 16);
        out[192 + t] = __shfl_up_sync(~0u, t, 3, 8);
        out[256 + t] = __shfl_xor_sync(~0u, t, 5);
        out[320 + t] = __shfl_xor_sync(~0u, t, 8, 8);
        out[384 + t] = __shfl_xor_sync(~0u, (unsigned long long)t << 32, 1) >> 32;
        out[448 + t] = __ballot_sync(~0u, lane % 4 == 0);";
    let expected = [
        per_thread(64, |t| t / 32 * 32 + 5),
        per_thread(64, |t| t / 8 * 8 + 3),
        per_thread(64, |t| if t % 16 < 13 { t + 3 } else { t }),
        per_thread(64, |t| if t % 8 >= 3 { t - 3 } else { t }),
        per_thread(64, |t| t ^ 5),
        per_thread(64, |t| t & !8),
        per_thread(64, |t| t ^ 1),
        vec![0x1111_1111; 64],
    ];
    assert_eq!(rig.run(grid(1, 64), 512, body).unwrap(), expected.concat());
}

fn divergent_groups_shuffle_apart(rig: &Rig) {
    let body = "const unsigned group = lane / 8, mask = 0xffu << group * 8;
        unsigned total = 0;
        for (unsigned round = 0; round < group; ++round) {
            unsigned sum = t;
            for (int flip = 4; flip > 0; flip /= 2) sum += __shfl_xor_sync(mask, sum, flip, 8);
            __syncwarp(mask);
            total += sum;
        }
        out[t] = total + __popc(__ballot_sync(~0u, 1));";
    let expected = per_thread(64, |t| t % 32 / 8 * (t / 8 * 64 + 28) + 32);
    assert_eq!(rig.run(grid(1, 64), 64, body).unwrap(), expected);
}

/// Threads leave early and late, alone and as a whole warp, by `ek_exit` and by `return`.
fn exited_threads_stop_counting(rig: &Rig) {
    let body = "if (t / 32 == 1 || t == 3) ek_exit();
        out[t] = __ballot_sync(~0u, 1);
        out[128 + t] = __syncthreads_count(1);
        if (t / 32 == 3 || t == 64) {
            __nanosleep(100000);
            ek_exit();
        }
        if (t == 31) return;
        out[256 + t] = __ballot_sync(~0u, 1);
        out[384 + t] = __syncthreads_count(1);
        out[512 + t] = __syncthreads_count(t < 8);";
    let first = |t: u32| t / 32 != 1 && t != 3;
    let second = |t: u32| first(t) && t / 32 != 3 && t != 64 && t != 31;
    let ballot = |live: &dyn Fn(u32) -> bool, t: u32| -> u32 {
        (0..32).map(|lane| u32::from(live(t) && live(t / 32 * 32 + lane)) << lane).sum()
    };
    let expected = [
        per_thread(128, |t| ballot(&first, t)),
        per_thread(128, |t| u32::from(first(t)) * 95),
        per_thread(128, |t| ballot(&second, t)),
        per_thread(128, |t| u32::from(second(t)) * 61),
        per_thread(128, |t| u32::from(second(t)) * 7),
    ];
    assert_eq!(rig.run(grid(2, 128), 640, body).unwrap(), expected.concat());
}

fn a_sleeping_thread_lets_others_run(rig: &Rig) {
    let body = "while (atomicCAS(out, t, t + 1) != t) __nanosleep(20);";
    assert_eq!(rig.run(grid(1, 64), 1, body).unwrap(), [64]);
}

fn atomics_and_intrinsics_match_rust(rig: &Rig) {
    let body = "atomicAdd(out, t);
        atomicMin((int*)out + 1, -(int)t);
        atomicMax(out + 2, 0u - t);
        atomicOr(out + 3, 1u << lane / 2);
        atomicAdd((unsigned long long*)(out + 4), 1ull << 31);
        atomicAdd((float*)out + 6, 0.5f);
        if (t != 0) return;
        const float near_one = __uint_as_float(0x3f800001 + out[15]);
        out[7] = __float_as_uint(near_one * near_one - __uint_as_float(0x3f800002));
        out[8] = __float_as_uint(fmaf(near_one, near_one, -__uint_as_float(0x3f800002)));
        out[9] = __float_as_uint(sqrtf(near_one + 1));
        out[10] = __double_as_longlong(fmod(7.5 * near_one, 2.0)) >> 20;
        out[11] = round(2.5 + t) * 10 + rint(2.5 + t);
        out[12] = __clz(t) + __clzll(t + 1) + __popcll(~0ull << t);
        out[13] = __brev(0x12345678 + t);
        out[14] = __umul64hi(~0ull - t, 77);";
    let near_one = 1.0 + f32::EPSILON;
    let expected = [
        2016,
        -63i32 as u32,
        u32::MAX,
        0xffff,
        0,
        32,
        32f32.to_bits(),
        0,
        (f32::EPSILON * f32::EPSILON).to_bits(),
        (near_one + 1.0).sqrt().to_bits(),
        ((7.5 * f64::from(near_one) % 2.0).to_bits() >> 20) as u32,
        32,
        32 + 63 + 64,
        0x1234_5678u32.reverse_bits(),
        76,
        0,
    ];
    assert_eq!(rig.run(grid(1, 64), 16, body).unwrap(), expected);
}

fn a_block_can_have_all_the_shared_memory(rig: &Rig) {
    let shared_bytes = rig.driver.properties().info.shared_bytes;
    assert!(shared_bytes > 48 << 10);
    let last = shared_bytes / 4 - 1;
    let body = format!("shared[{last} - t] = t; __syncthreads(); out[t] = shared[{last} - 63 + t];");
    let grid = Grid { shared_bytes, ..grid(1, 64) };
    assert_eq!(rig.run(grid, 64, &body).unwrap(), per_thread(64, |t| 63 - t));
}

fn a_thread_can_have_large_locals(rig: &Rig) {
    // A GPU reserves this for every thread that it could hold, so it is tried with less there.
    let words = if rig.driver.properties().info.model.contains("emulator") { 128 << 10 } else { 1 << 10 };
    let body = format!(
        "volatile unsigned local[{words}];
        for (unsigned i = 0; i < {words}; ++i) local[i] = i + t;
        __syncthreads();
        out[t] = local[t] + local[{words} - 1];"
    );
    assert_eq!(rig.run(grid(1, 32), 32, &body).unwrap(), per_thread(32, |t| 3 * t + words - 1));
}

/// The sizes fall on both sides of where a GPU's copies are staged.
fn copies_keep_every_byte(rig: &Rig) {
    for words in [2, 1000, (1 << 20) - 1, 1 << 20, 12_345_677] {
        let mut data = per_thread(words, |i| i.wrapping_mul(2_654_435_761));
        let mut expected = data.clone();
        let first = rig.upload(&data);
        data.fill(0);
        let bytes = data.len() * 4;
        let second = rig.driver.allocate(rig.stream, bytes).unwrap();
        assert_eq!(second % 256, 0);
        // SAFETY: both allocations have `bytes`, and `first` is not used after its free.
        unsafe {
            rig.driver.copy(rig.stream, second, first, bytes).unwrap();
            rig.driver.free(rig.stream, first).unwrap();
            rig.driver.zero(rig.stream, second + 4, 4).unwrap();
        }
        expected[1] = 0;
        assert!(rig.download(second, data.len()).unwrap() == expected, "{words} words");
    }
}

fn order_joins_two_streams(rig: &Rig) {
    let step = rig.load("if (t == 0) { const unsigned old = *out; __nanosleep(200000); *out = old + 1; }").unwrap();
    let out = rig.upload(&[0]);
    let other = rig.driver.create_stream().unwrap();
    for _ in 0..10 {
        rig.launch(step, grid(1, 32), out).unwrap();
        rig.driver.order(rig.stream, other).unwrap();
        // SAFETY: the kernel touches one word of `out`.
        unsafe { rig.driver.launch(other, step, grid(1, 32), &[out]) }.unwrap();
        rig.driver.order(other, rig.stream).unwrap();
    }
    assert_eq!(rig.download(out, 1).unwrap(), [20]);
}

fn kernels_write_mapped_memory(rig: &Rig) {
    let mapped = rig.driver.allocate_mapped(128).unwrap();
    let function = rig.load("out[t] += t; __threadfence_system();").unwrap();
    // Another thread, which has never seen the context.
    let device = mapped.device;
    std::thread::scope(|scope| {
        scope.spawn(|| rig.launch(function, grid(1, 32), device).unwrap());
    });
    rig.driver.wait(rig.stream).unwrap();
    // SAFETY: the memory holds 32 words, and the kernel is done.
    let words = unsafe { mapped.host.cast::<[u32; 32]>().read() };
    assert_eq!(words.to_vec(), per_thread(32, |t| t));
}

fn a_failed_allocation_leaves_the_device_usable(rig: &Rig) {
    let held = rig.upload(&[7]);
    for bytes in [rig.driver.properties().info.memory_bytes as usize, usize::MAX] {
        let refused = rig.driver.allocate(rig.stream, bytes);
        assert!(matches!(refused, Err(DriverError::OutOfMemory)), "{refused:?}");
    }
    assert_eq!(rig.download(held, 1).unwrap(), [7]);
    assert_eq!(rig.run(grid(1, 32), 1, "*out = 1;").unwrap(), [1]);
}

fn bad_source_gives_the_log(rig: &Rig) {
    let refused = rig.load("*out = misspelt;");
    assert!(matches!(&refused, Err(DriverError::Compile(log)) if log.contains("misspelt")), "{refused:?}");
}
