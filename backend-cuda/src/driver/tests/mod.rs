//! What a real GPU cannot be made to show, against `driver.c`: rare codes, late copies and a full card.

use std::ffi::{CStr, c_char};
use std::process::Command;
use std::{env, ptr, thread};

use einkorn_gpu::driver::{Driver, DriverError, DriverResult, Grid, KernelNode};
use libloading::os::unix::Library;

use super::raw;
use super::result::Check;

const IS_CHILD: &str = "EINKORN_TEST_MOCK_DRIVER";
const KERNEL: &str = r#"extern "C" __global__ void k(int*) {}"#;
const GRID: Grid = Grid { blocks: [1; 3], threads: 32, shared_bytes: 0 };

fn open(ordinal: usize) -> DriverResult<Box<dyn Driver>> {
    // SAFETY: each test gives a driver only its own handles.
    unsafe { super::open_driver(ordinal) }
}

/// Runs the calling test again, in a process whose driver is the mock, and there runs `case`.
fn with_mock(case: impl FnOnce()) {
    if env::var_os(IS_CHILD).is_some() {
        return case();
    }
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("mock.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/driver/tests/driver.c");
    assert!(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&library).status().unwrap().success());
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([thread::current().name().unwrap(), "--exact", "--ignored"]);
    let output =
        child.env(IS_CHILD, "1").env("LD_PRELOAD", library).env("EINKORN_CACHE", folder.path().join("cache")).output();
    let printed = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(printed.contains("1 passed"), "{printed}");
}

fn fail(call: &'static CStr, code: i32, times: i32) {
    // SAFETY: that is the function's type in `driver.c`, which keeps the name.
    let fail = unsafe { Library::this().get::<extern "C" fn(*const c_char, i32, i32)>("mock_fail") };
    fail.unwrap()(call.as_ptr(), code, times);
}

fn reserved() -> usize {
    // SAFETY: that is the function's type in `driver.c`.
    let reserved = unsafe { Library::this().get::<extern "C" fn() -> usize>("mock_reserved") };
    reserved.unwrap()()
}

fn current_context() -> usize {
    let mut context = ptr::null_mut();
    raw::cuCtxGetCurrent(&mut context).check("read the context").unwrap();
    context.addr()
}

/// Opens the device and calls each method of the driver. The mock refuses any call outside its context.
fn use_everything() -> DriverResult<()> {
    let driver = open(0)?;
    let (stream, other) = (driver.create_stream()?, driver.create_stream()?);
    let function = driver.load(&KERNEL.to_owned().into(), &["k"])?[0];
    let (address, mut word) = (driver.allocate(stream, 1 << 30)?, [0u8; 8]);
    driver.allocate_mapped(8)?;
    let mut chain =
        driver.create_graph(vec![KernelNode { function, grid: GRID, parameter: vec![address], after: Vec::new() }])?;
    // SAFETY: all stays within the allocation and the word, and the mock runs no kernel.
    unsafe {
        driver.zero(stream, address, 8)?;
        driver.upload(stream, address, word.as_ptr(), 8)?;
        driver.copy(stream, address + 8, address, 8)?;
        driver.launch(stream, function, GRID, &[address])?;
        chain.launch(stream)?;
        driver.download(stream, word.as_mut_ptr(), address, 8)?;
        driver.free(stream, address)?;
    }
    // SAFETY: the driver's own streams are live.
    unsafe { driver.order_after_native(driver.native_stream(stream)?, other)? };
    driver.wait_for_device()?;
    driver.in_context(&mut || assert_eq!(current_context(), 0x100))?;
    driver.order(stream, other)?;
    driver.release_unused()?;
    driver.wait(other)
}

#[test]
#[ignore = "needs NVRTC"]
fn a_thread_keeps_its_context_or_its_lack_of_one() {
    with_mock(|| {
        for own in [0, 0x100, 0x900] {
            // SAFETY: the mock never follows a context's address.
            unsafe { raw::cuCtxSetCurrent(ptr::without_provenance_mut(own)) }.check("bind").unwrap();
            use_everything().unwrap();
            assert_eq!(current_context(), own);
            fail(c"cuLaunchKernelEx", 700, 1);
            use_everything().unwrap_err();
            assert_eq!(current_context(), own);
        }
    });
}

