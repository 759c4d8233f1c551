//! Which neighbouring steps of a recording run as one launch.

use std::ops::Range;

use einkorn_ir::passes::Sharing;

use super::step::Step;
use crate::space::{Arguments, Launch, Plan, Space, ViewArgument};

/// A longer group takes long to compile, and gains little.
const MOST_FUSED: usize = 32;
const MOST_FUSED_VARIABLES: usize = 8192;

/// Some neighbouring steps.
pub(super) struct Group {
    pub(super) steps: Range<usize>,
    /// `None` for a single step.
    fused: Option<Fused>,
}

struct Fused {
    label: String,
    plan: &'static Plan,
    /// The step and the position of each of its views.
    views: Vec<(usize, usize)>,
}

impl Group {
    /// Cuts the steps into groups, each as long as it can be.
    pub(super) fn all_of(steps: &[Step], space: &Space) -> Vec<Self> {
        // With fast math such a device drops the portable math functions, whose values a fused kernel may reuse.
        let has_lacks = space.device_info().is_some_and(|device| !device.lacks.is_empty());
        let mut groups: Vec<Self> = Vec::new();
        for next in 0..steps.len() {
            let can_fuse = !(has_lacks && steps[next].launch.fast_math);
            match groups.last_mut().filter(|_| can_fuse).and_then(|last| Some((last.with_next(steps)?, last))) {
                Some((fused, last)) => *last = Self { steps: last.steps.start..next + 1, fused: Some(fused) },
                None => groups.push(Self { steps: next..next + 1, fused: None }),
            }
        }
        groups
    }

    pub(super) fn fused_plan(&self) -> Option<&'static Plan> {
        self.fused.as_ref().map(|fused| fused.plan)
    }

    /// The launch that does all the group's work.
    pub(super) fn launch<'a>(&'a self, steps: &'a [Step]) -> Launch<'a> {
        let first = &steps[self.steps.start].launch;
        let words = steps[self.steps.clone()].iter().flat_map(|step| &step.launch.arguments.words).copied().collect();
        let Some(Fused { label, plan, views }) = &self.fused else {
            return Launch {
                arguments: Arguments { words, views: first.arguments.views.iter().copied().collect() },
                ..*first
            };
        };
        let views = views.iter().map(|&(step, view)| steps[step].launch.arguments.views[view]).collect();
        let mut launch = Launch { label, plan, arguments: Arguments { words, views }, ..*first };
        launch.prove();
        launch
    }

    /// The group with the step after it, if the two can be fused.
    fn with_next(&self, steps: &[Step]) -> Option<Fused> {
        let (ours, next) = (self.launch(steps), &steps[self.steps.end].launch);
        let variables = ours.plan.program.variables.len() + next.plan.program.variables.len();
        let is_reduction = next.plan.program.outer.fold.is_some();
        let all = || steps[self.steps.start..=self.steps.end].iter().map(|step| &step.launch);
        // A thread that faults leaves its other items undone, and a reduction has many for each thread.
        let faults_compete = all().filter(|launch| launch.can_fault()).count() > 1;
        // One item could loop for ever on data that another has yet to refuse.
        let may_hang = all().take(self.steps.len()).any(Launch::can_fault) && next.plan.program.has_variable_loop();
        if self.steps.len() == MOST_FUSED
            || variables > MOST_FUSED_VARIABLES
            || (ours.domain, ours.fast_math) != (next.domain, next.fast_math)
            || may_hang
            || (is_reduction && (faults_compete || next.domain.rank != 1))
        {
            return None;
        }
        let (label, mut views) = match &self.fused {
            Some(fused) => (fused.label.clone(), fused.views.clone()),
            None => {
                (ours.label.to_owned(), (0..ours.arguments.views.len()).map(|view| (self.steps.start, view)).collect())
            }
        };
        let mut sharing =
            Sharing { views: Vec::new(), first_word: ours.arguments.words.len(), equal_words: Vec::new() };
        for view in 0..next.arguments.views.len() {
            let known = position_among(&ours, next, view)?;
            sharing.views.push(known.unwrap_or(views.len()));
            match known.map(|known| views[known]) {
                None => views.push((self.steps.end, view)),
                Some((step, earlier)) => {
                    let before: usize =
                        steps[self.steps.start..step].iter().map(|step| step.launch.arguments.words.len()).sum();
                    let pitches = next.arguments.pitch_word(view).zip(steps[step].launch.arguments.pitch_word(earlier));
                    sharing.equal_words.extend(pitches.map(|(own, earlier)| (own, before + earlier)));
                }
            }
        }
        let plan = ours.plan.fused_with(next.plan, sharing, faults_compete)?;
        let label = if label.ends_with(next.label) { label } else { format!("{label} and {}", next.label) };
        Some(Fused { label, plan, views })
    }
}

/// The position of one of `next`'s views among those of `ours`, if it has one. There is no answer if the view meets
/// another part of the same memory, and either is written.
fn position_among(ours: &Launch<'_>, next: &Launch<'_>, view: usize) -> Option<Option<usize>> {
    let (wanted, mut found) = (&next.arguments.views[view], None);
    let is_same = |other: &ViewArgument<'_>| {
        (other.data, other.shape, other.strides) == (wanted.data, wanted.shape, wanted.strides)
    };
    for (position, other) in ours.arguments.views.iter().enumerate() {
        if !std::ptr::eq(other.storage()?, wanted.storage()?) {
            continue;
        }
        if found.is_none() && is_same(other) {
            found = Some(position);
        } else if ours.plan.program.views[position].written || next.plan.program.views[view].written {
            return None;
        }
    }
    Some(found)
}
