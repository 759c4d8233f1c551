//! Fills the ghosts of a field.
//!
//! Each neighbour gets two messages. The first says what the field is, or what error its rank met. The second has
//! nothing but the cells, so that it can go straight from one GPU's memory to another's.

use std::array::from_fn;
use std::fmt;

use super::Grid;
use super::buffers::Buffer;
use super::routes::{Entry, SLOT};
use crate::mpi::message::{Contents, Message};
use crate::mpi::progress::{Channel, RequestHandle};
use crate::mpi::transfer::{MOST_WORDS, Words};
use crate::mpi::views::{pack, packed_bytes};
use crate::mpi::{type_names, views};
use crate::{Element, Error, ErrorKind, Result, ViewRef, function, kernel};

/// An exchange of ghosts that is under way, from [`Grid::start_exchange`], which has an example. It borrows no view.
///
/// If it is dropped or forgotten, the other ranks still get their ghosts, and those that arrive are thrown away.
#[must_use = "no ghost is filled until `finish` is called"]
pub struct GhostExchange<'a, T, const N: usize> {
    grid: &'a Grid<'a, N>,
    signature: String,
    buffer: Buffer<T>,
    sends: Vec<RequestHandle<'a>>,
    /// The two messages from each neighbour.
    receives: Vec<[RequestHandle<'a>; 2]>,
}

