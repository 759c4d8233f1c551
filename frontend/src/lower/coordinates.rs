//! The fields that nalgebra gives its vectors and matrices through `Deref`: `x` to `b`, and `m11` to `m66`.

use super::value::Val;
use super::{Flow, refuse};

const AXES: [&str; 6] = ["x", "y", "z", "w", "a", "b"];

impl Val {
    /// A field that this struct does not have for itself.
    pub(super) fn coordinate(&self, name: &str) -> Flow<Self> {
        let position = match (AXES.iter().position(|axis| *axis == name), name.as_bytes()) {
            (Some(axis), _) => Some((axis, 0)),
            (_, &[b'm', row @ b'1'..=b'6', column @ b'1'..=b'6']) => {
                Some(((row - b'1').into(), (column - b'1').into()))
            }
            _ => None,
        };
        let (Some((row, column)), Self::Record(fields)) = (position, self) else { return unlisted(name) };
        let [("data", storage)] = &fields[..] else { return unlisted(name) };
        let columns = storage.part(0)?;
        let is_row_vector = columns.part(0)?.len()? == 1 && column == 0;
        if is_row_vector { columns.part(row)?.part(0) } else { columns.part(column)?.part(row) }
    }
}

fn unlisted<T>(name: &str) -> Flow<T> {
    refuse(format!("it uses the field `{name}` of another crate's type, which its `#[einkorn::remote]` does not list"))
}
