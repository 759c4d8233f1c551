//! The kernels that a device has loaded. A repeated launch finds its module by the address of its plan.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError, RwLock};

use einkorn_core::Result;
use einkorn_core::backend::{self, Launch, Plan};

use crate::codegen::{Builtin, Codegen, KernelRequest, KernelSource, Passing, Specialization};
use crate::driver::{Driver, EntryPoint, Source};

const LINES_VARIABLE: &str = "EINKORN_LINE_INFO";

/// What a launch needs of its module.
#[derive(Clone, Copy)]
pub(crate) struct Module {
    pub(crate) main: EntryPoint,
    /// Joins the states that `main` leaves, if it leaves any.
    pub(crate) gather: EntryPoint,
    /// Adds the terms of exact sums to their views.
    pub(crate) settle: EntryPoint,
    /// The size of the launch's fault record, or zero if it cannot fault.
    pub(crate) record_words: usize,
    pub(crate) passing: Passing,
    /// Formatting the launch's printed lines may run the user's own `Display` or `Debug`.
    pub(crate) prints_with_user_code: bool,
}

/// The modules of one specialization: for a launch whose indices are proved, and for any other launch.
type Loaded = (Specialization, [Module; 2]);

pub(crate) struct Modules {
    device_name: String,
    driver: &'static dyn Driver,
    codegen: &'static dyn Codegen,
    by_plan: RwLock<HashMap<usize, Vec<Loaded>>>,
    builtins: Mutex<HashMap<Builtin, &'static [EntryPoint]>>,
}

/// The size of a fault record that suits every fault of the plan.
pub(crate) fn record_words(plan: &Plan) -> usize {
    1 + plan.program.reports.iter().map(|report| report.words).max().unwrap_or(0)
}

impl Modules {
    pub(crate) fn new(device_name: &str, driver: &'static dyn Driver, codegen: &'static dyn Codegen) -> Self {
        Self {
            device_name: device_name.to_owned(),
            driver,
            codegen,
            by_plan: RwLock::default(),
            builtins: Mutex::default(),
        }
    }

    pub(crate) fn kernel(
        &self,
        launch: &Launch<'_>,
        specialization: &Specialization,
        parameter_words: usize,
    ) -> Result<Module> {
        let (key, entry) = (std::ptr::from_ref(launch.plan).addr(), usize::from(!launch.proved));
        let known = self.by_plan.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, modules)) =
            known.get(&key).and_then(|all| all.iter().find(|(known, _)| known == specialization))
        {
            return Ok(modules[entry]);
        }
        drop(known);

        let modules = backend::compile(&self.device_name, launch.label, || {
            let line_info = backend::env_flag(LINES_VARIABLE)?;
            self.build(&KernelRequest {
                launch,
                specialization,
                parameter_words,
                record_words: record_words(launch.plan),
                line_info,
            })
        })?;
        let mut known = self.by_plan.write().unwrap_or_else(PoisonError::into_inner);
        known.entry(key).or_default().push((specialization.clone(), modules));
        Ok(modules[entry])
    }

    /// The entry points of a built-in module, in the order of `Builtin::entries`.
    pub(crate) fn builtin(&self, builtin: Builtin) -> Result<&'static [EntryPoint]> {
        let known = || self.builtins.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(entries) = known().get(&builtin) {
            return Ok(entries);
        }
        let label = if builtin == Builtin::Replay { "replay" } else { "sort" };
        let load = || self.load(label, &self.codegen.builtin(builtin), builtin.entries());
        let entries = backend::compile(&self.device_name, label, load)?;
        Ok(known().entry(builtin).or_insert_with(|| entries.leak()))
    }

    fn build(&self, request: &KernelRequest<'_, '_>) -> Result<[Module; 2]> {
        let Launch { label, plan, .. } = *request.launch;
        let KernelSource { source, proved, checked, gather, settle, passing } = self.codegen.kernel(request)?;
        let mut names = vec![proved.name.as_str(), &checked.name, &gather, &settle];
        names.sort_unstable();
        names.dedup();
        let loaded = self.load(label, &source, &names)?;
        let entries: HashMap<_, _> = names.into_iter().zip(loaded).collect();
        Ok([&proved, &checked].map(|entry| Module {
            main: entries[entry.name.as_str()],
            gather: entries[gather.as_str()],
            settle: entries[settle.as_str()],
            record_words: if entry.can_fault { record_words(plan) } else { 0 },
            passing,
            prints_with_user_code: plan.program.messages.iter().any(|message| message.format.runs_user_code),
        }))
    }

    fn load(&self, label: &str, source: &Source, entries: &[&str]) -> Result<Vec<EntryPoint>> {
        backend::dump(label, self.codegen.extension(), || source.text.clone())?;
        Ok(self.driver.load(source, entries)?)
    }
}
