//! Elements of many numbers, which a GPU loads and stores in chunks.

use einkorn::prelude::*;

use crate::support::assert_same;

on_every_space! {
    // Whole warps trade halves of sectors, and the last few threads do not.
    fn whole_elements_go_where_their_indices_say(space) {
        let n = 1000 + 3;
        let element = |i: usize| std::array::from_fn::<_, 4, _>(|k| [i as f64, k as f64, 0.5]);
        let from = View::from_fn(space, "from", [n], |[i]| element(i))?;
        let mut to = View::<[[f64; 3]; 4], 1>::zeros(space, "to", [n])?;
        space.parallel_for("permute", 0..n, kernel!(|i| to[i * 7 % n] = from[i]))?;
        space.parallel_for("add", 0..n, kernel!(|i| for row in to[i].iter_mut() {
            *row = [row[0], row[1], row[2] + i as f64];
        }))?;
        let expected = |i: usize| element(i).map(|[a, b, c]| [a, b, c + (i * 7 % n) as f64]);
        let found = to.to_vec()?;
        assert_same(&Vec::from_iter((0..n).map(|i| found[i * 7 % n])), (0..n).map(expected), ());
    }

    fn stores_leave_the_other_numbers_alone(space) {
        let mut x = View::from_fn(space, "x", [100], |[i]| [i as u16; 16])?;
        space.parallel_for("halves", [0..100, 0..2], kernel!(|[i, half]| {
            let (_, _, _, last) = (x[i][0], x[i][1], x[i][2], x[i][15]);
            if half == 0 {
                let element = &mut x[i];
                (element[4], element[5], element[6]) = (last + 1, last + 2, last + 3);
            } else {
                x[i][7] = 9;
            }
        }))?;
        let expected = |i: u16| std::array::from_fn(|k| match k { 4..7 => i + k as u16 - 3, 7 => 9, _ => i });
        assert_same(&x.to_vec()?, (0..100).map(expected), ());
    }

    fn two_names_for_one_element_see_each_other(space) {
        let same = View::from_fn(space, "same", [64], |[i]| i)?;
        let mut x = View::from_fn(space, "x", [64], |[i]| [i as u32; 8])?;
        space.parallel_for("alias", 0..64, kernel!(|i| for k in 1..8 {
            x[i][k] = x[same[i]][k - 1] + 1;
        }))?;
        space.parallel_for("own", 0..64, kernel!(|i| {
            let element = &mut x[i];
            for k in 0..8 {
                element[k] += element[7 - k];
            }
        }))?;
        let expected = |i: u32| std::array::from_fn(|k| if k < 4 { 2 * i + 7 } else { 3 * i + 7 + k as u32 });
        assert_same(&x.to_vec()?, (0..64).map(expected), ());
    }
}
