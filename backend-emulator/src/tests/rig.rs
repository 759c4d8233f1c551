//! A driver with a stream, and short ways to run a kernel on it.

use einkorn_gpu::driver::{Address, Driver, DriverResult, EntryPoint, Grid, Stream};

/// The frame of generated source. A body sees `out`, `t` (its thread), `lane` and `shared`.
const PRELUDE: &str = r#"
#ifndef EINKORN_EMULATOR
[[noreturn]] __device__ __forceinline__ void ek_exit() { asm volatile("exit;"); __builtin_unreachable(); }
#endif
extern __shared__ __align__(16) unsigned char ek_shared[];
struct Parameter { unsigned* out; };
extern "C" __global__ void __launch_bounds__(512) test(const __grid_constant__ Parameter p) {
    unsigned* const out = p.out;
    unsigned* const shared = (unsigned*)ek_shared;
    const unsigned t = threadIdx.x, lane = t % 32;
"#;

pub(super) struct Rig {
    pub(super) driver: Box<dyn Driver>,
    pub(super) stream: Stream,
}

/// A grid with a word of shared memory for each thread.
pub(super) fn grid(blocks: u32, threads: u32) -> Grid {
    Grid { blocks: [blocks, 1, 1], threads, shared_bytes: threads * 4 }
}

impl Rig {
    pub(super) fn new(driver: DriverResult<Box<dyn Driver>>) -> Rig {
        let driver = driver.unwrap();
        let stream = driver.create_stream().unwrap();
        Rig { driver, stream }
    }

    pub(super) fn load(&self, body: &str) -> DriverResult<EntryPoint> {
        Ok(self.driver.load(&format!("{PRELUDE}{body}\n}}").into(), &["test"])?[0])
    }

    pub(super) fn upload(&self, words: &[u32]) -> Address {
        let bytes = size_of_val(words);
        let address = self.driver.allocate(self.stream, bytes).unwrap();
        // SAFETY: both sides have `bytes`.
        unsafe { self.driver.upload(self.stream, address, words.as_ptr().cast(), bytes) }.unwrap();
        address
    }

    pub(super) fn download(&self, from: Address, words: usize) -> DriverResult<Vec<u32>> {
        let mut host = vec![0u32; words];
        // SAFETY: `host` has room, and each test names a live allocation.
        unsafe { self.driver.download(self.stream, host.as_mut_ptr().cast(), from, words * 4) }?;
        Ok(host)
    }

    pub(super) fn launch(&self, function: EntryPoint, grid: Grid, out: Address) -> DriverResult<()> {
        // SAFETY: each test's kernel stays within `out`, or within the emulator's guards.
        unsafe { self.driver.launch(self.stream, function, grid, &[out]) }
    }

    /// Runs `body` over `words` zeros, and gives what it made of them.
    pub(super) fn run(&self, grid: Grid, words: usize, body: &str) -> DriverResult<Vec<u32>> {
        let out = self.upload(&vec![0; words]);
        self.launch(self.load(body)?, grid, out)?;
        let result = self.download(out, words)?;
        // SAFETY: nothing uses `out` any more.
        unsafe { self.driver.free(self.stream, out) }?;
        self.driver.wait(self.stream)?;
        Ok(result)
    }
}
