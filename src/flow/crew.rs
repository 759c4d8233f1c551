//! The threads that run a flow's tasks in one memory. Each memory has its own, so that tasks which
//! occupy the CPU never keep a GPU waiting.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Condvar};
use std::thread::{self, JoinHandle};

use super::task::Task;

/// The most tasks that run at once in one memory.
const MOST_THREADS: usize = 8;

#[derive(Default)]
pub(super) struct Crew {
    /// The name that all spaces with this memory have.
    pub(super) name: String,
    pub(super) ready: VecDeque<Arc<Task>>,
    pub(super) threads: Vec<JoinHandle<()>>,
    /// The threads that will look at `ready` before they next sleep or run a task.
    pub(super) looking: usize,
    /// The threads that wait on `bell`, less the `calls` for them that none has yet answered.
    pub(super) asleep: usize,
    pub(super) calls: usize,
    pub(super) bell: Arc<Condvar>,
}

impl Crew {
    /// Starts a thread that runs `work`, and counts it as looking.
    pub(super) fn hire(&mut self, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let name: String = format!("einkorn-flow-{}-{}", self.name, self.threads.len());
        self.threads.push(thread::Builder::new().name(name).spawn(work)?);
        self.looking += 1;
        Ok(())
    }

    /// Finds a thread for a task that has just become ready, if none is on its way.
    pub(super) fn call<W: FnOnce() + Send + 'static>(&mut self, work: impl FnOnce() -> W) {
        if self.ready.len() <= self.looking {
            return;
        }
        if self.asleep != 0 {
            (self.asleep, self.calls, self.looking) = (self.asleep - 1, self.calls + 1, self.looking + 1);
            self.bell.notify_one();
        } else if self.threads.len() < MOST_THREADS {
            // If no more can start, the threads that there are will get to it.
            self.hire(work()).ok();
        }
    }

    pub(super) fn has_this_thread(&self) -> bool {
        self.threads.iter().any(|member| member.thread().id() == thread::current().id())
    }
}
