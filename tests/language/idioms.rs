//! Code as simulations have it, which leans on inference and on what Rust does unasked.

use std::f64::consts::{E, PI};
use std::mem::swap;

use einkorn::prelude::*;

use crate::oracle::SMALL;
use Phase::*;

const OFFSETS: [(i64, i64); 3] = [(1, 0), (0, -1), (-2, 2)];
const ZERO: Vec3 = Vec3::new(0.0, 0.0, 0.0);

type Float = f32;

#[derive(Clone, Copy, PartialEq, Value)]
enum Phase {
    Solid,
    Liquid,
}

#[derive(Clone, Copy, Value)]
struct Vec3 {
    x: f64,
    y: f64,
    z: f64,
}

#[einkorn::function]
impl Vec3 {
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    fn with_x(mut self, x: f64) -> Self {
        self.x = x;
        self
    }

    fn largest(&self) -> &f64 {
        if self.x > self.y { &self.x } else { &self.y }
    }

    fn scale(&mut self, factor: f64) -> &mut Self {
        for part in [&mut self.x, &mut self.y, &mut self.z] {
            *part *= factor;
        }
        self
    }
}

#[derive(Clone, Copy, Value)]
struct Stack<const N: usize> {
    items: [i64; N],
    len: usize,
}

#[einkorn::function]
impl<const N: usize> Stack<N> {
    fn push(&mut self, item: i64) {
        self.items[self.len] = item;
        self.len += 1;
    }

    fn pop(&mut self) -> Option<i64> {
        self.len = self.len.checked_sub(1)?;
        Some(self.items[self.len])
    }
}

#[derive(Capture)]
struct Buffers {
    old: View<f64, 1>,
    new: View<f64, 1>,
}

#[einkorn::function]
impl Buffers {
    fn at_step(&self, step: usize) -> &ViewRef<f64, 1> {
        if step % 2 == 0 {
            return &self.old;
        }
        &self.new
    }
}

#[einkorn::function]
fn solve<const N: usize>(a: &mut [[f64; N]; N], b: &mut [f64; N]) -> bool {
    for column in 0..N {
        let pivot =
            (column..N).fold(column, |best, row| if a[row][column].abs() > a[best][column].abs() { row } else { best });
        if a[pivot][column] == 0.0 {
            return false;
        }
        a.swap(column, pivot);
        b.swap(column, pivot);
        for row in (0..N).rev() {
            let factor = if row == column { continue } else { a[row][column] / a[column][column] };
            let from = a[column];
            a[row].iter_mut().zip(from).for_each(|(to, from)| *to -= factor * from);
            b[row] -= factor * b[column];
        }
    }
    for k in 0..N {
        b[k] /= a[k][k];
    }
    true
}

on_every_space! {
    fn loose_types(space) {
        let (n, h) = (4, 0.5);
        each_like_rust!(space, SMALL, f64, |x| [
            { let flat = |i, j| i * n + j; [1, 2, 3, 4, 5, 6][flat(1, (x & 1) as usize)] },
            { let square = |v| v * v; let a: f64 = square(h); a + 1.0 / (h * h) },
            { let mut total = 0; for (dx, dy) in OFFSETS { total += dx * x + dy } for &(dx, _) in &OFFSETS { total -= dx } total },
            { let mut total = 0.0; for (dx, dy) in [(1.0, 0.5), (0.0, -1.0)] { total += dx * x as f32 + dy } total.abs() },
            2.0 * PI * x as f64 - E, -(x as Float).abs(), Float::max(x as Float, 0.5), (1 << x.abs()) as f64, -1.0 * -h,
            { let (mut a, mut b) = (x, 3); if a > b { swap(&mut a, &mut b) } b - a },
            { let phase = if x < 0 { Solid } else { Liquid }; match phase { Solid => 1, Liquid => 2 + (phase == Liquid) as i32 } },
            { let mut bits = 0; bits |= 1 << 3; bits ^= x as u8; bits >>= 1; bits },
            { let mut lowest = f64::MAX; for v in [3.0, x as f64].iter() { if *v < lowest { lowest = *v } } lowest },
        ])
    }

    fn small_types_with_methods(space) {
        like_rust!(space, SMALL, |x| {
            let mut points = [Vec3::new(1.0, 2.0, 3.0).with_x(x as f64), ZERO];
            points[0].scale(2.0).scale(-1.0).z += 1.0;
            let (mut stack, mut visited) = (Stack { items: [0; 8], len: 0 }, 0);
            stack.push(x.abs());
            while let Some(node) = stack.pop() {
                visited += 1;
                if node > 1 {
                    stack.push(node / 2);
                    stack.push(node - node / 2);
                }
            }
            [*points[0].largest(), points[0].z, points[1].largest() + 1.0, visited as f64]
        })
    }

    fn a_small_linear_system(space) {
        let solutions = like_rust!(space, SMALL.map(|x| x as f64), |x| {
            let (mut a, mut b) = ([[0.0, 2.0, 0.0], [x, 0.0, 0.0], [1.0, 1.0, 4.0]], [4.0, x, 15.0]);
            if solve(&mut a, &mut b) { b } else { [0.0; 3] }
        });
        assert_eq!((solutions[7], solutions[9]), ([0.0; 3], [1.0, 2.0, 3.0]));
        solutions
    }

    fn a_helper_that_returns_a_view(space) {
        let buffers = Buffers { old: View::from_slice(space, "old", [1], &[1.0])?, new: View::from_slice(space, "new", [2], &[20.0, 300.0])? };
        let total = space.parallel_reduce("steps", 0..4, Sum, kernel!(|step| {
            let u = buffers.at_step(step);
            let [len] = u.shape();
            u[len - 1]
        }))?;
        assert_eq!(total, 602.0);
        total
    }
}
