//! What a launch needs to know of its program, worked out once.

use std::collections::HashSet;
use std::sync::OnceLock;

use einkorn_core::backend::{Launch, Plan};
use einkorn_ir::{self as ir, Fold, Level, LoopValues, Program, Statement, Var};

use super::hot::Heat;
use super::unrolling::{is_light, weight};
use super::{Hot, ScratchLayout, stages};
use crate::tuning;

/// The facts about a program that decide how it is compiled and launched.
pub struct KernelInfo {
    /// The outer loop's body is small enough to unroll.
    pub is_light: bool,
    /// That body has at most a few loops, and few operations.
    pub(crate) is_brief: bool,
    /// It reaches a view inside a counted loop.
    pub(crate) loads_in_loop: bool,
    /// The program has a loop whose length is not a constant.
    pub loops: bool,
    /// The values in the outer loop's body.
    pub values: LoopValues,
    /// Each axis of a view that is reached in a long serial loop, with a bit for each axis of the range that its index
    /// depends on.
    pub(crate) looped_axes: Vec<(usize, usize, u8)>,
    /// All its loops over a thread's lanes are inside loops over threads, and each of those has one.
    pub(crate) has_rows: bool,
    /// It has a loop over the threads of a team.
    pub has_thread_loop: bool,
    heat: Heat,
    /// The size of a state of the outer loop's reducer, or zero.
    pub(crate) state_bytes: usize,
    /// About as much as a thread keeps to itself: its arrays, and the states that a pattern has in hand.
    pub private_bytes: usize,
    /// The bytes that a team's threads need to exchange one value.
    pub exchanged_bytes: usize,
    /// A team could run on fewer threads: it has no scratch, no scan and no large state.
    pub(crate) can_pack: bool,
    /// Whether each view has atomics.
    pub(crate) has_atomics: Vec<bool>,
    /// The first few layouts of scratch that the program was launched with.
    arrangements: [OnceLock<Vec<ScratchLayout>>; tuning::COMPILED_ARRANGEMENTS],
    /// What an item of the outer loop loads in its first stage, or zero if it has no stages.
    loaded_bytes: usize,
}

impl KernelInfo {
    /// The facts about a plan's program, which the plan keeps.
    pub fn of(plan: &Plan) -> &Self {
        let notes = plan.device_cache.get_or_init(|| Box::new(Self::new(&plan.program)));
        notes.downcast_ref().expect("only this backend takes these notes")
    }

    /// Works out the facts about `program`.
    pub fn new(program: &Program) -> Self {
        let mut exchanged_bytes = 8;
        let (mut loads_in_loop, mut has_scan, mut has_thread_loop) = (false, false, false);
        let mut has_atomics = vec![false; program.views.len()];
        program.walk(&mut |statement| {
            if let Statement::For { body, .. } = statement {
                ir::walk(body, &mut |inner| loads_in_loop |= matches!(inner, Statement::Load { .. }));
            }
            has_thread_loop |= matches!(statement, Statement::Nested { level: Level::Thread, .. });
            if let Some(fold) = statement.fold() {
                exchanged_bytes = exchanged_bytes.max(state_bytes(program, fold).next_multiple_of(8));
                has_scan |= fold.scan.is_some();
            }
            if let Statement::Atomic { location, .. } = statement {
                has_atomics[location.view] = true;
            }
        });
        let first_stage = stages(program, &program.outer).into_iter().next().unwrap_or_default();
        let loaded = first_stage.into_iter().map(|(_, statement)| match statement {
            Statement::Load { var, .. } => program.variables[var.0].ty.bytes(),
            _ => 0,
        });
        let values = LoopValues::of(program, &program.outer.indices, &program.outer.body);
        let state_bytes = program.outer.fold.as_ref().map_or(0, |fold| state_bytes(program, fold));
        Self {
            heat: Heat::of(program, &values),
            looped_axes: looped_axes(program, &values),
            has_rows: has_rows(&program.outer.body),
            has_thread_loop,
            values,
            is_brief: weight(&program.outer.body) < tuning::BRIEF_WEIGHT,
            loads_in_loop,
            is_light: is_light(program, &program.outer),
            state_bytes,
            private_bytes: private_bytes(program, state_bytes.max(exchanged_bytes)),
            loops: program.has_variable_loop(),
            exchanged_bytes,
            can_pack: !has_scan
                && exchanged_bytes <= tuning::MAX_PACKED_BYTES
                && !program.views.iter().any(|view| view.scratch),
            has_atomics,
            arrangements: Default::default(),
            loaded_bytes: loaded.sum(),
        }
    }

