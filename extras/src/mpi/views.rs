//! Converts a view to a message, and back. A GPU's elements pass through the view's own copies to and from the host.

use einkorn_core::reflect::{self, ElementType};

use super::message::{Contents, Message};
use super::type_names;
use crate::{Element, Error, ErrorKind, Layout, Result, ViewRef};

pub(super) fn write<T: Element, const N: usize>(view: &ViewRef<T, N>) -> Result<Message> {
    let mut message = Message::zeroed(label(view)?, &signature(view), packed_bytes::<T>(view.len()))?;
    let body: &mut [u8] = bytemuck::cast_slice_mut(message.body_mut());
    if view.is_contiguous(Layout::Right) {
        view.with_host(|host| pack(host.as_slice().expect("the view is row-major"), body))?;
    } else {
        pack(&view.to_vec()?, body);
    }
    Ok(message)
}

pub(super) fn packed_bytes<T: Element>(count: usize) -> usize {
    count * ElementType::of::<T>().packed_size()
}

/// Writes `elements` to the start of `bytes`, without their padding.
pub(super) fn pack<T: Element>(elements: &[T], bytes: &mut [u8]) {
    let packed = reflect::packed(elements);
    bytes[..packed.len()].copy_from_slice(&packed);
}

/// Copies a message into `view`. The ranks `from` and `to` are for errors.
pub(super) fn read<T: Element, const N: usize>(
    message: &Message,
    from: usize,
    to: usize,
    view: &mut ViewRef<T, N>,
) -> Result<()> {
    let (Contents { label: source, signature: sent, body }, wanted) = (message.open()?, signature(view));
    if sent != wanted {
        let target = label(view)?;
        let message =
            format!("rank {from} sent view `{source}` {sent}, but rank {to} receives into view `{target}` {wanted}");
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    view.copy_from_slice(&reflect::unpacked(bytemuck::cast_slice(body), view.len())?)
}

/// The shape and the element type, on which the sender and the receiver must agree.
fn signature<T: Element, const N: usize>(view: &ViewRef<T, N>) -> String {
    format!("of shape {:?} and type `{}`", view.shape(), type_names::of_value::<T>())
}

/// The view's label, or an error for a scratch, whose `label` would panic. Only a scratch fails this reshape.
pub(super) fn label<T: Element, const N: usize>(view: &ViewRef<T, N>) -> Result<&str> {
    view.reshape(view.shape()).map(|_| view.label())
}
