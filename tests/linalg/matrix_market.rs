//! Matrix Market files, good and bad.

use std::io::Write;

use einkorn::linalg::{Complex, MatrixMarket};
use einkorn::{ErrorKind, Result, cpu};
use flate2::{Compression, write::GzEncoder};

use crate::support::{assert_fails, assert_invalid};

const CLEAN: &str = "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 1.5\n2 3 -200\n1 2 0.25\n";

fn read(after_matrix: &str) -> Result<MatrixMarket> {
    MatrixMarket::from_reader(format!("%%MatrixMarket matrix {after_matrix}").as_bytes())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_field_and_symmetry_is_read() -> Result<()> {
    for (text, expected) in [
        ("coordinate integer general\n2 2 3\n1 2 7\n2 1 -1\n1 2 1", [0.0, 8.0, -1.0, 0.0]),
        ("coordinate pattern symmetric\n2 2 2\n2 1\n2 2", [0.0, 1.0, 1.0, 1.0]),
        ("coordinate real symmetric\n2 2 1\n1 2 3", [0.0, 3.0, 3.0, 0.0]),
        ("coordinate real skew-symmetric\n2 2 1\n2 1 3", [0.0, -3.0, 3.0, 0.0]),
        ("coordinate real general\n2 2 0", [0.0; 4]),
        ("array real general\n2 2\n1\n2\n0\n4", [1.0, 0.0, 2.0, 4.0]),
        ("array integer symmetric\n2 2\n1\n2\n3", [1.0, 2.0, 2.0, 3.0]),
        ("array real skew-symmetric\n2 2\n5", [0.0, -5.0, 5.0, 0.0]),
    ] {
        let file = read(text)?;
        assert_eq!(file.to_dense::<f64>(&cpu())?.to_vec()?, expected, "{text}");
        let entries = (0..4).filter(|&k| expected[k] != 0.0).map(|k| (k / 2, k % 2, expected[k]));
        assert_eq!(file.to_csr(&cpu())?.to_entries()?, entries.collect::<Vec<_>>(), "{text}");
    }
    let (one, z) = (Complex::ONE, Complex::new(2.0, 3.0));
    for (text, expected) in [
        ("coordinate complex hermitian\n2 2 3\n1 1 1 0\n2 1 2 3\n2 2 1 0", [one, z.conj(), z, one]),
        ("array complex hermitian\n2 2\n1 0\n2 3\n1 0", [one, z.conj(), z, one]),
        ("array complex symmetric\n2 2\n1 0\n2 3\n2 3", [one, z, z, z]),
    ] {
        assert_eq!(read(text)?.to_dense::<Complex<f64>>(&cpu())?.to_vec()?, expected, "{text}");
    }
    Ok(())
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() -> Result<()> {
    let marked = format!("\u{feff}{CLEAN}");
    let (head, tail) = CLEAN.as_bytes().split_at(55);
    let variants = [
        CLEAN.to_uppercase().into_bytes(),
        CLEAN.to_lowercase().replace("%%", "%").into_bytes(),
        CLEAN.replace("general", "general from a mesh").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace('\n', "  \n\n % a comment\n\t").into_bytes(),
        CLEAN.replace(' ', "\t ").trim_end().into(),
        CLEAN.replace("1.5", "+.15D+01 % in metres").replace("2 3 -200", "2.0 3e0 -2E2").into_bytes(),
        [&CLEAN.as_bytes()[..46], b"% by Andr\xe9\n", &CLEAN.as_bytes()[46..]].concat(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(marked.as_bytes()),
        [gzip(head), gzip(tail)].concat(),
        marked.into_bytes(),
    ];
    let folder = tempfile::tempdir().unwrap();
    for bytes in variants {
        std::fs::write(folder.path().join("a.mtx"), &bytes).unwrap();
        let found = MatrixMarket::read(folder.path().join("a.mtx"))?.to_dense::<f64>(&cpu())?;
        assert_eq!(found.to_vec()?, [1.5, 0.25, 0.0, 0.0, 0.0, -200.0], "{}", String::from_utf8_lossy(&bytes));
    }
    Ok(())
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (text, cause) in [
        ("coordinate real general\n9 9 4000000000000\n1 1 1", "claims 4000000000000 entries, and it ends after 1"),
        ("array real general\n4000000000 4000000000\n1", "ends after 1"),
        ("coordinate real general\n4000000000 4000000000 1\n1 1 1", "rows or columns are empty"),
        ("coordinate real general\n5000000000 1 1\n1 1 1", "the most is 4294967295"),
        ("coordinate real general\n-2 2 1\n1 1 1", "line 2: `-2` is not a whole number"),
        ("coordinate real general\n2 2\n1 1 1", "should be `rows columns entries`"),
        ("coordinate real general\n% nothing", "before its line of sizes"),
        ("coordinate real general\n2 2 1\n1 1 1\n2 2 1", "line 4: its header claims 1 entries, and there are more"),
        ("coordinate real general\n2 2 1\n\n0 1 1", "line 4: row 0 is outside the matrix, whose rows are 1 to 2"),
        ("coordinate real general\n2 2 1\n1 3 1", "column 3 is outside"),
        ("coordinate real general\n2 2 1\n1 1 1 2", "should be `row column value`"),
        ("coordinate complex general\n2 2 1\n1 1 1", "should be `row column real imaginary`"),
        ("coordinate real general\n2 2 1\n1 1 1,5", "`1,5` is not a number"),
        ("coordinate real general\n2 2 1\n1 1 1e999", "too large"),
        ("coordinate real symmetric\n2 3 0", "cannot have the banner's symmetry"),
        ("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1", "lists both `2 1` and `1 2`"),
        ("coordinate real skew-symmetric\n2 2 1\n1 1 1", "must be zero"),
        ("coordinate complex hermitian\n2 2 1\n1 1 1 1", "must be real"),
        ("coordinate boolean general\n", "`boolean` in place of `real` or"),
        ("array pattern general\n1 1", "cannot be a `pattern`"),
        ("coordinate real\n", "line 1: "),
    ] {
        assert_fails(read(text), ErrorKind::InvalidData, &[cause]);
    }
    let packed = gzip(CLEAN.as_bytes());
    assert_fails(MatrixMarket::from_reader(&packed[..packed.len() - 4]), ErrorKind::InvalidData, &["truncated"]);
    assert_fails(MatrixMarket::from_reader(&b""[..]), ErrorKind::InvalidData, &["empty"]);
    assert_fails(MatrixMarket::from_reader(std::io::repeat(0)), ErrorKind::InvalidData, &["line 1", "long"]);
    assert_fails(MatrixMarket::read("no such.mtx"), ErrorKind::Io, &["cannot read `no such.mtx`"]);
}

#[test]
fn a_type_that_would_lose_a_value_is_refused() -> Result<()> {
    assert_invalid(read("array complex general\n1 1\n1 2")?.to_csr::<f64>(&cpu()), &["`f64`", "is complex"]);
    assert_invalid(read("array real general\n1 1\n1e300")?.to_dense::<f32>(&cpu()), &["`f32`", "row 1 and column 1"]);
    Ok(())
}