#[test]
#[ignore = "needs NVRTC"]
fn each_call_s_code_reaches_the_message() {
    let calls = [
        c"cuInit",
        c"cuDeviceGetAttribute",
        c"cuDevicePrimaryCtxRetain",
        c"cuCtxSetCurrent",
        c"cuMemPoolCreate",
        c"cuStreamCreate",
        c"cuModuleLoadData",
        c"cuModuleGetFunction",
        c"cuFuncGetAttribute",
        c"cuMemGetInfo_v2",
        c"cuMemAllocFromPoolAsync",
        c"cuLaunchKernelEx",
        c"cuMemFreeAsync",
        c"cuCtxSynchronize",
    ];
    with_mock(|| {
        for call in calls {
            for (code, words) in [(46, "busy or unavailable"), (222, "too old"), (226, "driver failed")] {
                fail(call, code, 1);
                let text = einkorn_core::Error::from(use_everything().unwrap_err()).to_string();
                assert!(text.contains(words) && text.ends_with(&format!("(CUDA error {code})")), "{call:?}: {text}");
            }
        }
    });
}

/// The sizes add up to several laps of the ring, and the pieces of some straddle its end.
#[test]
#[ignore = "needs NVRTC"]
fn an_upload_has_read_its_source_when_it_returns() {
    with_mock(|| {
        let driver = open(0).unwrap();
        let stream = driver.create_stream().unwrap();
        let contents = |number: u32, words: u32| (0..words).map(move |word| word ^ number << 24);
        let sizes = (0..200).map(|number| (number, [1, 1025, 70_001, 300_000][number as usize % 4]));
        let upload = |(number, words)| {
            let mut source: Vec<_> = contents(number, words).collect();
            let address = driver.allocate(stream, 4 * source.len()).unwrap();
            // SAFETY: both sides have that many bytes.
            unsafe { driver.upload(stream, address, source.as_ptr().cast(), 4 * source.len()) }.unwrap();
            source.fill(!0);
            (number, words, address, source)
        };
        for (number, words, address, mut host) in sizes.map(upload).collect::<Vec<_>>() {
            // SAFETY: both sides have that many bytes.
            unsafe { driver.download(stream, host.as_mut_ptr().cast(), address, 4 * host.len()) }.unwrap();
            assert!(host.into_iter().eq(contents(number, words)), "{number}");
        }
    });
}

#[test]
#[ignore = "needs NVRTC"]
fn the_pool_gives_memory_back_on_request_and_before_any_refusal() {
    with_mock(|| {
        let driver = open(0).unwrap();
        let stream = driver.create_stream().unwrap();
        let held = 1 << 30;
        driver.allocate(stream, held).unwrap();
        let leave_unused = || {
            // SAFETY: nothing uses the allocation.
            unsafe { driver.free(stream, driver.allocate(stream, 1 << 20).unwrap()) }.unwrap();
            driver.wait(stream).unwrap();
            assert_eq!(reserved(), held + (1 << 20));
        };
        leave_unused();
        driver.release_unused().unwrap();
        assert_eq!(reserved(), held);

        // The driver refuses the first size, and is not asked for the second.
        for bytes in [3 << 28, 4 << 30] {
            leave_unused();
            assert!(matches!(driver.allocate(stream, bytes), Err(DriverError::OutOfMemory)));
            assert_eq!(reserved(), held);
        }
        for call in [c"cuModuleLoadData", c"cuModuleGetFunction", c"cuLaunchKernelEx"] {
            leave_unused();
            fail(call, 2, 1);
            let function = driver.load(&KERNEL.to_owned().into(), &["k"]).unwrap()[0];
            // SAFETY: the mock runs no kernel.
            unsafe { driver.launch(stream, function, GRID, &[0]) }.unwrap();
            assert_eq!(reserved(), held, "{call:?}");
        }
    });
}

#[test]
#[ignore = "needs NVRTC"]
fn the_limits_are_the_device_s() {
    with_mock(|| {
        let card = open(0).unwrap().properties().clone();
        assert_eq!((card.resident_threads, card.resident_blocks, card.info.shared_bytes), (1024, 16, 64 << 10));
    });
}

#[test]
fn a_gpu_that_is_not_there_is_an_error() {
    match (super::probe::count(), open(4096).err()) {
        (Ok(_), Some(DriverError::Unusable(text))) => assert!(text.contains("no GPU 4096")),
        (Err(DriverError::Absent(_)), Some(DriverError::Absent(text))) => {
            assert!(text.contains("driver"))
        }
        other => panic!("{other:?}"),
    }
}
