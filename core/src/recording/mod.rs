//! Recording a sequence of launches once, and replaying it.
//!
//! A recording has copies of the kernels' captures, and keeps their views' memory alive. It holds no borrow, so each
//! replay borrows the views again.

mod borrows;
mod deferred;
mod fusion;
mod parameter;
mod recorder;
mod step;

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use einkorn_frontend::Type;

use borrows::Borrows;
pub use deferred::Deferred;
use fusion::Group;
use recorder::Recorder;
pub(crate) use recorder::{add, defer};
use step::Step;

use crate::space::recording::forbid;
use crate::space::{self, Graph, GraphLaunch, NativeCode, Storage, Usage, Words, observe};
use crate::{Capture, Error, Result, Space, Value};

/// Launches that were recorded once, and can be run many times at little cost: see [`Space::record`]. Each replay
/// gives a `T`, if it was [recorded with a result](Space::record_with_result).
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut x = View::from_slice(&space, "x", [2], &[1, 3])?;
/// let mut double = space.record("double", &mut x, |x| space.parallel_for("double", 0..2, kernel!(|i| x[i] *= 2)))?;
/// for _ in 0..3 {
///     double.replay(&mut x)?;
/// }
/// assert_eq!(x.to_vec()?, [8, 24]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Recording<T = ()> {
    label: String,
    space: Space,
    borrows: Borrows,
    /// The groups as one graph, if the backend has graphs.
    graph: Option<Box<dyn Graph>>,
    steps: Vec<Step>,
    groups: Vec<Group>,
    /// The groups and the graph are not yet made for the present steps.
    is_outdated: bool,
    /// The memory that the steps use, and how they use it.
    storages: Vec<(Arc<Storage>, Usage)>,
    result: PhantomData<fn() -> T>,
}

// SAFETY: any thread may read a capture, and only `replay`, which takes `&mut self`, reaches the steps.
unsafe impl<T> Send for Recording<T> {}
// SAFETY: a shared `Recording` gives no access to the steps.
unsafe impl<T> Sync for Recording<T> {}

impl Space {
    /// Calls `launches` once, and records the launches that it makes on this thread, without running them.
    /// On a GPU they become one CUDA graph.
    ///
    /// `views` borrows all the views that the launches use, each of them whole: pass a reference to a view or to a
    /// struct that derives `Capture`, or a tuple of those. Bounds and captured values are copied now, so a value that
    /// must change between replays goes in a [`Parameter`](crate::Parameter).
    ///
    /// What can be recorded is work that does not wait: `parallel_for`, `parallel_reduce_then`, `fill`,
    /// and `copy_from` within this space's memory.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let mut x = View::from_slice(&space, "x", [2], &[1.0f64, 3.0])?;
    /// let mut total = View::<f64, 0>::zeros(&space, "total", [])?;
    /// let mut step = space.record("step", (&mut x, &mut total), |(x, total)| {
    ///     space.parallel_reduce_then("sum", 0..2, Sum, kernel!(|i| x[i]), kernel!(|sum| total[[]] = sum))?;
    ///     space.parallel_for("share", 0..2, kernel!(|i| x[i] /= total[[]]))
    /// })?;
    /// step.replay((&mut x, &mut total))?;
    /// assert_eq!(x.to_vec()?, [0.25, 0.75]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any error that `launches` returns. Inside `launches`, a call that cannot be recorded is an error, as is the
    /// launch of a kernel that prints, or that uses a view which is not in `views`.
    pub fn record<V: Capture>(
        &self,
        label: &str,
        views: V,
        launches: impl FnOnce(V) -> Result<()>,
    ) -> Result<Recording> {
        Recording::of(Recorder::new(label, self, Borrows::of(&views), None).record(|| launches(views))?)
    }

    /// Records as [`record`](Self::record) does. `launches` ends in a call of
    /// [`parallel_reduce_deferred`](Self::parallel_reduce_deferred), and each replay waits for its result.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let mut x = View::from_slice(&space, "x", [2], &[1u32, 3])?;
    /// let mut step = space.record_with_result("step", &mut x, |x| {
    ///     space.parallel_for("double", 0..2, kernel!(|i| x[i] *= 2))?;
    ///     space.parallel_reduce_deferred("sum", 0..2, Sum, kernel!(|i| x[i]))
    /// })?;
    /// assert_eq!((step.replay(&mut x)?, step.replay(&mut x)?), (8, 16));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`record`](Self::record), and if the deferred reduction is not the last launch.
    pub fn record_with_result<V: Capture, T: Value>(
        &self,
        label: &str,
        views: V,
        launches: impl FnOnce(V) -> Result<Deferred<T>>,
    ) -> Result<Recording<T>> {
        let recorder = Recorder::new(label, self, Borrows::of(&views), Some(TypeId::of::<T>()));
        let recorder = recorder.record(|| launches(views).map(drop))?;
        if !recorder.result.is_some_and(|result| result.is_made) {
            return Err(Error::invalid(format!("cannot record `{label}`: its result is that of another recording")));
        }
        Recording::of(recorder)
    }
}

