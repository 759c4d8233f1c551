//! The generated programs, and what runs them.

use std::ops::{Index, IndexMut};
use std::slice::SliceIndex;

use einkorn::prelude::*;

use crate::input::Input;
use crate::items::*;

/// One run of one program.
#[derive(Clone, Copy, Value)]
pub struct Job {
    pub seed: u64,
    pub input: Input,
}

pub type Plain = fn(&Input, usize, &mut Row, &mut u64);

/// Runs each job on its own row of the view, and gives the traces.
type Launch = fn(&Space, &ViewRef<Job, 1>, &mut ViewRef<i64, 2>) -> einkorn::Result<View<u64, 1>>;

/// The programs of one kernel.
pub struct Group {
    pub programs: &'static [(u64, Plain)],
    pub launch: Launch,
}

macro_rules! group {
    ($module:ident: $($seed:literal $program:ident)*) => {
        Group {
            programs: &[$(($seed, plain::$module::$program)),*],
            launch: |space, jobs, memory| space.parallel_map("fuzz", 0..jobs.len(), kernel!(|row| {
                let (Job { seed, input }, mut trace) = (jobs[row], 0);
                match seed {
                    $($seed => marked::$module::$program(&input, row, &mut *memory, &mut trace),)*
                    _ => unreachable!(),
                }
                trace
            })),
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/groups.rs"));

/// What plain Rust has in place of a view: the one row that a job uses.
pub struct Row(pub [i64; COLUMNS]);

impl Row {
    fn slice_mut(&mut self, (_, range): (usize, impl SliceIndex<[i64], Output = [i64]>)) -> Result<&mut [i64], ()> {
        self.0.get_mut(range).ok_or(())
    }
}

impl Index<[usize; 2]> for Row {
    type Output = i64;

    fn index(&self, [_, column]: [usize; 2]) -> &i64 {
        self.0.get(column).expect(VIEW_INDEX)
    }
}

impl IndexMut<[usize; 2]> for Row {
    fn index_mut(&mut self, [_, column]: [usize; 2]) -> &mut i64 {
        self.0.get_mut(column).expect(VIEW_INDEX)
    }
}

pub const VIEW_INDEX: &str = "is out of bounds for view `memory`";

/// One copy of the programs, with the trait that mixes a value into the trace.
macro_rules! programs {
    ($module:ident, $memory:ty, #[$mark:meta]) => {
        #[allow(warnings, arithmetic_overflow, overflowing_literals, unconditional_panic, clippy::all)]
        mod $module {
            use super::*;

            type Memory = $memory;

            operators!(#[$mark]);
            namesakes!(#[$mark]);
            receivers!(#[$mark]);

            #[$mark]
            trait Digest: Copy {
                fn digest(self, trace: &mut u64);
            }

            programs!(@impls #[$mark]
                [] u64 => |self, trace| *trace = (trace.rotate_left(23) ^ self).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                [] f64 => |self, trace| (if self.is_nan() { 1 } else { self.to_bits() }).digest(trace);
                [] f32 => |self, trace| (self as f64).digest(trace);
                [A: Digest, B: Digest] (A, B) => |self, trace| { self.0.digest(trace); self.1.digest(trace) };
                [A: Digest, B: Digest] Pair<A, B> => |self, trace| (self.first, self.second).digest(trace);
                [T: Digest, const N: usize] [T; N] => |self, trace| for element in self { element.digest(trace) };
                [T: Digest] Option<T> => |self, trace| match self {
                    None => 7u64.digest(trace),
                    Some(value) => value.digest(trace),
                };
                [A: Digest, B: Digest] Either<A, B> => |self, trace| match self {
                    Either::Neither => 9u64.digest(trace),
                    Either::Left(value) => (1u64, value).digest(trace),
                    Either::Right { value } => value.digest(trace),
                    Either::First(value) => (2u64, value).digest(trace),
                    Either::Second { value } => (3u64, value).digest(trace),
                };
                [] Wrapped => |self, trace| self.0.digest(trace);
            );
            programs!(@widened #[$mark] bool i8 i16 i32 i64 isize u8 u16 u32 usize Mode Shape Level Phase);

            include!(concat!(env!("OUT_DIR"), "/", stringify!($module), ".rs"));
        }
    };
    (@widened #[$mark:meta] $($ty:ty)*) => {
        programs!(@impls #[$mark] $([] $ty => |self, trace| (self as u64).digest(trace);)*);
    };
    (@impls #[$mark:meta] $([$($generics:tt)*] $ty:ty => |$self:ident, $trace:ident| $body:expr;)*) => {$(
        #[$mark]
        impl<$($generics)*> Digest for $ty {
            fn digest($self, $trace: &mut u64) {
                $body
            }
        }
    )*};
}

programs!(marked, ViewRef<i64, 2>, #[einkorn::function]);
programs!(plain, Row, #[allow(unused)]);
