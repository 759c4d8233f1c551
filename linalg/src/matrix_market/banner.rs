//! A file's first line.

use num_complex::Complex;

use super::lines::quoted;

#[derive(Clone, Copy)]
pub(super) struct Banner {
    pub(super) format: Format,
    pub(super) field: Field,
    pub(super) symmetry: Symmetry,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Coordinate,
    Array,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Real,
    Complex,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

impl Banner {
    pub(super) fn parse(line: &str) -> Result<Self, String> {
        let lower = line.to_ascii_lowercase();
        let words: Vec<_> = lower.trim_start().trim_start_matches('%').split_whitespace().collect();
        let ["matrixmarket", object, format, field, symmetry, ..] = words[..] else {
            let hint = if line.contains("ustar") { "; unpack this tar archive first" } else { "" };
            return Err(format!(
                "{} is not a banner such as `%%MatrixMarket matrix coordinate real general`{hint}",
                quoted(line)
            ));
        };
        choose(object, &[("matrix", ())])?;
        let fields = [
            ("real", Field::Real),
            ("double", Field::Real),
            ("integer", Field::Real),
            ("unsigned-integer", Field::Real),
            ("complex", Field::Complex),
            ("pattern", Field::Pattern),
        ];
        let symmetries = [
            ("general", Symmetry::General),
            ("symmetric", Symmetry::Symmetric),
            ("skew-symmetric", Symmetry::Skew),
            ("hermitian", Symmetry::Hermitian),
        ];
        let format = choose(format, &[("coordinate", Format::Coordinate), ("array", Format::Array)])?;
        match (format, choose(field, &fields)?) {
            (Format::Array, Field::Pattern) => Err("an `array` cannot be a `pattern`".to_owned()),
            (_, field) => Ok(Self { format, field, symmetry: choose(symmetry, &symmetries)? }),
        }
    }

    /// The words of an entry's line.
    pub(super) fn entry_words(self) -> Vec<&'static str> {
        let place: &[_] = if self.format == Format::Coordinate { &["row", "column"] } else { &[] };
        let value: &[_] = match self.field {
            Field::Real => &["value"],
            Field::Complex => &["real", "imaginary"],
            Field::Pattern => &[],
        };
        [place, value].concat()
    }
}

impl Symmetry {
    /// The value across the diagonal, unless the file lists that itself.
    pub(super) fn mirror(self, value: Complex<f64>) -> Option<Complex<f64>> {
        match self {
            Self::General => None,
            Self::Symmetric => Some(value),
            Self::Skew => Some(-value),
            Self::Hermitian => Some(value.conj()),
        }
    }

    /// The first row that a dense file lists of a column.
    pub(super) fn first_row(self, column: usize) -> usize {
        match self {
            Self::General => 0,
            Self::Symmetric | Self::Hermitian => column,
            Self::Skew => column + 1,
        }
    }
}

fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|choice| choice.0 == word).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| format!("`{}`", choice.0)).collect();
        format!("the banner has {} in place of {}", quoted(word), names.join(" or "))
    })
}
