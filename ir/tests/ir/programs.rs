//! Programs that several tests use, and a host to run them in. Every view has one axis, of `u64`s.

use std::convert::Infallible;

use einkorn_ir::BinaryOp::{Add, Gt, Lt, Mul, Rem};
use einkorn_ir::interpret::{self, Access, Host, Stop};
use einkorn_ir::*;

/// Adds a view, which is written if it is called `out`.
pub fn view(builder: &mut Builder, name: &'static str) -> usize {
    builder.view(ViewParameter { written: name == "out", ..ViewParameter::new(name, 1, 8) })
}

pub fn load(builder: &mut Builder, view: usize, index: Expr) -> Expr {
    let location = builder.locate(view, vec![index]);
    builder.load(Scalar::U64, location)
}

pub fn store(builder: &mut Builder, view: usize, index: Expr, value: Expr) {
    let location = builder.locate(view, vec![index]);
    builder.emit(Statement::Store { location, value });
}

pub fn assign(builder: &mut Builder, var: Var, value: Expr) {
    builder.emit(Statement::Assign { var, index: None, value });
}

pub fn when(builder: &mut Builder, condition: Expr, then: impl FnOnce(&mut Builder)) {
    let then = builder.block(then);
    builder.emit(Statement::If { condition, then, otherwise: Block::default() });
}

pub fn count(builder: &mut Builder, start: Expr, end: Expr, body: impl FnOnce(&mut Builder, Expr)) {
    let index = builder.scalar("k", start.ty);
    let body = builder.block(|builder| body(builder, builder.value_of(index)));
    builder.emit(Statement::For { index, start, end, body });
}

pub fn mutable(builder: &mut Builder, name: &'static str, len: Option<usize>) -> Var {
    builder.variable(Variable { name, location: "", ty: Scalar::U64, len, mutable: true })
}

pub fn argument(word: usize) -> Expr {
    Expr::new(Scalar::U64, Kind::Argument(Expr::index(word)))
}

/// Adds a function from a `u64` to a `u64`. `body` is given the parameter's value and the result's variable.
pub fn function(builder: &mut Builder, name: &'static str, body: impl FnOnce(&mut Builder, Expr, Var)) -> FunctionId {
    let (parameter, result) = (builder.scalar("n", Scalar::U64), builder.scalar("result", Scalar::U64));
    let body = builder.block(|builder| body(builder, builder.value_of(parameter), result));
    builder.function(Function { name, parameters: vec![parameter], results: vec![result], body })
}

pub fn call(builder: &mut Builder, function: FunctionId, argument: Expr) -> Expr {
    builder.call(function, vec![argument]).remove(0)
}

/// A loop over a range, which may be malformed.
pub fn unverified(mut builder: Builder, body: impl FnOnce(&mut Builder, Expr)) -> Program {
    let index = builder.scalar("i", Scalar::U64);
    let body = builder.block(|builder| body(builder, builder.value_of(index)));
    builder.finish(Loop { indices: vec![index], body, fold: None })
}

pub fn range(builder: Builder, body: impl FnOnce(&mut Builder, Expr)) -> Program {
    let program = unverified(builder, body);
    verify(&program).unwrap();
    program
}

/// `out[i] = at(i) + at(0)`, where `at(n)` is `clamp(x[n])`, and `clamp` faults above 1000.
pub fn with_calls() -> Program {
    let mut builder = Builder::default();
    builder.location = "main.rs:7";
    let (x, out) = (view(&mut builder, "x"), view(&mut builder, "out"));
    let report = builder.report(Report::new("main.rs:3", Cause::Fixed("too large"), 0));
    let clamp = function(&mut builder, "clamp", |builder, n, result| {
        let fault = Statement::Fault { report, operands: Operands::Listed(Vec::new()) };
        when(builder, n.clone().with(Gt, 1000), |builder| builder.emit(fault));
        assign(builder, result, n.with(BinaryOp::Min, 100));
    });
    let at = function(&mut builder, "at", |builder, n, result| {
        let label = builder.label();
        let body = builder.block(|builder| {
            let element = load(builder, x, n);
            let clamped = call(builder, clamp, element);
            assign(builder, result, clamped);
            builder.emit(Statement::Break(label));
        });
        builder.emit(Statement::Block { label, body });
    });
    range(builder, |builder, i| {
        let sum = call(builder, at, i.clone()).binary(Add, call(builder, at, Expr::index(0)));
        store(builder, out, i, sum);
    })
}

