//! How a kernel reads the numbers in its parameter, and finds the elements of views.

use einkorn_ir::c::{Input, identifier};
use einkorn_ir::{Analysis, BinaryOp, Kind, Locate, LoopValues, Program, Query, Scalar};

use super::{KernelInfo, Placement, Specialization, Supplied};

/// Writes expressions that are both C and C++. They need the type `Index`, which holds every index and offset.
#[derive(Clone, Copy)]
pub struct Addressing<'a> {
    /// The kernel.
    pub program: &'a Program,
    /// The facts about it.
    pub info: &'a KernelInfo,
    /// The choices to compile in.
    pub specialization: &'a Specialization,
    /// What comes before the name of a field of the parameter.
    pub parameter: &'static str,
    /// What makes an integer literal a `u64`.
    pub suffix: &'static str,
    /// The rank of the team in its league.
    pub league_rank: &'static str,
    /// The rank of the thread in its team.
    pub thread: &'static str,
}

/// The name of a view's field in the parameter.
pub fn view_name(program: &Program, view: usize) -> String {
    format!("{}_{view}", identifier(program.views[view].name, "view").to_ascii_lowercase())
}

impl Addressing<'_> {
    fn literal(&self, value: impl std::fmt::Display) -> String {
        format!("{value}{}", self.suffix)
    }

    /// A number that the launch supplies, if it is compiled in.
    fn constant(&self, number: Supplied) -> Option<String> {
        Some(self.literal(self.specialization.constant(number)?))
    }

    fn field(&self, view: usize) -> String {
        format!("{}{}", self.parameter, view_name(self.program, view))
    }

    /// As `Dialect::input`.
    pub fn input(&self, input: Input) -> String {
        let Self { specialization, parameter, .. } = self;
        match input {
            Input::Argument { index, constant } => (constant.and_then(|at| self.constant(Supplied::Word(at))))
                .unwrap_or_else(|| format!("{parameter}words[{index}]")),
            Input::Extent { view, axis } => match specialization.scratch_layout(view) {
                Some(layout) => self.literal(layout.shape[axis]),
                None => (self.constant(Supplied::Extent(view, axis)))
                    .unwrap_or_else(|| format!("(u64)(Index){}.shape[{axis}]", self.field(view))),
            },
            Input::PerThread(view) => specialization.views[view].per_thread.to_string(),
            Input::Query(Query::LeagueRank) => self.league_rank.to_owned(),
            Input::Query(Query::LeagueSize) => format!("(u64)(Index){parameter}work.size"),
            Input::Query(Query::TeamSize) => self.literal(specialization.team.team_size),
            Input::Query(Query::VectorLength) => self.literal(specialization.team.vector_length),
            Input::Query(Query::OnDevice) => "true".to_owned(),
        }
    }

    /// The first byte of a scratch in its team's memory.
    pub fn scratch_offset(&self, view: usize) -> String {
        (self.specialization.scratch_layout(view))
            .map_or_else(|| format!("(u64){}.data", self.field(view)), |layout| self.literal(layout.offset))
    }

    /// How many numbers of type `ty` an element of a view has.
    pub fn numbers_in_element(&self, view: usize, ty: Scalar) -> usize {
        self.program.views[view].element_bytes / ty.bytes()
    }

    /// How many numbers of type `ty` a team has in a scratch.
    pub fn numbers_in_scratch(&self, view: usize, ty: Scalar) -> String {
        let copies = if self.specialization.views[view].per_thread { self.specialization.team.team_size } else { 1 };
        let extents = (0..self.program.views[view].rank).map(|axis| self.input(Input::Extent { view, axis }));
        let each = self.literal(copies * self.numbers_in_element(view, ty));
        extents.fold(each, |count, extent| format!("{count} * {extent}"))
    }

    /// The name and the type of each view, other than scratch, whose adds are exact.
    pub fn summed_views(&self, analysis: &Analysis) -> Vec<(String, Scalar)> {
        let views = self.specialization.sums(analysis).into_iter().filter(|(_, sum)| sum.depth == 0);
        views.map(|(view, sum)| (view_name(self.program, view), sum.ty)).collect()
    }

    /// As `Dialect::offset`. The strided part is summed as an `Index`. The unit axis is added in 64 bits, so that a part
    /// of it may move into the address, unless it [has no step](Self::has_no_step).
    pub fn offset(&self, view: usize, indices: &[String], has_no_step: bool) -> String {
        let own = self.specialization.views[view];
        let unit = own.unit_axis.map(usize::from);
        let strided = indices.iter().enumerate().filter(|&(axis, _)| unit != Some(axis));
        let layout = self.specialization.scratch_layout(view);
        let terms = strided.map(|(axis, index)| match (layout, self.constant(Supplied::Stride(view, axis))) {
            (Some(layout), _) => format!("{index} * {}", self.literal(layout.stride(axis))),
            (None, Some(stride)) => format!("{index} * {stride}"),
            (None, None) => format!("(Index)({index}) * (Index){}.stride[{axis}]", self.field(view)),
        });
        let narrowly =
            |axis: usize| if has_no_step { format!("(Index)({})", indices[axis]) } else { indices[axis].clone() };
        let terms = terms.chain(unit.map(narrowly));
        let offset = terms.reduce(|sum, term| format!("{sum} + {term}")).unwrap_or_else(|| "0".to_owned());
        if own.per_thread && own.placement != Placement::Local {
            // The threads' copies are interleaved, so that they fall in different banks.
            return format!("(u64)({offset}) * {} + {}", self.specialization.team.team_size, self.thread);
        }
        offset
    }

    /// Whether nothing is gained from adding the index of an element's unit axis in 64 bits: the index is no sum, or
    /// stays the same while a long loop walks along another axis. `turn` has the values of any such loop.
    pub fn has_no_step(&self, locate: &Locate, turn: Option<&LoopValues>) -> bool {
        let unit = self.specialization.views[locate.view].unit_axis.filter(|_| locate.indices.len() > 1);
        let Some(index) = unit.map(|axis| &locate.indices[usize::from(axis)]) else { return false };
        let mut root = self.info.values.definition(index);
        while let Kind::Cast(operand) = &*root.kind {
            root = self.info.values.definition(operand);
        }
        let is_fixed =
            |turn: &LoopValues| turn.is_invariant(index) && !locate.indices.iter().all(|at| turn.is_invariant(at));
        let is_opaque = matches!(
            *root.kind,
            Kind::Binary { op: BinaryOp::Min | BinaryOp::Max | BinaryOp::Rem, .. } | Kind::Select { .. }
        );
        !self.program.views[locate.view].scratch
            && index.integer().is_none()
            && (is_opaque || turn.is_some_and(is_fixed))
    }
}
