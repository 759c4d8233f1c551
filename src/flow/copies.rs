//! The copies that a datum has, one in each memory where a task has used it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::resource::Mode;
use crate::{Element, Error, ErrorKind, Result, Space, View, ViewRef};

/// The order of the tasks sees to it that a writer is alone with these.
pub(super) struct Copies<T, const N: usize> {
    label: String,
    /// The first is the view that the flow was given, and some are current. There are none once it
    /// has been taken back.
    all: Mutex<Vec<Replica<T, N>>>,
    transfers: AtomicU64,
}

struct Replica<T, const N: usize> {
    view: Arc<View<T, N>>,
    is_current: bool,
}

/// A writer's hold on the one current copy.
pub struct Exclusive<'a, T, const N: usize> {
    all: MutexGuard<'a, Vec<Replica<T, N>>>,
    position: usize,
}

impl<T: Element, const N: usize> Copies<T, N> {
    pub(super) fn new(view: View<T, N>) -> Self {
        let label: String = view.label().to_owned();
        let all: Vec<Replica<T, N>> = vec![Replica { view: Arc::new(view), is_current: true }];
        Self { label, all: Mutex::new(all), transfers: AtomicU64::new(0) }
    }

    pub(super) fn transfers(&self) -> u64 {
        self.transfers.load(Ordering::Relaxed)
    }

    fn lock(&self) -> Result<MutexGuard<'_, Vec<Replica<T, N>>>> {
        let all: MutexGuard<'_, Vec<Replica<T, N>>> = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        if all.is_empty() {
            let message: String = format!("view `{}` has left its flow, through `into_view`", self.label);
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(all)
    }

    /// The position of the copy in the memory of `space`, which is made if there is none.
    fn find(all: &mut Vec<Replica<T, N>>, space: &Space) -> Result<usize> {
        let is_there = |replica: &Replica<T, N>| replica.view.space().backend().memory() == space.backend().memory();
        if let Some(position) = all.iter().position(is_there) {
            return Ok(position);
        }
        let first: &View<T, N> = &all[0].view;
        let view: View<T, N> = View::zeros_with_layout(space, first.label(), first.shape(), first.layout())?;
        all.push(Replica { view: Arc::new(view), is_current: false });
        Ok(all.len() - 1)
    }

    fn refresh(&self, all: &mut [Replica<T, N>], position: usize) -> Result<()> {
        if !all[position].is_current {
            let current = all.iter().find(|replica| replica.is_current).expect("some copy is current");
            let source: Arc<View<T, N>> = current.view.clone();
            Arc::get_mut(&mut all[position].view).expect("no task reads a stale copy").copy_from(&source)?;
            all[position].is_current = true;
            self.transfers.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    }

    pub(super) fn read(&self, space: &Space) -> Result<Arc<View<T, N>>> {
        let mut all: MutexGuard<'_, Vec<Replica<T, N>>> = self.lock()?;
        let position: usize = Self::find(&mut all, space)?;
        self.refresh(&mut all, position)?;
        Ok(all[position].view.clone())
    }

    pub(super) fn write(&self, space: &Space, mode: Mode) -> Result<Exclusive<'_, T, N>> {
        let mut all: MutexGuard<'_, Vec<Replica<T, N>>> = self.lock()?;
        let position: usize = Self::find(&mut all, space)?;
        if mode == Mode::ReadWrite {
            self.refresh(&mut all, position)?;
        }
        all.iter_mut().enumerate().for_each(|(other, replica)| replica.is_current = other == position);
        Ok(Exclusive { all, position })
    }

    /// The first view, brought up to date. The others are freed.
    pub(super) fn take(&self) -> Result<View<T, N>> {
        let mut all: Vec<Replica<T, N>> = std::mem::take(&mut *self.lock()?);
        self.refresh(&mut all, 0)?;
        Arc::into_inner(all.swap_remove(0).view).ok_or_else(|| {
            let message: String = format!("view `{}` was given to a task while `into_view` waited", self.label);
            Error::new(ErrorKind::InvalidInput, message)
        })
    }
}

impl<T, const N: usize> Exclusive<'_, T, N> {
    pub(super) fn view(&self) -> &ViewRef<T, N> {
        &self.all[self.position].view
    }

    pub(super) fn view_mut(&mut self) -> &mut ViewRef<T, N> {
        Arc::get_mut(&mut self.all[self.position].view).expect("a writer is alone")
    }
}
