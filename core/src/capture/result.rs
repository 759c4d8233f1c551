//! `Result` as a capture, and the errors that it can hold.

use super::{
    Arguments, Capture, CopyContext, Encoding, NumberSink, NumberSource, Type, Value, Variant, blank, decode, encode,
    fields,
};

/// The error of a `Result` in a kernel.
#[diagnostic::on_unimplemented(
    message = "a `Result` in a kernel cannot have an error of type `{Self}`",
    note = "use a number, or an enum with `#[derive(Value)]`"
)]
pub trait Failure: Capture {
    /// What a message shows of it. It has the same words.
    type Shown: Value;

    fn shown(&self) -> Self::Shown;

    /// An arbitrary one.
    fn sample() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Failure for T {
    type Shown = T;

    #[inline(always)]
    fn shown(&self) -> T {
        *self
    }

    fn sample() -> T {
        blank()
    }
}

// SAFETY: the words are a tag, a `T` and an `E`, of which one is padding.
unsafe impl<T: Capture, E: Failure> Capture for Result<T, E> {
    const WORDS: usize = 1 + T::WORDS + E::WORDS;
    const HAS_DROP: bool = T::HAS_DROP || E::HAS_DROP;

    fn ty() -> Type {
        let ok = Variant { name: "Ok", discriminant: 0, is_matched_by: None, fields: fields(&[("0", 0, T::ty)]) };
        let err = Variant {
            name: "Err",
            discriminant: 1,
            is_matched_by: Some(|test| test.accepts(&Self::Err(E::sample()))),
            fields: fields(&[("0", 0, E::ty)]),
        };
        Type::Enum([ok, err].into())
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        const { assert!(!T::HOLDS_VIEWS, "a kernel cannot capture a `Result` of a view; take the view out first") };
        into.push(self.is_err().into());
        match self {
            Ok(value) => {
                value.gather(into);
                into.pad(E::WORDS);
            }
            Err(error) => {
                into.pad(T::WORDS);
                error.gather(into);
            }
        }
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        // SAFETY: the caller's promise covers either variant.
        unsafe {
            match self {
                _ if context.heap.is_none() => {}
                Ok(value) => value.privatise(context),
                Err(error) => error.privatise(context),
            }
        }
    }
}

// SAFETY: the numbers are the tag and the words that `gather` pushes.
unsafe impl<T: Value, E: Value> Value for Result<T, E> {
    const ENCODING: Encoding = Encoding::record(&[Encoding::choice(2), T::ENCODING, E::ENCODING]);

    #[inline(always)]
    fn decode(numbers: &mut impl NumberSource) -> Self {
        let (is_err, value, error) = (numbers.take_variant(2) == 1, decode(numbers), decode(numbers));
        if is_err { Err(error) } else { Ok(value) }
    }

    #[inline(always)]
    fn encode(&self, numbers: &mut impl NumberSink) {
        numbers.put_variant(2, self.is_err().into());
        encode(&self.unwrap_or_else(|_| blank()), numbers);
        encode(&self.err().unwrap_or_else(blank), numbers);
    }
}
