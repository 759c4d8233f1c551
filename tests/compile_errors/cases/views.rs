use einkorn::prelude::*;

fn on_the_host(x: &View<f64, 1>) -> f64 {
    x[0] // error
}

fn written_on_the_host(x: &mut ViewRef<f64, 2>) {
    x[[0, 0]] = 1.0; // error
}

fn a_signed_index(x: &ViewRef<f64, 1>) {
    kernel!(|i: i32| x[i]); // error
}

fn too_few_indices(u: &ViewRef<f64, 2>) {
    kernel!(|i: usize| u[i]); // error
}

fn a_write_in_the_first_kernel_of_a_scan(space: &Space, x: &mut ViewRef<u32, 1>) -> einkorn::Result<u32> {
    let count = kernel!(|i: usize| { x[i] += 1; x[i] });
    space.parallel_scan("scan", 0..4, Sum, count, kernel!(|_, _prefix| ())) // error
}

fn main() {}
