//! Accesses to views and scratch.

use super::dialect::{Access, Dialect, Emit, Input, Words};
use crate::scalar::Scalar;
use crate::statement::{Locate, Location};

/// Writes the bounds check, and gives the element's offset.
pub(super) fn locate<'a>(dialect: &mut impl Dialect<'a>, locate: &Locate) -> String {
    let indices: Vec<_> = locate.indices.iter().map(|index| dialect.expr(index)).collect();
    let extents: Vec<_> =
        (0..indices.len()).map(|axis| dialect.input(Input::Extent { view: locate.view, axis })).collect();
    let tests: Vec<_> = indices.iter().zip(&extents).map(|(index, extent)| format!("{index} >= {extent}")).collect();
    let condition =
        if indices.is_empty() { "false".to_owned() } else { dialect.bounds_check(locate, &tests.join(" || ")) };
    if condition != "false" {
        let notes: Vec<_> = locate.notes.iter().map(|note| dialect.expr(note)).collect();
        let fault = fault(dialect, locate.report, Words::Listed([&indices[..], &extents, &notes].concat()));
        dialect.writer_mut().line(&format!("if ({condition}) {fault}"));
    }
    dialect.offset(locate.view, &indices)
}

/// A statement that raises a fault, with its line of Rust in a comment.
pub(super) fn fault<'a>(dialect: &impl Dialect<'a>, report: usize, operands: Words) -> String {
    let location = dialect.writer().program.reports[report].location;
    format!("{}  // {}", dialect.fault(report, operands), location.escape_default())
}

/// The `ty` at `location` in the dialect's local copy of the element, if it has one.
pub(super) fn in_copy<'a>(
    dialect: &impl Dialect<'a>,
    location: &Location,
    ty: Scalar,
    access: Access,
) -> Option<String> {
    let copy = dialect.local_copy(location.element, access)?;
    Some(format!("*({ty}*)({copy} + {})", dialect.expr(&location.byte)))
}

/// A pointer to the `ty` at `location`.
pub(super) fn pointer<'a>(dialect: &impl Dialect<'a>, location: &Location, ty: Scalar) -> String {
    let (data, element) = (dialect.view_data(location.view), dialect.writer().name(location.element));
    let bytes = dialect.writer().program.views[location.view].element_bytes;
    let pointer = dialect.pointer_type(location.view, ty);
    match location.byte.integer() {
        Some(0) if bytes == ty.bytes() => format!("({pointer})({data}) + {element}"),
        _ => format!("({pointer})({data} + {element} * {bytes} + {})", dialect.expr(&location.byte)),
    }
}
