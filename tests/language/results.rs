//! `Result`, and `?`.

use einkorn::prelude::*;

use crate::oracle::SMALL;
use crate::support::assert_faults;

marked_and_plain! {
    types {
        #[derive(Clone, Copy, Debug, PartialEq, Value)]
        pub enum Trouble {
            Negative(i64),
            Odd,
            Code(u8),
        }
    }

    impl From<u8> for Trouble {
        fn from(code: u8) -> Self {
            Self::Code(code)
        }
    }

    pub fn halved(n: i64) -> Result<i64, Trouble> {
        if n < 0 {
            return Err(Trouble::Negative(n));
        }
        (n % 2 == 0).then_some(n / 2).ok_or(Trouble::Odd)
    }

    pub fn small(n: i64) -> Result<(), u8> {
        if n < 3 { Ok(()) } else { Err(n as u8) }
    }

    pub fn twice_small(n: i64) -> Result<i64, u8> {
        small(2 * n)?;
        Ok(n)
    }

    pub fn quarter(n: i64) -> Result<f64, Trouble> {
        let half_way = halved(n)?;
        small(half_way)?;
        Ok(halved(half_way)? as f64)
    }

    pub fn element(a: &[i64], n: i64) -> Result<&i64, ()> {
        let found = a.get(n as usize).ok_or(())?;
        Ok(found)
    }

    pub fn uses(n: i64) -> [i64; 11] {
        let mut kept = halved(n);
        if n == 6 {
            kept = Err(Trouble::Code(1));
        }
        [
            match quarter(n) {
                Ok(quarter) => quarter as i64,
                Err(Trouble::Negative(n)) => n,
                Err(Trouble::Odd) => 100,
                Err(Trouble::Code(code)) => 200 + code as i64,
            },
            kept.is_ok() as i64 + 2 * halved(n).is_err() as i64,
            halved(n).map(|half| half + 1).unwrap_or(-1),
            halved(n).and_then(|n| halved(n)).unwrap_or_default(),
            halved(n).map_err(|_| 7u8).err().map_or(0, |code| code as i64),
            halved(n).or_else(|_| twice_small(n)).unwrap_or_else(|code| -(code as i64)),
            halved(n).ok().or_else(|| Some(3)).unwrap() + halved(n).map_or(5, |half| half),
            halved(n).is_ok_and(|half| half > 1) as i64 + 2 * small(n).is_err_and(|code| code > 4) as i64,
            (twice_small(n) == Ok(1)) as i64 + 2 * (twice_small(n) != Err(8)) as i64,
            *element(&[4, 5, 6], n).unwrap_or(&0),
            (|| -> Result<i64, Trouble> { Ok(halved(n)? + halved(n + 2)?) })().unwrap_or(9),
        ]
    }
}

on_every_space! {
    fn results_work_as_in_rust(space) {
        like_rust!(space, SMALL, |n| marked::uses(n), plain::uses(n))
    }

    fn a_result_is_captured_and_reduced(space) {
        let start: Result<i64, u8> = Ok(1);
        let first_error = Join::new(Ok(0), kernel!(|a: Result<i64, u8>, b: Result<i64, u8>| -> Result<i64, u8> {
            match (a, b) {
                (Err(a), Err(b)) => Err(a.min(b)),
                _ => Ok(a? + b?),
            }
        }));
        let sums = [2, 100].map(|n| space.parallel_reduce("first", 0..n, first_error, kernel!(|i| -> Result<i64, u8> { marked::twice_small(i + start? - 1) })));
        assert_eq!(sums.map(Result::unwrap), [Ok(1), Err(4)]);
    }

    fn an_error_that_is_unwrapped_is_a_fault(space) {
        let unwrapped = space.parallel_reduce("unwrap", -2..-1, Sum, kernel!(|n| marked::halved(n).unwrap()));
        assert_faults(space, unwrapped, &["called `Result::unwrap()` on an `Err` value: Negative(-2)"]);
        let expected = space.parallel_reduce("expect", 3..4, Sum, kernel!(|n| marked::halved(n).expect("no half")));
        assert_faults(space, expected, &["no half: Odd"]);
    }
}