impl<T: Value> Recording<T> {
    fn of(Recorder { label, space, borrows, steps, storages, .. }: Recorder) -> Result<Self> {
        let (graph, groups, result) = Default::default();
        let mut recording = Self { label, space, borrows, graph, steps, groups, is_outdated: true, storages, result };
        recording.update().map(|()| recording)
    }

    /// Runs the launches in order, with the same bits as if each were made now, and with the present value of each
    /// [`Parameter`](crate::Parameter). `views` must be the views that were passed to [`Space::record`], passed in the
    /// same way. Like a launch, this waits only for a result.
    ///
    /// # Errors
    ///
    /// If `views` has other views, if one is poisoned, or if a launch faults. The error is that of the
    /// first launch to fault, and it poisons every view that the recording can write.
    pub fn replay<V: Capture>(&mut self, views: V) -> Result<T> {
        forbid(|| format!("the replay of `{}`", self.label))?;
        self.borrows.check(&views).map_err(|why| Error::invalid(format!("cannot replay `{}`: {why}", self.label)))?;
        self.update()?;
        let Self { label, space, graph, steps, groups, storages, .. } = self;
        let statuses = storages.iter().map(|(storage, usage)| (&storage.status, *usage));
        let mut result = None;
        let mut deliver = |words: &[u64]| result = Some(T::from_words(&mut Words(words)));
        observe::launch(space, "replay", label, steps.len() as u64, || {
            if let Some(graph) = graph {
                // SAFETY: `views` holds the borrows until this returns.
                return unsafe { graph.replay(&mut statuses.clone(), &mut deliver) };
            }
            space.backend().wait_idle();
            space::check_poison(statuses.clone())?;
            // SAFETY: `views` holds the borrows, and the recorder has checked where the views are.
            let outcome = groups.iter().try_for_each(|group| unsafe { run(space, group, steps, &mut deliver) });
            let written = statuses.clone().filter(|(_, usage)| usage.writes());
            outcome.inspect_err(|error| written.for_each(|(status, _)| space.backend().poison(status, error)))
        })?;
        // Only `()` is not delivered, and it has no words.
        Ok(result.unwrap_or_else(|| T::from_words(&mut Words(&[]))))
    }

    /// Gives the steps the latest value of each parameter, and brings the groups and the graph up to date.
    fn update(&mut self) -> Result<()> {
        let Self { space, graph, steps, groups, is_outdated, .. } = self;
        let was_outdated = std::mem::replace(is_outdated, true);
        let mut is_kept = !was_outdated;
        for (position, group) in groups.iter().enumerate() {
            let mut has_changed = false;
            for step in steps[group.steps.clone()].iter_mut().filter(|step| step.is_stale()) {
                // SAFETY: the recording keeps the storages.
                let fresh = unsafe { Step::new(&step.launch, step.code) };
                is_kept &= fresh.launch.can_fault() == step.launch.can_fault();
                (*step, has_changed) = (fresh, true);
            }
            if let Some(graph) = graph.as_mut().filter(|_| has_changed && is_kept) {
                // SAFETY: only the values of parameters have changed.
                is_kept = unsafe { graph.update(position, &graph_launch(group, steps))? };
            }
        }
        if !is_kept {
            *groups = Group::all_of(steps, space);
            let launches: Vec<_> = groups.iter().map(|group| graph_launch(group, steps)).collect();
            launches.iter().try_for_each(|each| each.launch.plan.dump(each.launch.label))?;
            // SAFETY: the recorder has checked where the views are, and the recording keeps their memory.
            *graph = unsafe { self.space.shared_backend().record(&launches)? };
        }
        *is_outdated = false;
        Ok(())
    }
}

fn graph_launch<'a>(group: &'a Group, steps: &'a [Step]) -> GraphLaunch<'a> {
    GraphLaunch {
        launch: group.launch(steps),
        parts: steps[group.steps.clone()].iter().map(|step| &step.launch).collect(),
    }
}

/// Runs a group on a backend that has no graphs.
///
/// # Safety
///
/// The steps' views are in the memory of `space`, and the caller holds their borrows.
unsafe fn run(space: &Space, group: &Group, steps: &[Step], deliver: &mut dyn FnMut(&[u64])) -> Result<()> {
    let (backend, mut rest) = (space.backend(), &steps[group.steps.clone()]);
    // SAFETY: the caller's promise. A reduction has ended when it returns.
    unsafe {
        if let Some(plan) = group.fused_plan() {
            let loops = rest.iter().map_while(|step| match step.code {
                NativeCode::For(native) => Some((&step.launch, native)),
                _ => None,
            });
            let loops: Vec<_> = loops.collect();
            backend.parallel_for_fused(plan, &loops)?;
            rest = &rest[loops.len()..];
        }
        for Step { launch, code, .. } in rest {
            code.run(backend, launch)?;
            if let (NativeCode::Reduce(native), Some(_)) = (code, launch.plan.program.result)
                && let Some(Type::Constant(_, words)) = native.outcome()
            {
                deliver(&words);
            }
        }
    }
    Ok(())
}

impl<T> fmt::Debug for Recording<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Recording");
        fields.field("label", &self.label).field("space", &self.space.name()).finish_non_exhaustive()
    }
}
