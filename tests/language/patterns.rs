//! `match`, `matches!`, and destructuring.

use einkorn::prelude::*;

use crate::oracle::SMALL;

const LIMIT: i64 = 5;
const ORIGIN: Point = Point { x: 0, y: 0 };

#[derive(Clone, Copy, PartialEq, Value)]
struct Point {
    x: i64,
    y: i64,
}

impl Point {
    const UNIT: Self = Self { x: 1, y: 1 };
}

#[derive(Clone, Copy, Value)]
struct Wrapped(i64, bool);

#[derive(Clone, Copy, Value)]
enum Axis {
    X,
    Y,
    Other(i64),
}

on_every_space! {
    fn ranges_alternatives_and_guards(space) {
        each_like_rust!(space, SMALL, i64, |x| [
            match x { i64::MIN..-5 => 1, -5..=-3 | 7 => 2, n @ (0 | 1) => 10 + n, LIMIT => 3, n if n < 0 => 4, 3.. => 5, _ => 6 },
            match x as u8 { ..=3 => 1, b'\x05' => 2, 250..=u8::MAX => 3, _ => 4 },
            match x as f64 / 2.0 { -0.0 => 1, 0.5..=2.0 => 2, ..-1.5 => 3, _ => 4 },
            match (x > 0, x % 3) { (true, 0) | (false, -1) => 1, (true, r) if r == 2 => 2, (_, r) => 3 + r },
            match (x, 3 - x) { (a, 0..) | (_, a) if a % 2 == 0 => a, _ => 99 },
            match (x, x % 4) { (1, v) | (v, 2) => v, _ => -1 },
            match [x, x % 2, 4, -x] { [0, ..] => 1, [a, 1, .., b] => a * b, [.., last] => last },
            match (Point { x, y: x * x }) { ORIGIN => 1, Point::UNIT => 2, Point { y: 4, .. } => 3, Point { x, y } => x + y },
            match if x < 0 { Axis::X } else if x < 3 { Axis::Y } else { Axis::Other(x) } {
                Axis::X | Axis::Other(4) => 1,
                Axis::Y => 2,
                Axis::Other(n) => n,
            },
            match x.cmp(&2) { std::cmp::Ordering::Less => 1, std::cmp::Ordering::Equal => 2, _ => 3 },
            matches!(x, 1 | 3..=5), matches!(x.checked_rem(x - 1), Some(r) if r > 0), cfg!(target_pointer_width = "64"),
        ])
    }

    fn binding_modes(space) {
        like_rust!(space, SMALL, |x| {
            let mut pair = (x, Some(Point { x, y: 2 }));
            if let (first, Some(Point { y, .. })) = &mut pair {
                *first += 1;
                *y *= *first;
            }
            match pair {
                (0.., Some(ref mut point)) => point.x = 50,
                (ref mut first, _) => *first -= 10,
            }
            let &(first, point) = &pair;
            let whole @ Point { x: mut across, .. } = point.unwrap();
            across += 1;
            [first, whole.x, whole.y, across]
        })
    }

    fn destructuring(space) {
        like_rust!(space, SMALL, |x| {
            let (mut a, [mut b, _, mut c], Point { y: mut d, .. }) = (x, [1, 2, 3], Point { x: 4, y: 5 });
            let mut array = [0; 3];
            (a, b) = (b, a + b);
            [c, .., d] = [d, a, b, c];
            Point { x: array[0], y: _ } = Point { x: a + d, y: 0 };
            Wrapped(array[1], ..) = Wrapped(c, true);
            ((array[2], _), a) = ((a, 0), array[1]);
            _ = a;
            [a, b, c, d, array[0], array[1], array[2]]
        })
    }
}
