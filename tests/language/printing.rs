//! Printed text is byte for byte what Rust prints.

use std::fmt::Write;

use einkorn::prelude::*;

#[derive(Clone, Copy, Debug, Value)]
enum State {
    Idle,
    Moving { speed: f32, to: (u8, Option<bool>) },
}

impl std::fmt::Display for State {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(if matches!(self, Self::Idle) { "idle" } else { "moving" })
    }
}

/// One thread prints every line for every input, so their order is fixed.
macro_rules! print_like_rust {
    ($name:ident, $inputs:expr, |$x:ident| $(($($arguments:tt)*))*) => {
        printed_on_every_space! {
            fn $name(space) {
                let inputs = $inputs;
                space.parallel_for("print", 0..1, kernel!(|_| for $x in inputs { $(println!($($arguments)*);)* }))?;
                space.fence()?;
            } => |printed| {
                let mut expected = String::new();
                for $x in $inputs {
                    $(writeln!(expected, $($arguments)*).unwrap();)*
                }
                assert_eq!(printed.out, expected);
            }
        }
    };
}

const WIDTH: usize = 9;

print_like_rust!(numbers, [0.0, -0.0, 0.1, -2.5, 1e21, 5e-324, f64::MAX, f64::NEG_INFINITY, f64::NAN], |x| (
    "{x} {x:?} {x:e} {x:+08.2} {:>WIDTH$.1$} {2}",
    x,
    3,
    x as f32
)(
    "{:4}|{:<4}|{:#x}|{:#010b}|{}|{}",
    x as i8,
    x as u8,
    x as i64,
    x as i16,
    x as u64,
    x > 0.0
)(
    "{{}} 100% %d \\ \"é\" {} {} {name:.*}",
    "text",
    'c',
    2,
    name = x
)(""));

print_like_rust!(values, [State::Idle, State::Moving { speed: 0.1, to: (7, Some(true)) }], |state| (
    "{state:?} {:#?} {state:^8}|",
    state
)(
    "{:?}",
    &&(Some(state), [[-1; 2]; 3], ())
));
