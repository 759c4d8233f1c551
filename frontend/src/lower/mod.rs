//! From syntax trees to the IR.
//!
//! The lowering is a partial evaluator. It inlines every call but those of large helpers, and settles
//! at this stage all that is not a number: which view a reference means, which closure is called, how
//! an iterator is built. What is left computes with scalars only.
//!
//! rustc has checked the native code of every tree, so the trees are taken to be well typed.

mod atomic;
mod boundary;
mod call;
mod control;
mod coordinates;
mod expression;
mod finite;
mod intrinsic;
mod items;
mod merge;
mod operator;
mod outline;
mod parallel;
mod pattern;
mod place;
mod shape;
mod slice;
mod stack;
mod storage;
mod trace;
mod uncounted;
mod value;
mod window;

use std::collections::HashMap;
use std::rc::Rc;

use einkorn_ir::{Block, Builder, Cause, Expr, Operands, Program, Scalar, Statement, Var, Variable};
pub use finite::NonFinite;
use value::Val;

use crate::syntax::Mutability::{self, Mutable};
use crate::syntax::{self, Function};
use crate::{Answers, Description, Fact, Folding, Site, Type, Variant};

/// A GPU sets aside this much for each of some 250,000 threads.
const MOST_LOCAL_BYTES: usize = 128 << 10;
/// A larger expression is given a variable, which keeps generated lines short.
const LARGEST_EXPRESSION: u32 = 12;

const GENERIC_CONSTANT: &str =
    "it matches a constant of a generic type; add `Value` to the bounds of the type's parameters";

/// A kernel as IR, and what its native code needs.
pub struct Lowered {
    pub program: Program,
    /// The element type of each view.
    pub elements: Vec<Type>,
    /// The answers of host code that the program was built on, and how to ask again.
    pub assumptions: Vec<(fn() -> Answers, Answers)>,
    pub stack_bytes: usize,
}

/// What a launch's kernel is given.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Index(Scalar),
    Indices(Scalar, usize),
    Team,
}

/// The pattern to lower, and how its parts lie in the launch's tuple of captures.
#[derive(Clone, Copy)]
pub enum ParallelPattern {
    /// `(kernel,)`
    For,
    /// `(kernel, reducer, sink)`. The sink is a kernel that takes the result, or `()` for the host.
    Reduce(Folding),
    /// `(first kernel, reducer, second kernel)`. With `in_place`, the two share a view.
    Scan { folding: Folding, in_place: bool },
}

/// Why lowering did not go on past some point.
enum Stop {
    /// Control never gets there.
    Diverged,
    Refused(String),
}

type Flow<T> = Result<T, Stop>;

fn refuse<T>(reason: impl Into<String>) -> Flow<T> {
    Err(Stop::Refused(reason.into()))
}

/// For what rustc's checks should have ruled out.
fn unexpected<T>(what: &str) -> Flow<T> {
    refuse(format!("einkorn could not translate it ({what}); this is a bug in einkorn"))
}

/// One call of a function or a closure.
#[derive(Clone)]
struct Frame {
    function: &'static Function,
    facts: Rc<[Fact]>,
    variables: Vec<Option<Val>>,
    /// The site of the call, if the function reports its faults there.
    caller: Option<Site>,
}

impl Frame {
    fn site(&self, location: syntax::Location) -> Site {
        self.caller.unwrap_or(Site { location, checks_overflow: self.function.checks_overflow })
    }

    fn ty(&self, fact: syntax::FactId) -> Flow<Type> {
        match self.facts[fact as usize] {
            Fact::Type { ty, .. } => Ok(ty()),
            _ => unexpected("a fact is not a type"),
        }
    }

    fn callee(&self, fact: syntax::FactId) -> Flow<Description> {
        match self.facts[fact as usize] {
            Fact::Callee { describe, bytes } => Ok(stack::with_room_for(bytes, describe)),
            _ => unexpected("a fact is not a callee"),
        }
    }

    fn flag(&self, fact: syntax::FactId) -> bool {
        matches!(self.facts[fact as usize], Fact::Flag(true))
    }

    /// The number of the variant that `fact` matches. Without a fact, there is only one.
    fn variant(&self, fact: Option<syntax::FactId>, variants: &[Variant]) -> Flow<usize> {
        let Some(fact) = fact else { return Ok(0) };
        let Fact::Variant(test) = self.facts[fact as usize] else { return unexpected("a fact is not a variant") };
        let tested = variants.iter().position(|variant| variant.is_matched_by.is_some_and(|is_it| is_it(&test)));
        match tested.or_else(|| variants.iter().position(|variant| variant.is_matched_by.is_none())) {
            Some(number) => Ok(number),
            None => refuse(GENERIC_CONSTANT),
        }
    }
}

