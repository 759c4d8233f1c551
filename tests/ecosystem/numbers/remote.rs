//! `#[einkorn::remote]`, from a crate that owns neither the type nor einkorn's traits.

#![forbid(unsafe_code)]

use std::ops::Add;

use einkorn::prelude::*;

/// Stands for a crate that knows nothing of einkorn.
mod other {
    use std::ops::Deref;

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Ray<T> {
        pub origin: [T; 2],
        pub is_lit: bool,
    }

    impl Ray<f32> {
        pub fn describe(&self) -> String {
            format!("from {:?}", self.origin)
        }
    }

    /// Its fields are behind `Deref`, as those of a SIMD vector are.
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Lanes([i32; 3]);

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Named {
        pub x: i32,
        pub y: i32,
    }

    impl Lanes {
        pub fn new(x: i32, y: i32, scale: i32) -> Self {
            Self([x, y, scale])
        }
    }

    impl Deref for Lanes {
        type Target = Named;

        fn deref(&self) -> &Named {
            bytemuck::from_bytes(bytemuck::cast_slice(&self.0[..2]))
        }
    }
}

#[einkorn::remote(other::Ray<T>)]
#[derive(Debug)]
struct Ray<T> {
    origin: [T; 2],
    is_lit: bool,
}

#[einkorn::remote(other::Lanes, pod)]
struct Lanes {
    pub x: i32,
    pub y: i32,
    scale: i32,
}

#[einkorn::remote(other::Lanes, pod)]
struct Swapped {
    pub y: i32,
    pub x: i32,
    scale: i32,
}

#[einkorn::function]
impl Add for Lanes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_fields(self.x + other.x, self.y + other.y, self.into_fields().2.max(other.into_fields().2))
    }
}

#[einkorn::remote(trait MoreIntegerMethods)]
impl u32 {
    fn checked_ilog(self, base: u32) -> Option<u32> {
        let (mut rest, mut digits) = (self, 0);
        while base > 1 && rest >= base {
            (rest, digits) = (rest / base, digits + 1);
        }
        (self != 0 && base > 1).then_some(digits)
    }
}

on_every_space! {
    fn a_wrapper_is_a_value_with_the_fields(space) {
        let mut rays = View::from_fn(space, "rays", [2], |[i]| Ray::from(other::Ray { origin: [i as f32, 1.0], is_lit: i == 0 }))?;
        let shift = Ray::from(other::Ray { origin: [0.5f32, 0.25], is_lit: false });
        space.parallel_for("move", 0..2, kernel!(|i| if rays[i].is_lit {
            rays[i].origin[1] += shift.origin[0];
        } else {
            rays[i] = Ray::from_fields(shift.origin, true);
        }))?;
        let found = rays.to_vec()?;
        assert_eq!((found[0].describe(), *found[1]), ("from [0.0, 1.5]".to_owned(), other::Ray { origin: [0.5, 0.25], is_lit: true }));
    }

    fn private_fields_are_read_as_bytes(space) {
        let lanes = View::from_fn(space, "lanes", [4], |[i]| Lanes::from(other::Lanes::new(i as i32, 2, 9 - i as i32)))?;
        assert_eq!(*space.parallel_reduce("sum", 0..4, Sum, kernel!(|i| lanes[i]))?, other::Lanes::new(6, 8, 9));
    }

    fn a_method_that_the_library_lacks(space) {
        let found = space.parallel_map("limits", 0..30u32, kernel!(|i| i.checked_ilog(3)))?;
        assert_eq!(found.to_vec()?, (0..30u32).map(|i| i.checked_ilog(3)).collect::<Vec<_>>());
    }
}

#[test]
#[should_panic(expected = "not in their order in memory")]
fn fields_in_the_wrong_order_are_refused() {
    let swapped = Swapped::from(other::Lanes::new(1, 2, 3));
    let _ = einkorn::cpu().parallel_reduce("sum", 0..1, Sum, kernel!(|_| swapped.into_fields().0));
}
