//! Making the text of a kernel's message, which may run the user's own `Display` or `Debug`.
//!
//! That code may call einkorn, so it never runs under the device's lock. It may also panic, which is a
//! fault of the launch, as on the CPU.

use einkorn_core::Error;
use einkorn_core::backend::fault;
use einkorn_core::backend::ir::Renderer;

/// Formats a message. If that panics, the error is a fault of the launch `label`.
pub(super) fn render(label: &str, format: Renderer, operands: &[u64]) -> Result<String, Error> {
    let mut text = String::new();
    match fault::catch(|| text = (format.render)(operands)) {
        Ok(()) => Ok(text),
        Err(payload) => Err(fault::to_error(label, &*payload)),
    }
}

/// The error of a `panic!` or an `assert!` in a kernel. Its message is made when it is first needed.
pub(super) fn fault(label: &str, place: String, format: Renderer, operands: &[u64]) -> Error {
    let provisional = Error::fault(label, &place, "its message is still being formatted");
    let (label, operands) = (label.to_owned(), operands.to_vec());
    provisional.with_late_message(move || match render(&label, format, &operands) {
        Ok(text) => Error::fault(&label, &place, &text).to_string(),
        Err(error) => error.to_string(),
    })
}
