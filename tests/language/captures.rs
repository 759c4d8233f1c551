//! What a kernel takes from the code around it.

use einkorn::prelude::*;

use crate::oracle::SMALL;

const STENCIL: [[i64; 2]; 3] = [[-1, 0], [0, 1], [5, 7]];
static PRIMES: [u16; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

#[derive(Clone, Copy, Value)]
enum Boundary {
    Periodic,
    Fixed { value: f64 },
}

struct Heat {
    u: View<f64, 1>,
    v: View<f64, 1>,
    dt: f64,
    /// No kernel could capture the whole struct.
    name: String,
}

impl Heat {
    const GAIN: f64 = 2.0;

    fn step(&mut self, space: &Space) -> einkorn::Result<()> {
        space.parallel_for(&self.name, 0..self.u.len(), kernel!(|i| self.u[i] += self.v[i] * self.dt * Self::GAIN))
    }
}

#[derive(Capture)]
struct Csr {
    ptr: View<u32, 1>,
    col: View<u32, 1>,
    val: View<f64, 1>,
    scale: f64,
}

#[einkorn::function]
impl Csr {
    fn row_times(&self, r: usize, x: &ViewRef<f64, 1>) -> f64 {
        (self.ptr[r] as usize..self.ptr[r + 1] as usize).map(|p| self.val[p] * x[self.col[p] as usize]).sum::<f64>()
            * self.scale
    }

    fn double_row(&mut self, r: usize) {
        for p in self.ptr[r]..self.ptr[r + 1] {
            self.val[p as usize] *= 2.0;
        }
    }
}

#[derive(Capture)]
struct Borrows<'a, T: Real> {
    from: &'a ViewRef<T, 1>,
    to: &'a mut ViewRef<T, 1>,
}

on_every_space! {
    fn values_of_every_shape(space) {
        let (flag, tuple, table) = (true, (1u8, (-2i16, 0.5f32)), [[1, 2, 3], [4, 5, 6]]);
        let (some, none, boundaries) = (Some(7), None::<i64>, [Boundary::Periodic, Boundary::Fixed { value: 2.5 }]);
        let (reference, range) = (&table[1], 2..5i64);
        each_like_rust!(space, SMALL, f64, |x| [
            flag as u8, tuple.0, tuple.1.0, tuple.1.1, table[(x & 1) as usize][x.rem_euclid(3) as usize], reference[2],
            some.unwrap_or(x), none.unwrap_or(x), range.contains(&x) as u8,
            match boundaries[(x & 1) as usize] { Boundary::Periodic => -1.0, Boundary::Fixed { value } => value },
            STENCIL[x.rem_euclid(3) as usize][1], PRIMES[x.unsigned_abs() as usize], PRIMES.len(), self::PRIMES[2],
            STENCIL.iter().map(|[a, b]| a * x + b).sum::<i64>(), f64::EPSILON, i16::MIN, u32::BITS, Heat::GAIN,
        ])
    }

    #[allow(non_snake_case)]
    fn a_capitalised_variable_is_not_compiled_in(space) {
        let mut totals = Vec::new();
        for N in [3i64, 4] {
            totals.push(space.parallel_reduce("N", 0..2, Sum, kernel!(|_| N))?);
        }
        assert_eq!(totals, [6, 8]);
        totals
    }

    fn fields_in_a_method(space) {
        let (u, v) = (View::zeros(space, "u", [3])?, View::from_slice(space, "v", [3], &[1.0, 2.0, 3.0])?);
        let mut heat = Heat { u, v, dt: 0.25, name: "heat".to_owned() };
        heat.step(space)?;
        heat.dt = 1.0;
        heat.step(space)?;
        assert_eq!(heat.u.to_vec()?, [2.5, 5.0, 7.5]);
        heat.u.to_vec()?
    }

    fn structs_of_views(space) {
        let mut matrix = Csr {
            ptr: View::from_slice(space, "ptr", [3], &[0, 2, 3])?,
            col: View::from_slice(space, "col", [3], &[0, 1, 1])?,
            val: View::from_slice(space, "val", [3], &[1.0, 2.0, 3.0])?,
            scale: 0.5,
        };
        let x = View::from_slice(space, "x", [2], &[10.0, 100.0])?;
        space.parallel_for("double", 1..2, kernel!(|r| (&mut matrix).double_row(r)))?;
        let y: View<f64, 1> = space.parallel_map("spmv", 0..2, kernel!(|r| matrix.row_times(r, &x)))?;
        assert_eq!(y.to_vec()?, [105.0, 300.0]);

        let mut z = View::zeros(space, "z", [2])?;
        let both = Borrows { from: &y, to: &mut z };
        space.parallel_for("copy", 0..2, kernel!(|i| both.to[i] = both.from[1 - i]))?;
        assert_eq!(z.to_vec()?, [300.0, 105.0]);
        z.to_vec()?
    }

    fn a_view_chosen_at_run_time(space) {
        let sources = [View::from_slice(space, "a", [4], &[1, 2, 3, 4])?, View::from_slice(space, "b", [4], &[5, 6, 7, 8])?];
        let (mut even, mut odd) = (View::<i32, 1>::zeros(space, "even", [2])?, View::<i32, 1>::zeros(space, "odd", [2])?);
        space.parallel_for("choose", 0..4, kernel!(|i: usize| {
            let target = if i % 2 == 0 { &mut even } else { &mut odd };
            target[i / 2] = sources[i / 2][i];
        }))?;
        assert_eq!((even.to_vec()?, odd.to_vec()?), (vec![1, 7], vec![2, 8]));
        even.to_vec()?
    }

    fn more_captures_than_a_tuple_holds(space) {
        let [a, b, c, d, e, f, g, h, j, k, l, m, n, o] = std::array::from_fn(|k| 3i64.pow(k as u32));
        like_rust!(space, SMALL, |x| [a, b, c, d, e, f, g, h, j, k, l, m, n, o + x])
    }
}
