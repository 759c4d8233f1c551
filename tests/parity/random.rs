//! The generator against its published answers, and the distributions against their laws.

use einkorn::prelude::*;
use einkorn::random::{self, Philox};
use einkorn::{ErrorKind, Result};

const PUBLISHED: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([u32::MAX; 4], [u32::MAX; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[einkorn::function]
fn one_of_each(rng: &mut Philox) -> [u64; 8] {
    [
        rng.next_u32() as u64,
        rng.uniform::<f32>().to_bits() as u64,
        rng.uniform::<f64>().to_bits(),
        rng.normal::<f32>().to_bits() as u64,
        rng.normal::<f64>().to_bits(),
        rng.range(-100i8..=127) as u64,
        rng.range(5..0xc000_0000_0000_0000u64),
        rng.range(i64::MIN..=i64::MAX) as u64,
    ]
}

on_every_space! {
    fn blocks_are_the_published_ones(space) {
        let blocks = space.parallel_map("blocks", 0..3usize, kernel!(|i| Philox::block(PUBLISHED[i].0, PUBLISHED[i].1)))?;
        assert_eq!(blocks.to_vec()?, PUBLISHED.map(|answer| answer.2));
    }

    fn generators_in_a_view_carry_on_as_on_the_host(space) {
        let mut rngs = space.parallel_map("rngs", 0..200u64, kernel!(|i| {
            let mut rng = Philox::new(9, i);
            rng.skip(i);
            rng
        }))?;
        let mut on_host: Vec<Philox> = (0..200).map(|i| Philox::new(9, i)).collect();
        for (words, rng) in on_host.iter_mut().enumerate() {
            (0..words).for_each(|_| _ = rng.next_u32());
        }
        for _ in 0..2 {
            let drawn = space.parallel_map("draw", 0..200usize, kernel!(|i| one_of_each(&mut rngs[i])))?;
            assert_eq!(drawn.to_vec()?, on_host.iter_mut().map(one_of_each).collect::<Vec<_>>());
        }
    }

    fn a_fill_follows_the_indices_and_not_the_layout(space) {
        let expected: Vec<f64> = (0..35).map(|k| Philox::new(3, k).uniform()).collect();
        let mut left = View::<f64, 2>::zeros_with_layout(space, "left", [5, 7], Layout::Left)?;
        let mut wide = View::<f64, 2>::zeros(space, "wide", [5, 9])?;
        random::fill_uniform(&mut left, 3)?;
        random::fill_uniform(&mut wide.slice_mut((.., 1..8))?, 3)?;
        assert_eq!((left.to_vec()?, wide.slice((.., 1..8))?.to_vec()?), (expected.clone(), expected));
        assert_eq!(wide.slice((.., 8))?.to_vec()?, [0.0; 5]);
    }

    fn a_float_is_inside_its_range(space) {
        let ends = [[1000.0f32, 1001.0], [1.0, 1f32.next_up()], [f32::MIN, f32::MAX], [-1e-44, 0.0]];
        let mut found = Vec::new();
        for [low, high] in ends {
            let draw = kernel!(|i: u64| Philox::new(0, i).range(low..high));
            let (least, most) = space.parallel_reduce("draw", 0..100_000, MinMax, draw)?;
            let margin = 0.001 * high - 0.001 * low;
            assert!(low <= least && least <= low + margin && most < high && most >= (high - margin).min(high.next_down()));
            found.push((least, most));
        }
        let closed = kernel!(|i: u64| [Philox::new(0, i).range(1.0..=1f64.next_up()), Philox::new(0, i).range(2.5..=2.5)]);
        assert_eq!(space.parallel_reduce("draw", 0..100, MinMax, closed)?, ([1.0, 2.5], [1f64.next_up(), 2.5]));
        for [low, high] in [[1.0, 1.0], [2.0, 1.0], [0.0, f64::INFINITY], [f64::NAN, 1.0]] {
            let drawn = space.parallel_reduce("draw", 0..4u64, Sum, kernel!(|i| Philox::new(1, i).range(low..high)));
            crate::support::assert_faults(space, drawn, &["unbounded or empty range"]);
        }
        found
    }

    fn an_empty_range_is_a_fault_at_the_call(space) {
        let error = space.parallel_reduce("draw", 0..4u64, Sum, kernel!(|i| Philox::new(1, i).range(0..i))).unwrap_err();
        let text = error.to_string();
        assert!(error.kind() == ErrorKind::Fault && text.contains("empty range") && text.contains(file!()), "{text}");
    }
}

#[test]
fn a_stream_is_the_blocks_of_its_counters() {
    let (seed, stream, block) = (0x299f31d0_a4093822, 0x03707344_13198a2e, 0x05a308d3_243f6a88);
    let mut rng = Philox::new(seed, stream);
    rng.skip(4 * block);
    for low in [0x243f6a88, 0x243f6a89] {
        let expected = Philox::block([low, 0x05a308d3, 0x13198a2e, 0x03707344], [0xa4093822, 0x299f31d0]);
        assert_eq!([(); 4].map(|()| rng.next_u32()), expected);
    }
}

#[test]
fn a_fill_takes_any_rank() -> Result<()> {
    let mut one = View::<f32, 0>::zeros(&einkorn::cpu(), "one", [])?;
    random::fill_normal(&mut one, 5)?;
    assert_eq!(one.to_vec()?, [Philox::new(5, 0).normal::<f32>()]);
    random::fill_normal(&mut View::<f32, 3>::zeros(&einkorn::cpu(), "none", [2, 0, 2])?, 5)
}

/// Checks that `bin` falls in each of `chances` as often as that says, to within 4.5 standard deviations.
fn assert_law(chances: &[f64], mut bin: impl FnMut(&mut Philox) -> usize) {
    let (draws, mut rng, mut counts) = (30_000.0, Philox::new(11, 0), vec![0.0; chances.len()]);
    (0..draws as usize).for_each(|_| counts[bin(&mut rng)] += 1.0);
    for (count, chance) in counts.iter().zip(chances) {
        let deviation = (draws * chance * (1.0 - chance)).sqrt();
        assert!((count - draws * chance).abs() < 4.5 * deviation, "{counts:?} against {chances:?}");
    }
}

#[test]
fn uniform_floats_are_uniform() {
    assert_law(&[0.1; 10], |rng| (rng.uniform::<f64>() * 10.0) as usize);
    assert_law(&[0.125; 8], |rng| (rng.uniform::<f32>() * 8.0) as usize);
    assert_law(&[0.25; 4], |rng| (rng.uniform::<f64>() * 2f64.powi(53)) as usize % 4);
}

#[test]
fn the_extreme_words_give_floats_in_range() {
    // The last field is what is left of the block, and the one before it the position.
    let drawing = |word: u32| -> Philox { *bytemuck::from_bytes(bytemuck::bytes_of(&Forged([0, 0, 1], [word; 4]))) };
    assert_eq!((drawing(0).uniform::<f32>(), drawing(!0).uniform::<f32>()), (0.0, 1f32.next_down()));
    assert_eq!((drawing(0).uniform::<f64>(), drawing(!0).uniform::<f64>()), (0.0, 1f64.next_down()));
    assert!((6.7..6.8).contains(&drawing(0).normal::<f32>()) && drawing(!0).normal::<f32>() == 0.0);
    assert!(drawing(0).normal::<f64>().abs() < 9.5 && drawing(!0).normal::<f64>() == 0.0);
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Forged([u64; 3], [u32; 4]);

#[test]
fn normals_are_normal_and_a_pair_is_independent() {
    let chances = [0.00135, 0.0214, 0.13591, 0.34134, 0.34134, 0.13591, 0.0214, 0.00135];
    let bin = |x: f64| (x + 4.0).clamp(0.0, 7.0) as usize;
    assert_law(&chances, |rng| bin(rng.normal()));
    assert_law(&chances, |rng| bin(rng.normal_pair::<f32>().1.into()));
    assert_law(&chances, |rng| {
        let (x, y) = rng.normal_pair::<f64>();
        bin((x + y) / 2f64.sqrt())
    });
}

/// Without rejection, a range of three quarters of the width favours its first third, or multiples of 3, two to one.
#[test]
fn wide_ranges_have_no_bias() {
    let thirds = [1.0 / 3.0; 3];
    assert_law(&thirds, |rng| rng.range(0..3usize << 30) % 3);
    assert_law(&thirds, |rng| rng.range(0..3usize << 30) >> 30);
    assert_law(&thirds, |rng| rng.range(0..3usize << 62) % 3);
    assert_law(&thirds, |rng| rng.range(0..3usize << 62) >> 62);
    assert_law(&[0.2; 5], |rng| (rng.range(-2i16..3) + 2) as usize);
    assert_law(&[0.5; 2], |rng| (rng.range(u64::MAX - 1..=u64::MAX) % 2) as usize);
    assert_law(&[0.25; 4], |rng| (rng.range(i8::MIN..=i8::MAX) as u8 >> 6).into());
}

#[test]
fn floats_in_a_range_are_uniform() {
    assert_law(&[0.2; 5], |rng| (rng.range(-2.0..3.0f64) + 2.0) as usize);
    assert_law(&[0.25; 4], |rng| (f64::from(rng.range(f32::MIN..f32::MAX)) / f64::from(f32::MAX) * 2.0 + 2.0) as usize);
}

#[test]
fn a_full_range_is_the_words_themselves() {
    let (mut rng, mut words) = (Philox::new(2, 2), Philox::new(2, 2));
    assert_eq!((rng.range(0..=u32::MAX), rng.range(0..=u64::MAX)), (words.next_u32(), words.next_u64()));
    assert_eq!(rng.range(0..(1 << 40) + 1), ((u128::from(words.next_u64()) * ((1 << 40) + 1)) >> 64) as u64);
}

#[test]
#[should_panic(expected = "empty range")]
#[allow(clippy::reversed_empty_ranges)]
fn an_empty_range_panics_on_the_host() {
    Philox::new(1, 1).range(3..=2);
}

#[test]
#[cfg(feature = "rand")]
fn it_is_a_generator_for_rand() {
    use rand_core::{Rng, SeedableRng};

    let (mut rng, mut bytes) = (Philox::seed_from_u64(0), [0; 6]);
    Rng::fill_bytes(&mut rng, &mut bytes);
    assert_eq!((bytes, Rng::next_u64(&mut rng)), ([0xd5, 0xe8, 0x27, 0x66, 0x8d, 0xc5], 0x9b00dbd8_bc57ac4c));
    assert_eq!(Rng::next_u32(&mut Philox::from_seed((7u128 << 64 | 5).to_le_bytes())), Philox::new(5, 7).next_u32());
}
