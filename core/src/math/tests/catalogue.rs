//! Every function by name, behind one signature.

use crate::math::{double, single};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Width {
    Double,
    Single,
}

impl Width {
    pub(super) fn value(self, bits: u64) -> f64 {
        match self {
            Width::Double => f64::from_bits(bits),
            Width::Single => f32::from_bits(bits as u32).into(),
        }
    }

    /// How many numbers of this width lie from zero up to, but not including, `|value|`.
    pub(super) fn rank(self, value: f64) -> i64 {
        match self {
            Width::Double => value.abs().to_bits() as i64,
            Width::Single => (value.abs() as f32).to_bits().into(),
        }
    }
}

pub(super) struct Function {
    pub(super) name: &'static str,
    /// The promised error, in units in the last place.
    pub(super) bound: f64,
    double: fn(f64, f64) -> f64,
    single: fn(f64, f64) -> f32,
}

impl Function {
    pub(super) fn named(name: &str) -> &'static Function {
        FUNCTIONS.iter().find(|function| function.name == name).expect(name)
    }

    /// A function of one argument ignores `y`.
    pub(super) fn call(&self, width: Width, x: f64, y: f64) -> f64 {
        match width {
            Width::Double => (self.double)(x, y),
            Width::Single => (self.single)(x, y).into(),
        }
    }
}

macro_rules! entry {
    ($name:ident, $bound:literal $(, $double:ty, $single:ty)?) => {
        Function {
            name: stringify!($name),
            bound: $bound,
            double: |x, _y| double::$name(x $(, _y as $double)?),
            single: |x, _y| single::$name(x as f32 $(, _y as $single)?),
        }
    };
}

pub(super) static FUNCTIONS: [Function; 28] = [
    entry!(exp, 1.0),
    entry!(exp2, 1.0),
    entry!(exp_m1, 1.0),
    entry!(ln, 1.0),
    entry!(log2, 1.0),
    entry!(log10, 1.0),
    entry!(ln_1p, 1.0),
    entry!(powf, 1.0, f64, f32),
    entry!(powi, 2.0, i32, i32),
    entry!(cbrt, 2.0),
    entry!(hypot, 2.0, f64, f32),
    entry!(sin, 1.0),
    entry!(cos, 1.0),
    entry!(tan, 2.0),
    entry!(asin, 2.0),
    entry!(acos, 2.0),
    entry!(atan, 2.0),
    entry!(atan2, 2.0, f64, f32),
    entry!(sinh, 2.0),
    entry!(cosh, 2.0),
    entry!(tanh, 2.0),
    entry!(asinh, 2.0),
    entry!(acosh, 2.0),
    entry!(atanh, 2.0),
    entry!(erf, 2.0),
    entry!(erfc, 2.0),
    entry!(gamma, 2.0),
    Function {
        name: "ln_gamma",
        bound: 2.0,
        double: |x, _| double::ln_gamma(x).0,
        single: |x, _| single::ln_gamma(x as f32).0,
    },
];
