//! Seeded choices.

#[allow(dead_code)]
#[path = "../../support/random.rs"]
mod numbers;

pub use numbers::Random;

impl Random {
    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    pub fn pick_cloned<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
