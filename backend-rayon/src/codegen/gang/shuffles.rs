//! Strided accesses that whole vectors and shuffles do more quickly than one lane at a time.

use std::collections::HashSet;

use einkorn_core::backend::ir::c::{Dialect, Emit};
use einkorn_core::backend::ir::lanes::Shape;
use einkorn_core::backend::ir::{Block, Kind, Locate, Location, Scalar, Statement, StatementId, Var, walk};

use super::GangWriter;

/// The vector that has, in each lane, the lane of one of `sources` that `pick` gives as a source and a lane.
fn shuffled(ty: Scalar, width: usize, sources: &[String], pick: impl Fn(usize) -> (usize, usize)) -> String {
    let merge = |so_far: String, number: usize| {
        let lane = |lane| match pick(lane) {
            (source, from) if source == number => width + from,
            (0, from) if number == 1 => from,
            _ => lane,
        };
        let lanes: Vec<_> = (0..width).map(|each| lane(each).to_string()).collect();
        format!("SHUFFLE({ty}, {so_far}, {}, {})", sources[number], lanes.join(", "))
    };
    (1..sources.len()).fold(sources[0].clone(), merge)
}

impl GangWriter<'_, '_> {
    /// Whether shuffles suit lanes of `ty` that are `gap` scalars apart. Without AVX-512, few bytes shuffle cheaply.
    fn can_shuffle(&self, ty: Scalar, gap: usize) -> bool {
        self.width >= 8 && (2..=self.width / 2).contains(&gap) && self.out.mask().bits() >= 32 && ty != Scalar::Bool
    }

    /// Loads all that lies between the first lane's scalar and the last's, and picks the lanes out.
    pub(super) fn load_by_shuffles(&self, ty: Scalar, location: &Location, first: &str, step: i64) -> Option<String> {
        let (size, width) = (ty.bytes(), self.width);
        let gap = usize::try_from(step).ok().filter(|step| step.is_multiple_of(size))? / size;
        // The fields of neighbouring elements share their loads.
        let is_packed = self.lanes.variable(location.element) == Shape::Linear(1);
        let field = location
            .byte
            .integer()
            .filter(|byte| is_packed && (*byte as usize).is_multiple_of(size))
            .map(|byte| byte as usize / size);
        let (before, last_start) =
            field.map_or((0, (width - 1) * (gap.max(1) - 1)), |field| (field, (gap - 1) * width));
        let start = |vector: usize| (vector * width).min(last_start);
        self.can_shuffle(ty, gap).then(|| {
            let loads: Vec<_> =
                (0..gap).map(|vector| format!("load_v{ty}(({ty}*)({first}) - {before} + {})", start(vector))).collect();
            shuffled(ty, width, &loads, |lane| {
                let place = before + lane * gap;
                (place / width, place - start(place / width))
            })
        })
    }

