//! The floats next to a float.

use crate::function;

#[function(builtin)]
pub trait Neighbours: Sized {
    fn next_up(self) -> Self;

    fn next_down(self) -> Self;
}

macro_rules! neighbours {
    ($($float:ident)*) => {$(
        #[function(builtin)]
        impl Neighbours for $float {
            fn next_up(self) -> Self {
                let bits = self.to_bits();
                if self.is_nan() || self == $float::INFINITY {
                    self
                } else if self == 0.0 {
                    $float::from_bits(1)
                } else {
                    $float::from_bits(if self > 0.0 { bits.wrapping_add(1) } else { bits.wrapping_sub(1) })
                }
            }

            fn next_down(self) -> Self {
                -(-self).next_up()
            }
        }
    )*};
}

neighbours!(f32 f64);
