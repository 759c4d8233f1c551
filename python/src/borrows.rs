//! The arrays that one call borrows, and the checks that make each a view.

use dlpark::python::ImportedDlpack;
use dlpark::{DlpackFlags, TensorRef};
use einkorn_core::{ForeignView, Space};
use pyo3::exceptions::{PyBufferError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::claims::{Access, Claims};
use crate::device;
use crate::dtype::{self, Dtype};
use crate::error::Result;
use crate::import::{Importer, Lookup};
use crate::overlap::Footprint;

/// Dropping this gives up the claims, and then releases the arrays, whose addresses may be used again at once.
pub struct Borrows {
    importer: Importer,
    claims: Claims,
    arrays: Vec<ImportedDlpack>,
}

impl Borrows {
    pub(crate) fn new(lookup: Lookup) -> Self {
        Self { importer: Importer::new(lookup), claims: Claims::new(), arrays: Vec::new() }
    }

    pub(crate) fn take_spaces(&mut self) -> Vec<Space> {
        self.importer.take_spaces()
    }

    /// A view of `array`, with a claim for `access`.
    ///
    /// # Safety
    ///
    /// The view is dropped before `self` is.
    pub(crate) unsafe fn view<T: Dtype, const N: usize>(
        &mut self,
        name: &str,
        array: &Bound<'_, PyAny>,
        access: Access,
    ) -> Result<ForeignView<T, N>> {
        let (imported, space) = self.importer.import(name, array)?;
        let imported = &*self.arrays.push_mut(imported);
        let malformed = |cause: String| PyBufferError::new_err(format!("`{name}` breaks DLPack's rules: {cause}"));
        let tensor = imported.validate().map_err(|cause| malformed(cause.to_string()))?;
        if device::space_name(tensor.device()).as_deref() != Some(space.name()) {
            return Err(malformed("it is not on the device that it names".to_owned()).into());
        }
        require_type::<T, N>(name, &tensor)?;
        if access == Access::Write {
            require_writable(name, imported)?;
        }
        let signed_strides = tensor.strides_or_compact().map_err(|cause| malformed(cause.to_string()))?;
        // `validate` has refused negative extents.
        let shape = std::array::from_fn(|dimension| tensor.shape()[dimension] as usize);
        let strides = forward_strides(name, shape, &signed_strides)?;
        // SAFETY: by invariant 3 the offset is inside the array's memory.
        let data = unsafe { tensor.offset_bytes_ptr() }.map_err(|cause| malformed(cause.to_string()))?;
        // SAFETY: by invariant 3 the elements are there, and only calls could write them, which the claim rules out before
        // the view is used. The space follows the library's work, and the caller drops the view while `self` has the array.
        let view = unsafe { ForeignView::new(space, name, shape, strides, data.cast_mut().cast())? };
        self.claims.add(name, access, Footprint::new(data.addr(), size_of::<T>(), &shape, &strides))?;
        Ok(view)
    }
}

fn require_type<T: Dtype, const N: usize>(name: &str, tensor: &TensorRef<'_>) -> PyResult<()> {
    let problem = if tensor.dtype() != T::DESCRIPTION {
        format!("hold {}, not {}", dtype::name(T::DESCRIPTION), dtype::name(tensor.dtype()))
    } else if tensor.ndim() != N {
        format!("have rank {N}, but its shape is {:?}", tensor.shape())
    } else {
        return Ok(());
    };
    Err(PyTypeError::new_err(format!("`{name}` must {problem}")))
}

fn require_writable(name: &str, imported: &ImportedDlpack) -> PyResult<()> {
    let problem = match imported {
        ImportedDlpack::Legacy(_) => "may be read-only, since its library has no DLPack 1.0 to tell",
        _ if imported.flags().contains(DlpackFlags::READ_ONLY) => "is read-only",
        _ if imported.flags().contains(DlpackFlags::IS_COPIED) => "its library gave only a copy",
        _ => return Ok(()),
    };
    Err(PyValueError::new_err(format!("`{name}` is written, but {problem}")))
}

/// The strides for a view. One that is never stepped along can be anything in DLPack, and becomes 1.
fn forward_strides<const N: usize>(name: &str, shape: [usize; N], signed: &[i64]) -> PyResult<[usize; N]> {
    let mut strides = [1; N];
    for dimension in (0..N).filter(|&dimension| shape[dimension] > 1 && !shape.contains(&0)) {
        strides[dimension] = signed[dimension].try_into().map_err(|_| {
            let problem = format!("has a negative stride in dimension {dimension}, which a borrowed view cannot have");
            PyValueError::new_err(format!("`{name}` {problem}; pass a copy"))
        })?;
    }
    Ok(strides)
}
