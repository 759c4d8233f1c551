//! Reading an array.

use std::io::Read;

use einkorn_core::reflect::{self, ElementType};
use einkorn_core::{Element, Layout, Result, Space, View, ViewRef};

use super::conversion::Conversion;
use super::dtype::DType;
use super::header;
use crate::byte_order::ByteOrder;
use crate::error::{from_io, invalid_data};
use crate::slabs;
use crate::tuning::BATCH_BYTES;

/// An array whose header has been read, and found to fit an element type, a rank, and the size of its stream.
///
/// An element that is an array, such as `[f64; 3]`, is several of the file's *items*, along its last dimensions.
pub struct Incoming<'a> {
    stream: &'a mut dyn Read,
    /// The file's shape, without the element's extents.
    shape: Vec<usize>,
    element_extents: Vec<usize>,
    layout: Layout,
    conversion: Conversion,
}

impl<'a> Incoming<'a> {
    /// Reads the header from a stream of `size` bytes.
    pub(crate) fn open(stream: &'a mut dyn Read, size: u64, element: &ElementType, rank: usize) -> Result<Self> {
        let (header, present) = header::read(stream, size)?;
        let (found, wanted) = (DType::from_descr(&header.type_descriptor), DType::of(element, ByteOrder::NATIVE));
        let (element_extents, item) = wanted.peel();
        let conversion = Conversion::between(&found, item)
            .ok_or_else(|| invalid_data(format!("expected elements of type `{item}`, found `{found}`")))?;

        let full = &header.shape;
        let Some(shape) = full.strip_suffix(&element_extents[..]).filter(|shape| shape.len() == rank) else {
            let extents = element_extents.iter().map(usize::to_string);
            let pattern = std::iter::repeat_n("_".to_owned(), rank).chain(extents).collect::<Vec<_>>().join(", ");
            return Err(invalid_data(format!(
                "expected shape [{pattern}] for a view of rank {rank} and type `{wanted}`, found shape {full:?}"
            )));
        };

        let needed = full.iter().try_fold(found.size() as u64, |bytes, &extent| bytes.checked_mul(extent as u64));
        let claim = || format!("shape {full:?} of `{found}` needs");
        match if full.contains(&0) { Some(0) } else { needed } {
            None => Err(invalid_data(format!("its header is damaged: {} more bytes than any file has", claim()))),
            Some(needed) if needed > present => {
                Err(invalid_data(format!("it is truncated: {} {needed} bytes of data, and it has {present}", claim())))
            }
            Some(needed) if needed < present => Err(invalid_data(format!(
                "it is damaged, or holds several arrays: {} {needed} bytes of data, and it has {present}",
                claim()
            ))),
            Some(_) => {
                let layout = if header.layout.is_fortran() { Layout::Left } else { Layout::Right };
                Ok(Self { stream, shape: shape.to_vec(), element_extents, layout, conversion })
            }
        }
    }

    pub(crate) fn require_shape(&self, shape: &[usize]) -> Result<()> {
        if self.shape == shape {
            return Ok(());
        }
        Err(invalid_data(format!("expected shape {shape:?}, found shape {:?}", self.shape)))
    }

    /// A new view with the file's shape and layout. `T` and `N` are those that `open` was given.
    pub(crate) fn into_view<T: Element, const N: usize>(self, space: &Space, label: &str) -> Result<View<T, N>> {
        let shape = self.shape[..].try_into().expect("`open` has checked the rank");
        let mut view = View::zeros_with_layout(space, label, shape, self.layout)?;
        self.fill(&mut view).map(|()| view)
    }

    /// The element of an array of rank 0.
    pub(crate) fn into_value<T: Element>(mut self) -> Result<T> {
        let mut value = [reflect::zeroed()];
        reflect::fill_packed(&mut value, |bytes| self.read_items(bytes)).map(|()| value[0])
    }

    /// Overwrites a view of the file's shape, in any layout.
    pub(crate) fn fill<T: Element, const N: usize>(mut self, view: &mut ViewRef<T, N>) -> Result<()> {
        let mut view = view.permute_mut(slabs::dimensions(self.layout))?;
        if self.layout == Layout::Left && !self.element_extents.is_empty() {
            slabs::write_whole(&mut view, &mut |bytes| self.read_by_component(bytes))
        } else {
            slabs::write(&mut view, &mut |bytes| self.read_items(bytes))
        }
    }

    /// Reads as many items as `to` has room for.
    fn read_items(&mut self, to: &mut [u8]) -> Result<()> {
        if !self.conversion.keeps_places() {
            return self.read_spaced(to, self.conversion.to_size);
        }
        self.stream.read_exact(to).map_err(from_io)?;
        self.conversion.swap_in_place(to);
        Ok(())
    }

    /// Reads a whole array in Fortran order, where the element's own indices are the slowest: the file has one item
    /// of each element, and then another of each.
    fn read_by_component(&mut self, to: &mut [u8]) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        let (components, item_size) = (self.element_extents.iter().product::<usize>(), self.conversion.to_size);
        for number in 0..components {
            let to_row_major = |(place, rest), extent: &usize| (place * extent + rest % extent, rest / extent);
            let (place, _) = self.element_extents.iter().fold((0, number), to_row_major);
            self.read_spaced(&mut to[place * item_size..], components * item_size)?;
        }
        Ok(())
    }

    /// Reads an item into each place in `to` that is a multiple of `stride`.
    fn read_spaced(&mut self, to: &mut [u8], stride: usize) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        let (from_size, mut batch) = (self.conversion.from_size, Vec::new());
        for part in to.chunks_mut(BATCH_BYTES.div_ceil(from_size) * stride) {
            batch.resize(part.len().div_ceil(stride) * from_size, 0);
            self.stream.read_exact(&mut batch).map_err(from_io)?;
            self.conversion.apply(&batch, part, stride);
        }
        Ok(())
    }
}
