//! The methods of `Result`, and what `?` and `expect` call.

use std::fmt::{self, Debug, Display};

use einkorn_frontend::Intrinsic;

use super::mirrors;
use crate::capture::{Derived, Failure};
use crate::{Capture, Value, function};

#[function(builtin)]
#[diagnostic::on_unimplemented(message = "`?` and `expect` take an `Option` or a `Result`, not `{Self}`")]
pub trait Outcome: Sized {
    type Output;
    /// What `expect` adds to its message.
    type Remark: Value;

    fn has_failed(&self) -> bool;

    /// What it holds, which is known not to be a failure.
    fn output(self) -> Self::Output;

    fn remark(self) -> Self::Remark;
}

#[function(builtin)]
impl<T: Capture> Outcome for Option<T> {
    type Output = T;
    type Remark = NoRemark;

    fn has_failed(&self) -> bool {
        !matches!(self, Some(_))
    }

    #[intrinsic(Intrinsic::Payload(1))]
    fn output(self) -> T {
        self.unwrap_or_else(|| unreachable!("the caller has tested it"))
    }

    fn remark(self) -> NoRemark {
        NoRemark
    }
}

#[function(builtin)]
impl<T: Capture, E: Failure> Outcome for Result<T, E> {
    type Output = T;
    type Remark = Remark<E::Shown>;

    fn has_failed(&self) -> bool {
        matches!(self, Err(_))
    }

    #[intrinsic(Intrinsic::Payload(0))]
    fn output(self) -> T {
        self.unwrap_or_else(|_| unreachable!("the caller has tested it"))
    }

    fn remark(self) -> Self::Remark {
        Remark(shown(error_of(self)))
    }
}

/// The error of a result that is known to have one.
#[function(builtin)]
#[intrinsic(Intrinsic::Payload(1))]
fn error_of<T, E>(result: Result<T, E>) -> E {
    result.err().unwrap_or_else(|| unreachable!("the caller has tested it"))
}

#[function(builtin)]
#[intrinsic(Intrinsic::Read)]
fn shown<E: Failure>(error: E) -> E::Shown {
    error.shown()
}

#[derive(Clone, Copy, crate::macros::Value)]
pub struct NoRemark;

impl Display for NoRemark {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

#[derive(Clone, Copy, crate::macros::Value)]
pub struct Remark<E>(E);

impl<E: Debug> Display for Remark<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, ": {:?}", self.0)
    }
}

/// What a function can return for an outcome that has failed. `How` keeps the impls apart.
#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "`?` cannot pass on the failure of a `{Failed}` as a `{Self}`",
    note = "`?` needs a function or a closure that returns an `Option` for an `Option`, and a `Result` for a `Result`",
    note = "to convert the error, put `#[einkorn::function]` on your error's `impl From`, or write `map_err`"
)]
pub trait FromFailure<Failed, How>: Sized {
    fn pass_on(failed: Failed) -> Self;
}

pub enum Unchanged {}
pub enum Converted {}

#[function(builtin)]
#[diagnostic::do_not_recommend]
impl<T, U: Capture> FromFailure<Option<T>, Unchanged> for Option<U> {
    fn pass_on(_failed: Option<T>) -> Self {
        None
    }
}

#[function(builtin)]
#[diagnostic::do_not_recommend]
impl<T, U: Capture, E: Failure> FromFailure<Result<T, E>, Unchanged> for Result<U, E> {
    fn pass_on(failed: Result<T, E>) -> Self {
        Err(error_of(failed))
    }
}

/// Numbers are left out, since the mirror converts each to its own type too.
#[function(builtin)]
#[diagnostic::do_not_recommend]
impl<T, U: Capture, E, F: Value + Derived + mirrors::From<E>> FromFailure<Result<T, E>, Converted> for Result<U, F> {
    fn pass_on(failed: Result<T, E>) -> Self {
        Err(<F as mirrors::From<E>>::from(error_of(failed)))
    }
}

#[function(builtin)]
pub trait ResultMethods<T: Capture, E: Failure>: Sized {
    fn __outcome(self) -> Result<T, E>;

    fn is_ok(&self) -> bool;

    fn is_err(&self) -> bool {
        !self.is_ok()
    }

    fn ok(self) -> Option<T> {
        if let Ok(value) = self.__outcome() { Some(value) } else { None }
    }

    fn err(self) -> Option<E> {
        if let Err(error) = self.__outcome() { Some(error) } else { None }
    }

    fn unwrap(self) -> T
    where
        E::Shown: Debug,
    {
        self.__outcome().expect("called `Result::unwrap()` on an `Err` value")
    }

    fn unwrap_or(self, default: T) -> T {
        self.unwrap_or_else(|_| default)
    }

    fn unwrap_or_else(self, default: impl FnOnce(E) -> T) -> T {
        match self.__outcome() {
            Ok(value) => value,
            Err(error) => default(error),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: mirrors::Default,
    {
        self.unwrap_or_else(|_| <T as mirrors::Default>::default())
    }

    fn map<U: Capture>(self, change: impl FnOnce(T) -> U) -> Result<U, E> {
        self.and_then(|value| Ok(change(value)))
    }

    fn map_err<F: Failure>(self, change: impl FnOnce(E) -> F) -> Result<T, F> {
        self.or_else(|error| Err(change(error)))
    }

    fn map_or<U>(self, default: U, change: impl FnOnce(T) -> U) -> U {
        if let Ok(value) = self.__outcome() { change(value) } else { default }
    }

    fn and_then<U: Capture>(self, next: impl FnOnce(T) -> Result<U, E>) -> Result<U, E> {
        match self.__outcome() {
            Ok(value) => next(value),
            Err(error) => Err(error),
        }
    }

    fn or_else<F: Failure>(self, other: impl FnOnce(E) -> Result<T, F>) -> Result<T, F> {
        match self.__outcome() {
            Ok(value) => Ok(value),
            Err(error) => other(error),
        }
    }

    fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, test)
    }

    fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool {
        self.err().is_some_and(test)
    }
}

#[function(builtin)]
impl<T: Capture, E: Failure> ResultMethods<T, E> for Result<T, E> {
    fn __outcome(self) -> Self {
        self
    }

    fn is_ok(&self) -> bool {
        !matches!(self, Err(_))
    }
}

#[function(builtin)]
impl<T: mirrors::PartialEq + Value, E: mirrors::PartialEq + Value> mirrors::PartialEq for Result<T, E> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Ok(left), Ok(right)) => left == right,
            (Err(left), Err(right)) => left == right,
            _ => false,
        }
    }
}
