//! Reading a parameter.

use einkorn_frontend::Intrinsic;

use crate::space::recording;
use crate::{Parameter, Value, function};

#[function]
impl<T: Value> Parameter<T> {
    /// The value, in a kernel or on the host.
    ///
    /// # Panics
    ///
    /// On the host while the thread is recording, since no replay could change what was computed from it.
    #[intrinsic(Intrinsic::Read)]
    pub fn get(&self) -> T {
        if self.is_on_host && recording::is_on() {
            panic!(
                "a `Parameter` is read on the host during a recording, which would keep its value; read it in the kernel"
            );
        }
        self.value
    }
}
