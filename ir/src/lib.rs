//! The intermediate representation (IR) of einkorn's kernels. Use it through the `einkorn` crate.
//!
//! A [`Program`] is one launch: a parallel loop, with the code before and after it. Structs have been taken apart, so
//! it computes with [`Scalar`]s and arrays of them. An [`Expr`] has no effects and cannot fault. Everything else is a
//! [`Statement`], and statements run in Rust's order.
//!
//! Every value is held in a *word*, a `u64`: an unsigned integer or a `bool` is zero-extended, a signed integer is
//! sign-extended, and a float is its bits.
//!
//! | To | Use |
//! |---|---|
//! | Make a program | [`Builder`] |
//! | Print it | `Display`. With `{:#}`, each statement has its id |
//! | Check that it is well formed | [`verify`] |
//! | Read or change it | [`Program::walk`], [`Rewriter`] |
//! | Prepare it for a backend | [`passes`] |
//! | Prove its indices in bounds, and its iterations independent | [`Analysis`] |
//! | Find how a loop can run in the lanes of vectors | [`lanes`] |
//! | Guess how long it takes | [`item_nanos`] |
//! | Run it | [`interpret`] |
//! | Write it as C, or as a language like C | [`c`] |
//!
//! ```
//! use einkorn_ir::{BinaryOp, Builder, Expr, Loop, Scalar, Statement, ViewParameter};
//!
//! let mut builder = Builder::default();
//! let squares = builder.view(ViewParameter { written: true, ..ViewParameter::new("squares", 1, 8) });
//! let index = builder.scalar("i", Scalar::U64);
//! let body = builder.block(|builder| {
//!     let i = builder.value_of(index);
//!     let location = builder.locate(squares, vec![i.clone()]);
//!     builder.emit(Statement::Store { location, value: i.clone().binary(BinaryOp::Mul, i) });
//! });
//! let program = builder.finish(Loop { indices: vec![index], body, fold: None });
//!
//! einkorn_ir::verify(&program)?;
//! assert!(program.to_string().contains("store view0[at_1] + 0u64 = mul(i_0, i_0)"));
//! # Ok::<(), einkorn_ir::VerifyError>(())
//! ```
//!
//! # Extending it
//!
//! - **A number type** is a row of the table in `scalar.rs`.
//! - **An operation** is a variant in `op.rs` and an arm in `c/expr.rs`. `docs/architecture.md` has every step, up to
//!   the method that kernels call.
//! - **A pass** is a file in `passes/`, a row in [`passes::run`], and a snapshot in `tests/ir/passes.rs`.
//!   `UPDATE_EXPECT=1 cargo test -p einkorn-ir` rewrites the snapshots.
//! - **A target language** implements [`c::Dialect`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
mod builder;
pub mod c;
mod expr;
mod fused;
mod id;
mod inputs;
pub mod interpret;
pub mod lanes;
mod op;
pub mod passes;
mod print;
mod program;
mod rewrite;
mod scalar;
mod scopes;
mod statement;
mod verify;
mod work;

pub use analysis::{Analysis, LoopValues, Phases, Reach, Summed};
pub use builder::Builder;
pub use expr::{Expr, Kind, Query};
pub use fused::FusedMulAdd;
pub use id::{FunctionId, IdAllocator, Label, StatementId, Var};
pub use inputs::{Inputs, TeamShape, ViewLayout};
pub use op::{AtomicOp, BinaryOp, UnaryOp};
pub use program::{Cause, Function, Message, Program, Renderer, Report, Trace, Variable, ViewParameter};
pub use rewrite::{Rewriter, rewrite_block, rewrite_expr, rewrite_program, rewrite_statement};
pub use scalar::Scalar;
pub use statement::{Block, Fold, Level, Locate, Location, Loop, Operands, Scan, Statement, has_variable_loop, walk};
pub use verify::{VerifyError, verify};
pub use work::item_nanos;
