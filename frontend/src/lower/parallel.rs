//! The parallel patterns: the launch itself, and the loops nested in a team.

use einkorn_ir::{BinaryOp, Block, Cause, Expr, Fold, Level, Loop, Program, Scalar, Scan, Statement, Var, walk};

use super::value::{Home, Val};
use super::{Argument, Flow, Lowering, ParallelPattern, refuse};
use crate::syntax::Mutability::{Immutable, Mutable};
use crate::{Callee, Estimating, Folding, Site, Type, faults};

/// A GPU block holds a dozen of a scan's states in shared memory.
const LARGEST_SCANNED_BYTES: usize = 8 << 10;

/// Where in a team the code being lowered runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    pub(super) is_team: bool,
    pub(super) in_thread_item: bool,
    in_vector_item: bool,
    /// A reducer's methods run as often as its order needs, so they must have no effects.
    pub(super) in_reducer: bool,
    /// Variables below this number are declared outside the innermost parallel loop.
    pub(super) shared_below: usize,
}

/// A reducer's methods, and the reducer.
type Reduction<'a> = (&'a Folding, &'a Val);
/// The start and the end of an index.
type Span = (Expr, Expr);
/// A nested loop's closure, and for a scan its second.
type Bodies<'a> = (&'a Val, Option<&'a Val>);

/// The points of a nested loop.
struct Points {
    bounds: Vec<Span>,
    /// The rank, if they are arrays.
    rank: Option<usize>,
    /// For a stepped policy, the base and the step of each index.
    steps: Vec<(Expr, Expr)>,
}

impl Points {
    /// What the loop's body is given for these numbers within the bounds.
    fn index(&self, numbers: impl Iterator<Item = Expr>) -> Val {
        let scaled = numbers.enumerate().map(|(axis, number)| match self.steps.get(axis).cloned() {
            Some((base, step)) => base.binary(BinaryOp::Add, number.binary(BinaryOp::Mul, step)),
            None => number,
        });
        let mut indices: Vec<Val> = scaled.map(Val::Scalar).collect();
        if self.rank.is_some() { Val::List(indices) } else { indices.remove(0) }
    }
}

impl Lowering {
    pub(super) fn launch(&mut self, captures: &Type, argument: Argument, pattern: ParallelPattern) -> Flow<Program> {
        let parts = self.in_words(captures, Home::Arguments, &mut 0)?.parts()?;
        self.tracing.argument = Some(argument);
        self.nesting.is_team = matches!(argument, Argument::Team);
        let (indices, point) = match argument {
            Argument::Index(ty) => self.indices(ty, None),
            Argument::Indices(ty, rank) => self.indices(ty, Some(rank)),
            Argument::Team => (Vec::new(), Val::Team.reference()),
        };
        let reduction = match &pattern {
            ParallelPattern::For => None,
            ParallelPattern::Reduce(folding) | ParallelPattern::Scan { folding, .. } => Some((folding, &parts[1])),
        };
        let (mut outer, total) =
            self.parallel_loop(indices, reduction, self.nesting, |this| this.iteration(&point, &parts[0], &point))?;
        let scanned = reduction.filter(|_| matches!(pattern, ParallelPattern::Scan { .. }));
        if let Some(reduction) = scanned {
            self.second_kernel(&mut outer, reduction, &total, self.nesting, |this, prefix| {
                this.iteration(&point, &parts[2], &Val::tuple([point.clone(), prefix]))
            })?;
        }
        let mut result: Option<Var> = None;
        self.nesting = Nesting::default();
        let (epilogue, _) = self.apart(|this| {
            let Some(reduction) = reduction else { return Ok(()) };
            let output = this.reduce_step(reduction.0.finish, reduction, &[total])?;
            if scanned.is_none() && matches!(parts[2], Val::Kernel(..)) {
                return this.call_kernel(&parts[2], &output).map(drop);
            }
            let (words, place) = this.words_for(&(reduction.0.output)())?;
            result = Some(words);
            this.write(&place, &output)
        })?;
        self.tracing.finish();
        let is_team = matches!(argument, Argument::Team);
        Ok(Program { is_team, epilogue, result, ..std::mem::take(&mut self.builder).finish(outer) })
    }

