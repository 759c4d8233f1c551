//! Changes to a program that keep its meaning.

mod cut_divisions;
mod drop_portable_math;
mod fuse;
mod hide_counters;
mod inline;
mod narrow;
mod remove_unused;
mod reuse_values;
mod reverse_axes;
mod split_elements;
mod widen_divisions;

use crate::expr::{Kind, Query};
use crate::program::{Function, Program};
use crate::statement::{Statement, walk};
use crate::verify::verify;
pub use cut_divisions::cut_divisions;
pub use drop_portable_math::drop_portable_math;
pub use fuse::{Sharing, fuse};
pub use hide_counters::hide_counters;
pub use inline::inline;
pub use narrow::narrow;
pub use remove_unused::remove_unused;
pub use reuse_values::reuse_values;
pub use reverse_axes::reverse_axes;
pub use split_elements::{Split, split_elements};
pub use widen_divisions::widen_divisions;

/// A function with more statements is not inlined, which bounds what each call can add to a program.
const LARGEST_INLINED: usize = 256;

type Pass = fn(&mut Program);

/// Prepares a program for the analysis and for any backend.
///
/// The calls that remain are of functions that are large, or whose own statements only compute, fault and call.
///
/// # Panics
///
/// With debug assertions, if the program does not [`verify`] at first or after any pass.
pub fn run(program: &mut Program) {
    let passes: [(&str, Pass); 4] = [
        ("inline", |program| inline(program, |function| is_small(function) && depends_on_its_item(function))),
        ("remove_unused", remove_unused),
        ("hide_counters", hide_counters),
        ("cut_divisions", cut_divisions),
    ];
    debug_assert_eq!(verify(program), Ok(()), "the IR is malformed before any pass, which is a bug in einkorn");
    for (name, pass) in passes {
        pass(program);
        debug_assert_eq!(verify(program), Ok(()), "the IR is malformed after `{name}`, which is a bug in einkorn");
    }
}

fn is_small(function: &Function) -> bool {
    let mut statements = 0;
    walk(&function.body, &mut |_| statements += 1);
    statements <= LARGEST_INLINED
}

/// Whether a function accesses a view, prints, or asks which team it is in. The analysis needs a caller's indices to
/// prove such accesses in bounds, and a GPU team makes such a call on one thread while the others wait.
fn depends_on_its_item(function: &Function) -> bool {
    let mut depends = false;
    walk(&function.body, &mut |statement| {
        depends |= matches!(statement, Statement::Locate(_) | Statement::Print { .. });
        for expr in statement.exprs() {
            expr.walk(&mut |node| depends |= matches!(*node.kind, Kind::Query(Query::LeagueRank)));
        }
    });
    depends
}
