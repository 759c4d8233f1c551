//! The kernels that a device has loaded. A repeat launch finds its own by the address of its plan.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use einkorn_core::backend::{Launch, ir};
use einkorn_core::{Error, ErrorKind, Result};

use crate::driver::{Driver, Function};
use crate::emit::{self, Source, Variant};

const DUMP_VARIABLE: &str = "EINKORN_DUMP";

#[derive(Clone, Copy)]
pub(crate) struct Module {
    /// The entry point that suits the launch, and the one that gathers a reduction.
    pub(crate) main: Function,
    pub(crate) gather: Function,
    /// The size of its fault record, or zero if it cannot fault.
    pub(crate) record_words: usize,
    pub(crate) indirect: bool,
}

/// For a launch whose indices are proved, and for any other.
type Loaded = (Variant, [Module; 2]);

#[derive(Default)]
pub(crate) struct Modules(RwLock<HashMap<usize, Vec<Loaded>>>);

impl Modules {
    /// `words` is the size of the launch's parameters.
    pub(crate) fn find(
        &self,
        driver: &dyn Driver,
        launch: &Launch<'_>,
        variant: &Variant,
        words: usize,
    ) -> Result<Module> {
        let (key, entry): (usize, usize) = (std::ptr::from_ref(launch.plan).addr(), usize::from(!launch.proved));
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, modules)) = known.get(&key).and_then(|all| all.iter().find(|(known, _)| known == variant)) {
            return Ok(modules[entry]);
        }
        drop(known);

        let source: Source = emit::source(launch.plan, variant, launch.label, words, launch.arguments.words.len());
        if let Some(folder) = std::env::var_os(DUMP_VARIABLE).filter(|folder| !folder.is_empty()) {
            dump(Path::new(&folder), &source)?;
        }
        let mut names: Vec<&str> = source.entries.iter().map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        let functions: HashMap<&str, Function> =
            names.iter().copied().zip(driver.load(&source.text, &names)?).collect();
        let operands: usize =
            launch.plan.program.reports.iter().map(|report: &ir::Report| report.words).max().unwrap_or(0);
        let modules: [Module; 2] = std::array::from_fn(|entry| Module {
            main: functions[source.entries[entry].as_str()],
            gather: functions[source.entries[2].as_str()],
            record_words: if source.faults[entry] { 1 + operands } else { 0 },
            indirect: source.indirect,
        });
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().push((variant.clone(), modules));
        Ok(modules[entry])
    }
}

/// Kernels can share a label, so the name has a hash of the text too.
fn dump(folder: &Path, source: &Source) -> Result<()> {
    let mut hasher: DefaultHasher = DefaultHasher::new();
    source.text.hash(&mut hasher);
    let name: String = format!("{}-{:08x}.cu", source.entries[0].trim_end_matches("_kernel"), hasher.finish() as u32);
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(name), &source.text)).map_err(|cause| {
        let message: String = format!("cannot write to `{}`, which {DUMP_VARIABLE} names: {cause}", folder.display());
        Error::new(ErrorKind::InvalidInput, message)
    })
}
