//! The seam between the shared emitter and a target.

use std::ops::Range;

use super::writer::Writer;
use super::{expr, statement};
use crate::expr::{Expr, Query};
use crate::id::{StatementId, Var};
use crate::op::{self, AtomicOp};
use crate::program::Function;
use crate::scalar::Scalar;
use crate::statement::{Block, Level, Locate, Location, Loop, Statement};

/// A value that the launch supplies.
pub enum Input {
    /// The captured word at an index, as a `u64`.
    Argument {
        /// The index, as C.
        index: String,
        /// The index, if it is a constant.
        constant: Option<usize>,
    },
    /// A view's extent, as a `u64`.
    Extent {
        /// The view's number.
        view: usize,
        /// The axis.
        axis: usize,
    },
    /// Whether the scratch with this view number is per thread.
    PerThread(usize),
    /// A fact about the launch.
    Query(Query),
}

/// The direction of an access to a view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It reads.
    Load,
    /// It writes.
    Store,
}

/// The operands of a fault or a message, as C.
pub enum Words {
    /// Each is an expression of type `u64`.
    Listed(Vec<String>),
    /// They are in an array of `u64`.
    Array {
        /// The array.
        name: String,
        /// Its length.
        len: usize,
    },
}

/// A language of the C family, and a way to run a launch in it.
///
/// A method that returns text gives an expression, unless it says otherwise. The provided methods suit a thread that
/// runs an item on its own.
pub trait Dialect<'a>: Sized {
    /// The declaration of a parameter that every function takes first, and its name. Through it, a function reaches
    /// what the launch supplies.
    const CONTEXT: [&'static str; 2];

    /// What makes an integer literal a `u64`.
    const U64_SUFFIX: &'static str = "ull";

    /// The text so far.
    fn writer(&self) -> &Writer<'a>;

    /// The text so far, to add to.
    fn writer_mut(&mut self) -> &mut Writer<'a>;

    /// The name of the function in the target's library that does `operation` on values of type `ty`.
    ///
    /// An operation is a [`UnaryOp`](crate::UnaryOp) or a [`BinaryOp`](crate::BinaryOp) in snake case, which C has no
    /// defined way to write; an [`AtomicOp`] after `atomic_`, which takes a pointer first; or one of:
    ///
    /// - `bits`, which gives a float's bits, and `from_bits`, which makes a `ty` from a word;
    /// - `opaque`, which gives its operand.
    fn helper(&self, operation: &str, ty: Scalar) -> String;

    /// The name of the function that casts a float of type `_from` to an integer, as Rust does.
    fn saturate(&self, _from: Scalar, to: Scalar) -> String {
        self.helper("saturate", to)
    }

    /// The target's own way to compute `portable` from the list of `arguments`, if it has one by this name.
    fn instruction(&self, _name: &str, portable: String, _arguments: &str) -> String {
        portable
    }

    /// The name for `ty` of the function of C that is called `name` for a `double`.
    fn math_function(&self, name: &str, ty: Scalar) -> String {
        format!("{name}{}", ty.float_ops().map_or("", |ops| ops.c_suffix))
    }

    /// The result of `cast`, which rounds an `f64` to an `f32`.
    fn narrowed(&self, cast: String) -> String {
        cast
    }

    /// A value that the launch supplies.
    fn input(&self, input: Input) -> String;

    /// A view's first byte, as an `unsigned char*`.
    fn view_data(&self, view: usize) -> String;

    /// The type of a pointer to a `ty` in a view.
    fn pointer_type(&self, _view: usize, ty: Scalar) -> String {
        format!("{ty}*")
    }

    /// The distance of an element from the view's first, in elements. The indices are in bounds.
    fn offset(&self, view: usize, indices: &[String]) -> String;

    /// A statement that raises a fault, and does not go on.
    fn fault(&self, report: usize, operands: Words) -> String;

    /// A statement that prints a message.
    fn print(&self, message: usize, operands: Words) -> String;

    /// Writes a parallel loop inside a team.
    fn nested(&mut self, level: Level, bounds: &[Range<Expr>], parallel: &Loop);

    /// Whether to call C's own math functions, which may give other bits.
    fn has_fast_math(&self) -> bool {
        false
    }

    /// What a function's definition starts with.
    fn qualifiers(&self, _function: &Function) -> &'static str {
        "static"
    }

    /// The condition on which a `Locate` faults, given the test that an index is out of bounds.
    fn bounds_check(&self, _locate: &Locate, is_outside: &str) -> String {
        is_outside.to_owned()
    }

    /// The bytes of a local copy of an element, as an `unsigned char*`, if these accesses to it go there.
    fn local_copy(&self, _element: Var, _access: Access) -> Option<String> {
        None
    }

    /// The value at `pointer`, which is that of `location`.
    fn load(&mut self, _location: &Location, pointer: &str) -> String {
        format!("*({pointer})")
    }

    /// The call that makes an atomic on the `ty` at `pointer`, which is in `view`.
    fn atomic(&self, _view: usize, op: AtomicOp, ty: Scalar, pointer: &str, operands: &[String]) -> String {
        self.atomic_call(op, ty, pointer, operands)
    }

    /// The result of an atomic, given the call that makes it.
    fn atomic_result(&mut self, call: &str) -> String {
        call.to_owned()
    }

    /// Writes a statement that stores or prints.
    fn effect(&mut self, statement: &str) {
        self.writer_mut().line(statement);
    }

    /// Writes a statement, whose variables have been declared, by calling `write`.
    fn around(&mut self, _id: StatementId, _statement: &Statement, write: impl FnOnce(&mut Self)) {
        write(self);
    }

    /// Writes the inside of a branch, a labelled block or a serial loop of `owner`.
    fn body(&mut self, _owner: &Statement, body: &Block) {
        self.statements(body.with_ids());
    }
}

/// What the shared emitter does for every [`Dialect`].
pub trait Emit<'a>: Dialect<'a> {
    /// An expression, with exactly its type, in a form that can be an operand.
    fn expr(&self, expr: &Expr) -> String {
        expr::expr(self, expr)
    }

    /// A call of the target's helper for an atomic.
    fn atomic_call(&self, op: AtomicOp, ty: Scalar, pointer: &str, operands: &[String]) -> String {
        let operands: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        format!("{}({pointer}{operands})", self.helper(&format!("atomic_{}", op::name(op)), ty))
    }

    /// Writes statements, and the declarations of the variables that start at them.
    fn statements<'s>(&mut self, statements: impl IntoIterator<Item = (StatementId, &'s Statement)>) {
        statements.into_iter().for_each(|(id, each)| statement::statement(self, id, each));
    }

    /// Writes the prologue, and declares the variables that the later parts of the launch share.
    fn prologue(&mut self) {
        self.statements(self.writer().program.prologue.with_ids());
        self.writer_mut().declare(None, None);
    }

    /// Writes the definitions of the program's functions.
    fn functions(&mut self) {
        (0..self.writer().program.functions.len()).for_each(|number| statement::function(self, number));
    }
}

impl<'a, D: Dialect<'a>> Emit<'a> for D {}
