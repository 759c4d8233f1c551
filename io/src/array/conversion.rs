//! Turning items of one type into items of another that has the same numbers, in other places or another byte order.

use einkorn_core::reflect::Number;

use super::dtype::{DType, named_fields};
use crate::byte_order::{self, ByteOrder};

pub(super) struct Conversion {
    runs: Vec<Run>,
    /// The size of an item before the conversion.
    pub(super) from_size: usize,
    /// The size of an item after it.
    pub(super) to_size: usize,
}

/// Numbers of one width that are neighbours on both sides. The offsets are in bytes, from the start of an item.
struct Run {
    from: usize,
    to: usize,
    width: usize,
    count: usize,
    swaps: bool,
}

impl Conversion {
    /// Fields are matched by name. It gives `None` unless both types have the same fields and numbers, where a `bool`
    /// can become a `u8`. `to` has no padding.
    pub(super) fn between(from: &DType, to: &DType) -> Option<Self> {
        let mut conversion = Self { runs: Vec::new(), from_size: from.size(), to_size: to.size() };
        // No offset in an item that passes this can overflow.
        isize::try_from(conversion.from_size).ok()?;
        conversion.add((from, 0), (to, 0)).map(|()| conversion)
    }

    fn add(&mut self, (from, source): (&DType, usize), (to, target): (&DType, usize)) -> Option<()> {
        match (from, to) {
            (DType::Bool, DType::Bool | DType::Number(Number::Unsigned { bytes: 1 }, _)) => {
                self.push(Run { from: source, to: target, width: 1, count: 1, swaps: false });
            }
            (DType::Number(found, before), DType::Number(wanted, after))
            | (DType::Complex(found, before), DType::Complex(wanted, after))
                if found == wanted =>
            {
                let width = found.size();
                let (count, swaps) = (to.size() / width, before != after && width > 1);
                self.push(Run { from: source, to: target, width, count, swaps });
            }
            (DType::Record(_), &DType::Complex(part, order)) => {
                self.add((from, source), (&parts(part, order), target))?;
            }
            (DType::Array(found, len), DType::Array(wanted, wanted_len)) if len == wanted_len => {
                let (step, wanted_step) = (found.size(), wanted.size());
                for index in 0..*len {
                    self.add((found, source + index * step), (wanted, target + index * wanted_step))?;
                }
            }
            (DType::Record(found), DType::Record(wanted)) if named_fields(found).count() == wanted.len() => {
                for (name, wanted_offset, wanted) in named_fields(wanted) {
                    let (_, offset, found) = named_fields(found).find(|field| field.0 == name)?;
                    self.add((found, source + offset), (wanted, target + wanted_offset))?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn push(&mut self, run: Run) {
        if let Some(last) = self.runs.last_mut()
            && (last.width, last.swaps) == (run.width, run.swaps)
            && [last.from, last.to].map(|start| start + last.count * last.width) == [run.from, run.to]
        {
            last.count += run.count;
        } else {
            self.runs.push(run);
        }
    }

    /// Whether each number stays where it is, so that `swap_in_place` is all there is to do.
    pub(super) fn keeps_places(&self) -> bool {
        self.from_size == self.to_size && self.runs.iter().all(|run| run.from == run.to)
    }

    pub(super) fn swap_in_place(&self, items: &mut [u8]) {
        for run in self.runs.iter().filter(|run| run.swaps) {
            if self.runs.len() == 1 {
                return byte_order::swap(items, run.width);
            }
            for item in items.chunks_exact_mut(self.to_size) {
                byte_order::swap(&mut item[run.to..][..run.count * run.width], run.width);
            }
        }
    }

    /// Converts all the items in `from`. Their results start `stride` bytes apart in `to`.
    pub(super) fn apply(&self, from: &[u8], to: &mut [u8], stride: usize) {
        for run in &self.runs {
            let items = from.chunks_exact(self.from_size).zip(to.chunks_mut(stride));
            match run.width {
                1 => run.copy::<1>(items),
                2 => run.copy::<2>(items),
                4 => run.copy::<4>(items),
                _ => run.copy::<8>(items),
            }
        }
    }
}

impl Run {
    /// The width is a constant, so that each copy is an instruction and not a call of `memcpy`.
    fn copy<'a, const WIDTH: usize>(&self, items: impl Iterator<Item = (&'a [u8], &'a mut [u8])>) {
        for (from, to) in items {
            for offset in (0..self.count).map(|index| index * WIDTH) {
                let mut number: [u8; WIDTH] = *from[self.from + offset..].first_chunk().expect("it is in the item");
                if self.swaps {
                    number.reverse();
                }
                to[self.to + offset..][..WIDTH].copy_from_slice(&number);
            }
        }
    }
}

/// A complex number, as the record that a struct with those two fields is to NumPy.
fn parts(part: Number, order: ByteOrder) -> DType {
    DType::Record(["re", "im"].map(|name| (name.to_owned(), DType::Number(part, order))).into())
}