#[derive(Default)]
struct Lowering {
    builder: Builder,
    /// The element type of each view.
    elements: Vec<Type>,
    targets: Vec<control::Target>,
    calls: Vec<&'static Function>,
    helpers: outline::Helpers,
    /// The indices of each element of a view, by the variable that holds its place.
    located: HashMap<Var, Vec<Expr>>,
    nesting: parallel::Nesting,
    tracing: trace::Tracing,
    assumptions: Vec<(fn() -> Answers, Answers)>,
    stack: stack::Estimate,
    /// Whether the code that is being lowered is checked for them.
    non_finite: NonFinite,
}

/// The error says why the kernel cannot run on a GPU.
pub fn lower(
    captures: &Type,
    argument: Argument,
    pattern: ParallelPattern,
    non_finite: NonFinite,
) -> Result<Lowered, String> {
    let mut lowering = Lowering { non_finite, ..Lowering::default() };
    let mut launched = lowering.launch(captures, argument, pattern);
    // A helper shows itself to be large only by being inlined. Starting again drops those copies.
    if launched.is_ok()
        && let Some(helpers) = std::mem::take(&mut lowering.helpers).hindsight()
    {
        lowering = Lowering { helpers, non_finite, ..Lowering::default() };
        launched = lowering.launch(captures, argument, pattern);
    }
    let program = match launched {
        Ok(program) => program,
        Err(Stop::Refused(reason)) => return Err(reason),
        Err(Stop::Diverged) => return Err("its reducer always panics".to_owned()),
    };
    if outline::scan_writes_in_a_call(&program) {
        return Err("a scan's first kernel may run more than once, so it cannot write; write in the second".to_owned());
    }
    let arrays =
        program.variables.iter().filter_map(|variable| Some(variable.len?.saturating_mul(variable.ty.bytes())));
    match arrays.fold(0, usize::saturating_add) {
        bytes if bytes > MOST_LOCAL_BYTES => Err(format!(
            "its local arrays and their copies take {bytes} bytes, and a GPU thread has room for {MOST_LOCAL_BYTES}; \
             use a view or a `Scratch`"
        )),
        _ => Ok(Lowered {
            program,
            elements: lowering.elements,
            stack_bytes: lowering.stack.bytes()?,
            assumptions: lowering.assumptions,
        }),
    }
}

impl Lowering {
    fn emit(&mut self, statement: Statement) {
        self.builder.emit(statement);
    }

    /// Runs `lower` on a block of its own. The value is `None` if control does not come out.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Block, Option<T>)> {
        let outer = self.builder.replace_block(Block::default());
        let outcome = lower(self);
        let inner = self.builder.replace_block(outer);
        match outcome {
            Ok(value) => Ok((inner, Some(value))),
            Err(Stop::Diverged) => Ok((inner, None)),
            Err(refusal) => Err(refusal),
        }
    }

    fn variable(&mut self, name: &'static str, ty: Scalar, len: Option<usize>, mutability: Mutability) -> Var {
        self.builder.variable(Variable {
            name,
            location: self.builder.location,
            ty,
            len,
            mutable: mutability == Mutable,
        })
    }

    fn value_of(&self, var: Var) -> Expr {
        self.builder.value_of(var)
    }

    fn share(&mut self, name: &'static str, value: Expr) -> Expr {
        self.builder.share(name, value)
    }

    fn scalar(&mut self, value: Expr) -> Val {
        Val::Scalar(if value.size > LARGEST_EXPRESSION { self.builder.evaluate("", value) } else { value })
    }

    fn fault_if(&mut self, condition: Expr, site: Site, cause: Cause, mut words: Vec<Expr>) -> Flow<()> {
        if condition.integer() == Some(0) {
            return Ok(());
        }
        let report = self.report(site, cause, words.len(), 0);
        words.extend(self.tracing.position.words());
        let fault = Statement::Fault { report, operands: Operands::Listed(words) };
        if condition.integer().is_some() {
            self.emit(fault);
            return Err(Stop::Diverged);
        }
        let then = self.builder.block(|builder| builder.emit(fault));
        self.emit(Statement::If { condition, then, otherwise: Block::default() });
        Ok(())
    }
}