    /// The variables of a loop's indices, and the value that its body is given.
    fn indices(&mut self, ty: Scalar, rank: Option<usize>) -> (Vec<Var>, Val) {
        let indices: Vec<Var> = (0..rank.unwrap_or(1)).map(|_| self.variable("", ty, None, Immutable)).collect();
        let mut values: Vec<Val> = indices.iter().map(|&index| Val::Scalar(self.value_of(index))).collect();
        (indices, if rank.is_some() { Val::List(values) } else { values.remove(0) })
    }

    pub(super) fn check_effects_allowed(&self) -> Flow<()> {
        if self.nesting.in_reducer {
            return refuse("the operator of its reducer writes or prints, and may run any number of times");
        }
        Ok(())
    }

    fn reduce_step(&mut self, method: Callee, (_, reducer): Reduction<'_>, arguments: &[Val]) -> Flow<Val> {
        let outer = std::mem::replace(&mut self.nesting.in_reducer, true);
        let arguments = [&[reducer.clone().reference()], arguments].concat();
        // An exact sum's estimate may overflow where the sum does not.
        let result = self.unchecked(|this| this.call(method(), arguments, Site::NOWHERE));
        self.nesting.in_reducer = outer;
        result
    }

    /// Lowers `lower` as the inside of a parallel loop.
    fn within<T>(&mut self, nesting: Nesting, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Block, Option<T>)> {
        let outer =
            std::mem::replace(&mut self.nesting, Nesting { shared_below: self.builder.variables.len(), ..nesting });
        let lowered = self.apart(lower);
        self.nesting = outer;
        lowered
    }

    /// The loop, and the state that it leaves if it reduces. The identity is emitted here.
    fn parallel_loop(
        &mut self,
        indices: Vec<Var>,
        reduction: Option<Reduction<'_>>,
        nesting: Nesting,
        body: impl FnOnce(&mut Self) -> Flow<Val>,
    ) -> Flow<(Loop, Val)> {
        let Some(reduction) = reduction else {
            return Ok((Loop { indices, body: self.within(nesting, body)?.0, fold: None }, Val::UNIT));
        };
        let identity = self.reduce_step(reduction.0.identity, reduction, &[])?;
        let identity = self.own(&identity, "identity", Immutable)?;
        let (mut item, mut left, mut right) = (Val::UNIT, Val::UNIT, Val::UNIT);
        let (body, _) = self.within(nesting, |this| {
            item = this.allocate(&identity, "item", Mutable)?;
            let contribution = body(this)?;
            let state = this.reduce_step(reduction.0.lift, reduction, &[contribution])?;
            this.write(&item, &state)
        })?;
        let (join, _) = self.within(nesting, |this| {
            (left, right) = (this.allocate(&identity, "left", Mutable)?, this.allocate(&identity, "right", Immutable)?);
            this.join_into(reduction, &left, &right)
        })?;
        let total = self.allocate(&identity, "total", Immutable)?;
        let fold = Fold {
            identity: identity.variables()?,
            item: item.variables()?,
            left: left.variables()?,
            right: right.variables()?,
            join,
            total: total.variables()?,
            scan: None,
        };
        Ok((Loop { indices, body, fold: Some(fold) }, total))
    }

    /// Makes a scan of `parallel`, a reduction whose states are like `state`.
    fn second_kernel(
        &mut self,
        parallel: &mut Loop,
        reduction: Reduction<'_>,
        state: &Val,
        nesting: Nesting,
        emit: impl FnOnce(&mut Self, Val) -> Flow<Val>,
    ) -> Flow<()> {
        let mut writes = false;
        walk(&parallel.body, &mut |statement| {
            writes |= matches!(statement, Statement::Store { .. } | Statement::Atomic { .. });
        });
        if writes {
            return refuse("a scan's first kernel may run more than once, so it cannot write; write in the second");
        }
        let (exclusive, inclusive) = (self.allocate(state, "", Immutable)?, self.allocate(state, "", Immutable)?);
        let (exclusives, inclusives) = (exclusive.variables()?, inclusive.variables()?);
        let bytes =
            |var: &Var| self.builder.variables[var.0].ty.bytes() * self.builder.variables[var.0].len.unwrap_or(1);
        if inclusives.iter().map(bytes).sum::<usize>() > LARGEST_SCANNED_BYTES {
            return refuse(format!("a scan's values can take at most {LARGEST_SCANNED_BYTES} bytes each"));
        }
        let (body, _) = self.within(nesting, |this| {
            let states = [this.read(&exclusive)?, this.read(&inclusive)?];
            let prefix = this.prefix(reduction, states)?;
            emit(this, prefix)
        })?;
        if let Some(fold) = &mut parallel.fold {
            fold.scan =
                Some(Scan { exclusive: exclusives, inclusive: inclusives, is_exact: reduction.0.is_exact, body });
        }
        Ok(())
    }

