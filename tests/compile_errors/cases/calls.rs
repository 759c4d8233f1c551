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

fn operators() {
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
    kernel!(|n: usize| n as u128 as usize); // error
    kernel!(|_: usize| println!("{:?}", x)); // error
    kernel!(|a: f64, b: f64| { let mut larger = &a; larger = &b; *larger }); // error
}

fn main() {}
