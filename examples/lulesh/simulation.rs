//! The clock, and the two ways to take a step.

use einkorn::prelude::*;
use einkorn::{Recording, Result};

use crate::domain::Domain;

pub const STOP_TIME: f64 = 1e-2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// As one first writes it: each element in one piece, and each kernel launched.
    Plain,
    /// The same kernels, over structs of arrays, in a recording.
    Tuned,
}

pub struct Simulation {
    space: Space,
    pub domain: Domain,
    /// A step swaps two views, so even and odd steps each have a recording. It gives the limits on the next step.
    recordings: Option<[Recording<(f64, f64)>; 2]>,
    pub time: f64,
    dt_limit: f64,
    pub cycle: usize,
}

impl Simulation {
    pub fn new(space: &Space, size: usize, style: Style) -> Result<Self> {
        let (mut domain, mut recordings) = (Domain::sedov(space, size)?, None);
        if style == Style::Tuned {
            domain.split_fields()?;
            let mut record = || {
                space.record_with_result("step", &mut domain, |domain| {
                    domain.advance(space)?;
                    let (all, elements) = (0..domain.elements.v.len(), &domain.elements);
                    space.parallel_reduce_deferred("time limits", all, (Min, Min), kernel!(|e| elements.time_limits(e)))
                })
            };
            recordings = Some([record()?, record()?]);
        }
        Ok(Self { space: space.clone(), domain, recordings, time: 0.0, dt_limit: 1e20, cycle: 0 })
    }

    pub fn is_finished(&self) -> bool {
        self.time >= STOP_TIME
    }

    pub fn step(&mut self) -> Result<()> {
        let dt = self.next_time_step();
        let Self { space, domain, recordings, .. } = self;
        domain.dt.set(dt);
        let (courant, hydro) = if let Some(recordings) = recordings {
            let limits = recordings[self.cycle % 2].replay(&mut *domain)?;
            domain.elements.swap_states();
            limits
        } else {
            domain.advance(space)?;
            let (all, elements) = (0..domain.elements.v.len(), &domain.elements);
            space.parallel_reduce("time limits", all, (Min, Min), kernel!(|e| elements.time_limits(e)))?
        };
        self.dt_limit = if hydro < courant / 2.0 { hydro * 2.0 / 3.0 } else { courant / 2.0 };
        (self.time, self.cycle) = (self.time + dt, self.cycle + 1);
        Ok(())
    }

    fn next_time_step(&self) -> f64 {
        let last = self.domain.dt.get();
        let dt = match self.dt_limit / last {
            _ if self.cycle == 0 => last,
            1.0..1.1 => last,
            ratio if ratio > 1.2 => (1.2 * last).min(STOP_TIME),
            _ => self.dt_limit.min(STOP_TIME),
        };
        let left = STOP_TIME - self.time;
        dt.min(if left > dt && left < 4.0 * dt / 3.0 { 2.0 * dt / 3.0 } else { left })
    }
}