    /// A lasting copy of `layouts`, if they are among the first few. All later layouts share one module.
    pub(crate) fn compiled_in(&self, layouts: &[ScratchLayout]) -> Option<&[ScratchLayout]> {
        self.arrangements.iter().map(|kept| &kept.get_or_init(|| layouts.to_vec())[..]).find(|&kept| kept == layouts)
    }

    /// What a large launch is to be compiled for, beyond what any other is.
    pub(crate) fn hot(&self, launch: &Launch<'_>, is_recorded: bool) -> Option<&Hot> {
        self.heat.facts(launch, is_recorded)
    }

    /// How many items a thread should take at once: `usual`, or more if they load little, or fewer if they would load more
    /// than `most_bytes`.
    pub(crate) fn items_in_flight(&self, usual: usize, most_bytes: usize) -> usize {
        match self.loaded_bytes {
            _ if !self.is_light => 1,
            0 => usual,
            bytes => {
                let least = usual.min(1 << (most_bytes / bytes).max(1).ilog2());
                (tuning::BYTES_IN_FLIGHT / bytes.next_power_of_two()).clamp(least, tuning::MAX_UNROLLED)
            }
        }
    }
}

fn private_bytes(program: &Program, state_bytes: usize) -> usize {
    let mut folds = Vec::from_iter(&program.outer.fold);
    program.walk(&mut |statement| folds.extend(statement.fold()));
    let scans = || folds.iter().flat_map(|fold| &fold.scan);
    // A pattern keeps these in its own states.
    let states = folds.iter().flat_map(|fold| [&fold.item, &fold.left, &fold.right]);
    let states: HashSet<_> =
        states.chain(scans().flat_map(|scan| [&scan.exclusive, &scan.inclusive])).flatten().collect();
    let others = program.variables.iter().enumerate().filter(|&(number, _)| !states.contains(&Var(number)));
    let in_hand = if scans().next().is_some() { tuning::SCAN_STATES } else { tuning::REDUCTION_STATES };
    in_hand * state_bytes + others.filter_map(|(_, each)| Some(each.len? * each.ty.bytes())).sum::<usize>()
}

fn looped_axes(program: &Program, values: &LoopValues) -> Vec<(usize, usize, u8)> {
    let mut axes = Vec::new();
    ir::walk(&program.outer.body, &mut |statement| {
        let Statement::For { start, end, body, .. } = statement else { return };
        if start
            .integer()
            .zip(end.integer())
            .is_some_and(|(start, end)| end - start <= tuning::LONGEST_UNROLLED as i128)
        {
            return;
        }
        ir::walk(body, &mut |inner| {
            let Statement::Locate(locate) = inner else { return };
            for (axis, index) in locate.indices.iter().enumerate() {
                let formula = values.formula(index).unwrap_or_else(|| index.clone());
                let mentions = program.outer.indices.iter().rev().map(|&var| u8::from(formula.mentions(var)));
                axes.push((locate.view, axis, mentions.fold(0, |bits, bit| bits << 1 | bit)));
            }
        });
    });
    axes.sort_unstable();
    axes.dedup();
    axes
}

fn has_rows(statements: &[Statement]) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::Nested { level, parallel, .. } => {
            let mut has_inner = false;
            ir::walk(&parallel.body, &mut |inner| has_inner |= matches!(inner, Statement::Nested { .. }));
            *level == Level::Thread && has_inner
        }
        _ => statement.children().into_iter().all(|inner| has_rows(inner)),
    })
}

/// The size of the struct that holds a reducer's state, which is a whole number of 32-bit words.
pub fn state_bytes(program: &Program, fold: &Fold) -> usize {
    let (mut bytes, mut align) = (0usize, 4);
    for variable in fold.identity.iter().map(|var| &program.variables[var.0]) {
        let size = variable.ty.bytes();
        bytes = bytes.next_multiple_of(size) + size * variable.len.unwrap_or(1).max(1);
        align = align.max(size);
    }
    bytes.max(1).next_multiple_of(align)
}
