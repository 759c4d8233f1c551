//! `half`.

macro_rules! cases {
    ($($module:ident $ty:ident)*) => {$(
        mod $module {
            use einkorn::prelude::*;
            use half::$ty;

            on_every_space! {
                // Each tie lies half way to the next number, and is tried with its neighbours.
                fn every_number_converts_as_in_the_crate(space) {
                    let converted = space.parallel_map("convert", 0..1u32 << 16, kernel!(|bits| {
                        let (x, next) = ($ty::from_bits(bits as u16).to_f32(), $ty::from_bits((bits + 1) as u16).to_f32());
                        let tie = 0.5 * x + 0.5 * if next.is_infinite() { x + (x - $ty::from_bits((bits - 1) as u16).to_f32()) } else { next };
                        let near = [x, tie.next_down(), tie, tie.next_up(), 3.7 * x];
                        (near, near.map(|x| $ty::from_f32(x).to_bits()))
                    }))?;
                    for (bits, (near, rounded)) in (0..=u16::MAX).zip(converted.to_vec()?) {
                        let x = $ty::from_bits(bits).to_f32();
                        assert!(near[0].to_bits() == x.to_bits() || x.is_nan() && near[0].is_nan(), "{bits:#x}");
                        assert_eq!(rounded, near.map(|x| if x.is_nan() { 0x7fff } else { $ty::from_f32(x).to_bits() }), "{near:?}");
                    }
                }

                fn operators_and_methods(space) {
                    let edges = [$ty::ZERO, $ty::NEG_ZERO, $ty::MIN_POSITIVE_SUBNORMAL, -$ty::PI, $ty::E, $ty::MAX, $ty::NEG_INFINITY, $ty::NAN];
                    let pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).collect();
                    like_the_crate!(space, pairs, 0.0, |(a, b)| {
                        let mut changed = a;
                        changed *= b;
                        changed += &$ty::ONE;
                        let numbers = [
                            changed, a + b, a - b, a / b, a % b, -a, a.min(b), a.max(b), a.copysign(b), a.signum(), $ty::default(),
                            a.clamp(-$ty::ONE, $ty::E), [a, b, a].iter().sum(), [a, b].into_iter().product(), $ty::from(-3i8),
                            $ty::from_f64(f64::from(a) * 0.75),
                        ];
                        let tests = [a == b, a < b, a >= b, a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_sign_positive()];
                        (numbers, tests, a.classify(), a.total_cmp(&b), f32::from(a))
                    })
                }

                fn reductions(space) {
                    let x = View::from_fn(space, "x", [20], |[i]| $ty::from_f32(i as f32 - 4.0))?;
                    let (sum, (least, most)) = space.parallel_reduce("reduce", 0..20, (Sum, MinMax), kernel!(|i| (x[i], x[i])))?;
                    assert_eq!([sum, least, most].map($ty::to_f32), [110.0, -4.0, 15.0]);
                }
            }
        }
    )*};
}

cases!(of_f16 f16 of_bf16 bf16);
