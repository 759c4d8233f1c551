//! The latest value of a parameter, which it shares with the recordings that have read it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Default)]
pub(crate) struct Setting(Arc<Mutex<Versioned>>);

#[derive(Default)]
struct Versioned {
    /// How many times the words have changed.
    version: u64,
    words: Vec<u64>,
}

/// A setting, and the version of it that was read.
pub(crate) struct Reading(Setting, u64);

impl Setting {
    fn lock(&self) -> MutexGuard<'_, Versioned> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn set(&self, words: &[u64]) {
        let mut latest = self.lock();
        if latest.words != words {
            *latest = Versioned { version: latest.version + 1, words: words.to_vec() };
        }
    }

    pub(crate) fn read<T>(&self, decode: impl FnOnce(&[u64]) -> T) -> (T, Reading) {
        let latest = self.lock();
        (decode(&latest.words), Reading(self.clone(), latest.version))
    }
}

impl Reading {
    pub(crate) fn is_stale(&self) -> bool {
        self.0.lock().version != self.1
    }
}