    /// If `statements` start by storing each scalar of an element in order, writes those stores and gives their number.
    pub(super) fn store_elements(&mut self, statements: &[(StatementId, &Statement)]) -> Option<usize> {
        let (_, Statement::Store { location: Location { view, element, .. }, value }) = statements[0] else {
            return None;
        };
        let (ty, size, width) = (value.ty, self.out.program.views[*view].element_bytes, self.width);
        let count = size / ty.bytes();
        let is_packed =
            self.is_full && self.lanes.variable(*element) == Shape::Linear(1) && size.is_multiple_of(ty.bytes());
        let field = |(number, &(id, statement)): (usize, &(StatementId, &'_ Statement))| match statement {
            Statement::Store { location, value } if location.element == *element && value.ty == ty => {
                let is_plain = self.lanes.at(id).assumptions(value, width).is_empty();
                (is_plain && location.byte.integer() == Some((number * ty.bytes()) as i128))
                    .then(|| self.vector(self.lanes.at(id), value))
            }
            _ => None,
        };
        let stores = statements.get(..count).filter(|_| is_packed && self.can_shuffle(ty, count))?;
        let fields: Vec<_> = stores.iter().enumerate().map(field).collect::<Option<_>>()?;
        let names: Vec<_> = (0..count).map(|number| format!("field{number}v@")).collect();
        let first =
            format!("({ty}*)({} + ({} + @ * W) * {size})", self.out.view_data(*view), self.out.writer.name(*element));
        self.braced("", |this| {
            names.iter().zip(&fields).for_each(|(name, value)| this.each(&format!("const v{ty} {name} = {value};")));
            for vector in 0..count {
                let value = shuffled(ty, width, &names, |lane| {
                    ((vector * width + lane) % count, (vector * width + lane) / count)
                });
                let store = this.whole_store(*view);
                this.each(&format!("{store}_v{ty}({first} + {vector} * W, {value});"));
            }
        });
        Some(count)
    }

    /// The loads with which each lane walks along a row of its own, as `index` counts up. Each runs at every turn, and
    /// needs no check, so it can be made a few turns early.
    pub(super) fn row_loads<'b>(&self, index: Var, body: &'b Block) -> Vec<(StatementId, Scalar, &'b Locate)> {
        let mut inner = HashSet::from([index]);
        walk(body, &mut |statement| inner.extend(statement.targets()));
        let walks_row = |locate: &Locate| {
            let strides = &self.out.known.strides[locate.view];
            let mut moving = locate.indices.iter().zip(strides).filter(|(each, _)| {
                let mut moves = each.size > 1;
                each.each_variable(&mut |var| moves |= inner.contains(&var));
                moves
            });
            let is_unit = moving.next().is_some_and(|(each, stride)| {
                matches!(*each.kind, Kind::Variable(var) if var == index) && *stride == Some(1)
            });
            let is_strided = matches!(self.lanes.variable(locate.offset), Shape::Strided | Shape::Linear(2..));
            is_unit
                && moving.next().is_none()
                && is_strided
                && !self.lanes.is_checked(locate)
                && !self.out.program.views[locate.view].written
        };
        let straight = || {
            body.with_ids().take_while(|(_, each)| {
                matches!(each, Statement::Assign { .. } | Statement::Locate(_) | Statement::Load { .. })
            })
        };
        let locate_of = |element| {
            straight().find_map(|(_, each)| {
                if let Statement::Locate(locate) = each { (locate.offset == element).then_some(locate) } else { None }
            })
        };
        let row_load = |(id, statement): (StatementId, &Statement)| {
            let Statement::Load { var, location } = statement else { return None };
            let view = &self.out.program.views[location.view];
            let is_whole = self.ty(*var).is_float() && self.ty(*var).bytes() == view.element_bytes && !view.is_split;
            Some((id, self.ty(*var), locate_of(location.element).filter(|locate| is_whole && walks_row(locate))?))
        };
        straight().filter_map(row_load).collect()
    }

    /// Loads the next `turns` elements of each lane's row into `columns`, which gets a vector for each turn.
    pub(super) fn load_columns(&mut self, id: StatementId, ty: Scalar, locate: &Locate, [columns, turns]: [&str; 2]) {
        let (shapes, data, size) = (self.lanes.at(id), self.out.view_data(locate.view), ty.bytes());
        let (first, step) = (
            self.first_offset(locate, |index| self.out.expr(index)),
            self.weighted(locate, |index| self.step(shapes, index)),
        );
        let offsets = self.masked(&format!("steps_vu64({first} + n, {step}, @ * W)"));
        self.each(&format!("v{ty} {columns}[W];"));
        self.each(&format!(
            "if ({turns} == W && {}) columns_v{ty}({columns}, {data} + ({first} + @ * W * {step}) * {size}, {step} * {size}); \
             else for (u64 n = 0; n < {turns}; ++n) {columns}[n] = gather_v{ty}({data}, {offsets}, {size});",
            if self.is_full { "true" } else { "ALL(mask@)" },
        ));
    }
}
