use einkorn::prelude::*;

#[derive(Clone, Copy)]
struct Gas {
    gamma: f64,
}

fn a_vec(space: &Space, y: &mut ViewRef<f64, 1>, x: Vec<f64>) -> einkorn::Result<()> {
    space.parallel_for("copy", 0..1, kernel!(|i| y[i] = x[i])) // error
}

fn a_slice(space: &Space, y: &mut ViewRef<f64, 1>, x: &[f64]) -> einkorn::Result<()> {
    space.parallel_for("copy", 0..1, kernel!(|i| y[i] = x[i])) // error
}

fn a_string(space: &Space, name: String) -> einkorn::Result<()> {
    space.parallel_for("print", 0..1, kernel!(|_| println!("{}", name))) // error
}

fn a_struct_without_the_derive(space: &Space, gas: Gas) -> einkorn::Result<f64> {
    space.parallel_reduce("sum", 0..1, Sum, kernel!(|_| { let copy = gas; copy.gamma })) // error
}

fn a_closure(space: &Space, double: impl Fn(usize) -> usize) -> einkorn::Result<usize> {
    space.parallel_reduce("sum", 0..1, Sum, kernel!(|i| double(i))) // error
}

fn a_closure_in_a_field(space: &Space, hooks: (fn(usize) -> usize,)) -> einkorn::Result<usize> {
    space.parallel_reduce("sum", 0..1, Sum, kernel!(|i| (hooks.0)(i))) // error
}

fn a_written_scalar(space: &Space, x: &ViewRef<f64, 1>, total: f64) -> einkorn::Result<()> {
    space.parallel_for("sum", 0..1, kernel!(|i| total += x[i])) // error
}

fn a_written_array(space: &Space, mut bins: [u32; 4]) -> einkorn::Result<()> {
    space.parallel_for("bin", 0..4, kernel!(|i| bins[i] += 1)) // error
}

fn a_written_vec(space: &Space, mut y: Vec<f64>) -> einkorn::Result<()> {
    space.parallel_for("fill", 0..4, kernel!(|i| y[i] = 1.0)) // error
}

fn a_local_written_by_a_nested_loop(space: &Space) -> einkorn::Result<()> {
    let sum = kernel!(|team: TeamHandle| {
        let mut total = 0;
        team.parallel_for(TeamThreadRange(0..4), |j| total += j); // error
    });
    space.parallel_for("sum", Team::new(1), sum)
}

fn main() {}
