//! Which launches of a graph must wait for which.

/// The launches that may run side by side. Each later one follows all of these.
const WINDOW: usize = u64::BITS as usize;

/// Something that launches share, such as a view, by an address or a number that nothing else has.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) resource: usize,
    pub(crate) writes: bool,
}

/// The launches so far in the current window.
#[derive(Default)]
pub(crate) struct Dependencies {
    /// The number of the window's first launch.
    first: usize,
    /// What each launch uses, and a bit for each that it follows, directly or not.
    launches: Vec<(Vec<Use>, u64)>,
}

impl Dependencies {
    /// Adds the next launch, and gives the earlier ones that it follows directly.
    pub(crate) fn add(&mut self, uses: Vec<Use>, follows_all: bool) -> Vec<usize> {
        let is_full = self.launches.len() == WINDOW;
        let conflicts = |theirs: &[Use]| {
            uses.iter().any(|ours| {
                theirs.iter().any(|theirs| ours.resource == theirs.resource && (ours.writes || theirs.writes))
            })
        };
        let (mut direct, mut ancestors) = (Vec::new(), 0);
        for (place, (theirs, their_ancestors)) in self.launches.iter().enumerate().rev() {
            // A later window's first launch stands for all before it.
            let is_needed = follows_all || is_full || conflicts(theirs) || (place == 0 && self.first != 0);
            if is_needed && ancestors >> place & 1 == 0 {
                direct.push(self.first + place);
                ancestors |= their_ancestors | 1 << place;
            }
        }
        if is_full {
            (self.first, ancestors) = (self.first + WINDOW, 0);
            self.launches.clear();
        }
        self.launches.push((uses, ancestors));
        direct
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uses(read: &[usize], written: &[usize]) -> Vec<Use> {
        let each =
            |resources: &[usize], writes| Vec::from_iter(resources.iter().map(|&resource| Use { resource, writes }));
        [each(read, false), each(written, true)].concat()
    }

    #[test]
    fn a_launch_follows_the_latest_of_those_that_it_conflicts_with() {
        let mut all = Dependencies::default();
        assert_eq!(all.add(uses(&[], &[1]), false), [0; 0]);
        assert_eq!(all.add(uses(&[1], &[2]), false), [0]);
        assert_eq!(all.add(uses(&[1], &[3]), false), [0]);
        assert_eq!(all.add(uses(&[], &[1]), false), [2, 1]);
        assert_eq!(all.add(uses(&[], &[4]), false), [0; 0]);
        assert_eq!(all.add(uses(&[], &[]), true), [4, 3]);
    }

    #[test]
    fn a_later_window_follows_all_of_the_last() {
        let mut all = Dependencies::default();
        (0..WINDOW).for_each(|resource| assert_eq!(all.add(uses(&[], &[resource]), false), [0; 0]));
        assert_eq!(all.add(uses(&[], &[]), false).len(), WINDOW);
        assert_eq!(all.add(uses(&[0], &[]), false), [WINDOW]);
    }
}
