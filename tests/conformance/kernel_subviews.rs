//! Subviews that a kernel takes, and lists of views.

use einkorn::ViewList;
use einkorn::prelude::*;

use crate::support::{assert_faults, assert_invalid, assert_same, indices};

#[einkorn::function]
fn digits(line: &ViewRef<usize, 1>) -> usize {
    (0..line.len()).fold(0, |all, k| 1000 * all + line[k])
}

#[einkorn::function]
fn scale(block: &mut ViewRef<usize, 2>, factor: usize) -> einkorn::Result<()> {
    for i in 0..block.extent(0) {
        let mut row = block.slice_mut((i, ..))?;
        for j in 0..row.len() {
            row[j] *= factor;
        }
    }
    Ok(())
}

fn numbered(space: &Space) -> einkorn::Result<View<usize, 3>> {
    View::from_fn(space, "a", [4, 3, 5], |[i, j, k]| 100 * i + 10 * j + k)
}

on_every_space! {
    fn a_kernel_slices_as_the_host_does(space) {
        for a in [numbered(space)?, numbered(space)?.to_layout(Layout::Left)?] {
            macro_rules! compare {
                ($i:ident: $($selection:expr),*) => {
                    let found = space.parallel_map("digits", 0..6, kernel!(|$i| {
                        [$(a.slice($selection).map(|line| digits(&line)).ok()),*]
                    }))?;
                    let on_host = |line: einkorn::Result<Subview<usize, 1>>| {
                        Some(line.ok()?.to_vec().unwrap().iter().fold(0, |all, digit| 1000 * all + digit))
                    };
                    assert_same(&found.to_vec()?, (0..6).map(|$i| [$(on_host(a.slice($selection))),*]), "digits");
                };
            }
            compare!(i: (i, 1, ..), (.., i, 2), (1, 2, i..), (..i, 0, 4), (2, 1..=i, 0), (0, 0, i..3), (3, ..=i, i));
            compare!(i: (1, 1, Strided(.., i)), (Strided(i.., 2), 2, 1), (1, 1, (i..5).step_by(2)));
        }
    }

    fn a_helper_writes_its_block(space) {
        let mut a = numbered(space)?;
        space.parallel_for("scale", 0..4, kernel!(|i| scale(&mut a.slice_mut((i, 1.., 1..4)).unwrap(), i + 2).unwrap()))?;
        let factor = |[i, j, k]: [usize; 3]| if j >= 1 && (1..4).contains(&k) { i + 2 } else { 1 };
        assert_same(&a.to_vec()?, indices([4, 3, 5]).map(|[i, j, k]| (100 * i + 10 * j + k) * factor([i, j, k])), "a");
    }

    fn teams_share_a_subview(space) {
        let (a, mut sums) = (numbered(space)?, View::<[f64; 2], 2>::zeros_soa(space, "sums", [4, 3])?);
        let tile = Scratch::<usize, 2>::per_team([2, 5]);
        space.parallel_for("sum", Team::new(4), kernel!(|team| {
            let plane = a.slice((team.league_rank(), .., ..)).unwrap();
            let mut own = sums.slice_mut((team.league_rank(), 1..)).unwrap();
            let mut line = tile.slice_mut((1, ..)).unwrap();
            team.parallel_for(TeamThreadRange(0..5), |k| line[k] = plane.row(2)[k]);
            team.parallel_for(TeamThreadRange(0..5), |k| {
                own.atomic_add(k % 2, [line[4 - k] as f64, [1e30, 3.0, 1.0, 4.0, -1e30][k]]);
            });
        }))?;
        let expected = [0.0, 1.0, 2.0, 3.0].map(|i| [[0.0; 2], [300.0 * i + 66.0, 1.0], [200.0 * i + 44.0, 7.0]]);
        assert_eq!(sums.to_vec()?, expected.as_flattened());
    }

    fn a_subview_has_its_own_bounds(space) {
        let a = numbered(space)?;
        let past = space.parallel_reduce("past", 2..3, Sum, kernel!(|i| a.slice((0, 0, 1..3)).unwrap()[i]));
        assert_faults(space, past, &["index 2 is out of bounds for view `a` of extent 2"]);
        let bad = space.parallel_reduce("bad", 4..5, Sum, kernel!(|i| a.slice((0, ..i, 0)).unwrap().len()));
        assert_faults(space, bad, &["cannot slice a view: in dimension 1, of extent 3"]);
    }

    fn a_list_has_any_length(space) {
        for len in [0, 1, 40] {
            let shapes: Vec<_> = (0..len).map(|k| [k % 3, k]).collect();
            let mut list = ViewList::<(usize, bool), 2>::zeros(space, "list", &shapes)?;
            space.parallel_for("number", Team::new(list.len()), kernel!(|team| {
                let k = team.league_rank();
                let [rows, columns] = list[k].shape();
                team.parallel_for(TeamThreadRange([0..rows, 0..columns]), |[i, j]| list[k][[i, j]] = (k + j, i == 1));
            }))?;
            for (k, &shape) in shapes.iter().enumerate() {
                assert_same(&list.get(k)?.to_vec()?, indices(shape).map(|[i, j]| (k + j, i == 1)), k);
            }
            assert_invalid(list.get(len), &["out of bounds for list `list`"]);
        }
    }

    fn members_have_their_own_bounds(space) {
        let a = numbered(space)?;
        let list = ViewList::from_views(space, "list", &[a.slice((1, 1, ..2))?, a.slice((.., 0, 1))?])?;
        let found = space.parallel_map("digits", 0..2, kernel!(|k| digits(&list[k])))?;
        assert_eq!(found.to_vec()?, [110_111, 1_101_201_301]);
        let read = kernel!(|[k, i]: [usize; 2]| list[k][i]);
        assert_faults(space, space.parallel_reduce("past", [0..1, 2..3], Sum, read), &["index 2", "`list` of extent 2"]);
        assert_faults(space, space.parallel_reduce("missing", [2..3, 0..1], Sum, read), &["index 2", "`list`"]);
    }
}
