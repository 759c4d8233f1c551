//! A program, and the tables that its statements refer to.

use crate::id::{IdAllocator, Var};
use crate::scalar::Scalar;
use crate::statement::{Block, Loop, Statement, has_variable_loop, walk};

/// The code of one launch.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The variables of the launch and of all its functions.
    pub variables: Vec<Variable>,
    /// The views that the launch is given.
    pub views: Vec<ViewParameter>,
    /// The words of constants that are indexed at run time.
    pub tables: Vec<Vec<u64>>,
    /// The faults that it can raise.
    pub reports: Vec<Report>,
    /// The texts that it can print.
    pub messages: Vec<Message>,
    /// Each calls only those before it, so there is no recursion.
    pub functions: Vec<Function>,
    /// Sets variables for all the other parts. Any thread may run it, so it writes and prints nothing.
    pub prologue: Block,
    /// The launch's parallel loop, whose bounds are among its [`Inputs`](crate::Inputs).
    pub outer: Loop,
    /// Whether each item of `outer` is a team. The loop then has no indices, and may hold nested loops.
    pub is_team: bool,
    /// Runs once, after a reduction, and reads its total.
    pub epilogue: Block,
    /// An array of `u64` that the epilogue fills with the words of a result for the host.
    pub result: Option<Var>,
    /// The source of new labels and statement ids.
    pub ids: IdAllocator,
}

impl Program {
    /// The prologue, the parts of the outer loop, and the epilogue.
    pub fn parts(&self) -> impl Iterator<Item = &Block> {
        [&self.prologue].into_iter().chain(self.outer.parts()).chain([&self.epilogue])
    }

    /// Visits every statement once: those of the functions, and then those of the launch.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        self.functions.iter().map(|function| &function.body).chain(self.parts()).for_each(|part| walk(part, visit));
    }

    /// Whether it has a loop whose length is not a constant, which bad data could keep from ending.
    pub fn has_variable_loop(&self) -> bool {
        self.functions.iter().map(|function| &function.body).chain(self.parts()).any(|part| has_variable_loop(part))
    }

    /// The number of words in its result for the host, if it has one.
    pub fn result_words(&self) -> Option<usize> {
        self.variables[self.result?.0].len
    }

    /// The type of the outer loop's indices. Teams are numbered by a `u64`.
    pub fn index_type(&self) -> Scalar {
        self.outer.indices.first().map_or(Scalar::U64, |index| self.variables[index.0].ty)
    }
}

/// A scalar, or an array of scalars, that is private to the item that sets it.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The user's name for it, or an empty string.
    pub name: &'static str,
    /// The `file:line` of the last call or index before it was made, or an empty string.
    pub location: &'static str,
    /// Its type, or that of its elements.
    pub ty: Scalar,
    /// Its length, if it is an array.
    pub len: Option<usize>,
    /// If this is false, each of its scalars is set once on any path, before it is read.
    pub mutable: bool,
}

/// One view or scratch among a launch's arguments.
#[derive(Clone, Debug)]
pub struct ViewParameter {
    /// The user's name for it, or an empty string.
    pub name: &'static str,
    /// The number of its axes.
    pub rank: usize,
    /// The size of one element.
    pub element_bytes: usize,
    /// Whether its elements are only the first parts of larger ones: see [`split_elements`](crate::passes::split_elements).
    pub is_split: bool,
    /// Whether it is a team's scratch, which starts as zeros in each team.
    pub scratch: bool,
    /// Whether the program may write it. Nothing else writes a view during a launch.
    pub written: bool,
}

impl ViewParameter {
    /// A view that is only read.
    pub fn new(name: &'static str, rank: usize, element_bytes: usize) -> Self {
        Self { name, rank, element_bytes, is_split: false, scratch: false, written: false }
    }
}

/// Code that a [`Statement::Call`] runs.
///
/// It shares no variables with its callers, and holds no nested loop. It may use all else that the launch has.
#[derive(Clone, Debug)]
pub struct Function {
    /// The user's name for it, or an empty string.
    pub name: &'static str,
    /// The variables that a call sets to its arguments. None is an array.
    pub parameters: Vec<Var>,
    /// The variables whose values a call takes when the body ends. None is an array or a parameter.
    pub results: Vec<Var>,
    /// The code.
    pub body: Block,
}

/// A fault that a program can raise.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// The `file:line` that it is reported at.
    pub location: &'static str,
    /// How its text is made.
    pub cause: Cause,
    /// The number of its operands: those of its cause, then its `origins`, then those of its `trace`.
    pub words: usize,
    /// For a view whose indices do not start at 0, its rank. The first index of each axis is then an operand.
    pub origins: usize,
    /// What led to it.
    pub trace: Option<&'static dyn Trace>,
}

impl Report {
    /// A report that has only the operands of its cause.
    pub fn new(location: &'static str, cause: Cause, words: usize) -> Self {
        Self { location, cause, words, origins: 0, trace: None }
    }
}

/// Host code that tells which calls and which iteration led to a fault.
pub trait Trace: std::fmt::Debug + Sync + std::panic::RefUnwindSafe {
    /// The number of its operands.
    fn words(&self) -> usize;

    /// The text that follows the fault's location.
    fn describe(&self, words: &[u64]) -> String;
}

/// How the text of a fault is made.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// The text is always the same.
    Fixed(&'static str),
    /// An index is outside the view with this number. The operands are the indices, then the extents.
    ViewIndex(usize),
    /// An index is outside an array. The operands are the index and the length.
    ArrayIndex,
    /// The kernel panicked.
    Formatted(Renderer),
}

/// A text that a program can print.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    /// How the text is made.
    pub format: Renderer,
    /// Whether it goes to standard error, and not to standard output.
    pub to_stderr: bool,
    /// The number of its operands.
    pub words: usize,
}

/// Host code that makes a text.
#[derive(Clone, Copy, Debug)]
pub struct Renderer {
    /// Makes the text from the words of the operands. This crate never calls it.
    pub render: fn(&[u64]) -> String,
    /// Whether `render` may call a `Display` or `Debug` that the user wrote.
    pub runs_user_code: bool,
}
