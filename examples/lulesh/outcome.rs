//! What a run has come to, and the answers that LLNL has published.

use einkorn::parity::{Fields, digest};

use crate::simulation::Simulation;

/// For each size, the steps to the end, and the energy at the origin then.
const PUBLISHED: [(usize, usize, &str); 2] = [(10, 231, "2.720531e4"), (30, 932, "2.025075e5")];

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub steps: usize,
    pub origin_energy: f64,
    /// The largest difference between energies that the problem's symmetry makes equal.
    pub asymmetry: f64,
    /// Of the elements' states and the nodes' positions.
    pub digest: u64,
}

impl Outcome {
    pub fn of(simulation: &Simulation, size: usize) -> einkorn::Result<Self> {
        let (state, position) = (&simulation.domain.elements.state, &simulation.domain.nodes.position);
        let plane = state.slice(..size * size)?.to_vec()?;
        let pairs = (0..size).flat_map(|j| (0..j).map(move |k| (j, k)));
        let asymmetry = pairs.map(|(j, k)| (plane[j * size + k].e - plane[k * size + j].e).abs()).fold(0.0, f64::max);
        let digest = digest(&(Fields(state), Fields(position)))?;
        Ok(Self { steps: simulation.cycle, origin_energy: plane[0].e, asymmetry, digest })
    }

    /// Whether a run to the end has a published answer. The error is that it has another.
    pub fn check(&self, size: usize) -> Result<bool, String> {
        let Some(&(_, steps, energy)) = PUBLISHED.iter().find(|(published, ..)| *published == size) else {
            return Ok(false);
        };
        if (self.steps, format!("{:.6e}", self.origin_energy).as_str()) == (steps, energy) {
            return Ok(true);
        }
        Err(format!("the published answer for this size is {steps} steps and an energy of {energy}"))
    }
}
