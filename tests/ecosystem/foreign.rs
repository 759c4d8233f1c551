//! Raw pointers and foreign memory, where the host can use them. `tests/cuda_libraries` has the GPU's side.

use std::sync::Arc;

use einkorn::prelude::*;
use einkorn::{ErrorKind, ForeignView, Result};

use crate::support::{assert_fails, assert_invalid};

macro_rules! with_host_pointers {
    ($(fn $name:ident($space:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn case($space: &Space) -> Result<()> {
                $body;
                Ok(())
            }

            #[test]
            fn cpu() {
                case(&einkorn::cpu()).unwrap();
            }

            #[test]
            #[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
            fn emulator() {
                case(&einkorn::space("cuda-emulator").unwrap()).unwrap();
            }
        }
    )*};
}

with_host_pointers! {
    fn foreign_work_takes_effect_in_call_order(space) {
        let (other, mut a) = (space.new_stream()?, View::<i32, 2>::zeros(space, "a", [3, 2])?);
        let mut y = View::<i32, 1>::zeros(space, "y", [3])?;
        other.parallel_for("set", [0..3, 0..2], kernel!(|[i, j]| a[[i, j]] = (10 * i + j) as i32))?;
        let column = a.slice((.., 1))?;
        space.with_raw_stream(|stream| {
            assert!(stream.as_raw().is_null());
            let (from, to) = (stream.read(&column)?, stream.write(&mut y)?);
            // SAFETY: these are host pointers, and each view has three elements.
            (0..3).for_each(|k| unsafe { to.add(k).write(-from.add(k * column.strides()[0]).read()) });
            Ok(())
        })?;
        other.parallel_for("double", 0..3, kernel!(|i| y[i] *= 2))?;
        assert_eq!(y.to_vec()?, [-2, -22, -42]);
    }

    fn foreign_work_is_never_given_what_a_fault_left(space) {
        let (mut x, mut y) = (View::<i32, 1>::zeros(space, "x", [1])?, View::<i32, 1>::zeros(space, "y", [1])?);
        space.parallel_for("spoil", 0..2, kernel!(|i| x[i] = 1)).ok();
        space.with_raw_stream(|stream| {
            assert_fails(stream.read(&x), ErrorKind::Fault, &["`spoil`"]);
            // SAFETY: it is a host pointer, to one element.
            unsafe { stream.write(&mut y)?.write(5) };
            Ok(())
        })?;
        assert_eq!(y.to_vec()?, [5], "neither that view nor the space is the worse for it");
    }

    fn a_wrapped_view_keeps_its_owner_until_queued_work_is_done(space) {
        let (mut memory, alive) = (View::from_slice(space, "memory", [4], &[1, 2, 3, 4])?, Arc::new(()));
        let data = space.with_raw_stream(|stream| stream.write(&mut memory))?;
        // SAFETY: the owner has four elements there, and nothing else reaches them.
        let a = unsafe { View::from_raw_parts(space, "a", [2, 2], Layout::Left, data, (memory, alive.clone()))? };
        let mut copy = View::<i32, 2>::zeros(space, "copy", [2, 2])?;
        space.new_stream()?.parallel_for("copy", [0..2, 0..2], kernel!(|at| copy[at] = a[at]))?;
        assert_eq!(Arc::strong_count(&alive), 2);
        drop(a);
        assert_eq!((Arc::strong_count(&alive), copy.to_vec()?), (1, vec![1, 3, 2, 4]));
    }

    fn a_foreign_view_has_any_strides_and_its_drop_waits_even_if_it_is_recorded(space) {
        let mut memory = [1, 2, 3, 4, 5, 6];
        let data = memory.as_mut_ptr();
        // SAFETY: the views are of the odd positions and of position 4, and only they reach the array.
        let (mut odd, five) = unsafe {
            (ForeignView::new(space, "odd", [3], [2], data.add(1))?, ForeignView::new(space, "five", [3], [0], data.add(4))?)
        };
        // SAFETY: no other view has the odd positions.
        let y = unsafe { odd.as_mut()? };
        let mut add = space.record("add", (&mut *y, &*five), |(y, five)| {
            space.parallel_for("add", 0..3, kernel!(|i| y[i] += five[i]))
        })?;
        add.replay((&mut *y, &*five))?;
        drop((odd, five));
        assert_eq!(memory, [1, 7, 3, 9, 5, 11]);
    }

    fn a_foreign_view_that_repeats_an_element_is_not_written(space) {
        let mut memory = [0u8; 16];
        for (strides, is_written) in [([0, 1], false), ([1, 1], false), ([2, 1], false), ([3, 1], true), ([1, 2], true)] {
            // SAFETY: each view lies in the array, and is the only one.
            unsafe {
                let mut a = ForeignView::new(space, "a", [2, 3], strides, memory.as_mut_ptr())?;
                if is_written {
                    assert_eq!(a.as_mut()?.strides(), strides);
                } else {
                    assert_invalid(a.as_mut(), &["cannot write view `a`", "share an element"]);
                }
            }
        }
        // SAFETY: no view is made.
        let endless = unsafe { ForeignView::new(space, "a", [3], [1 << 62], memory.as_mut_ptr()) };
        assert_invalid(endless, &["`a`", "overflow"]);
    }

    fn finishing_a_foreign_view_gives_the_fault_of_any_stream(space) {
        let (mut memory, other) = ([0], space.new_stream()?);
        // SAFETY: the view is of the array, and is the only one.
        let mut x = unsafe { ForeignView::new(space, "x", [1], [1], memory.as_mut_ptr())? };
        // SAFETY: no other view has the element.
        let written = unsafe { x.as_mut()? };
        let launched = other.parallel_for("spoil", 0..2, kernel!(|i| written[i] = 1));
        assert_fails(x.finish(), ErrorKind::Fault, &["`spoil`"]);
        assert_fails(launched.and_then(|()| other.fence()), ErrorKind::Fault, &["`spoil`"]);
    }

    fn a_wait_for_the_device_covers_every_stream(space) {
        let (mut x, other) = (View::<i32, 1>::zeros(space, "x", [1])?, space.new_stream()?);
        let data = space.with_raw_stream(|stream| stream.read(&x))?;
        other.parallel_for("set", 0..1, kernel!(|i| x[i] = 7))?;
        space.wait_for_device()?;
        // SAFETY: it is a host pointer to an element, on which no work is queued.
        assert_eq!(unsafe { data.read() }, 7);
    }

    fn a_bad_address_is_refused(space) {
        for address in [0, 2] {
            let data = std::ptr::without_provenance_mut::<f32>(address);
            // SAFETY: neither view has an element.
            unsafe {
                assert_invalid(View::from_raw_parts(space, "a", [1], Layout::Right, data, ()), &["`a`", "aligned to 4"]);
                assert!(View::from_raw_parts(space, "a", [0], Layout::Right, data, ())?.to_vec()?.is_empty());
            }
        }
    }
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn a_stream_refuses_a_view_from_other_memory() {
    let (device, x) =
        (einkorn::space("cuda-emulator").unwrap(), View::<u8, 1>::zeros(&einkorn::cpu(), "x", [1]).unwrap());
    assert_invalid(device.with_raw_stream(|stream| stream.read(&x)), &["view `x` is on `cpu`"]);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn opencl_lends_and_takes_no_pointers() -> Result<()> {
    let space = einkorn::opencl(0)?;
    let y = View::<u32, 1>::zeros(&space, "y", [1])?;
    assert!(space.with_raw_stream(|stream| Ok(!stream.as_raw().is_null()))?);
    assert_fails(space.with_raw_stream(|stream| stream.read(&y)), ErrorKind::Unsupported, &["`y`", "pointer"]);
    let mut number = 0u32;
    // SAFETY: the call is refused.
    let view = unsafe { View::from_raw_parts(&space, "x", [1], Layout::Right, &raw mut number, ()) };
    assert_fails(view, ErrorKind::Unsupported, &["`x`", "pointer"]);
    Ok(())
}
