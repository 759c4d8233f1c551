//! Which space a rank takes.

use super::Ranks;
use crate::{Result, Space};

impl Ranks {
    /// The space that `einkorn::default_space` gives, except that the ranks of a node take its GPUs round-robin.
    ///
    /// `EINKORN_SPACE` is read as [`space`](Self::space) reads a name. Without it, a rank takes a GPU
    /// if its node has one, and else the CPU.
    ///
    /// ```no_run
    /// einkorn::mpi::run(|ranks| -> einkorn::Result<()> {
    ///     println!("rank {} runs on {}", ranks.rank(), ranks.default_space()?.name());
    ///     Ok(())
    /// })?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the variable names no usable space, or if the rank's GPU cannot be used.
    pub fn default_space(&self) -> Result<Space> {
        let name = std::env::var_os("EINKORN_SPACE").map(|name| name.to_string_lossy().into_owned());
        let gpu = own_gpu(name.as_deref().filter(|name| !name.is_empty()), self.place, self.lookup.gpus)?;
        gpu.as_deref().map_or_else(self.lookup.default_space, self.lookup.space).inspect(|space| self.remember(space))
    }

    /// The space with this name, as for `einkorn::space`. Here `cuda` or `opencl` is this rank's GPU: its place among the
    /// ranks of its node, modulo the number of GPUs there. `cuda:0` is the first GPU on every rank.
    ///
    /// ```no_run
    /// einkorn::mpi::run(|ranks| ranks.space("cuda").map(|gpu| println!("{}", gpu.name())))?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no space is spelt so, or if that one cannot be used here.
    pub fn space(&self, name: &str) -> Result<Space> {
        let gpu = own_gpu(Some(name), self.place, self.lookup.gpus)?;
        (self.lookup.space)(gpu.as_deref().unwrap_or(name)).inspect(|space| self.remember(space))
    }
}

/// The GPU of the rank at `place` on its node, or `None` if it chooses as a lone process does.
/// The GPUs are counted only if one may be wanted, so a broken driver does not stop a run on the CPU.
fn own_gpu(
    name: Option<&str>,
    place: usize,
    gpus: impl FnOnce(Option<&str>) -> Result<Vec<String>>,
) -> Result<Option<String>> {
    let gpus = gpus(name)?;
    Ok(place.checked_rem(gpus.len()).map(|own| gpus[own].clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, ErrorKind};

    #[test]
    fn the_ranks_of_a_node_take_its_gpus_in_turn() {
        let taken = |gpus: &str| {
            let names = |_: Option<&str>| Ok(gpus.chars().map(String::from).collect());
            (0..5).filter_map(|place| own_gpu(None, place, names).unwrap()).collect::<String>()
        };
        assert_eq!(["", "a", "abc", "abcdefgh"].map(taken), ["", "aaaaa", "abcab", "abcde"]);
    }

    #[test]
    fn a_broken_driver_is_no_reason_to_take_the_cpu() {
        let broken = |_: Option<&str>| Err(Error::new(ErrorKind::Device, "the driver is broken".to_owned()));
        assert_eq!(own_gpu(None, 0, broken).unwrap_err().kind(), ErrorKind::Device);
    }
}
