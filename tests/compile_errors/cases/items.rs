use einkorn::prelude::*;

#[einkorn::function(inline)] // error
fn with_arguments() {}

#[einkorn::function]
const LIMIT: usize = 3; // error

#[einkorn::function]
struct NothingDerived; // error

#[einkorn::function]
async fn qualified() {} // error

#[einkorn::function]
fn opaque() -> impl Copy {} // error

struct Grid;

#[einkorn::function]
impl Drop for Grid { // error
    fn drop(&mut self) {}
}

#[einkorn::function]
fn with_a_bad_body(x: &ViewRef<f64, 1>) -> f64 {
    let _ = 'c'; // error
    x[0]
}

fn its_caller_is_not_blamed(x: &ViewRef<f64, 1>) {
    kernel!(|_: usize| with_a_bad_body(x));
}

#[einkorn::function]
trait Flux {
    fn flux(&self) -> f64 {
        0.0
    }
}

impl Flux for Grid {} // error

#[derive(Clone, Copy, Value)]
enum Empty {} // error

#[derive(Clone, Copy, Value)]
#[repr(C, packed)] // error
struct Packed(u8, f64);

#[derive(Clone, Copy, Value)]
union Bits { // error
    word: u64,
}

#[derive(Capture)]
enum Storage { // error
    Dense(View<f64, 1>),
}

#[derive(Clone, Copy, Value)]
struct Named {
    name: &'static str, // error
}

#[derive(Capture)]
struct Mesh {
    nodes: Vec<f64>, // error
}

fn main() {}
