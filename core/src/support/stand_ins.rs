//! What a call of a free function resolves to when the function has no shim. Each module is
//! glob-imported beside the function, so the function's own type wins if there is one.

use super::{OfType, Shim, Site, Witness};

#[diagnostic::on_unimplemented(
    message = "a kernel can only call functions that are marked for it",
    label = "this is not a marked function",
    note = "put `#[einkorn::function]` on the function; if it is not yours, call it before the launch and capture the result",
    note = "for a closure from outside the kernel, make it with `kernel!` and write `.call(..)`"
)]
pub trait Marked {}

pub enum Unmarked {}

/// Has a shim that takes any arguments, and that cannot be called. The `for` puts the error at the call.
macro_rules! stand_in {
    ($($module:ident($($first:ident $($rest:ident)*)?))*) => {$(
        pub mod $module {
            pub struct __Callee;

            impl __Callee {
                #[allow(clippy::too_many_arguments)]
                pub fn call_with_einkorn_function_attribute<R, Named, $($first, $($rest),*)?>(
                    $(_: $first,)? _: (super::Site, super::Witness<Named>), $($(_: $rest),*)?
                ) -> (R, super::Shim<(), super::OfType, super::Unmarked>)
                where
                    for<'a> super::Unmarked: super::Marked,
                {
                    unreachable!("nothing implements `Marked`")
                }
            }
        }
    )*};
}

impl super::Describe for Unmarked {
    const BYTES: usize = 0;

    fn describe() -> super::Description {
        unreachable!("nothing implements `Marked`")
    }
}

stand_in! {
    arity0()
    arity1(A)
    arity2(A B)
    arity3(A B C)
    arity4(A B C D)
    arity5(A B C D E)
    arity6(A B C D E G)
    arity7(A B C D E G H)
    arity8(A B C D E G H I)
}

macro_rules! standard {
    ($($function:ident)*) => {$(
        pub mod $function {
            pub use crate::library::standard::$function as __Callee;
        }
    )*};
}

standard!(from_fn max min replace swap);

/// For a bare name as an argument.
pub mod argument {
    pub use crate::kernel::by_name::NoCompanion::{self as __Callee, __Companion};
}
