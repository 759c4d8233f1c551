//! What the parity tools can compare, and how each is taken apart.

use einkorn_core::backend::{Arguments, ViewArgument};
use einkorn_core::support::Type;

use super::column::Column;
use super::elements::{self, Part};
use crate::{Capture, Element, Result, Subview, SubviewMut, Value, View, ViewRef};

/// A result that can be compared across spaces: a number, a `bool`, a [`View`], a borrowed view, a `Vec`, array or
/// `Option` of values, any other type of values and views inside [`Fields`], or a tuple of or a
/// reference to these.
///
/// Views are compared index by index, whatever their layouts. All NaNs count as one value.
///
/// ```
/// use einkorn::parity::{Comparable, digest};
///
/// fn fingerprint(result: &impl Comparable) -> String {
///     format!("{:016x}", digest(result).unwrap())
/// }
///
/// assert_eq!(fingerprint(&(vec![1, 2], f64::NAN)), fingerprint(&(vec![1, 2], -f64::NAN)));
/// ```
#[diagnostic::on_unimplemented(
    message = "the parity tools cannot compare a `{Self}`",
    note = "wrap a type that derives `Value` or `Capture` in `einkorn::parity::Fields`"
)]
pub trait Comparable {
    /// Appends the result's columns. `path` is the Rust expression that reaches the result.
    #[doc(hidden)]
    fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()>;
}

/// Makes [`Comparable`], field by field, a type that derives `Value` or `Capture`.
///
/// ```
/// use einkorn::parity::{self, Fields};
/// use einkorn::prelude::*;
///
/// #[derive(Capture)]
/// struct State {
///     x: View<f64, 1>,
///     time: f64,
/// }
///
/// parity::same_bits(|space| Ok(Fields(State { x: View::zeros(space, "x", [8])?, time: 0.5 })))?;
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fields<T>(pub T);

impl<T: Capture> Comparable for Fields<T> {
    fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
        to_columns(&self.0, path, into)
    }
}

impl<T: Value> Comparable for Vec<T> {
    fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
        let mut arguments = Arguments::default();
        self.iter().for_each(|element| element.gather(&mut arguments));
        into.push(values(path, vec![self.len()], &T::ty(), &mut arguments.words.iter().copied()));
        Ok(())
    }
}

impl<T: Element, const N: usize> Comparable for ViewRef<T, N> {
    fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
        to_columns(&self, path, into)
    }
}

impl<T: Comparable + ?Sized> Comparable for &T {
    fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
        (**self).to_columns(path, into)
    }
}

impl<T: Comparable + ?Sized> Comparable for &mut T {
    fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
        (**self).to_columns(path, into)
    }
}

macro_rules! captures {
    ($([$($parameter:tt)*] $ty:ty;)* plain $($plain:ty)*) => {
        $(impl<$($parameter)*> Comparable for $ty {
            fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
                to_columns(self, path, into)
            }
        })*
        $(captures!([] $plain; plain);)*
    };
}

captures! {
    [T: Element, const N: usize] View<T, N>;
    [T: Element, const N: usize] Subview<'_, T, N>;
    [T: Element, const N: usize] SubviewMut<'_, T, N>;
    [T: Capture, const N: usize] [T; N];
    [T: Value] Option<T>;
    plain bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64
}

macro_rules! tuples {
    ($(($($field:tt $parameter:ident)*))*) => {$(
        impl<$($parameter: Comparable),*> Comparable for ($($parameter,)*) {
            fn to_columns(&self, path: &str, into: &mut Vec<Column>) -> Result<()> {
                $(self.$field.to_columns(&format!("{path}.{}", $field), into)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
}

pub(super) fn columns(result: &(impl Comparable + ?Sized)) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    result.to_columns("result", &mut columns).map(|()| columns)
}

/// A column of values of the type `element`, which takes as many of `words` as it needs.
pub(super) fn values(path: &str, shape: Vec<usize>, element: &Type, words: &mut impl Iterator<Item = u64>) -> Column {
    let parts = elements::parts(element);
    let each_part = parts.iter().cycle().take(parts.len() * shape.iter().product::<usize>());
    let words: Vec<u64> = each_part.zip(words).map(|(part, word)| elements::canonical(part.ty, word)).collect();
    Column { name: format!("`{path}`"), shape, parts, words }
}

fn to_columns<T: Capture>(capture: &T, path: &str, into: &mut Vec<Column>) -> Result<()> {
    let mut arguments = Arguments::default();
    capture.gather(&mut arguments);
    Gathered { words: &arguments.words, views: &arguments.views, into }.take(&T::ty(), path)
}

/// What is left of one capture's words and views, which come in the order of its type.
struct Gathered<'a> {
    words: &'a [u64],
    views: &'a [ViewArgument<'a>],
    into: &'a mut Vec<Column>,
}

impl Gathered<'_> {
    fn take(&mut self, ty: &Type, path: &str) -> Result<()> {
        match ty {
            Type::Record(fields) => {
                fields.iter().try_for_each(|field| self.take(&field.ty, &format!("{path}.{}", field.name)))
            }
            Type::Reference(target) | Type::Kernel { captures: target, .. } => self.take(target, path),
            Type::Array { element, len, .. } if matches!(**element, Type::Scalar(_)) => {
                self.take_values(element, vec![*len], path)
            }
            Type::Array { element, len, .. } => {
                (0..*len).try_for_each(|index| self.take(element, &format!("{path}[{index}]")))
            }
            Type::View { element, element_bytes, .. } => self.take_view(element, *element_bytes, path),
            Type::Scalar(_) | Type::Enum(_) | Type::Constant(..) => self.take_values(ty, Vec::new(), path),
        }
    }

    fn take_values(&mut self, element: &Type, shape: Vec<usize>, path: &str) -> Result<()> {
        let column = values(path, shape, element, &mut self.words.iter().copied());
        self.words = &self.words[column.words.len()..];
        self.into.push(column);
        Ok(())
    }

    fn take_view(&mut self, element: &Type, element_bytes: usize, path: &str) -> Result<()> {
        let view = self.views.split_off_first().expect("a view was gathered for each in the type");
        // A scratch has no contents outside a launch.
        let Some(storage) = view.storage() else { return Ok(()) };
        let (parts, mut words): (Vec<Part>, Vec<u64>) = (elements::parts(element), Vec::new());
        // SAFETY: the capture that holds the view is borrowed, and this is the view's place in its type.
        unsafe { elements::each_word(view, storage, (&parts, element_bytes), |word| words.push(word))? };
        let name = format!("view `{}` (`{path}`)", storage.status.label);
        self.into.push(Column { name, shape: view.shape.to_vec(), parts, words });
        Ok(())
    }
}
