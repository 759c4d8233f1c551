//! All that is worked out once for each kernel, at its first launch on any space.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError, RwLock};

use einkorn_frontend::{Answers, Argument, Lowered, NonFinite, ParallelPattern, Type, lower};
use einkorn_ir::passes::{self, Sharing, Split};
use einkorn_ir::{Analysis, Cause, Program, Report};

use super::{Arguments, dump};

const NO_ROOM_FOR_SUMS: &str = "out of memory: too many elements have terms that cancel over hundreds of bits, so their \
                                sums are not exact. Add to a smaller part of the view in each launch, or launch on \
                                `with_fast_math()`, which rounds each term";

/// The lowering recurses as deep as the source nests, with large frames in a debug build.
const STACK_BYTES: usize = 256 << 20;
/// Extra stack, for the small values and the frames that a plan's `stack_bytes` leaves out.
const SPARE_STACK_BYTES: usize = 512 << 10;

/// Runs code that walks a program or a syntax tree.
pub fn with_deep_stack<R>(walk: impl FnOnce() -> R) -> R {
    stacker::grow(STACK_BYTES, walk)
}

pub struct Plan {
    pub program: Program,
    pub analysis: Analysis,
    /// The type of the elements of each of the program's views.
    pub elements: Vec<Type>,
    /// If the program may have exact sums, the report for a device that runs out of memory for them.
    pub sums_report: Option<usize>,
    /// If the program fuses several, the number of the first report of each but the first.
    pub later_parts: Vec<usize>,
    /// Whether several of those can fault. Each item must then run, even after another has faulted, since the fault to
    /// report may be its own.
    pub faults_compete: bool,
    is_dumped: AtomicBool,
    /// The kernel's compiled code for the CPU, and what is known of its speed.
    pub cpu_cache: OnceLock<Box<dyn Any + Send + Sync>>,
    /// What a device's backend has worked out from the program.
    pub device_cache: OnceLock<Box<dyn Any + Send + Sync>>,
    /// The stack that the kernel's native code may need, or zero if any thread can be expected to have enough.
    stack_bytes: usize,
    /// The answers of host code that the program was built on, and how to ask again.
    assumptions: Vec<(fn() -> Answers, Answers)>,
    /// The kernel's plan for other answers.
    alternative: OnceLock<Outcome>,
    /// The kernel's plans for launches in which some views are not plain arrays.
    adapted: Mutex<Vec<(Vec<Adaptation>, &'static Plan)>>,
    /// What has come of fusing the kernel with others.
    fusions: Mutex<HashMap<Fusion, Option<&'static Plan>>>,
}

/// A change that fits a program to one of a launch's views.
#[derive(Clone, Copy, PartialEq)]
enum Adaptation {
    Split(Split),
    Reverse { view: usize, axes: u8 },
}

/// What decides a fusion, besides its first plan.
#[derive(PartialEq, Eq, Hash)]
struct Fusion {
    /// The address of the second plan.
    next: usize,
    sharing: Sharing,
    faults_compete: bool,
}

type Outcome = &'static Result<Plan, String>;

static PLANS: LazyLock<RwLock<HashMap<(TypeId, NonFinite), Outcome>>> = LazyLock::new(RwLock::default);

impl Plan {
    /// Writes the IR for `EINKORN_DUMP`, under the label of the kernel's first launch.
    #[inline]
    pub(crate) fn dump(&self, label: &str) -> crate::Result<()> {
        if !self.is_dumped.load(Ordering::Relaxed) {
            dump(label, "ir", || with_deep_stack(|| format!("{:#}", self.program)))?;
            self.is_dumped.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// The plan of the kernel that `key` stands for. The error says why it cannot run on a GPU.
    pub(crate) fn find(
        key: (TypeId, NonFinite),
        captures: fn() -> Type,
        argument: Argument,
        pattern: ParallelPattern,
    ) -> Outcome {
        let build = move || with_deep_stack(|| Self::new(&captures(), argument, pattern, key.1));
        let known = PLANS.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
        let mut outcome = match known {
            Some(known) => known,
            None => {
                let built = build();
                return PLANS
                    .write()
                    .unwrap_or_else(PoisonError::into_inner)
                    .entry(key)
                    .or_insert_with(|| Box::leak(Box::new(built)));
            }
        };
        while let Ok(plan) = outcome
            && plan.assumptions.iter().any(|(ask, answers)| ask() != *answers)
        {
            let Some(alternative) = plan.alternative.get() else {
                // Building runs the user's code, so no other thread may wait for it.
                let built = Box::leak(Box::new(build()));
                plan.alternative.get_or_init(|| built);
                return built;
            };
            outcome = alternative;
        }
        outcome
    }

    fn new(
        captures: &Type,
        argument: Argument,
        pattern: ParallelPattern,
        non_finite: NonFinite,
    ) -> Result<Self, String> {
        let Lowered { mut program, elements, assumptions, stack_bytes } =
            lower(captures, argument, pattern, non_finite)?;
        passes::run(&mut program);
        Ok(Self { assumptions, ..Self::of(program, elements, stack_bytes) })
    }

    /// The plan for these arguments, which differs from this one if a view is a struct of arrays, or runs backwards. The
    /// arguments get the words that it needs.
    #[inline]
    pub(crate) fn for_layouts(&'static self, arguments: &mut Arguments<'_>) -> &'static Self {
        let first_pitch = arguments.words.len();
        arguments.push_pitches();
        let is_plain = arguments.words.len() == first_pitch && arguments.views.iter().all(|view| view.backward == 0);
        if is_plain { self } else { self.adapted_to(arguments, first_pitch) }
    }

    fn adapted_to(&self, arguments: &Arguments<'_>, first_pitch: usize) -> &'static Self {
        let views = arguments.views.iter().enumerate();
        let split = views.clone().filter_map(|(view, argument)| Some((view, argument.soa()?))).zip(first_pitch..);
        let backward = views.filter(|(_, argument)| argument.backward != 0);
        let adaptations = split
            .map(|((view, soa), pitch_word)| Adaptation::Split(Split { view, part_bytes: soa.part_bytes, pitch_word }))
            .chain(backward.map(|(view, argument)| Adaptation::Reverse { view, axes: argument.backward }));
        let mut known = self.adapted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plan)) = known.iter().find(|(known, _)| known.iter().copied().eq(adaptations.clone())) {
            return plan;
        }
        let plan = with_deep_stack(|| {
            let mut program = self.program.clone();
            program.reports.truncate(self.sums_report.unwrap_or(usize::MAX));
            adaptations.clone().for_each(|adaptation| match adaptation {
                Adaptation::Split(split) => passes::split_elements(&mut program, split),
                Adaptation::Reverse { view, axes } => passes::reverse_axes(&mut program, view, axes),
            });
            Self::of(program, self.elements.clone(), self.stack_bytes)
        });
        known.push_mut((adaptations.collect(), Box::leak(Box::new(plan)))).1
    }

