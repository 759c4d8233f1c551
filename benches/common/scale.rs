//! The sets of sizes.

/// Which set of sizes to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Cpu,
    Gpu,
    /// Enough to check the answers, but not to learn anything from the times.
    Small,
}

impl Scale {
    /// The sizes for the space of this name. A build without optimisation gets the small ones.
    pub fn for_space(name: &str) -> Scale {
        match name {
            _ if cfg!(debug_assertions) => Scale::Small,
            "cuda-emulator" => Scale::Small,
            "cpu" => Scale::Cpu,
            _ => Scale::Gpu,
        }
    }
}
