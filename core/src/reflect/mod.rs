//! What an [`Element`](crate::Element) is made of, and its bytes, for code that stores or sends any element.
//!
//! The *packed* form of an element is its numbers in the order of declaration, in the machine's byte order, with no
//! padding. It does not depend on how Rust lays out a struct.
//!
//! ```
//! use einkorn::prelude::*;
//! use einkorn::reflect::{self, ElementType};
//!
//! #[derive(Clone, Copy, Value)]
//! struct Atom {
//!     kind: u8,
//!     mass: f32,
//! }
//!
//! assert_eq!((size_of::<Atom>(), ElementType::of::<Atom>().packed_size()), (8, 5));
//! assert_eq!(*reflect::packed(&[Atom { kind: 7, mass: 0.0 }]), [7, 0, 0, 0, 0]);
//! ```

#[forbid(unsafe_code)]
mod element_type;
mod packed;

pub use element_type::{ElementType, Number};
pub use packed::{fill_packed, is_packed, packed, unpacked, zeroed};
