use einkorn::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Value)]
struct Meters(f64);

impl Meters {
    fn doubled(self) -> Self {
        Self(2.0 * self.0)
    }

    fn new() -> Self {
        Self(0.0)
    }
}

impl std::ops::Add for Meters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

fn unmarked(x: f64) -> f64 {
    x
}

fn functions() {
    kernel!(|x: f64| unmarked(x)); // error
    kernel!(|_: f64| std::process::id()); // error
    kernel!(|m: Meters| m.doubled()); // error
    kernel!(|_: f64| Meters::new()); // error
    kernel!(|x: f64| x.to_string()); // error
    kernel!(|x: [f64; 2]| x.map(unmarked)); // error
}

#[einkorn::function]
fn marked(x: f64) -> f64 {
    x
}

#[einkorn::function]
#[track_caller]
fn tracked(x: f64) -> f64 {
    x
}

fn functions_by_name() {
    kernel!(|x: [f64; 2]| x.map(tracked)); // error
    let marked = |x: f64| 2.0 * x;
    kernel!(|x: [f64; 2]| x.map(marked)); // error
}

struct Grid {
    cells: View<f64, 1>,
}

#[einkorn::function]
impl Grid {
    fn at(&self, i: usize) -> f64 {
        self.cells[i]
    }

    fn clear(&mut self, i: usize) {
        self.cells[i] = 0.0;
    }
}

impl Grid {
    fn methods(&mut self, other: &Self) {
        kernel!(|i: usize| other.at(i)); // error
        kernel!(|i: usize| self.at(i)); // error
        kernel!(|i: usize| (&mut *self).clear(i)); // error
    }
}

impl std::ops::Index<usize> for Meters {
    type Output = f64;

    fn index(&self, _: usize) -> &f64 {
        &self.0
    }
}

fn operators() {
    kernel!(|m: Meters| m[0]); // error
    kernel!(|m: Meters| m + m); // error
    kernel!(|mut m: Meters| m += m); // error
    kernel!(|m: Meters| -m); // error
    kernel!(|m: Meters| !m); // error
    kernel!(|m: Meters| m == m); // error
    kernel!(|m: Meters| m < m); // error
    kernel!(|x: f64, n: usize| x * n); // error
    kernel!(|n: u64| f32::from(n)); // error
    kernel!(|_: f64| Meters::default()); // error
}

fn loops(x: &ViewRef<f64, 1>) {
    kernel!(|_: usize| for _ in x {}); // error
    kernel!(|n: usize| for _ in (0..n).peekable() {}); // error
    kernel!(|n: usize| (0..n).zip((0..n).filter(|k| *k > 1)).count()); // error
}

fn values(x: &ViewRef<f64, 1>) {
    kernel!(|_: usize| { let _ = &x[1..3]; }); // error
    kernel!(|n: usize| n as u128 as usize); // error
    kernel!(|_: usize| println!("{:?}", x)); // error
    kernel!(|a: f64, b: f64| { let mut larger = &a; larger = &b; *larger }); // error
}

fn main() {}
