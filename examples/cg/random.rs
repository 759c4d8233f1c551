//! The linear congruential generator of the NAS benchmarks.

const MULTIPLIER: u64 = 5u64.pow(13);
const MODULUS: u64 = 1 << 46;
const SEED: u64 = 314_159_265;

pub struct Random {
    state: u64,
}

impl Random {
    pub fn new() -> Random {
        Random { state: SEED }
    }

    /// The next number, between 0 and 1.
    pub fn draw(&mut self) -> f64 {
        // Wrapping loses nothing, because the modulus divides 2^64.
        self.state = self.state.wrapping_mul(MULTIPLIER) % MODULUS;
        self.state as f64 / MODULUS as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_draws_are_the_benchmarks() {
        let mut random = Random::new();
        for state in [55909509111989.0, 61155031930969.0, 45573031421645.0] {
            assert_eq!(random.draw() * MODULUS as f64, state);
        }
    }
}
