//! The examples' own code.

#![allow(dead_code, unused_imports, reason = "their command lines, pictures and tests are not used here")]

#[path = "../../examples/cg"]
pub mod cg {
    pub mod class;
    pub mod matrix;
    pub mod random;
    pub mod solver;
}

#[path = "../../examples/matmul.rs"]
pub mod matmul;

#[path = "../../examples/weather"]
pub mod weather {
    pub mod air;
    pub mod background;
    pub mod case;
    pub mod diagnostics;
    pub mod dynamics;
    pub mod grid;
    pub mod model;
    pub mod state;
}
