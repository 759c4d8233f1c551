//! Kernels compiled from their IR by the system's C compiler, and the choice between those and the closure.
//!
//! Both give the same bits, faults and printed lines, so the choice is free. A launch that seems long waits for its
//! kernel. A short one runs the closure, and is compiled in the background once its calls have added up. A kernel that is
//! in the disk cache is used at once.

mod call;
mod compiler;
mod exit;
mod library;
mod patterns;
mod settings;
mod trial;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use einkorn_core::backend::{self, Launch, ir, with_deep_stack};
use einkorn_core::{Error, ErrorKind, Result};

use crate::codegen::{self, Pattern, Source, Specialization};
use crate::tuning::{
    CALLS_BEFORE_COMPILING, CORES_PER_COMPILER, MOST_NARROW_VARIANTS, TIME_BEFORE_COMPILING, WORTH_WAITING,
};
pub(crate) use call::{Compiled, Part};
use exit::ExitGuard;
use library::Library;
pub use settings::CpuCode;
use settings::Settings;

/// One kernel's code for each specialization that it has met, as a list that only grows.
#[derive(Default)]
pub(crate) struct Variants(OnceLock<Box<(Variant, Variants)>>);

struct Variant {
    specialization: Specialization,
    /// The label of its first launch.
    label: String,
    source: Source,
    /// The error says why it cannot be had.
    library: OnceLock<Result<Library, String>>,
    is_started: AtomicBool,
    /// What the closure has done so far.
    calls: AtomicU64,
    nanos: AtomicU64,
    /// A digest of the sizes and words of the last launch whose work was estimated, and that estimate.
    estimate: Mutex<(u64, Duration)>,
}

impl Variants {
    /// Calls `run` with the launch's compiled code, or with `None` if the closure is to run.
    pub(crate) fn choose<T>(
        &'static self,
        launch: &Launch<'_>,
        pattern: Pattern,
        cores: usize,
        code: Option<CpuCode>,
        run: impl FnOnce(Option<&Compiled<'_, '_>>) -> Result<T>,
    ) -> Result<T> {
        let settings = Settings::get()?;
        let code = code.or(settings.code);
        if code == Some(CpuCode::Closure) || (code.is_none() && !library::CAN_LOAD) {
            backend::ran_compiled(false);
            return run(None);
        }
        let is_dry_run = code == Some(CpuCode::DryRun);
        let unavailable = |cause: &str| {
            Error::new(ErrorKind::Unavailable, format!("cannot compile `{}` for the CPU: {cause}", launch.label))
        };
        if is_dry_run && (settings.code == Some(CpuCode::Closure) || !library::CAN_LOAD) {
            return Err(unavailable("only closures run here"));
        }
        let variant = self.find(launch, Specialization::of(launch, pattern, settings.vectors, cores), settings)?;
        if variant.library.get().is_none() && (code.is_some() || variant.work(launch) >= WORTH_WAITING) {
            variant.compile(settings);
        }
        match variant.library.get() {
            Some(Ok(library)) => {
                backend::ran_compiled(true);
                run(Some(&Compiled::new(launch, library, &variant.source, is_dry_run)))
            }
            Some(Err(cause)) if code == Some(CpuCode::Compiled) => Err(unavailable(cause)),
            Some(Err(cause)) => {
                warn(cause);
                if is_dry_run {
                    return Err(unavailable(cause));
                }
                backend::ran_compiled(false);
                run(None)
            }
            None => {
                backend::ran_compiled(false);
                let started = Instant::now();
                run(None).inspect(|_| variant.count_call(started.elapsed(), settings))
            }
        }
    }

