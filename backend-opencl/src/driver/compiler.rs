//! The device's compiler, behind the disk cache.

use std::thread;

use einkorn_core::backend::{Cache, CacheKey};
use einkorn_gpu::driver::{DriverError, DriverResult};
use opencl3::context::Context;
use opencl3::program::Program;

use crate::limits::{Kind, Limits};
use crate::result::Check;

/// Compilers recurse, and deeply nested source overflows an ordinary thread's stack.
const STACK_BYTES: usize = 256 << 20;

pub(super) struct Compiler {
    limits: &'static Limits,
    options: String,
    /// Only a GPU's kernels are kept. PoCL has a cache of its own, and compiles every kernel a second time to give an image.
    cache: Option<Cache>,
}

impl Compiler {
    pub(super) fn new(limits: &'static Limits) -> Self {
        let division = if limits.has_exact_division { " -cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
        let cache = (limits.kind != Kind::Other).then(Cache::from_environment);
        Self { limits, options: format!("-cl-std=CL1.2 -w{division}"), cache }
    }

    pub(super) fn build(&self, context: &Context, source: &str) -> DriverResult<Program> {
        let key = CacheKey::of([&self.limits.model, &self.limits.driver, &self.options, source]);
        let kept = self.cache.as_ref().and_then(|cache| cache.find(key));
        // A driver may refuse an image of its own, which only costs a compile.
        if let Some(Ok(program)) =
            kept.map(|entry| Program::create_and_build_from_binary(context, &[&entry.image], &self.options))
        {
            return Ok(program);
        }
        let program = thread::scope(|scope| {
            let builder = thread::Builder::new().name("einkorn-opencl".into()).stack_size(STACK_BYTES);
            (builder.spawn_scoped(scope, || self.compile(context, source)))
                .map_err(|error| DriverError::Failed(format!("cannot start a thread for OpenCL's compiler: {error}")))?
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        if let Some(cache) = &self.cache {
            program.get_binaries().iter().flatten().for_each(|image| cache.store(key, image));
        }
        Ok(program)
    }

    fn compile(&self, context: &Context, source: &str) -> DriverResult<Program> {
        let mut program = Program::create_from_source(context, source).check("read a kernel")?;
        let Err(error) = program.build(context.devices(), &self.options) else { return Ok(program) };
        let log = program.get_build_log(context.default_device()).check("explain why a kernel did not compile")?;
        Err(DriverError::Compile(format!("{error}, on {}\n{log}", self.limits.driver)))
    }
}
