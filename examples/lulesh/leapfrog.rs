//! The kernels of one Lagrange leapfrog step.

use einkorn::Result;
use einkorn::prelude::*;
use glam::DVec3;

use crate::domain::{Domain, Elements};
use crate::eos::{State, snap};
use crate::hex::Hex;
use crate::mesh::Across;

const HOURGLASS: f64 = 3.0;
const Q_STOP: f64 = 1e12;
const TINY: f64 = 1e-36;

#[einkorn::function]
impl Elements {
    fn volume(&self, e: usize) -> f64 {
        self.reference_volume[e] * self.v[e]
    }

    /// The longest time steps that an element's speed of sound and its change of volume allow.
    pub fn time_limits(&self, e: usize) -> (f64, f64) {
        let (rate, length) = (self.v_rate[e], self.length[e]);
        if rate == 0.0 {
            return (1e20, 1e20);
        }
        let mut speed2 = self.state[e].sound.powi(2);
        if rate < 0.0 {
            speed2 += 256.0 * length * length * rate * rate;
        }
        (length / speed2.sqrt(), 0.1 / (rate.abs() + 1e-20))
    }
}

#[einkorn::function]
fn limiter(del_v: &ViewRef<[f64; 3], 1>, e: usize, axis: usize, sides: [Across; 2]) -> f64 {
    let own = del_v[e][axis];
    let [below, above] = sides.map(|side| {
        let theirs = match side {
            Across::Symmetry => own,
            Across::Free => 0.0,
            Across::Element(other) => del_v[other as usize][axis],
        };
        theirs * (own + TINY).recip()
    });
    (0.5 * (below + above)).min(2.0 * below).min(2.0 * above).clamp(0.0, 1.0)
}

impl Domain {
    /// Moves the mesh and its material on by `dt`.
    pub fn advance(&mut self, space: &Space) -> Result<()> {
        self.corner_forces(space)?;
        self.move_nodes(space)?;
        self.kinematics(space)?;
        self.viscosity(space)?;
        self.equation_of_state(space)
    }

    fn corner_forces(&mut self, space: &Space) -> Result<()> {
        let Self { mesh, nodes, elements, .. } = self;
        let all = 0..mesh.corners.len();
        space.parallel_for(
            "stress",
            all.clone(),
            kernel!(|e| {
                let hex = Hex::gather(&nodes.position, mesh.corners[e]);
                let (_, determinant) = hex.shape_derivatives();
                assert!(determinant > 0.0, "element {e} is inverted: {hex:?}");
                let State { p, q, .. } = elements.state[e];
                elements.corner_force[e] = hex.corner_normals().map(|normal| (p + q) * normal);
            }),
        )?;
        space.parallel_for(
            "hourglass",
            all,
            kernel!(|e| {
                let [hex, velocity] =
                    [&nodes.position, &nodes.velocity].map(|field| Hex::gather(field, mesh.corners[e]));
                let volume = elements.volume(e);
                let coefficient = -HOURGLASS * 0.01 * elements.state[e].sound * elements.mass[e] / volume.cbrt();
                let forces = hex.hourglass_forces(&velocity, volume, coefficient);
                for (total, force) in elements.corner_force[e].iter_mut().zip(forces) {
                    *total += force;
                }
            }),
        )
    }

    fn move_nodes(&mut self, space: &Space) -> Result<()> {
        let Self { mesh, nodes, elements, dt, .. } = self;
        space.parallel_for(
            "acceleration",
            0..nodes.mass.len(),
            kernel!(|i| {
                let force: DVec3 = (mesh.touch_start[i]..mesh.touch_start[i + 1])
                    .map(|k| mesh.touch[k as usize] as usize)
                    .map(|corner| elements.corner_force[corner / 8][corner % 8])
                    .sum();
                nodes.acceleration[i] = force / nodes.mass[i];
            }),
        )?;
        for (axis, plane) in mesh.symmetry.iter().enumerate() {
            space.parallel_for(
                "symmetry",
                0..plane.len(),
                kernel!(|k| nodes.acceleration[plane[k] as usize][axis] = 0.0),
            )?;
        }
        space.parallel_for(
            "move",
            0..nodes.mass.len(),
            kernel!(|i| {
                nodes.velocity[i] = (nodes.velocity[i] + dt.get() * nodes.acceleration[i]).map(|c| snap(c, 1e-7));
                nodes.position[i] += dt.get() * nodes.velocity[i];
            }),
        )
    }

