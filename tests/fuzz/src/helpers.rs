//! The functions that programs call. Each copy of the programs has its own, so plain Rust runs nothing marked.

/// Calls a macro with one name for each `_`. All are spelled alike, and each is a variable of its own.
macro_rules! spell_alike {
    ($callback:ident [$($name:ident)*]) => {
        $callback!($($name)*);
    };
    ($callback:ident [$($name:ident)*] _ $($rest:tt)*) => {
        spell_alike!($callback [$($name)* same] $($rest)*);
    };
}

macro_rules! each_with {
    (#[$mark:meta] $($item:item)*) => { $(#[$mark] $item)* };
}

/// A type with operators, and places whose evaluation has an effect.
macro_rules! operators {
    (#[$mark:meta]) => {
        each_with! {
            #[$mark]

            #[derive(Clone, Copy, Debug, PartialEq, Value)]
            pub struct Wrapped(pub i64);

            impl std::ops::AddAssign for Wrapped {
                fn add_assign(&mut self, other: Self) {
                    self.0 = self.0.wrapping_mul(3).wrapping_add(other.0);
                }
            }

            impl std::ops::SubAssign<i64> for Wrapped {
                fn sub_assign(&mut self, other: i64) {
                    self.0 = self.0.wrapping_sub(other) ^ 1;
                }
            }

            /// Its second field counts the times that it is indexed mutably.
            #[derive(Clone, Copy, PartialEq, Value)]
            pub struct Ring(pub [i64; 3], pub u32);

            impl Index<u8> for Ring {
                type Output = i64;

                fn index(&self, at: u8) -> &i64 {
                    &self.0[at as usize % 3]
                }
            }

            impl IndexMut<u8> for Ring {
                fn index_mut(&mut self, at: u8) -> &mut i64 {
                    self.1 += 1;
                    &mut self.0[at as usize % 3]
                }
            }

            impl std::iter::Sum for Ring {
                fn sum<I: Iterator<Item = Self>>(rings: I) -> Self {
                    rings.fold(Ring([1, 2, 3], 0), |sum, ring| Ring([sum[1] ^ ring[0], sum[2], sum[0]], 0))
                }
            }

            trait Halve {
                fn halve(&mut self);
            }

            impl Halve for i64 {
                fn halve(&mut self) {
                    *self /= 2;
                }
            }

            fn odd(number: i64) -> Result<i64, u8> {
                if number % 2 != 0 { Ok(number / 2) } else { Err(number as u8 / 2) }
            }

            fn step(counter: &mut usize) -> usize {
                *counter = counter.wrapping_add(1);
                *counter
            }

            fn pick<'a, T>(base: &'a mut T, counter: &mut usize) -> &'a mut T {
                step(counter);
                base
            }
        }
    };
}

/// Each of these does something else than the function whose name it has.
macro_rules! namesakes {
    (#[$mark:meta]) => {
        mod cmp {
            #[$mark]
            pub fn min(a: i64, b: i64) -> i64 {
                a.wrapping_sub(b)
            }

            #[$mark]
            pub fn max(a: i64, b: i64) -> i64 {
                !(a ^ b)
            }
        }

        mod mem {
            #[$mark]
            pub fn replace<T: Copy>(place: &mut T, _: T) -> T {
                *place
            }
        }

        each_with! {
            #[$mark]

            fn swap<T: Value>(a: &mut T, b: &mut T) {
                *a = *b;
            }

            impl Wrapped {
                fn area(&self) -> i64 {
                    self.0.wrapping_mul(self.0)
                }

                const fn min(self, other: Self) -> Self {
                    Self(self.0.rotate_left(1) ^ other.0)
                }
            }

            trait Area {
                fn area(&self) -> i64 {
                    -5
                }
            }

            impl Area for Wrapped {}

            fn area_of<T: Area>(figure: &T) -> i64 {
                figure.area()
            }

            trait Norm {
                fn len(&self) -> usize;
            }

            impl Norm for [i64; 2] {
                fn len(&self) -> usize {
                    (self[0] ^ self[1]) as usize
                }
            }

            trait Bits {
                fn abs(self) -> u32;
                fn leading_ones(&self) -> u32;
            }

            impl Bits for u32 {
                fn abs(self) -> u32 {
                    !self
                }

                fn leading_ones(&self) -> u32 {
                    *self / 3
                }
            }
        }
    };
}

/// Methods whose `self` is a reference, though no `&` is in sight.
macro_rules! receivers {
    (#[$mark:meta]) => {
        type Exclusive<'a, T> = &'a mut T;

        receivers!(#[$mark] &mut i8, &mut i16, &mut i32, &mut i64, &mut isize);
        receivers!(#[$mark] &mut u8, &mut u16, &mut u32, &mut u64, &mut usize);

        each_with! {
            #[$mark]

            trait Bump {
                fn bump(self);
            }

            impl Bump for Exclusive<'_, Wrapped> {
                fn bump(self) {
                    self.0 ^= 0x55;
                }
            }

            impl Bump for Exclusive<'_, f32> {
                fn bump(self) {
                    *self = 1.5 - *self;
                }
            }

            impl Bump for Exclusive<'_, f64> {
                fn bump(self) {
                    *self = 2.5 - *self;
                }
            }

            trait Nudge: Bump + Sized {
                fn nudge(self);

                fn provided(self) {
                    self.nudge();
                }
            }

            impl<T: Bump> Nudge for T {
                fn nudge(self) {
                    self.bump();
                }
            }

            fn pass<'a, T>(reference: Shared<'a, T>) -> Shared<'a, T> {
                reference
            }
        }
    };
    (#[$mark:meta] $($ty:ty),+) => {$(
        #[$mark]
        impl Bump for $ty {
            fn bump(self) {
                *self = (*self).wrapping_add(11);
            }
        }
    )+};
}