    /// A `Prefix`, from the states before and after an item.
    fn prefix(&mut self, reduction: Reduction<'_>, [before, after]: [Val; 2]) -> Flow<Val> {
        let exclusive = self.reduce_step(reduction.0.finish, reduction, &[before])?;
        let inclusive = self.reduce_step(reduction.0.finish, reduction, &[after])?;
        Ok(Val::Record(vec![("exclusive", exclusive), ("inclusive", inclusive)]))
    }

    fn join_into(&mut self, reduction: Reduction<'_>, left: &Val, right: &Val) -> Flow<()> {
        let operands = [self.read(left)?, self.read(right)?];
        let joined = self.reduce_step(reduction.0.join, reduction, &operands)?;
        self.write(left, &joined)
    }

    /// For each index, the numbers in two fields of a nested policy.
    fn paired(&mut self, policy: &Val, [first, second]: [&'static str; 2]) -> Flow<Vec<(Expr, Expr)>> {
        let (firsts, seconds) = (self.read(&policy.field(first)?)?, self.read(&policy.field(second)?)?);
        let each = |numbers: Val| if numbers.len().is_ok() { numbers.parts() } else { Ok(vec![numbers]) };
        let mut pairs = Vec::new();
        for (a, b) in each(firsts)?.iter().zip(&each(seconds)?) {
            let (a, b) = (self.number(a)?, self.number(b)?);
            pairs.push((self.share(first, a), self.share(second, b)));
        }
        Ok(pairs)
    }

    fn points(&mut self, policy: &Val, site: Site) -> Flow<Points> {
        let policy = policy.field("bounds")?;
        let (range, steps) = match policy.field("numbers") {
            Ok(numbers) => (numbers, self.paired(&policy, ["base", "step"])?),
            Err(_) => (policy, Vec::new()),
        };
        let (bounds, rank) = (self.paired(&range, ["start", "end"])?, range.field("start")?.len().ok());
        let (mut count, mut overflows) = (Expr::index(1), Expr::truth(false));
        let mut any = Expr::truth(true);
        for (start, end) in bounds.iter().filter(|_| bounds.len() > 1).cloned() {
            let extent =
                self.share("", end.clone().cast(Scalar::U64).binary(BinaryOp::Sub, start.clone().cast(Scalar::U64)));
            any = any.binary(BinaryOp::And, start.binary(BinaryOp::Lt, end));
            overflows = overflows.binary(BinaryOp::Or, count.clone().binary(BinaryOp::MulOverflows, extent.clone()));
            count = self.share("", count.binary(BinaryOp::Mul, extent));
        }
        self.fault_if(any.binary(BinaryOp::And, overflows), site, Cause::Fixed(faults::TOO_MANY_ITEMS), Vec::new())?;
        Ok(Points { bounds, rank, steps })
    }

    pub(super) fn nested(
        &mut self,
        level: Level,
        policy: &Val,
        bodies: Bodies<'_>,
        reduction: Option<Reduction<'_>>,
        site: Site,
    ) -> Flow<Val> {
        let points = self.points(policy, site)?;
        let run =
            |this: &mut Self, reduction: Option<Reduction<'_>>| this.nested_loop(level, &points, bodies, reduction);
        let Some(reduction) = reduction else { return run(self, None).map(|_| Val::UNIT) };
        let result = |this: &mut Self| {
            let total = run(this, Some(reduction))?;
            this.reduce_step(reduction.0.finish, reduction, &[total])
        };
        let Some(estimating) = reduction.0.estimating.filter(|_| bodies.1.is_none()) else { return result(self) };

        // A loop that has no effects is estimated first, and runs again only if that leaves its result in doubt.
        let Estimating { estimator, folding, is_settled } = estimating();
        let estimator = self.reduce_step(estimator, reduction, &[])?;
        let quick = (&folding, &estimator);
        let (attempt, estimate) = self.apart(|this| run(this, Some(quick)))?;
        let Some(estimate) = estimate.filter(|_| !may_have_effects(&attempt)) else { return result(self) };
        self.builder.append(attempt);
        let is_settled = self.reduce_step(is_settled, quick, std::slice::from_ref(&estimate))?;
        let is_settled = self.number(&is_settled)?;
        self.branch(is_settled, &mut |this, is_settled| match is_settled {
            true => this.reduce_step(folding.finish, quick, std::slice::from_ref(&estimate)),
            false => result(this),
        })
    }

    /// The state that the loop leaves, if it reduces.
    fn nested_loop(
        &mut self,
        level: Level,
        points: &Points,
        (body, emit): Bodies<'_>,
        reduction: Option<Reduction<'_>>,
    ) -> Flow<Val> {
        let in_use = self.nesting.in_vector_item || (self.nesting.in_thread_item && level != Level::Vector);
        if in_use {
            self.serial(points, (body, emit), reduction)
        } else {
            let bounds = &points.bounds;
            let (indices, _) = self.indices(bounds.first().map_or(Scalar::U64, |bound| bound.0.ty), points.rank);
            let point = points.index(indices.iter().map(|&index| self.value_of(index)));
            let mut nesting = self.nesting;
            nesting.in_thread_item |= level == Level::Thread;
            nesting.in_vector_item |= level != Level::Thread;
            let item = |this: &mut Self| this.invoke(body, std::slice::from_ref(&point));
            let (mut nested, total) = self.parallel_loop(indices, reduction, nesting, item)?;
            if let (Some(reduction), Some(emit)) = (reduction, emit) {
                self.second_kernel(&mut nested, reduction, &total, nesting, |this, prefix| {
                    this.invoke(emit, &[point, prefix])
                })?;
            }
            let bounds = bounds.iter().cloned().map(|(start, end)| start..end).collect();
            self.emit(Statement::Nested { level, bounds, parallel: Box::new(nested) });
            Ok(total)
        }
    }

    /// A nested loop whose level is in use.
    fn serial(&mut self, points: &Points, (body, emit): Bodies<'_>, reduction: Option<Reduction<'_>>) -> Flow<Val> {
        let identity =
            reduction.map_or(Ok(Val::UNIT), |reduction| self.reduce_step(reduction.0.identity, reduction, &[]))?;
        let total = self.own(&identity, "total", Mutable)?;
        self.each_point(&points.bounds, Vec::new(), &mut |this, point| {
            let point = points.index(point.into_iter());
            let (statements, contribution) =
                this.within(this.nesting, |this| this.invoke(body, std::slice::from_ref(&point)))?;
            this.builder.append(statements);
            let (Some(reduction), Some(contribution)) = (reduction, contribution) else { return Ok(()) };
            let state = this.reduce_step(reduction.0.lift, reduction, &[contribution])?;
            if let Some(emit) = emit {
                let (before, item) = (this.read(&total)?, this.read(&state)?);
                let after = this.reduce_step(reduction.0.join, reduction, &[before.clone(), item])?;
                let prefix = this.prefix(reduction, [before, after])?;
                let (statements, _) = this.within(this.nesting, |this| this.invoke(emit, &[point, prefix]))?;
                this.builder.append(statements);
            }
            this.join_into(reduction, &total, &state)
        })?;
        self.read(&total)
    }

    fn each_point(
        &mut self,
        bounds: &[(Expr, Expr)],
        mut point: Vec<Expr>,
        body: &mut dyn FnMut(&mut Self, Vec<Expr>) -> Flow<()>,
    ) -> Flow<()> {
        let [(start, end), inner @ ..] = bounds else { return body(self, point) };
        self.count_up(start.clone(), end.clone(), "", |this, index| {
            point.push(index);
            this.each_point(inner, point, body)
        })
    }
}

fn may_have_effects(block: &Block) -> bool {
    let mut may = false;
    walk(block, &mut |statement| {
        use Statement::{Atomic, Call, Print, Store};
        may |= matches!(statement, Store { .. } | Atomic { .. } | Print { .. } | Call { .. });
    });
    may
}
