//! Views come back from `.npy` and `.npz` files as they went in.

use std::fs;

use einkorn::io::{ByteOrder, NpzReader, NpzWriter, read_npy, write_npy, write_npy_with_byte_order};
use einkorn::prelude::*;
use einkorn::{Element, Result, reflect};
use tempfile::TempDir;

use crate::elements::{counting, particle};
use crate::support::assert_invalid;

/// Checks that the bits survive in both byte orders, and gives the layout that they come back in.
fn round_trip<T: Element, const N: usize>(view: &ViewRef<T, N>) -> Result<Layout> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.npy");
    let mut layout = Layout::Right;
    for order in [ByteOrder::Little, ByteOrder::Big] {
        write_npy_with_byte_order(&path, view, order)?;
        let back = read_npy::<T, N>(view.space(), &path)?;
        assert_eq!((back.label(), back.shape(), back.space().name()), ("a", view.shape(), view.space().name()));
        assert!(reflect::packed(&back.to_vec()?) == reflect::packed(&view.to_vec()?), "{view:?} in {order:?}");
        layout = back.layout();
    }
    Ok(layout)
}

on_every_space! {
    fn any_layout_and_strides_come_back(space) {
        let a = counting(space, [3, 4, 5], |i| f64::from_bits(0x7ff0_0000_0000_0001 + 3 * i as u64));
        let left = a.to_layout(Layout::Left)?;
        assert_eq!(round_trip(&a)?, Layout::Right);
        assert_eq!(round_trip(&left)?, Layout::Left);
        assert_eq!(round_trip(&a.slice((1.., Strided(.., 2), ..4))?)?, Layout::Right);
        assert_eq!(round_trip(&left.slice((1.., Strided(.., 2), ..4))?)?, Layout::Left);
        round_trip(&a.permute([1, 2, 0])?)?;
        round_trip(&a.slice((.., ..0, ..))?)?;
        round_trip(&a.slice((2, 3, 4))?)?
    }

    fn flags_and_enums_come_back(space) {
        round_trip(&counting(space, [3, 2], |i| i % 3 == 1))?;
        round_trip(&counting(space, [5], |i| (i > 1, (i % 2 == 1).then_some([i as f32, 0.5]))))?
    }

    fn structs_come_back(space) {
        round_trip(&counting(space, [7], particle))?
    }
}

#[test]
fn a_view_of_several_slabs_comes_back() -> Result<()> {
    // A slab is 16 MiB, so these are cut in the first dimension, and in the last.
    let wide = counting(&einkorn::cpu(), [2, 2100], |i| [i as u64; 1000]);
    round_trip(&wide.reshape([6, 700])?.slice((..4, ..))?)?;
    round_trip(&wide).map(drop)
}

#[test]
fn a_column_major_view_of_arrays_is_written_by_rows() -> Result<()> {
    let vectors = counting(&einkorn::cpu(), [2, 3], |i| [i as u16, 7]).to_layout(Layout::Left)?;
    assert_eq!(round_trip(&vectors)?, Layout::Right);
    Ok(())
}

#[test]
fn an_element_of_no_size_comes_back() -> Result<()> {
    round_trip(&counting(&einkorn::cpu(), [3], |_| [0u8; 0])).map(drop)
}

#[test]
fn a_variant_that_does_not_exist_is_refused() -> Result<()> {
    let (space, folder) = (einkorn::cpu(), TempDir::new().unwrap());
    let path = folder.path().join("orders.npy");
    write_npy(&path, &View::from_slice(&space, "numbers", [3], &[0u8, 2, 3])?)?;
    let error = read_npy::<std::cmp::Ordering, 1>(&space, &path).unwrap_err();
    assert!(error.to_string().contains("variant"), "{error}");
    Ok(())
}

#[test]
fn a_file_has_the_bytes_that_the_format_states() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.npy");
    write_npy(&path, &counting(&einkorn::cpu(), [2, 3], |i| i as u8).to_layout(Layout::Left)?)?;
    let header = format!("{:117}\n", "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}");
    assert_eq!(
        fs::read(path).unwrap(),
        [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[0, 3, 1, 4, 2, 5]].concat()
    );
    Ok(())
}

#[test]
fn an_archive_refuses_a_name_that_numpy_could_not_find() -> Result<()> {
    let (folder, x) = (TempDir::new().unwrap(), counting(&einkorn::cpu(), [2], |i| i as u8));
    let path = folder.path().join("a.npz");
    let with_x = || NpzWriter::create(&path)?.add("x", &x);
    with_x()?.finish()?;
    assert_invalid(with_x()?.add("x", &x), &["a.npz", "array `x`", "another array has that name"]);
    assert_invalid(with_x()?.add("a\0b", &x), &["no NUL"]);
    assert_invalid(with_x()?.add(&"y".repeat(70_000), &x), &["at most 65531 bytes"]);
    assert_eq!(NpzReader::open(&path)?.names(), ["x"]);
    Ok(())
}

#[test]
fn a_permutation_names_each_dimension_once() {
    let a = counting(&einkorn::cpu(), [2, 3], |i| i as u8);
    assert_invalid(a.permute([1, 1]), &["cannot permute view `counting`", "[1, 1] lacks dimension 0"]);
    assert_invalid(a.permute([0, 2]), &["lacks dimension 1"]);
}
