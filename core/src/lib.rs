//! The policies, reducers, views and kernel language of einkorn. Use them through the `einkorn` crate.
//!
//! No module imports one from a later row of this table. This crate knows no backend.
//!
//! | Module | Holds |
//! |---|---|
//! | `fault`, `error` | How native code faults, and the error type |
//! | `exact` | Exact sums of the floats that threads add to a view |
//! | `space`, `layout` | `Space`, the backend trait, and what the two exchange |
//! | `capture` | `Capture` and `Value`: what a kernel can hold |
//! | `device`, `math`, `library` | The functions and methods of the kernel language |
//! | `kernel`, `reducer`, `policy`, `view` | What a pattern is given |
//! | `remote` | Other crates' types as values |
//! | `reflect` | The fields and bytes of an element |
//! | `recording`, `patterns`, `raw_stream` | The ways to run work |
//! | `support`, `backend` | What the macros' output and the backends import |

extern crate self as einkorn_core;

#[doc(hidden)]
pub mod backend;
mod capture;
#[forbid(unsafe_code)]
mod device;
#[forbid(unsafe_code)]
mod error;
mod exact;
#[forbid(unsafe_code)]
mod fault;
mod kernel;
#[forbid(unsafe_code)]
mod layout;
mod library;
mod math;
mod patterns;
mod policy;
mod raw_stream;
mod recording;
#[forbid(unsafe_code)]
mod reducer;
pub mod reflect;
mod remote;
mod space;
#[doc(hidden)]
pub mod support;
mod view;

use einkorn_macros::{self as macros, function, kernel};

pub use capture::{Capture, Parameter, ReadOnly, Value};
pub use device::on_device;
pub use error::{Error, ErrorKind, Result};
pub use kernel::{Body, Kernel};
pub use layout::Layout;
pub use library::{Dual, Real};
pub use patterns::Prefix;
#[doc(hidden)]
pub use patterns::{Peers, ScanKind};
pub use policy::{
    Index, MdRange, NestedPolicy, Policy, Range, Team, TeamHandle, TeamThreadRange, TeamVectorRange, ThreadVectorRange,
};
pub use raw_stream::RawStream;
pub use recording::{Deferred, Recording};
pub use reducer::{
    All, Any, Arithmetic, BitAnd, BitOr, BitXor, ExactSum, Join, Max, MaxLoc, Min, MinLoc, MinMax, Product, Reducer,
    Sum,
};
pub use space::{DeviceInfo, Space};
#[doc(hidden)]
pub use support as __private;
pub use view::{
    Element, ForeignView, HostView, OffsetView, Row, Scratch, Selection, Strided, Subview, SubviewMut, View, ViewIndex,
    ViewList, ViewRef,
};
