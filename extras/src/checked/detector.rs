//! The host of the IR's interpreter that looks for races. The detector changes no view and prints nothing.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use einkorn_core::backend::{Backing, Launch};
use einkorn_ir::interpret::{Access, AccessKind, Bounds, Host, LoopKind};
use einkorn_ir::{AtomicOp, Statement};

use super::iterations::Iterations;
use super::shadow::{PastAccess, Shadow};
use crate::{Error, Result, words};

pub(super) struct Detector<'a, 'b> {
    launch: &'a Launch<'b>,
    /// One shadow for each view.
    shadows: Vec<Shadow>,
    iterations: Iterations,
    /// The view and the report of the first float add whose order can change the result.
    unordered: Option<(usize, usize)>,
}

impl<'a, 'b> Detector<'a, 'b> {
    /// # Safety
    ///
    /// The launch's views are in host memory, and may be read while the detector lives. Only an interpreter of this
    /// launch uses the detector.
    pub(super) unsafe fn new(launch: &'a Launch<'b>) -> Self {
        let program = &launch.plan.program;
        let mut shadows: Vec<_> = program.views.iter().map(|_| Shadow::new()).collect();
        program.walk(&mut |statement| {
            let (view, ty) = match statement {
                Statement::Load { var, location } => (location.view, program.variables[var.0].ty),
                Statement::Store { location, value } => (location.view, value.ty),
                Statement::Atomic { ty, location, .. } => (location.view, *ty),
                _ => return,
            };
            shadows[view].grain = shadows[view].grain.min(ty.bytes());
            let is_add = matches!(statement, Statement::Atomic { op: AtomicOp::Add, .. });
            shadows[view].rounds |= is_add && ty.is_float() && !launch.fast_math && launch.sum(view).is_none();
        });
        Self { launch, shadows, iterations: Iterations::new(launch.domain.team.team_size), unordered: None }
    }

    fn name(&self, view: usize) -> String {
        match (self.launch.arguments.views[view].storage(), self.launch.plan.program.views[view].name) {
            (Some(storage), _) => format!("view `{}`", storage.status.label),
            (None, "") => "scratch".to_owned(),
            (None, name) => format!("scratch `{name}`"),
        }
    }

    /// Says if float adds have met whose sum is not exact, once for each line of a program.
    pub(super) fn warn_of_order(&self) {
        static SAID: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let Some((view, report)) = self.unordered else { return };
        let location = self.launch.plan.program.reports[report].location;
        if SAID.lock().unwrap_or_else(PoisonError::into_inner).insert(location) {
            eprintln!(
                "einkorn: launch `{}` can differ from run to run: float atomics meet in {} at {location}, and the kernel \
                 uses their old values or reaches it in other ways too. Only add to it, and the sums are exact",
                self.launch.label,
                self.name(view)
            );
        }
    }

    #[cold]
    fn race(&mut self, ours: &Access, (their_kind, theirs): (AccessKind, PastAccess)) -> Error {
        let (program, argument) = (&self.launch.plan.program, &self.launch.arguments.views[ours.view]);
        let name = self.name(ours.view);
        let index = words::unravel(ours.element.position, argument.shape).into_iter().enumerate();
        let index = words::index_text(&index.map(|(axis, index)| argument.mirrored(axis, index)).collect::<Vec<_>>());
        let current = self.iterations.pin_current();
        let cause = format!(
            "data race on {name} at index {index}: {} {} here, and {} {} at {}",
            self.iterations.describe(current),
            verb(ours.kind),
            self.iterations.describe(Some(theirs.iteration)),
            verb(their_kind),
            program.reports[theirs.report].location
        );
        Error::fault(self.launch.label, program.reports[ours.element.report].location, &cause)
    }
}

fn verb(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Write => "writes it",
        AccessKind::AtomicUpdate => "updates it atomically",
        AccessKind::Read => "reads it",
        AccessKind::AtomicRead => "reads it atomically",
    }
}

impl Host for Detector<'_, '_> {
    /// A race.
    type Error = Error;

    fn access(&mut self, access: &Access, update: impl FnOnce(u64) -> u64) -> Result<u64> {
        let Access { view, element, byte, ty, kind, will_repeat } = *access;
        let (argument, parameter) = (&self.launch.arguments.views[view], &self.launch.plan.program.views[view]);
        let original = || match argument.backing {
            // SAFETY: the promise made to `new`. The interpreter has checked the index against this launch's shapes,
            // and that the number is in the element.
            Backing::Storage(_) if kind != AccessKind::Write => unsafe {
                words::read(ty, argument.data.add(element.offset * parameter.element_bytes + byte))
            },
            _ => 0,
        };
        if !parameter.written {
            return Ok(original());
        }
        let rounds = self.shadows[view].rounds && kind == AccessKind::AtomicUpdate;
        let cell = self.shadows[view].cell(element.position * parameter.element_bytes + byte);
        if rounds && cell.parallel(kind, &self.iterations).is_some() {
            self.unordered.get_or_insert((view, element.report));
        }
        let old = cell.word.unwrap_or_else(original);
        cell.word = Some(update(old));
        if !will_repeat && let Err(earlier) = cell.record(kind, element.report, &mut self.iterations) {
            return Err(self.race(access, earlier));
        }
        Ok(old)
    }

    fn start_loop(&mut self, kind: LoopKind, bounds: &Bounds) -> usize {
        self.iterations.fork(kind, bounds.clone())
    }

    fn start_item(&mut self, fork: usize, item: u64) {
        if self.iterations.kind(fork) == LoopKind::League {
            let scratch = self.shadows.iter_mut().zip(&self.launch.plan.program.views).filter(|(_, view)| view.scratch);
            scratch.for_each(|(shadow, _)| shadow.clear());
        }
        self.iterations.enter(fork, item);
    }

    fn end_item(&mut self) {
        self.iterations.leave();
    }
}
