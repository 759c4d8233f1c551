//! The methods of `Option`, `bool` and `Ordering`.

use std::cmp::Ordering;
use std::ops::Deref;

use crate::capture::Failure;
use crate::{Capture, Value, function};

#[function(builtin)]
pub trait OptionMethods<T: Capture>: Sized {
    fn __outcome(self) -> Option<T>;

    fn is_some(&self) -> bool;

    fn take(&mut self) -> Option<T>
    where
        T: Value;

    fn is_none(&self) -> bool {
        !self.is_some()
    }

    fn unwrap(self) -> T {
        match self.__outcome() {
            Some(value) => value,
            None => panic!("called `Option::unwrap()` on a `None` value"),
        }
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self.__outcome() { value } else { default }
    }

    fn unwrap_or_else(self, default: impl FnOnce() -> T) -> T {
        if let Some(value) = self.__outcome() { value } else { default() }
    }

    fn unwrap_or_default(self) -> T
    where
        T: super::mirrors::Default,
    {
        self.unwrap_or_else(|| T::default())
    }

    fn map<U: Capture>(self, change: impl FnOnce(T) -> U) -> Option<U> {
        Some(change(self.__outcome()?))
    }

    fn map_or<U>(self, default: U, change: impl FnOnce(T) -> U) -> U {
        if let Some(value) = self.__outcome() { change(value) } else { default }
    }

    fn and_then<U: Capture>(self, next: impl FnOnce(T) -> Option<U>) -> Option<U> {
        next(self.__outcome()?)
    }

    fn filter(self, keep: impl FnOnce(&T) -> bool) -> Option<T> {
        let value = self.__outcome()?;
        if keep(&value) { Some(value) } else { None }
    }

    fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, test)
    }

    fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, test)
    }

    fn or(self, other: Option<T>) -> Option<T> {
        if self.is_some() { self.__outcome() } else { other }
    }

    fn or_else(self, other: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.is_some() { self.__outcome() } else { other() }
    }

    fn ok_or<E: Failure>(self, error: E) -> Result<T, E> {
        self.ok_or_else(|| error)
    }

    fn ok_or_else<E: Failure>(self, error: impl FnOnce() -> E) -> Result<T, E> {
        if let Some(value) = self.__outcome() { Ok(value) } else { Err(error()) }
    }

    fn copied<U: Value>(self) -> Option<U>
    where
        T: Deref<Target = U>,
    {
        Some(*self.__outcome()?)
    }
}

#[function(builtin)]
impl<T: Capture> OptionMethods<T> for Option<T> {
    fn __outcome(self) -> Self {
        self
    }

    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn take(&mut self) -> Self
    where
        T: Value,
    {
        super::standard::replace(self, None)
    }
}

#[function(builtin)]
pub trait BoolMethods: Sized {
    fn then<T: Capture>(self, make: impl FnOnce() -> T) -> Option<T>;

    fn then_some<T: Capture>(self, value: T) -> Option<T> {
        self.then(|| value)
    }
}

#[function(builtin)]
impl BoolMethods for bool {
    fn then<T: Capture>(self, make: impl FnOnce() -> T) -> Option<T> {
        if self { Some(make()) } else { None }
    }
}

#[function(builtin)]
pub trait OrderingMethods: Sized {
    fn __sign(self) -> i8;

    fn reverse(self) -> Ordering {
        0i8.cmp(&self.__sign())
    }

    fn then(self, other: Ordering) -> Ordering {
        match self.__sign() {
            0 => other,
            sign => sign.cmp(&0),
        }
    }

    fn is_lt(self) -> bool {
        self.__sign() < 0
    }

    fn is_le(self) -> bool {
        self.__sign() <= 0
    }

    fn is_eq(self) -> bool {
        self.__sign() == 0
    }

    fn is_ne(self) -> bool {
        self.__sign() != 0
    }

    fn is_ge(self) -> bool {
        self.__sign() >= 0
    }

    fn is_gt(self) -> bool {
        self.__sign() > 0
    }
}

#[function(builtin)]
impl OrderingMethods for Ordering {
    fn __sign(self) -> i8 {
        self as i8
    }
}
