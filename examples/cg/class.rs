//! The problem sizes of the NAS CG benchmark, with their published answers.

/// The largest relative error in ζ that the benchmark accepts.
pub const TOLERANCE: f64 = 1e-10;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
#[value(rename_all = "UPPER")]
pub enum Class {
    /// 1,400 rows
    S,
    /// 7,000 rows
    W,
    /// 14,000 rows
    A,
}

#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub rows: usize,
    /// How many random entries go into each of the sparse vectors that the matrix is made from.
    pub vector_entries: usize,
    /// λ, which is taken off the diagonal and added back to the eigenvalue estimate.
    pub shift: f64,
    /// The published ζ.
    pub zeta: f64,
}

impl Class {
    pub fn problem(self) -> Problem {
        let (rows, vector_entries, shift, zeta): (usize, usize, f64, f64) = match self {
            Class::S => (1_400, 7, 10.0, 8.597_177_507_864_8),
            Class::W => (7_000, 8, 12.0, 10.362_595_087_124),
            Class::A => (14_000, 11, 20.0, 17.130_235_054_029),
        };
        Problem { rows, vector_entries, shift, zeta }
    }
}

impl Problem {
    /// Whether `zeta` is the published value, to the benchmark's tolerance.
    pub fn accepts(&self, zeta: f64) -> bool {
        ((zeta - self.zeta) / self.zeta).abs() <= TOLERANCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_published_zeta_is_accepted() {
        let problem = Class::S.problem();
        assert!(problem.accepts(8.5971775079));
        assert!(!problem.accepts(8.59717751));
        assert!(!problem.accepts(f64::NAN));
    }
}
