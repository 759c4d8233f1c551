//! What a launch needs to know of its program, worked out once.

use einkorn_core::backend::Plan;
use einkorn_core::backend::ir::{Loop, Program, Statement};

use super::loops::state_bytes;
use super::unrolling::{is_light, stages};
use crate::tuning;

pub(crate) struct Profile {
    pub(crate) is_light: bool,
    /// It has a loop whose length is not a constant.
    pub(crate) loops: bool,
    /// The size of a state of the outer loop's reducer, or zero.
    pub(crate) state_bytes: usize,
    /// The room that a team's threads need to exchange one value.
    pub(crate) exchanged_bytes: usize,
    /// What an item of the outer loop loads in its first stage, or zero if it has no stages.
    loaded_bytes: usize,
}

impl Profile {
    pub(crate) fn of(plan: &Plan) -> &Self {
        let notes = plan.device_notes.get_or_init(|| Box::new(Self::new(&plan.program)));
        notes.downcast_ref().expect("only this backend takes these notes")
    }

    fn new(program: &Program) -> Self {
        let mut exchanged_bytes: usize = 8;
        let mut loops: bool = false;
        program.walk(&mut |statement| {
            loops |= match statement {
                Statement::For(..) | Statement::Nested(..) => {
                    statement.exprs().iter().any(|bound| bound.integer().is_none())
                }
                other => matches!(other, Statement::Loop(_)),
            };
            if let Statement::Nested(_, _, Loop { fold: Some(fold), .. }) = statement {
                exchanged_bytes = exchanged_bytes.max(state_bytes(program, fold).next_multiple_of(8));
            }
        });
        let first_stage: usize = stages(program, &program.outer).first().copied().unwrap_or(0);
        let loaded = program.outer.body[..first_stage].iter().map(|statement| match statement {
            Statement::Load(var, _) => program.variables[var.0].ty.bytes(),
            _ => 0,
        });
        Self {
            is_light: is_light(program, &program.outer),
            state_bytes: program.outer.fold.as_ref().map_or(0, |fold| state_bytes(program, fold)),
            loops,
            exchanged_bytes,
            loaded_bytes: loaded.sum(),
        }
    }

    /// How many items a thread should take at once: `least`, or more if they load little.
    pub(crate) fn items_in_flight(&self, least: usize) -> usize {
        match self.loaded_bytes {
            _ if !self.is_light => 1,
            0 => least,
            bytes => (tuning::BYTES_IN_FLIGHT / bytes.next_power_of_two()).clamp(least, tuning::MOST_UNROLLED),
        }
    }
}
