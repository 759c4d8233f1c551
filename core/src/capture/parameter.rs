//! A value that can change between the replays of a recording.

use einkorn_frontend::Type;

use super::{Capture, CopyContext, Value};
use crate::space::{Arguments, Setting, Words};

/// A value that kernels read with [`get`](Self::get), and that each replay of a [`Recording`](crate::Recording) reads
/// afresh. A recording keeps any other captured value as it was.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let (mut x, mut step) = (View::<u32, 1>::zeros(&space, "x", [1])?, einkorn::Parameter::new(1));
/// let mut add = space.record("add", &mut x, |x| space.parallel_for("add", 0..1, kernel!(|i| x[i] += step.get())))?;
/// add.replay(&mut x)?;
/// step.set(10);
/// add.replay(&mut x)?;
/// assert_eq!(x.to_vec()?, [11]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Parameter<T> {
    pub(crate) value: T,
    /// False in a kernel's private copy.
    pub(crate) is_on_host: bool,
    latest: Setting,
}

impl<T: Value> Parameter<T> {
    /// A parameter with its first value.
    pub fn new(value: T) -> Self {
        let mut parameter = Self { value, is_on_host: true, latest: Setting::default() };
        parameter.set(value);
        parameter
    }

    /// Sets the value for later launches and replays.
    pub fn set(&mut self, value: T) {
        self.latest.set(&Arguments::of(&value).words);
        self.value = value;
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Parameter<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Parameter").field(&self.value).finish()
    }
}

// SAFETY: to a kernel, a parameter is its value.
unsafe impl<T: Value> Capture for Parameter<T> {
    const WORDS: usize = T::WORDS;

    fn ty() -> Type {
        T::ty()
    }

    #[inline]
    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.value.gather(into);
    }

    /// A recording's copy takes the latest value.
    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        self.is_on_host = false;
        if let Some(found) = &mut context.found {
            let (value, reading) = self.latest.read(|words| T::from_words(&mut Words(words)));
            self.value = value;
            found.parameters.push(reading);
        }
    }
}