    /// The plan in which each item runs this kernel and then `next`, if that is safe.
    pub(crate) fn fused_with(
        &self,
        next: &'static Self,
        sharing: Sharing,
        faults_compete: bool,
    ) -> Option<&'static Self> {
        let fuse = |Fusion { sharing, .. }: &Fusion| {
            let program = passes::fuse(&self.program, &next.program, sharing)?;
            let added = sharing.views.iter().zip(&next.elements).filter(|&(&view, _)| view >= self.elements.len());
            let elements = self.elements.iter().chain(added.map(|(_, element)| element)).cloned().collect();
            let later_parts = [&self.later_parts[..], &[self.program.reports.len()]].concat();
            Some(&*Box::leak(Box::new(Self { later_parts, faults_compete, ..Self::of(program, elements, 0) })))
        };
        let fusion = Fusion { next: std::ptr::from_ref(next).addr(), sharing, faults_compete };
        let mut known = self.fusions.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(fusion).or_insert_with_key(|fusion| with_deep_stack(|| fuse(fusion)))
    }

    /// The plan of a program that has been through the passes.
    fn of(mut program: Program, elements: Vec<Type>, stack_bytes: usize) -> Self {
        let analysis = Analysis::of(&program);
        let is_of_sum =
            |report: &&Report| matches!(report.cause, Cause::ViewIndex(view) if analysis.exact(view, true).is_some());
        let sums_report = (0..program.views.len()).any(|view| analysis.exact(view, true).is_some()).then(|| {
            let location = program.reports.iter().find(is_of_sum).map_or("its end", |report| report.location);
            program.reports.push(Report::new(location, Cause::Fixed(NO_ROOM_FOR_SUMS), 0));
            program.reports.len() - 1
        });
        let (is_dumped, cpu_cache, device_cache, assumptions, alternative, adapted, fusions) = Default::default();
        Self {
            analysis,
            sums_report,
            program,
            elements,
            is_dumped,
            cpu_cache,
            device_cache,
            stack_bytes,
            assumptions,
            alternative,
            adapted,
            fusions,
            later_parts: Vec::new(),
            faults_compete: false,
        }
    }

    /// Runs some of the kernel's native code, on a stack that is large enough.
    #[inline]
    pub fn with_stack<R>(&self, native: impl FnOnce() -> R) -> R {
        match self.stack_bytes {
            0 => native(),
            bytes => stacker::maybe_grow(bytes + SPARE_STACK_BYTES, bytes + 2 * SPARE_STACK_BYTES, native),
        }
    }
}
