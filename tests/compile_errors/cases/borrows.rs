use einkorn::prelude::*;

#[derive(Capture)]
struct Field {
    values: View<f64, 1>,
}

#[einkorn::function]
impl Field {
    fn clear(&mut self, i: usize) {
        self.values[i] = 0.0;
    }
}

#[einkorn::function]
trait Kick {
    fn kick(&mut self, dt: f64);
}

#[einkorn::function]
impl Kick for [f64; 2] {
    fn kick(&mut self, dt: f64) {
        self[1] += dt;
    }
}

fn a_method_that_changes_an_element(p: &mut ViewRef<[f64; 2], 1>) {
    kernel!(|i: usize| p[i].kick(0.1)); // error
}

fn a_method_that_changes_a_capture(field: &mut Field) {
    kernel!(|i: usize| field.clear(i)); // error
}

fn a_write_through_a_shared_view(x: &ViewRef<f64, 1>) {
    kernel!(|i: usize| x[i] = 1.0); // error
}

fn a_write_to_a_view_that_is_not_mutable(x: View<f64, 1>) {
    kernel!(|i: usize| x[i] = 1.0); // error
}

fn main() {}