    fn kinematics(&mut self, space: &Space) -> Result<()> {
        space.parallel_for(
            "kinematics",
            0..self.mesh.corners.len(),
            kernel!(|e| {
                let mut hex = Hex::gather(&self.nodes.position, self.mesh.corners[e]);
                let velocity = Hex::gather(&self.nodes.velocity, self.mesh.corners[e]);
                let volume = hex.volume();
                let v = volume / self.elements.reference_volume[e];
                assert!(v > 0.0, "element {e} has the relative volume {v:e}");
                self.elements.v_new[e] = v;
                self.elements.dv[e] = v - self.elements.v[e];
                self.elements.length[e] = hex.characteristic_length(volume);

                for (p, &u) in hex.0.iter_mut().zip(&velocity.0) {
                    *p -= 0.5 * self.dt.get() * u;
                }
                let (b, determinant) = hex.shape_derivatives();
                let strain: DVec3 = [6, 7, 4, 5]
                    .into_iter()
                    .enumerate()
                    .map(|(c, opposite)| b[c] * (velocity.0[c] - velocity.0[opposite]))
                    .sum();
                self.elements.v_rate[e] = (determinant.recip() * strain).element_sum();
            }),
        )
    }

    fn viscosity(&mut self, space: &Space) -> Result<()> {
        let Self { mesh, nodes, elements: el, .. } = self;
        space.parallel_for(
            "gradients",
            0..mesh.corners.len(),
            kernel!(|e| {
                let dx = Hex::gather(&nodes.position, mesh.corners[e]).spans();
                let dv = Hex::gather(&nodes.velocity, mesh.corners[e]).spans();
                let volume = el.reference_volume[e] * el.v_new[e];
                for axis in 0..3 {
                    let area = dx[(axis + 1) % 3].cross(dx[(axis + 2) % 3]);
                    el.del_x[e][axis] = volume / (area.dot(area) + TINY).sqrt();
                    el.del_v[e][axis] = ((volume + TINY).recip() * area).dot(dv[axis]);
                }
            }),
        )?;
        for region in &mesh.regions {
            space.parallel_for(
                "viscosity",
                0..region.elements.len(),
                kernel!(|k| {
                    let e = region.elements[k] as usize;
                    assert!(el.state[e].q <= Q_STOP, "too much artificial viscosity");
                    if el.v_rate[e] > 0.0 {
                        el.viscosity[e] = [0.0, 0.0];
                        return;
                    }
                    let (mut linear, mut quadratic) = (0.0, 0.0);
                    for (axis, sides) in mesh.across[e].into_iter().enumerate() {
                        let phi = limiter(&el.del_v, e, axis, sides);
                        let jump = (el.del_v[e][axis] * el.del_x[e][axis]).min(0.0);
                        linear += jump * (1.0 - phi);
                        quadratic += jump * jump * (1.0 - phi * phi);
                    }
                    let density = el.mass[e] / (el.reference_volume[e] * el.v_new[e]);
                    el.viscosity[e] = [-0.5 * density * linear, 2.0 / 3.0 * density * quadratic];
                }),
            )?;
        }
        Ok(())
    }

    fn equation_of_state(&mut self, space: &Space) -> Result<()> {
        let Self { mesh, elements: el, material, .. } = self;
        for region in &mesh.regions {
            for _ in 0..region.cost {
                space.parallel_for(
                    "eos",
                    0..region.elements.len(),
                    kernel!(|k| {
                        let e = region.elements[k] as usize;
                        el.next_state[e] = material.advance(el.state[e], el.v_new[e], el.dv[e], el.viscosity[e]);
                    }),
                )?;
            }
        }
        el.swap_states();
        space.parallel_for(
            "update volume",
            0..el.v.len(),
            kernel!(|e| {
                el.v[e] = if (el.v_new[e] - 1.0).abs() < 1e-10 { 1.0 } else { el.v_new[e] };
            }),
        )
    }
}
