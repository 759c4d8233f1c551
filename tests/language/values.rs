//! The types that a kernel can hold.

use bytemuck::{AnyBitPattern, Pod, Zeroable};
use einkorn::prelude::*;

use crate::oracle::SMALL;

#[derive(Clone, Copy, Debug, Value)]
struct Pair<T> {
    first: T,
    second: T,
}

#[derive(Clone, Copy, Debug, Value)]
struct Meters(f64, i8);

#[derive(Clone, Copy, Debug, Value)]
struct Marker;

#[derive(Clone, Copy, Debug, Value)]
struct Nest<const N: usize> {
    pairs: [Pair<i64>; N],
    length: Meters,
    flag: Option<bool>,
    marker: Marker,
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
enum Side {
    Left = -3,
    Middle,
    Right = 40,
}

#[derive(Clone, Copy, Debug, Value)]
enum Shape<T> {
    Point,
    Circle(T),
    Box { sides: [T; 2], side: Side },
}

#[einkorn::function]
#[derive(Clone, Copy, Debug, Default, PartialEq, Value)]
struct Cell<T> {
    at: [i64; 2],
    level: T,
}

#[einkorn::function]
#[derive(Clone, Copy, Debug, Default, PartialEq, Value)]
enum Wall {
    #[default]
    Open,
    Fixed(f64),
    Flux {
        rate: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Value, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    x: f64,
    v: [f64; 2],
    kind: u32,
    hits: [u16; 2],
}

#[einkorn::function]
impl Particle {
    fn kick(&mut self, dt: f64) {
        self.v[1] += dt;
        self.hits[0] += 1;
    }

