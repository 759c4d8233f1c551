//! The types of std and num-complex that are made of other captures.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::mem::offset_of;
use std::num::FpCategory;
use std::ops::{Range, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use num_complex::Complex;

use super::{
    Arguments, Capture, CopyContext, Encoding, NumberSink, NumberSource, Part, PartVisitor, ReadOnly, Relaxed,
    ScalarVisitor, Type, Value, Variant, Writable, blank, decode, encode, fields, narrow,
};

/// Implements `Capture` for a struct or a tuple, field by field.
macro_rules! record {
    ([$($parameter:ident)*] $ty:ty { $($field:tt: $field_type:ty),* }) => {
        // SAFETY: every method goes through the fields in the same order.
        #[allow(unused_variables, clippy::extra_unused_lifetimes)]
        unsafe impl<$($parameter: Capture),*> Capture for $ty {
            const WORDS: usize = 0 $(+ <$field_type>::WORDS)*;
            const HOLDS_VIEWS: bool = false $(|| <$field_type>::HOLDS_VIEWS)*;
            const HOLDS_SCRATCH: bool = false $(|| <$field_type>::HOLDS_SCRATCH)*;
            const HAS_DROP: bool = false $(|| <$field_type>::HAS_DROP)*;

            fn ty() -> Type {
                Type::Record(fields(&[$((stringify!($field), offset_of!(Self, $field), <$field_type>::ty)),*]))
            }

            #[inline]
            fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
                $(self.$field.gather(into);)*
            }

            #[inline(always)]
            unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
                // SAFETY: the caller's promise covers the fields.
                $(unsafe { self.$field.privatise(context) };)*
            }
        }
    };
}

macro_rules! tuples {
    ($(($($field:tt $parameter:ident)*))*) => {$(
        record!([$($parameter)*] ($($parameter,)*) { $($field: $parameter),* });

        // SAFETY: the fields come in the order that `gather` has.
        #[allow(unused_mut, unused_variables, clippy::unused_unit)]
        unsafe impl<$($parameter: Value),*> Value for ($($parameter,)*) {
            const ENCODING: Encoding = Encoding::record(&[$($parameter::ENCODING),*]);

            #[inline(always)]
            fn decode(numbers: &mut impl NumberSource) -> Self {
                ($(decode::<$parameter>(numbers),)*)
            }

            #[inline(always)]
            fn encode(&self, numbers: &mut impl NumberSink) {
                $(encode(&self.$field, numbers);)*
            }

            #[inline(always)]
            fn narrow(part: Part, visitor: impl PartVisitor) {
                let mut fields = part;
                $(if let Some(part) = fields.in_next_field::<$parameter>(offset_of!(Self, $field)) {
                    return narrow::<$parameter>(part, visitor);
                })*
                visitor.visit::<Self>(part);
            }

            #[inline(always)]
            fn each_scalar(offset: usize, visit: &mut impl ScalarVisitor) {
                $($parameter::each_scalar(offset + offset_of!(Self, $field), visit);)*
            }
        }

        impl<$($parameter: ReadOnly),*> ReadOnly for ($($parameter,)*) {}
        impl<$($parameter: Capture),*> Writable for ($($parameter,)*) {}
    )*};
}

tuples! {
    ()
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L)
}

record!([T] Range<T> { start: T, end: T });
record!([T] RangeTo<T> { end: T });
record!([] RangeFull {});
record!([T] Complex<T> { re: T, im: T });

// SAFETY: the fields come in the order that `gather` has.
unsafe impl<T: Value> Value for Complex<T> {
    const ENCODING: Encoding = T::ENCODING.repeated(2);

    #[inline(always)]
    fn decode(numbers: &mut impl NumberSource) -> Self {
        Self { re: decode(numbers), im: decode(numbers) }
    }

    #[inline(always)]
    fn encode(&self, numbers: &mut impl NumberSink) {
        [self.re, self.im].encode(numbers);
    }

    #[inline(always)]
    fn each_scalar(offset: usize, visit: &mut impl ScalarVisitor) {
        T::each_scalar(offset + offset_of!(Self, re), visit);
        T::each_scalar(offset + offset_of!(Self, im), visit);
    }
}

// SAFETY: the two bounds come in order. The lowering knows an inclusive end by the name `last`.
unsafe impl<T: Value + Relaxed + PartialOrd> Capture for RangeInclusive<T> {
    const WORDS: usize = 2;

    fn ty() -> Type {
        Type::Record(fields(&[("start", 0, T::ty), ("last", 0, T::ty)]))
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        if self.is_empty() && self.start() <= self.end() {
            // Iterating to the end has set a flag, which the bounds 1 and 0 stand for.
            into.push(1);
            return into.push(0);
        }
        self.start().gather(into);
        self.end().gather(into);
    }
}

// SAFETY: every item delegates to the bound.
unsafe impl<T: Value> Capture for RangeToInclusive<T> {
    const WORDS: usize = T::WORDS;

    fn ty() -> Type {
        Type::Record(fields(&[("last", 0, T::ty)]))
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.end.gather(into);
    }
}

// SAFETY: `PhantomData` has no words and no views.
unsafe impl<T: ?Sized> Capture for PhantomData<T> {
    const WORDS: usize = 0;

    fn ty() -> Type {
        Type::Record(Vec::new())
    }

    fn gather(&self, _: &mut Arguments<'_>) {}
}

// SAFETY: `PhantomData` has no words and no views.
unsafe impl<T: ?Sized + Send + Sync + 'static> Value for PhantomData<T> {
    const ENCODING: Encoding = Encoding::record(&[]);

