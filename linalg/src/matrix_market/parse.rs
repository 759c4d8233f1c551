//! A file's sizes and entries.

use std::collections::HashSet;
use std::io::BufRead;

use einkorn_core::Result;
use num_complex::Complex;

use super::MatrixMarket;
use super::banner::{Banner, Field, Format, Symmetry};
use super::lines::{Lines, invalid_data, quoted};

/// A sparse matrix takes memory for each row and column, so a short file may not claim very many.
const MOST_EMPTY: usize = 1 << 26;

pub(super) fn parse(reader: &mut dyn BufRead) -> Result<MatrixMarket> {
    let mut lines = Lines::new(reader);
    if !lines.advance()? {
        return Err(invalid_data("it is empty".to_owned()));
    }
    let banner = Banner::parse(&lines.text()).map_err(|why| lines.error(why))?;
    if !lines.advance_to_data()? {
        return Err(invalid_data("it ends before its line of sizes".to_owned()));
    }
    let (shape, count) = sizes(banner, &lines.text()).map_err(|why| lines.error(why))?;

    let (names, mut entries) = (banner.entry_words(), Vec::new());
    let mut places =
        (0..shape[1]).flat_map(|column| (banner.symmetry.first_row(column)..shape[0]).map(move |row| [row, column]));
    for number in 0..count {
        if !lines.advance_to_data()? {
            return Err(invalid_data(format!("its header claims {count} entries, and it ends after {number}")));
        }
        let ([row, column], value) =
            entry(banner, &names, shape, &mut places, &lines.text()).map_err(|why| lines.error(why))?;
        if banner.format == Format::Coordinate || value != Complex::ZERO {
            entries.push(([row as u32, column as u32], value));
        }
    }
    if lines.advance_to_data()? {
        return Err(lines.error(format_args!("its header claims {count} entries, and there are more")));
    }
    if banner.symmetry != Symmetry::General {
        require_one_of_each_pair(&entries)?;
        for at in 0..entries.len() {
            let ([row, column], value) = entries[at];
            entries.extend(banner.symmetry.mirror(value).filter(|_| row != column).map(|value| ([column, row], value)));
        }
    }
    Ok(MatrixMarket { shape, is_complex: banner.field == Field::Complex, entries })
}

/// The words of a line, up to any comment, if there is one for each name.
fn words<'a>(line: &'a str, names: &[&str]) -> Result<[&'a str; 4], String> {
    let mut all = line.split('%').next().unwrap_or(line).split_whitespace();
    let first: [_; 4] = std::array::from_fn(|_| all.next().unwrap_or(""));
    if first.iter().filter(|word| !word.is_empty()).count() + all.count() == names.len() {
        return Ok(first);
    }
    Err(format!("by the banner, {} should be `{}`", quoted(line), names.join(" ")))
}

/// The shape, and the number of entries that the file lists.
fn sizes(banner: Banner, line: &str) -> Result<([usize; 2], usize), String> {
    let is_dense = banner.format == Format::Array;
    let [rows, columns, count, _] = words(line, &["rows", "columns", "entries"][..if is_dense { 2 } else { 3 }])?;
    let (rows, columns) = (whole(rows)?, whole(columns)?);
    if rows.max(columns) > u32::MAX as usize {
        return Err(format!("the matrix is {rows} by {columns}, and the most is {}", u32::MAX));
    }
    let count = match banner.symmetry {
        Symmetry::General if is_dense => rows * columns,
        _ if rows != columns && banner.symmetry != Symmetry::General => {
            return Err(format!("the matrix is {rows} by {columns}, so it cannot have the banner's symmetry"));
        }
        _ if !is_dense => whole(count)?,
        Symmetry::Skew => rows * rows.saturating_sub(1) / 2,
        _ => rows * (rows + 1) / 2,
    };
    if rows.max(columns) > count.saturating_mul(2).saturating_add(MOST_EMPTY) {
        return Err(format!(
            "the matrix is {rows} by {columns} with {count} entries, so over {MOST_EMPTY} rows or columns are empty"
        ));
    }
    Ok(([rows, columns], count))
}

/// `places` gives the places of a dense file's entries.
fn entry(
    banner: Banner,
    names: &[&str],
    shape: [usize; 2],
    places: &mut impl Iterator<Item = [usize; 2]>,
    line: &str,
) -> Result<([usize; 2], Complex<f64>), String> {
    let words = words(line, names)?;
    let index = |axis: usize| match whole(words[axis])? {
        index if (1..=shape[axis]).contains(&index) => Ok(index - 1),
        index => Err(format!("{0} {index} is outside the matrix, whose {0}s are 1 to {1}", names[axis], shape[axis])),
    };
    let (place, numbers) = match banner.format {
        Format::Coordinate => ([index(0)?, index(1)?], &words[2..]),
        Format::Array => (places.next().expect("the count is that of the places"), &words[..]),
    };
    let value = match banner.field {
        Field::Real => real(numbers[0])?.into(),
        Field::Complex => Complex::new(real(numbers[0])?, real(numbers[1])?),
        Field::Pattern => Complex::ONE,
    };
    match banner.symmetry {
        _ if place[0] != place[1] => Ok((place, value)),
        Symmetry::Skew if value != Complex::ZERO => {
            Err("the diagonal of a skew-symmetric matrix must be zero".to_owned())
        }
        Symmetry::Hermitian if value.im.abs() > f64::from(f32::EPSILON) * value.re.abs() => {
            Err("the diagonal of a Hermitian matrix must be real".to_owned())
        }
        _ => Ok((place, value)),
    }
}

/// Programs that hold everything in floats write an index as `3.0` or `3e+00`.
fn whole(word: &str) -> Result<usize, String> {
    let is_whole = |x: &f64| x.fract() == 0.0 && (0.0..1e15).contains(x);
    let number = word.parse().ok().or_else(|| real(word).ok().filter(is_whole).map(|x| x as usize));
    number.ok_or_else(|| format!("{} is not a whole number from 0 to {}", quoted(word), usize::MAX))
}

/// Fortran writes the exponent of a double with a `D`.
fn real(word: &str) -> Result<f64, String> {
    match word.parse::<f64>().or_else(|_| word.replace(['D', 'd'], "e").parse()) {
        Ok(x) if x.is_infinite() && word.contains(|c: char| c.is_ascii_digit()) => {
            Err(format!("{} is too large for an `f64`", quoted(word)))
        }
        Ok(x) => Ok(x),
        Err(_) => Err(format!("{} is not a number such as `-1234.5` or `1.2e-3`", quoted(word))),
    }
}

/// A file with a symmetry may use either triangle. If it lists a place in both, nothing says whether to add the two.
fn require_one_of_each_pair(entries: &[([u32; 2], Complex<f64>)]) -> Result<()> {
    let places = || entries.iter().map(|entry| entry.0);
    let upper: HashSet<_> = places().filter(|[row, column]| row < column).collect();
    let Some([row, column]) = places().find(|&[row, column]| upper.contains(&[column, row])) else { return Ok(()) };
    let (row, column) = (row + 1, column + 1);
    let why = format!(
        "it lists both `{row} {column}` and `{column} {row}`, which its symmetry makes one entry; if it holds both triangles, its banner should say `general`"
    );
    Err(invalid_data(why))
}
