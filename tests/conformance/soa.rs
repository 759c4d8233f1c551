//! Views that are stored as a struct of arrays.

use einkorn::ErrorKind;
use einkorn::prelude::*;
use num_complex::Complex;

use crate::support::{assert_fails, assert_faults, assert_invalid, assert_same};

#[derive(Clone, Copy, Debug, PartialEq, Value, bytemuck::AnyBitPattern)]
struct Particle {
    position: [f64; 3],
    mass: f32,
    kind: u8,
    links: [u16; 5],
}

fn particle(i: usize) -> Particle {
    let position = [i as f64, 0.5 * i as f64, -1.0];
    Particle { position, mass: 1.0 + i as f32, kind: i as u8, links: [1, 2, 3, 4, i as u16] }
}

#[einkorn::function]
impl Particle {
    fn stepped(mut self, i: usize) -> Self {
        self.position[i % 3] += f64::from(self.mass);
        self.links[i % 5] = u16::from(self.kind);
        self
    }
}

on_every_space! {
    fn kernels_reach_every_field(space) {
        for n in [0, 1, 33, 1025] {
            let whole = View::from_fn(space, "whole", [n], |[i]| particle(i))?;
            let (from, mut to) = (whole.to_soa()?, View::<Particle, 1>::zeros_soa(space, "to", [n])?);
            assert!(from.is_soa() && !from.is_contiguous(Layout::Right));
            space.parallel_for("step", 0..n, kernel!(|i| {
                to[i] = from[i];
                to[i].position[i % 3] += f64::from(whole[i].mass);
                to[i].links[i % 5] = u16::from(from[i].kind);
            }))?;
            assert_same(&to.to_vec()?, (0..n).map(|i| particle(i).stepped(i)), n);
        }
    }

    fn parts_and_copies_keep_their_elements(space) {
        let element = |i: usize, j: usize| [i as f32, j as f32, 7.0];
        let mut a = View::from_fn(space, "a", [5, 40], |[i, j]| element(i, j))?.to_layout(Layout::Left)?.to_soa()?;
        assert_eq!(a.layout(), Layout::Left);
        assert_eq!(a.slice((2, Strided(1.., 20)))?.to_vec()?, [element(2, 1), element(2, 21)]);
        a.slice_mut((1..3, 39..))?.fill([9.0; 3])?;
        a.with_host_mut(|host| host[[4, 0]][2] = -1.0)?;
        a.resize([6, 40])?;
        let on_cpu = a.to_space(&einkorn::cpu())?.into_shape([240])?;
        assert!(a.is_soa() && on_cpu.is_soa() && !a.to_layout(Layout::Left)?.is_soa());
        let expected = (0..240).map(|k| match (k / 40, k % 40) {
            (5, _) => [0.0; 3],
            (1 | 2, 39) => [9.0; 3],
            (4, 0) => [4.0, 0.0, -1.0],
            (i, j) => element(i, j),
        });
        assert_same(&on_cpu.to_vec()?, expected, "the copy");
        assert_eq!(einkorn::parity::digest(&a)?, einkorn::parity::digest(&a.to_layout(Layout::Right)?)?);
    }

    fn atomic_sums_are_exact(space) {
        let mut z = View::<Complex<f64>, 1>::zeros_soa(space, "z", [9])?;
        let mut inner = z.slice_mut(2..5)?;
        space.parallel_for("add", 0..9000, kernel!(|i| {
            inner.atomic_add(i % 3, Complex::new([1e30, 1.0, -1e30][i / 3 % 3], 2.0));
        }))?;
        let sum = |i| if (2..5).contains(&i) { Complex::new(1000.0, 6000.0) } else { Complex::new(0.0, 0.0) };
        assert_same(&z.to_vec()?, (0..9).map(sum), "the sums");
    }

    fn a_fault_poisons_until_a_fill(space) {
        let mut x = View::<[u32; 2], 1>::zeros_soa(space, "x", [4])?;
        let mut past = space.record("past", &mut x, |x| space.parallel_for("past", 0..5, kernel!(|i| x[i][1] = 1)))?;
        assert_faults(space, past.replay(&mut x), &["index 4 is out of bounds for view `x` of extent 4"]);
        assert_fails(x.to_vec(), ErrorKind::Fault, &["past"]);
        x.fill([2, 3])?;
        assert_eq!(x.to_vec()?, [[2, 3]; 4]);
        assert_invalid(space.with_raw_stream(|stream| stream.read(&x)), &["`x`", "struct of arrays"]);
    }
}

#[test]
fn the_checker_follows_each_field() -> einkorn::Result<()> {
    let space = einkorn::space("cpu-checked")?;
    let mut x = View::from_fn(&space, "x", [40], |[i]| [i, 0])?.to_soa()?;
    space.parallel_for("apart", 0..39, kernel!(|i| x[i][1] += x[i + 1][0]))?;
    assert_eq!(x.to_vec()?[7], [7, 8]);
    assert_faults(&space, space.parallel_for("meet", 0..39, kernel!(|i| x[i][1] += x[i + 1][1])), &["data race"]);
    Ok(())
}
