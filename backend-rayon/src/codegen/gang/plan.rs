//! Which loops run in lanes, and in how many.

use einkorn_core::backend::ir::lanes::{Known, Lanes, Shape};
use einkorn_core::backend::ir::{Level, Loop, Program, Scalar, Statement, Var, walk};

use super::survey::Survey;
use crate::codegen::loops::lanes_at;
use crate::codegen::{Emitter, Pattern, Specialization, Vectors};
use crate::tuning::{MOST_GANG_BYTES, MOST_GANG_OPERATIONS, MOST_VECTORS, SHORTEST_CHAIN, SPREAD_LANES};

/// The vectors of one kernel, which all have as many lanes.
#[derive(Clone, Copy)]
pub(in crate::codegen) struct Width {
    pub(in crate::codegen) lanes: usize,
    /// The type of a mask's lanes, which is as wide as the widest number in lanes.
    pub(in crate::codegen) mask: Scalar,
}

/// Fewer lanes than this would not fill the narrowest register of AVX.
const FEWEST_LANES: usize = 4;
/// A mask has a bit for each lane in a `u32`.
const MOST_LANES: usize = 32;

impl Width {
    /// The type of the lanes that hold a `ty`. A narrow integer is widened, since compilers handle short vectors badly.
    pub(in crate::codegen) fn lane_type(self, ty: Scalar) -> Scalar {
        use Scalar::*;
        match (ty, self.mask) {
            (Bool, mask) => mask,
            (I8 | U8, I8) | (I16 | U16, I8 | I16) | (I32 | U32 | I64 | U64 | F32 | F64, _) => ty,
            (I8, I16) => I16,
            (U8, I16) => U16,
            (I8 | I16, _) => I32,
            (U8 | U16, _) => U32,
        }
    }

    pub(in crate::codegen) fn of(
        program: &Program,
        specialization: &Specialization,
        known: Known<'_>,
        vectors: Vectors,
    ) -> Option<Self> {
        let last = |code: &Loop| code.indices.len().saturating_sub(1);
        let mut loops = vec![(&program.outer, None, if specialization.reversed { 0 } else { last(&program.outer) })];
        loops.extend((specialization.pattern == Pattern::Reduce { has_bands: true }).then_some((
            &program.outer,
            None,
            0,
        )));
        program.walk(&mut |statement| {
            if let Statement::Nested { level, parallel, .. } = statement {
                loops.push((parallel, Some(*level), last(parallel)));
            }
        });
        let (mut bits, mut most) = (8, None::<usize>);
        for (code, level, axis) in loops {
            let dealt = lanes_at(code, level, specialization.team);
            if let Some(lanes) = Lanes::of(program, code, axis, known).filter(|_| dealt.is_multiple_of(FEWEST_LANES)) {
                bits = bits.max(Survey::of(program, &lanes, code.parts()).bits as usize);
                most = most.into_iter().chain([1 << dealt.trailing_zeros()]).min();
            }
        }
        let lanes = most?.min(MOST_LANES).min(8 * vectors.bytes() / bits);
        let is_enough =
            |mask: &Scalar| mask.bits() as usize >= bits && lanes * mask.bytes() >= Vectors::Baseline.bytes();
        Some(Self {
            lanes,
            mask: [Scalar::I8, Scalar::I16, Scalar::I32].into_iter().find(is_enough).unwrap_or(Scalar::I64),
        })
    }
}

/// How one loop runs in lanes.
pub(in crate::codegen) struct Gang<'a> {
    pub(super) lanes: Lanes<'a>,
    /// The lanes in a vector.
    pub(super) width: usize,
    /// The vectors that run side by side, so that the processor has other work while one waits for a result.
    pub(super) vectors: usize,
    /// Whether any access is neither uniform nor dense.
    pub(super) is_irregular: bool,
    /// Whether its items are better taken in tiles than in rows, and their order cannot show.
    pub(in crate::codegen) prefers_tiles: bool,
    /// Whether running an item twice does no harm.
    pub(in crate::codegen) may_repeat: bool,
    /// Whether the lanes of the loop's fold can be joined to each other a vector at a time.
    pub(in crate::codegen) joins_lanes: bool,
}

impl<'a> Gang<'a> {
    pub(in crate::codegen) fn of(
        emitter: &Emitter<'a>,
        code: &'a Loop,
        level: Option<Level>,
        axis: usize,
    ) -> Option<Self> {
        let (program, specialization, width) = (emitter.program, emitter.specialization, emitter.width?.lanes);
        // The items that are dealt to one thread of a team run in order, and share its scratch.
        let dealt = lanes_at(code, level, specialization.team);
        let shares_scratch = level == Some(Level::Thread) && specialization.views.iter().any(|view| view.per_thread);
        let lanes =
            Lanes::of(program, code, axis, emitter.known).filter(|_| dealt.is_multiple_of(width) && !shares_scratch)?;
        let survey = Survey::of(program, &lanes, code.parts());

        let states = code.fold.iter().flat_map(|fold| [&fold.item, &fold.left, &fold.right]).flatten();
        let arrays = lanes.locals.iter().chain(states).filter(|&&var| program.variables[var.0].len.is_some());
        let lane_bytes: usize =
            arrays.filter(|&&var| lanes.variable(var) == Shape::Varying).map(|&var| bytes_in_lane(emitter, var)).sum();
        let longest = if specialization.is_spread && code.fold.is_some() { SPREAD_LANES.max(width) } else { dealt };
        let fits = |vectors: usize| {
            let len = width * vectors;
            lane_bytes * len <= MOST_GANG_BYTES && dealt.is_multiple_of(len) && len <= longest
        };
        let is_worth =
            |vectors: usize| vectors * survey.operations <= MOST_GANG_OPERATIONS && !specialization.has_short_rows;
        let wanted = if survey.is_irregular {
            1
        } else if survey.has_loop || (code.fold.is_some() && code.indices.len() == 1) {
            MOST_VECTORS
        } else if survey.operations >= SHORTEST_CHAIN {
            2
        } else {
            1
        };
        let vectors = [4, 2, 1]
            .into_iter()
            .find(|&vectors| vectors <= wanted && fits(vectors) && (vectors == 1 || is_worth(vectors)))?;

        let mut joins_lanes = code.fold.is_some();
        if let Some(fold) = &code.fold {
            walk(&fold.join, &mut |statement| {
                joins_lanes &= !matches!(statement, Statement::Fault { .. } | Statement::Locate(_))
            });
        }
        // A second store to a line that has been streamed would have to fetch it back.
        let may_repeat = !lanes.commits && code.fold.is_none() && !specialization.streams;
        let prefers_tiles = survey.reuses_rows && !survey.shows_order && emitter.plan.analysis.disjoint;
        Some(Self { prefers_tiles, is_irregular: survey.is_irregular, may_repeat, lanes, width, vectors, joins_lanes })
    }

    /// The items in a gang.
    pub(in crate::codegen) fn len(&self) -> usize {
        self.width * self.vectors
    }
}

/// The room that one lane of a varying variable takes, which for a narrow type is more than the variable's own.
pub(super) fn bytes_in_lane(emitter: &Emitter<'_>, var: Var) -> usize {
    let variable = &emitter.program.variables[var.0];
    variable.len.unwrap_or(1) * emitter.lane_type(variable.ty).bytes()
}