    fn find(
        &'static self,
        launch: &Launch<'_>,
        mut wanted: Specialization,
        settings: &Settings,
    ) -> Result<&'static Variant> {
        let (mut rest, mut passed) = (self, 0);
        loop {
            if passed == MOST_NARROW_VARIANTS {
                wanted = wanted.widened();
            }
            let (variant, next) = match rest.0.get() {
                Some(link) => &**link,
                None => {
                    let made = Variant::new(launch, wanted.clone(), settings)?;
                    &**rest.0.get_or_init(|| Box::new((made, Self::default())))
                }
            };
            if variant.specialization == wanted {
                return Ok(variant);
            }
            (rest, passed) = (next, passed + 1);
        }
    }
}

impl Variant {
    fn new(launch: &Launch<'_>, specialization: Specialization, settings: &Settings) -> Result<Self> {
        let source = with_deep_stack(|| codegen::source(launch.plan, &specialization, settings.vectors, launch.label));
        backend::dump(launch.label, "c", || source.text.clone())?;
        let label = launch.label.to_owned();
        let load = |entry| {
            backend::compile("cpu", &label, || Ok(ExitGuard::new().and_then(|guard| Library::of_entry(&entry, &guard))))
        };
        // An entry that does not load counts as missing, and `Library::build` replaces it.
        let loaded = library::find(&source, settings).map(load).transpose()?.filter(Result::is_ok);
        let library = loaded.map_or_else(OnceLock::new, OnceLock::from);
        let (is_started, calls, nanos, estimate) = Default::default();
        Ok(Self { specialization, label, source, library, is_started, calls, nanos, estimate })
    }

    /// A guess at the time that a launch takes on one thread.
    fn work(&self, launch: &Launch<'_>) -> Duration {
        let (arguments, items) = (&launch.arguments, launch.domain.count);
        let extents = arguments.views.iter().flat_map(|view| view.shape).map(|&extent| extent as u64);
        let digest = arguments
            .words
            .iter()
            .copied()
            .chain(extents)
            .fold(items, |digest, word| digest.wrapping_mul(31).rotate_left(17) ^ word);
        let mut estimate = self.estimate.lock().unwrap_or_else(PoisonError::into_inner);
        if estimate.0 != digest {
            let nanos = launch.with_inputs(|inputs| ir::item_nanos(&launch.plan.program, inputs));
            *estimate = (digest, Duration::from_nanos((nanos * items as f64) as u64));
        }
        estimate.1
    }

    /// Returns once the library is there, or has failed.
    fn compile(&self, settings: &Settings) {
        // Inside the lock, a `tracing` subscriber that launched this kernel would wait for itself.
        let build = || Ok(_ = self.library.get_or_init(|| Library::build(&self.source, settings)));
        backend::compile("cpu", &self.label, build).ok();
    }

    fn count_call(&'static self, time: Duration, settings: &'static Settings) {
        static RUNNING: AtomicUsize = AtomicUsize::new(0);
        let calls = self.calls.fetch_add(1, Relaxed) + 1;
        let time = time + Duration::from_nanos(self.nanos.fetch_add(time.as_nanos() as u64, Relaxed));
        let has_added_up = calls >= CALLS_BEFORE_COMPILING || (calls > 1 && time >= TIME_BEFORE_COMPILING);
        // If too many compilers are running, a later call starts this one.
        let has_room = || RUNNING.load(Relaxed) < crate::pool::available_cores().div_ceil(CORES_PER_COMPILER);
        if has_added_up && !self.is_started.load(Relaxed) && has_room() && !self.is_started.swap(true, Relaxed) {
            RUNNING.fetch_add(1, Relaxed);
            let compile = move || {
                self.compile(settings);
                RUNNING.fetch_sub(1, Relaxed);
            };
            if thread::Builder::new().name("einkorn-compile".to_owned()).spawn(compile).is_err() {
                RUNNING.fetch_sub(1, Relaxed);
            }
        }
    }
}

fn warn(cause: &str) {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        eprintln!(
            "einkorn: kernels that cannot be compiled run as closures, which is slower and gives the same results. \
             Set EINKORN_CPU=closure to silence this. The cause: {cause}"
        );
    });
}
