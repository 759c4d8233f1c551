//! What panics in Rust is a fault in a kernel, with Rust's own words.

use std::panic::{AssertUnwindSafe, catch_unwind};

use einkorn::ErrorKind;
use einkorn::prelude::*;

/// Puts the statements in one kernel, and runs each in a launch of its own. `$zero` is 0, but no
/// compiler knows that.
macro_rules! fail_like_rust {
    ($space:expr, |$zero:ident| $($number:literal => $statement:expr,)*) => {{
        let $zero = std::hint::black_box(0i32);
        let kernel = kernel!(|case: usize| match case {
            $($number => { let _ = $statement; })*
            _ => {}
        });
        [$(compare($space, $space.parallel_for("case", $number..$number + 1, kernel), || { let _ = $statement; })),*]
    }};
}

/// Gives the cause of the fault, if there is one.
fn compare(space: &Space, launched: einkorn::Result<()>, plain: impl FnOnce()) -> Option<String> {
    let found = launched.and_then(|()| space.fence()).err().map(|error| {
        assert_eq!(error.kind(), ErrorKind::Fault);
        let text = error.to_string();
        let place = text.strip_prefix("launch `case` faulted at tests/language/faults.rs:").expect(&text);
        place.split_once(": ").expect(&text).1.to_owned()
    });
    let expected = catch_unwind(AssertUnwindSafe(plain)).err().map(|payload| match payload.downcast::<String>() {
        Ok(text) => *text,
        Err(payload) => payload.downcast_ref::<&str>().unwrap().to_string(),
    });
    assert_eq!(found, expected);
    found
}

#[einkorn::function]
fn reciprocal(n: usize) -> (usize, u32) {
    (1 / n, line!())
}

/// Its `!=` is not the opposite of its `==`, and it has no default.
#[derive(Clone, Copy, Debug, Value)]
struct Lanes(i32, i32);

#[einkorn::function]
impl PartialEq for Lanes {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && self.1 == other.1
    }

    fn ne(&self, other: &Self) -> bool {
        self.0 != other.0 && self.1 != other.1
    }
}

#[einkorn::function]
impl Default for Lanes {
    fn default() -> Self {
        panic!("no default")
    }
}

#[einkorn::function]
impl std::ops::AddAssign<i32> for Lanes {
    fn add_assign(&mut self, other: i32) {
        self.0 += other;
    }
}

on_every_space! {
    fn the_library_calls_the_methods_that_std_calls(space) {
        let causes = fail_like_rust!(space, |zero|
            0 => assert_ne!(Lanes(zero, 1), Lanes(0, 2)),
            1 => assert!(!((Lanes(zero, 1), 0) != (Lanes(0, 2), 0))),
            2 => <[Lanes; 0]>::default(),
        );
        assert_eq!(causes, [None, None, None]);
        causes
    }

    fn a_jump_in_a_compound_assignment_passes_over_later_faults_only(space) {
        let causes = fail_like_rust!(space, |zero|
            0 => for k in 2..3 { [Lanes(0, 0); 2][k] += if zero == 0 { continue } else { 1 } },
            1 => for k in 2..3 { [0; 2][k] += if zero == 0 { continue } else { 1 } },
            2 => for k in 0..1 { [Lanes(0, 0); 2][if zero == 0 { break } else { k }] += 1 / zero },
            3 => for k in 0..1 { [0; 2][if zero == 0 { break } else { k }] += 1 / zero },
        );
        assert_eq!(causes.each_ref().map(Option::is_some), [true, false, false, true]);
        causes
    }

    fn assertions_and_panics(space) {
        let causes = fail_like_rust!(space, |zero|
            0 => assert!(zero == 0, "{}", 1 / zero),
            1 => assert!(zero > 0),
            2 => assert!(zero > 0, "{zero} is not above {:.2}", 0.125),
            3 => assert_eq!(zero + 1, 2),
            4 => assert_eq!((zero, [1.5]), (0, [2.5]), "at {zero:03}"),
            5 => assert_ne!(zero, 0),
            6 => debug_assert!(zero != 0, "debug"),
            7 => debug_assert_eq!(Some(zero), None),
            8 => if zero == 0 { panic!() },
            9 => if zero == 0 { panic!("{{{0}}} {0:?} {name}", zero, name = "text") },
            10 => if zero == 0 { unreachable!() },
            11 => if zero == 0 { unreachable!("case {}", zero) },
            12 => if zero == 0 { todo!() },
            13 => if zero == 0 { unimplemented!("later") },
            14 => 1i32.checked_div(zero).unwrap(),
            15 => 1i32.checked_div(zero).expect("a {divisor}"),
            16 => if zero == 0 { unreachable!("") },
            17 => assert_eq!(zero, 1, ""),
        );
        assert_eq!(causes[2].as_deref(), Some("0 is not above 0.12"));
        causes
    }

    /// An overflow faults in the builds in which it panics.
    fn arithmetic(space) {
        fail_like_rust!(space, |zero|
            0 => 1 / zero,
            1 => 1 % zero as u8,
            2 => i32::MIN / (zero - 1),
            3 => i64::MIN % (zero as i64 - 1),
            4 => [1, 2][zero as usize + 2],
            5 => zero as u8 + 200 + 56,
            6 => zero as usize - 1,
            7 => (zero as i16 + 256) * 128,
            8 => -(zero as i8 + i8::MIN),
            9 => 1u16 << (zero + 16),
            10 => 1i64 >> (zero - 1),
            11 => (zero + 2).pow(31),
            12 => (zero + i32::MIN).abs(),
            13 => 5i32.rem_euclid(zero),
            14 => 5u32.div_ceil(zero as u32),
            15 => zero.ilog2(),
            16 => (zero as f64).clamp(1.0, 0.5),
            17 => for _ in (0..3).step_by(zero as usize) {},
            18 => [i32::MAX, zero + 1].iter().sum::<i32>(),
            19 => [1, 2].swap(zero as usize + 2, 3),
        )
    }

    fn a_bad_slice_faults_as_in_rust(space) {
        let causes = fail_like_rust!(space, |zero|
            0 => [1, 2, 3][zero as usize + 4..].len(),
            1 => [1, 2, 3][..zero as usize + 4].len(),
            2 => [1, 2, 3][zero as usize + 2..1].len(),
            3 => [1, 2, 3][1..=zero as usize + 3].len(),
            4 => [1, 2, 3][zero as usize + 5..4].len(),
            5 => [1, 2, 3][zero as usize + 3..=1].len(),
            6 => [1, 2, 3][1..=usize::MAX - zero as usize].len(),
            7 => [1, 2, 3][zero as usize + 1..][2],
            8 => [1, 2, 3].split_at(zero as usize + 4).0.len(),
            9 => [1, 2, 3].windows(zero as usize).count(),
            10 => [1, 2, 3].chunks(zero as usize).count(),
            11 => [1, 2, 3].copy_from_slice(&[4, 5][zero as usize..]),
        );
        assert!(causes.iter().all(Option::is_some));
    }

    fn a_fault_names_the_line_in_the_helper(space) {
        let error = space.parallel_reduce("helper", 0..2, Sum, kernel!(|i| reciprocal(i).0)).unwrap_err().to_string();
        let place = format!("{0}:{1}, in `reciprocal` called at {0}:{2}", file!(), reciprocal(1).1, line!() - 1);
        assert_eq!(error, format!("launch `helper` faulted at {place}, in iteration 0: attempt to divide by zero"));
        error
    }
}
