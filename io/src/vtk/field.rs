//! A user's view, as a tuple of numbers for each point or cell.

use std::array::from_fn;
use std::collections::HashSet;
use std::fmt;

use einkorn_core::reflect::{ElementType, Number};
use einkorn_core::{Element, Result, ViewRef};

use super::data_array::{DataArray, Source};
use crate::error::{Context, invalid_input};
use crate::slabs;

pub(super) struct Field<'a> {
    name: String,
    element: ElementType,
    shape: Vec<usize>,
    source: Source<'a>,
}

impl<'a> Field<'a> {
    /// The view's first `axes` indices choose the point or the cell. VTK has the first of those as the fastest, and the
    /// components, which any further indices choose, faster still.
    pub(super) fn new<T: Element, const M: usize>(name: &str, view: &'a ViewRef<T, M>, axes: usize) -> Self {
        let axes = axes.min(M);
        let order = from_fn(|dimension| if dimension < axes { axes - 1 - dimension } else { dimension });
        let source: Source<'a> = Box::new(move |sink| slabs::read(&*view.permute(order)?, sink));
        Self { name: name.to_owned(), element: ElementType::of::<T>(), shape: view.shape().into(), source }
    }

    /// The extent of the first dimension.
    pub(super) fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    /// The field as an array, if its shape starts with `places`.
    pub(super) fn to_array(&self, places: &[usize]) -> Result<DataArray<'_>> {
        let Some(component_extents) = self.shape.strip_prefix(places) else {
            return Err(invalid_input(format!("expected shape {places:?}, found shape {:?}", self.shape)));
        };
        let mut numbers = Vec::new();
        add_numbers(&self.element, &mut numbers);
        let components = component_extents.iter().fold(numbers.len(), |count, &extent| count.saturating_mul(extent));
        numbers.dedup();
        let number = match numbers[..] {
            [number] if components != 0 => number,
            [first, second, ..] => {
                let cause = format!("its elements mix `{first}` and `{second}`, and a VTK array has one type");
                return Err(invalid_input(cause));
            }
            _ => return Err(invalid_input("it has no components".to_owned())),
        };
        Ok(DataArray {
            name: &self.name,
            number,
            tuples: places.iter().product(),
            components,
            source: Box::new(&self.source),
        })
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Field").field("name", &self.name).field("shape", &self.shape).finish()
    }
}

fn add_numbers(ty: &ElementType, numbers: &mut Vec<Number>) {
    match ty {
        ElementType::Number(number) => numbers.push(*number),
        ElementType::Bool => numbers.push(Number::Unsigned { bytes: 1 }),
        ElementType::Array { element, len } => (0..*len).for_each(|_| add_numbers(element, numbers)),
        ElementType::Struct(fields) => fields.iter().for_each(|(_, ty)| add_numbers(ty, numbers)),
    }
}

/// The arrays of all the fields on the points, or on the cells, which `place` names.
pub(super) fn to_arrays<'a>(fields: &'a [Field<'_>], place: &str, places: &[usize]) -> Result<Vec<DataArray<'a>>> {
    let mut names = HashSet::new();
    let mut to_array = |field: &'a Field<'_>| {
        // XML cannot hold the other control characters, even escaped, nor these two code points.
        let is_foreign = |c: char| (c < ' ' && !"\t\n\r".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
        if field.name.is_empty() {
            Err(invalid_input("a field needs a name".to_owned()))
        } else if let Some(foreign) = field.name.chars().find(|&c| is_foreign(c)) {
            Err(invalid_input(format!("a name in a VTK file cannot have the character {foreign:?}")))
        } else if !names.insert(&field.name) {
            Err(invalid_input("another field has that name".to_owned()))
        } else {
            field.to_array(places)
        }
    };
    fields.iter().map(|field| to_array(field).context(|| format!("{place} data `{}`", field.name))).collect()
}