/// A program with loops, an array, a table, floats, narrow integers, an atomic and a message.
pub fn assorted() -> Program {
    let mut builder = Builder::default();
    builder.location = "main.rs:1";
    let (x, out) = (view(&mut builder, "x"), view(&mut builder, "out"));
    let table = builder.table(&[2, 3, 5]);
    let format = Renderer { render: |words| format!("{words:?}"), runs_user_code: false };
    let message = builder.message(Message { format, to_stderr: false, words: 1 });
    let scale = builder.evaluate("scale", argument(0).cast(Scalar::F32));
    range(builder, |builder, i| {
        let (sum, words, label) = (mutable(builder, "sum", None), mutable(builder, "words", Some(1)), builder.label());
        let first = load(builder, x, i.clone());
        assign(builder, sum, first);
        count(builder, Expr::index(0), Expr::index(3), |builder, k| {
            let prime = Expr::new(Scalar::U64, Kind::Table { table, index: k });
            assign(builder, sum, builder.value_of(sum).binary(Mul, prime));
        });
        let halve = builder.block(|builder| {
            when(builder, builder.value_of(sum).with(Lt, 200), |builder| builder.emit(Statement::Break(label)));
            assign(builder, sum, builder.value_of(sum).with(BinaryOp::Shr, 1));
        });
        let body = builder.block(|builder| builder.emit(Statement::Loop(halve)));
        builder.emit(Statement::Block { label, body });
        let narrow = builder.value_of(sum).cast(Scalar::I8).with(Mul, -3);
        let half = Expr::word(Scalar::F32, 0.5f32.to_bits().into());
        let scaled = Expr::new(Scalar::F32, Kind::MulAdd([narrow.cast(Scalar::F32), scale, half]));
        builder.emit(Statement::Assign { var: words, index: Some(Expr::index(0)), value: scaled.to_word() });
        builder.emit(Statement::Print { message, operands: Operands::Array(words) });
        let (location, operands) = (builder.locate(out, vec![i.with(Rem, 2)]), vec![builder.value_of(sum)]);
        builder.emit(Statement::Atomic { old: None, ty: Scalar::U64, location, op: AtomicOp::Add, operands });
    })
}

/// Each team scans `x` into its own part of `out`, with the sum before each item.
pub fn team_scan() -> Program {
    let mut builder = Builder::default();
    let (x, out) = (view(&mut builder, "x"), view(&mut builder, "out"));
    let len = Expr::new(Scalar::U64, Kind::Extent { view: x, axis: 0 });
    let body = builder.block(|builder| {
        let [index, identity, item, right, total, before, after] =
            ["j", "zero", "item", "right", "total", "before", "after"].map(|name| builder.scalar(name, Scalar::U64));
        let (left, j) = (mutable(builder, "left", None), builder.value_of(index));
        assign(builder, identity, Expr::index(0));
        let body = builder.block(|builder| {
            let element = load(builder, x, j.clone());
            assign(builder, item, element);
        });
        let join = builder.block(|b| assign(b, left, b.value_of(left).binary(Add, b.value_of(right))));
        let place = Expr::new(Scalar::U64, Kind::Query(Query::LeagueRank)).binary(Mul, len.clone()).binary(Add, j);
        let second = builder.block(|builder| store(builder, out, place, builder.value_of(before)));
        let scan = Some(Scan { exclusive: vec![before], inclusive: vec![after], is_exact: true, body: second });
        let [identity, item, left, right, total] = [identity, item, left, right, total].map(|var| vec![var]);
        let fold = Some(Fold { identity, item, left, right, join, total, scan });
        let parallel = Box::new(Loop { indices: vec![index], body, fold });
        builder.emit(Statement::Nested { level: Level::Thread, bounds: vec![Expr::index(0)..len], parallel });
    });
    let program = Program { is_team: true, ..builder.finish(Loop { indices: Vec::new(), body, fold: None }) };
    verify(&program).unwrap();
    program
}

/// Calls `read` with the inputs of a launch over `0..items`, on views of these lengths.
pub fn with_inputs<T>(items: u64, words: &[u64], lens: &[usize], read: impl FnOnce(&Inputs<'_>) -> T) -> T {
    let layout = |len| ViewLayout { shape: std::slice::from_ref(len), strides: &[1], per_thread: false };
    let (views, team) = (lens.iter().map(layout).collect::<Vec<_>>(), TeamShape { team_size: 3, vector_length: 1 });
    read(&Inputs { words, views: &views, first: &[0], extents: &[items], team })
}

/// What a launch leaves.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub views: Vec<Vec<u64>>,
    pub printed: Vec<u64>,
    /// The report and the operands.
    pub fault: Option<(usize, Vec<u64>)>,
}

impl Host for Outcome {
    type Error = Infallible;

    fn access(&mut self, access: &Access, update: impl FnOnce(u64) -> u64) -> Result<u64, Infallible> {
        let word = &mut self.views[access.view][access.element.offset];
        Ok(std::mem::replace(word, update(*word)))
    }

    fn print(&mut self, _: usize, operands: &[u64]) {
        self.printed.extend(operands);
    }
}

pub fn run(program: &Program, items: u64, words: &[u64], views: &[&[u64]]) -> Outcome {
    let mut outcome = Outcome { views: views.iter().map(|view| view.to_vec()).collect(), ..Outcome::default() };
    let lens: Vec<_> = views.iter().map(|view| view.len()).collect();
    let ended = with_inputs(items, words, &lens, |inputs| interpret::run(program, inputs, 1, &mut outcome));
    Outcome { fault: ended.err().map(|Stop::Fault { report, operands }| (report, operands)), ..outcome }
}