impl<const N: usize> Grid<'_, N> {
    /// Sets each ghost of `field`, at edges and corners too, to the cell that it stands for. Every rank calls it.
    ///
    /// [`Grid`] has an example.
    ///
    /// # Errors
    ///
    /// As for [`start_exchange`](Self::start_exchange) and [`GhostExchange::finish`].
    pub fn exchange<T: Element, const M: usize>(&self, field: &mut ViewRef<T, M>) -> Result<()> {
        self.start_exchange(field)?.finish(field)
    }

    /// Starts an [`exchange`](Self::exchange), and waits for no other rank. The cells are copied before any later
    /// work, so kernels may then use `field` freely.
    ///
    /// Every rank starts its exchanges in the same order, and may finish them in any order.
    ///
    /// ```no_run
    /// use einkorn::mpi::Axis;
    /// use einkorn::prelude::*;
    ///
    /// einkorn::mpi::run(|ranks| -> einkorn::Result<()> {
    ///     let space = ranks.default_space()?;
    ///     let grid = ranks.grid(&space, [Axis::periodic(1000).ghosts(1)])?;
    ///     let (mut u, mut v) = (grid.zeros::<f64>("u")?, grid.zeros::<f64>("v")?);
    ///     let mut smooth = |u: &ViewRef<f64, 1>, cells: [std::ops::Range<usize>; 1]| {
    ///         space.parallel_for("smooth", cells, kernel!(|[i]| v[i] = 0.5 * (u[i - 1] + u[i + 1])))
    ///     };
    ///     let ghosts = grid.start_exchange(&u)?;
    ///     smooth(&u, grid.inner())?;
    ///     ghosts.finish(&mut u)?;
    ///     grid.rim().into_iter().try_for_each(|cells| smooth(&u, cells))
    /// })?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the field's last dimensions are not the [`local_shape`](Self::local_shape), if it is in another space's
    /// memory or is poisoned, or if there is no room for a copy of its ghosts. The ranks that have ghosts of this one
    /// get the error too, when they finish.
    pub fn start_exchange<T: Element, const M: usize>(&self, field: &ViewRef<T, M>) -> Result<GhostExchange<'_, T, N>> {
        let (engine, neighbours) = (&self.ranks.engine, &self.routes.neighbours);
        self.ranks.ghost_exchanges.update(|count| count + 1);
        let signature = self.signature(field);
        let packed = self.pack(field).and_then(|buffer| {
            let header = Message::zeroed(field.label(), &signature, 0)?;
            Ok((header, self.payloads(&buffer)?, buffer))
        });
        let (header, payloads, buffer) = packed.map_err(|cause| self.give_up(&cause))?;
        let (mut sends, mut receives) = (Vec::new(), Vec::new());
        for (neighbour, payload) in neighbours.iter().zip(payloads) {
            // SAFETY: `payloads` has waited for the buffer, and the next work on it comes after the wait in `finish`.
            let room = unsafe { buffer.lend(&neighbour.received) };
            let rank = neighbour.rank;
            receives.push([engine.expect(rank, Channel::Ghosts), engine.expect_into(rank, Channel::Ghosts, room)]);
            sends.extend([header.clone().into(), payload].map(|words| engine.send(rank, Channel::Ghosts, words)));
        }
        Ok(GhostExchange { grid: self, signature, buffer, sends, receives })
    }

    /// What the ranks must agree on.
    pub(super) fn signature<T: Element, const M: usize>(&self, field: &ViewRef<T, M>) -> String {
        const { assert!(M >= N, "a field has a dimension for each axis of its grid") };
        let (components, ty) = (&field.shape()[..M - N], type_names::of_value::<T>());
        let components = if M == N { String::new() } else { format!(" with components {components:?}") };
        format!("of type `{ty}`{components} on grid {}", self.number)
    }

    /// The number of components in a field of this rank.
    fn components<T: Element, const M: usize>(&self, field: &ViewRef<T, M>) -> Result<usize> {
        let (label, shape, due) = (views::label(field)?, field.shape(), self.local_shape());
        if shape[M - N..] != due {
            let message = format!("view `{label}` has the shape {shape:?}, but the block with its ghosts has {due:?}");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        if field.space().backend().memory() != self.space.backend().memory() {
            let (there, here) = (field.space().name(), self.space.name());
            let message = format!("view `{label}` is on `{there}`, but the grid is on `{here}`");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(shape[..M - N].iter().product())
    }

    fn pack<T: Element, const M: usize>(&self, field: &ViewRef<T, M>) -> Result<Buffer<T>> {
        let (components, entries) = (self.components(field)?, &self.routes.packed);
        let mut buffer = self.buffers.take(&self.space, [self.routes.slots, components])?;
        let slots = buffer.view_mut();
        let copy = kernel!(|[component, number]: [usize; 2]| {
            let entry = entries[number];
            slots[[entry[SLOT] as usize, component]] = field[index_of::<N, M>(field.shape(), component, entry)];
        });
        self.space.parallel_for("pack ghosts", [0..components, 0..entries.len()], copy)?;
        Ok(buffer)
    }

    /// The cells for each neighbour. If there are any, this waits for the buffer to be packed.
    fn payloads<T: Element>(&self, buffer: &Buffer<T>) -> Result<Vec<Words>> {
        let (neighbours, components) = (&self.routes.neighbours, buffer.view().extent(1));
        let words = |slots: usize| packed_bytes::<T>(slots * components) / size_of::<u64>();
        if neighbours.iter().any(|neighbour| words(neighbour.sent.len().max(neighbour.received.len())) > MOST_WORDS) {
            let message = "a neighbour's ghosts take 16 GiB or more; exchange fewer components at a time";
            return Err(Error::new(ErrorKind::InvalidInput, message.to_owned()));
        }
        if neighbours.is_empty() {
            return Ok(Vec::new());
        }
        if buffer.is_lent() {
            // Asking for the address is what reports poison.
            self.space.with_raw_stream(|stream| stream.read(buffer.view()).map(drop))?;
            self.space.fence()?;
            // SAFETY: the buffer's work is done, and the next comes after the wait in `finish`.
            let lent = neighbours.iter().filter_map(|neighbour| unsafe { buffer.lend(&neighbour.sent) });
            return Ok(lent.map(Words::Device).collect());
        }
        buffer.view().slice((self.routes.sent(), ..))?.with_host(|host| {
            let cells = host.as_slice().expect("the buffer is row-major");
            let payloads = neighbours.iter().map(|neighbour| {
                let mut payload = vec![0; words(neighbour.sent.len())];
                let own = &cells[neighbour.sent.start * components..neighbour.sent.end * components];
                pack(own, bytemuck::cast_slice_mut(&mut payload));
                Words::Host(payload)
            });
            payloads.collect()
        })
    }

    /// Sends the error in place of the cells, so that no neighbour waits for ever, and throws theirs away.
    fn give_up(&self, cause: &Error) -> Error {
        let engine = &self.ranks.engine;
        let error = Error::new(cause.kind(), format!("rank {} cannot exchange ghosts: {cause}", self.ranks.rank()));
        for neighbour in &self.routes.neighbours {
            for words in [Message::of_error(&error).into(), Words::Host(Vec::new())] {
                engine.send(neighbour.rank, Channel::Ghosts, words);
                engine.expect(neighbour.rank, Channel::Ghosts);
            }
        }
        error
    }
}

impl<T: Element, const N: usize> GhostExchange<'_, T, N> {
    /// Whether [`finish`](Self::finish) would wait for no other rank.
    ///
    /// Most MPI libraries move a large message only while they are called, so asking between kernels lets it overlap
    /// them, as with [`Exchange::is_ready`](crate::mpi::Exchange::is_ready).
    pub fn is_ready(&self) -> bool {
        self.sends.iter().chain(self.receives.iter().flatten()).all(RequestHandle::is_done)
    }

    /// Waits for the neighbours, and sets the ghosts of `field` to what their cells held when the exchange started.
    ///
    /// # Errors
    ///
    /// If a neighbour met an error, or started an exchange of another grid, type or number of components. Also if
    /// `field` is poisoned, or differs in shape from the one that this exchange started with. No ghost is then changed.
    pub fn finish<const M: usize>(self, field: &mut ViewRef<T, M>) -> Result<()> {
        let Self { grid, signature, mut buffer, sends, receives } = self;
        sends.into_iter().for_each(|send| drop(send.wait()));
        let arrived: Vec<_> = receives.into_iter().map(|pair| pair.map(RequestHandle::wait)).collect();

        let (components, label, rank) = (grid.components(field)?, field.label(), grid.ranks.rank());
        let ours = grid.signature(field);
        let mismatch = |other: String| {
            let message = format!("rank {rank} fills the ghosts of view `{label}` {ours}, but {other}");
            Err(Error::new(ErrorKind::InvalidInput, message))
        };
        if ours != signature {
            return mismatch(format!("it started with a view {signature}"));
        }
        for (neighbour, [header, _]) in grid.routes.neighbours.iter().zip(&arrived) {
            let Contents { label, signature: theirs, .. } = header.open()?;
            if theirs != ours {
                return mismatch(format!("rank {} sent view `{label}` {theirs}", neighbour.rank));
            }
        }
        if !buffer.is_lent() && !arrived.is_empty() {
            let mut cells = Vec::with_capacity(grid.routes.received().len() * components);
            for (neighbour, [_, payload]) in grid.routes.neighbours.iter().zip(arrived) {
                let count = neighbour.received.len() * components;
                cells.extend_from_slice(&einkorn_core::reflect::unpacked(
                    bytemuck::cast_slice(&payload.into_words()),
                    count,
                )?);
            }
            buffer.view_mut().slice_mut((grid.routes.received(), ..))?.copy_from_slice(&cells)?;
        }

        let (slots, entries, shape) = (buffer.view(), &grid.routes.unpacked, field.shape());
        let copy = kernel!(|[component, number]: [usize; 2]| {
            let entry = entries[number];
            field[index_of::<N, M>(shape, component, entry)] = slots[[entry[SLOT] as usize, component]];
        });
        grid.space.parallel_for("unpack ghosts", [0..components, 0..entries.len()], copy)?;
        grid.buffers.put_back(buffer);
        Ok(())
    }
}

impl<T, const N: usize> fmt::Debug for GhostExchange<'_, T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let neighbours: Vec<_> = self.grid.routes.neighbours.iter().map(|neighbour| neighbour.rank).collect();
        formatter.debug_struct("GhostExchange").field("neighbours", &neighbours).finish()
    }
}

/// The index of one component of a cell, in a field of `shape` on a grid of `N` axes.
#[function]
fn index_of<const N: usize, const M: usize>(shape: [usize; M], component: usize, entry: Entry) -> [usize; M] {
    let mut rest = component;
    from_fn(|dimension| {
        if dimension + N >= M {
            return entry[dimension + N - M] as usize;
        }
        if dimension + N + 1 == M {
            return rest;
        }
        let place = rest % shape[dimension];
        rest /= shape[dimension];
        place
    })
}