    #[inline(always)]
    fn decode(_: &mut impl NumberSource) -> Self {
        Self
    }

    #[inline(always)]
    fn encode(&self, _: &mut impl NumberSink) {}
}

// SAFETY: every method goes through the elements in order.
unsafe impl<T: Capture, const N: usize> Capture for [T; N] {
    const WORDS: usize = N * T::WORDS;
    const HOLDS_VIEWS: bool = T::HOLDS_VIEWS;
    const HOLDS_SCRATCH: bool = T::HOLDS_SCRATCH;

    fn ty() -> Type {
        Type::Array { element: Box::new(T::ty()), len: N, stride: size_of::<T>() }
    }

    #[inline]
    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.iter().for_each(|element| element.gather(into));
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        if T::HOLDS_VIEWS || context.heap.is_some() {
            for element in self {
                // SAFETY: the caller's promise covers the elements.
                unsafe { element.privatise(context) };
            }
        }
    }
}

// SAFETY: the elements come in order.
unsafe impl<T: Value, const N: usize> Value for [T; N] {
    const ENCODING: Encoding = T::ENCODING.repeated(N);

    #[inline]
    fn decode(numbers: &mut impl NumberSource) -> Self {
        std::array::from_fn(|_| decode(numbers))
    }

    #[inline]
    fn encode(&self, numbers: &mut impl NumberSink) {
        self.iter().for_each(|element| encode(element, numbers));
    }

    #[inline(always)]
    fn narrow(part: Part, visitor: impl PartVisitor) {
        let index = part.offset.checked_div(size_of::<T>()).filter(|&index| index < N);
        let element = index.and_then(|index| {
            Part { start: part.start + index * T::ENCODING.size, ..part }.in_next_field::<T>(index * size_of::<T>())
        });
        match element {
            Some(part) => narrow::<T>(part, visitor),
            None => visitor.visit::<Self>(part),
        }
    }

    #[inline(always)]
    fn each_scalar(offset: usize, visit: &mut impl ScalarVisitor) {
        for index in 0..N {
            T::each_scalar(offset + index * size_of::<T>(), visit);
        }
    }
}

impl<T: Writable + Capture, const N: usize> Writable for [T; N] {}

// SAFETY: the words are a tag and then a `T`, which is padding for `None`.
unsafe impl<T: Capture> Capture for Option<T> {
    const WORDS: usize = 1 + T::WORDS;
    const HAS_DROP: bool = T::HAS_DROP;

    fn ty() -> Type {
        let none = Variant {
            name: "None",
            discriminant: 0,
            is_matched_by: Some(|test| test.accepts(&Self::None)),
            fields: Vec::new(),
        };
        let some = Variant { name: "Some", discriminant: 1, is_matched_by: None, fields: fields(&[("0", 0, T::ty)]) };
        Type::Enum([none, some].into())
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        const { assert!(!T::HOLDS_VIEWS, "a kernel cannot capture an `Option` of a view; use an empty view for `None`") };
        self.gather_constant(into);
    }

    fn gather_constant<'a>(&'a self, into: &mut Arguments<'a>) {
        into.push(self.is_some().into());
        match self {
            Some(value) => value.gather(into),
            None => into.pad(T::WORDS),
        }
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        if let (Some(_), Some(value)) = (context.heap, self) {
            // SAFETY: the caller's promise covers the value in `Some`.
            unsafe { value.privatise(context) };
        }
    }
}

// SAFETY: the numbers are the tag and the words that `gather` pushes.
unsafe impl<T: Value> Value for Option<T> {
    const ENCODING: Encoding = Encoding::record(&[Encoding::choice(2), T::ENCODING]);

    #[inline(always)]
    fn decode(numbers: &mut impl NumberSource) -> Self {
        (numbers.take_variant(2) == 1).then_some(decode(numbers))
    }

    #[inline(always)]
    fn encode(&self, numbers: &mut impl NumberSink) {
        numbers.put_variant(2, self.is_some().into());
        encode(&self.unwrap_or_else(blank), numbers);
    }
}

/// Implements `Value` for enums without fields. The one word is the variant's position in the list.
macro_rules! fieldless {
    ($($ty:ident: $($variant:ident)*;)*) => {$(
        // SAFETY: `gather` pushes one word, the variant's position in `ty`.
        unsafe impl Capture for $ty {
            const WORDS: usize = 1;

            fn ty() -> Type {
                Type::Enum([$(Variant {
                    name: stringify!($variant),
                    discriminant: Self::$variant as i128,
                    is_matched_by: Some(|test| test.accepts(&Self::$variant)),
                    fields: Vec::new(),
                }),*].into())
            }

            fn gather(&self, into: &mut Arguments<'_>) {
                into.push([$(Self::$variant),*].iter().take_while(|variant| *variant != self).count() as u64);
            }
        }

        // SAFETY: the one number is the position that `gather` pushes.
        unsafe impl Value for $ty {
            const ENCODING: Encoding = Encoding::choice([$(Self::$variant),*].len());

            #[inline]
            fn decode(numbers: &mut impl NumberSource) -> Self {
                let all = [$(Self::$variant),*];
                *all.get(numbers.take_variant(all.len()) as usize).unwrap_or(&all[0])
            }

            #[inline]
            fn encode(&self, numbers: &mut impl NumberSink) {
                let all = [$(Self::$variant),*];
                numbers.put_variant(all.len(), all.iter().take_while(|variant| *variant != self).count() as u64);
            }
        }
    )*};
}

fieldless! {
    Ordering: Less Equal Greater;
    FpCategory: Nan Infinite Zero Subnormal Normal;
}