    fn speed(&self) -> f64 {
        self.v[0] + self.v[1]
    }
}

/// rustc is free to reorder these fields, and pads them.
#[derive(Clone, Copy, Debug, PartialEq, Value, AnyBitPattern)]
struct Padded {
    small: u8,
    large: f64,
    middle: i16,
}

fn particles(n: usize) -> Vec<Particle> {
    (0..n).map(|i| Particle { x: i as f64, v: [0.5, -(i as f64)], kind: i as u32 % 3, hits: [7, 9] }).collect()
}

on_every_space! {
    fn tuples_and_nested_arrays(space) {
        like_rust!(space, SMALL, |x| {
            let nested = (x, (x > 0, [x as u8; 3]), ());
            let mut grid = [[0i64; 5]; 3];
            let (row, column) = (x.rem_euclid(3) as usize, x.rem_euclid(5) as usize);
            grid[row][column] = x;
            let before = grid;
            grid[2 - row] = [1, 2, 3, 4, 5];
            grid[0][4] += 100;
            let mut copy = grid[row];
            copy[column] = -1;
            let empty: [i64; 0] = [];
            let parts = [nested.0, nested.1.0 as i64, nested.1.1[row] as i64, empty.len() as i64, grid.len() as i64];
            [parts, before[row], grid[0], grid[1], grid[2], copy]
        })
    }

    fn structs(space) {
        like_rust!(space, SMALL, |x| {
            let first = x * 2;
            let pair = Pair { second: x + 1, first };
            let mut nest = Nest { pairs: [pair; 6], length: Meters(x as f64 / 2.0, -1), flag: None, marker: Marker };
            let k = x.unsigned_abs() as usize % 6;
            nest.pairs[k].second *= 10;
            nest.pairs[5 - k] = Pair { first: 99, ..nest.pairs[k] };
            let copy = Nest { flag: Some(x < 0), ..nest };
            nest.length.0 += 8.0;
            let Meters(length, sign) = copy.length;
            let deep = Pair { first: Pair { first: 1u8, second: 2 }, second: Pair { first: 3, second: k as u8 } };
            [
                nest.pairs[0].first, nest.pairs[1].second, copy.pairs[4].second, (length * 2.0) as i64, sign as i64,
                nest.length.0 as i64, copy.flag.unwrap() as i64, nest.flag.is_none() as i64, deep.second.second as i64,
            ]
        })
    }

    fn enums(space) {
        like_rust!(space, SMALL, |x| {
            let side = if x < -2 { Side::Left } else if x > 2 { Side::Right } else { Side::Middle };
            let mut shapes = [Shape::Point, Shape::Circle(x), Shape::Box { sides: [x, 3], side }];
            let k = x.rem_euclid(3) as usize;
            if let Shape::Circle(radius) = &mut shapes[k] {
                *radius += 100;
            }
            let mut shape = shapes[k];
            if x == 6 {
                shape = Shape::Circle(-1);
            }
            let area = match shape {
                Shape::Point => 0,
                Shape::Circle(radius) => 3 * radius,
                Shape::Box { sides: [a, b], side: Side::Left } => -a * b,
                Shape::Box { sides, .. } => sides[0] + sides[1],
            };
            [area, side as i64, side as u8 as i64, (side == Side::Middle) as i64, (side != Side::Left) as i64]
        })
    }

    fn options(space) {
        like_rust!(space, SMALL, |x| {
            let even = if x % 2 == 0 { Some(x) } else { None };
            let nested = if x > -4 { Some(even) } else { None };
            let mut best: Option<(i64, bool)> = None;
            for k in 0..x {
                if best.is_none_or(|(value, _)| k * (5 - k) > value) {
                    best = Some((k * (5 - k), k > 1));
                }
            }
            let mut taken = even;
            let old = taken.take();
            [
                even.unwrap_or(9), even.map_or(-1, |v| v * v), even.unwrap_or_default(), even.unwrap_or_else(|| -x),
                even.and_then(|v| if v > 0 { Some(v) } else { None }).or(Some(8)).expect("there is a fallback"),
                even.filter(|v| *v < 3).is_some() as i64, even.is_some_and(|v| v > 2) as i64,
                match nested { Some(Some(v)) => v, Some(None) => 50, None => 60 },
                best.map(|(value, late)| value + late as i64).unwrap_or(-1),
                (even == Some(2)) as i64, (even != None) as i64, old.unwrap_or(1), taken.unwrap_or(2),
                (x > 0).then(|| 12 / x).unwrap_or(0), (x < 0).then_some(x).unwrap_or(3),
            ]
        })
    }

    fn references_to_locals(space) {
        like_rust!(space, SMALL, |x| {
            let (mut a, mut b, mut array) = (1, 2, [10, 20, 30]);
            let chosen = if x < 0 { &mut a } else { &mut b };
            *chosen += x;
            let k = x.rem_euclid(3) as usize;
            let element = &mut array[k];
            *element *= 2;
            let picked = match k { 0 => &a, 1 => &array[2], _ => &b };
            let (twice, all) = (&picked, [&a, &b, &x]);
            let (seen, indexed) = (**twice + picked, *all[k]);
            let maybe = if x > 3 { Some(&mut array[0]) } else { None };
            if let Some(place) = maybe {
                *place = 0;
            }
            std::mem::swap(&mut a, &mut array[k]);
            let old = std::mem::replace(&mut b, -5);
            [a, b, old, seen, indexed, array[0], array[1], array[2]]
        })
    }

    fn comparisons_of_compounds(space) {
        each_like_rust!(space, SMALL, i64, |x| [
            (x, 1) == (2, 1), (x % 2, x) < (1, 3), (x as f64, f64::NAN) >= (0.0, 0.0), [x, 0] != [1, 0],
            Cell { at: [x, 1], level: 2u8 } == Cell { at: [3, 1], level: 2 },
            Cell { at: [x, 0], level: 0.0 } != Cell::default(),
            Wall::Fixed(x as f64) == Wall::Fixed(-0.0), Wall::Fixed(f64::NAN) == Wall::Fixed(f64::NAN),
            (if x > 0 { Wall::Flux { rate: x } } else { Wall::default() }) == Wall::Flux { rate: 2 },
            (if x > 0 { Wall::Flux { rate: x } } else { Wall::default() }) == Wall::Open,
        ])
    }

    fn struct_elements(space) {
        let (mut expected, dx) = (particles(70), 0.25);
        let mut p = View::from_slice(space, "p", [70], &expected)?;
        space.parallel_for("push", 0..70, kernel!(|i| {
            p[i].x += dx;
            p[i].v[p[i].kind as usize % 2] *= 2.0;
            (&mut p[i]).kick(dx);
            p[i].x += p[i].speed();
            let mut copy = p[i];
            copy.kick(1.0);
            if i % 5 == 0 {
                p[i] = copy;
            }
        }))?;
        for (i, p) in expected.iter_mut().enumerate() {
            p.x += dx;
            p.v[p.kind as usize % 2] *= 2.0;
            p.kick(dx);
            p.x += p.speed();
            if i % 5 == 0 {
                p.kick(1.0);
            }
        }
        assert_eq!(p.to_vec()?, expected);
        expected
    }

    /// The access analysis cannot tell that these iterations never meet.
    fn struct_elements_at_computed_indices(space) {
        let mut expected = particles(70);
        let mut p = View::from_slice(space, "p", [70], &expected)?;
        space.parallel_for("push", 0..70, kernel!(|i: usize| {
            let j = i * 3 % 70;
            (&mut p[j]).kick(0.5);
            Particle::kick(&mut p[j], 0.25);
            for hits in p[j].hits.iter_mut() {
                *hits *= 2;
            }
            let particle = &mut p[j];
            particle.kind += 1;
            std::mem::swap(&mut particle.x, &mut particle.v[0]);
        }))?;
        for p in &mut expected {
            p.kick(0.5);
            p.kick(0.25);
            (p.hits, p.kind, p.x, p.v[0]) = (p.hits.map(|hits| hits * 2), p.kind + 1, p.v[0], p.x);
        }
        assert_eq!(p.to_vec()?, expected);
        expected
    }

    fn padded_elements(space) {
        let inputs = SMALL.map(|x| Padded { small: x as u8, large: x as f64, middle: x as i16 * 1000 });
        like_rust!(space, inputs, |p| Padded { small: p.middle as u8, large: p.small as f64, middle: p.large as i16 })
    }
}
