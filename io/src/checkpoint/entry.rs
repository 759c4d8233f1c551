//! What is one array of a checkpoint: a view, or a number.

use einkorn_core::reflect::{self, ElementType};
use einkorn_core::{Element, Result, View};
use num_complex::Complex;

use crate::array::{Incoming, Outgoing};

pub trait Entry {
    fn element(&self) -> ElementType;

    fn shape(&self) -> Vec<usize> {
        Vec::new()
    }

    fn outgoing(&self) -> Outgoing<'_>;

    /// Collects any error of queued work, which would otherwise come in the middle of a load.
    fn wait(&self) -> Result<()> {
        Ok(())
    }

    /// `array` has this entry's element type and shape.
    fn overwrite(&mut self, array: Incoming<'_>) -> Result<()>;
}

impl<T: Element, const N: usize> Entry for View<T, N> {
    fn element(&self) -> ElementType {
        ElementType::of::<T>()
    }

    fn shape(&self) -> Vec<usize> {
        (**self).shape().into()
    }

    fn outgoing(&self) -> Outgoing<'_> {
        Outgoing::view(self)
    }

    fn wait(&self) -> Result<()> {
        self.space().fence()
    }

    fn overwrite(&mut self, array: Incoming<'_>) -> Result<()> {
        // The array comes in parts, and only a write of the whole view clears its poison.
        self.fill(reflect::zeroed())?;
        array.fill(self)
    }
}

impl Entry for bool {
    fn element(&self) -> ElementType {
        ElementType::of::<u8>()
    }

    fn outgoing(&self) -> Outgoing<'_> {
        Outgoing::value(u8::from(*self))
    }

    fn overwrite(&mut self, array: Incoming<'_>) -> Result<()> {
        array.into_value::<u8>().map(|byte| *self = byte != 0)
    }
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Entry for $ty {
            fn element(&self) -> ElementType {
                ElementType::of::<Self>()
            }

            fn outgoing(&self) -> Outgoing<'_> {
                Outgoing::value(*self)
            }

            fn overwrite(&mut self, array: Incoming<'_>) -> Result<()> {
                array.into_value().map(|value| *self = value)
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64 Complex<f32> Complex<f64>);
