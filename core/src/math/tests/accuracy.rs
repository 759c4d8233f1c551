//! Errors against tables of exact results from `tools/math/references.py`.

use super::catalogue::{FUNCTIONS, Function, Width};

/// The error of one row in units in the last place, and its arguments.
fn measure(function: &Function, width: Width, row: &str) -> (f64, f64, f64) {
    let (words, thousandths) = row.rsplit_once(' ').unwrap();
    let words: Vec<u64> = words.split(' ').map(|word| u64::from_str_radix(word, 16).unwrap()).collect();
    let x = width.value(words[0]);
    let y = match words.len() {
        2 => 0.0,
        _ if function.name == "powi" => f64::from(words[1] as i32),
        _ => width.value(words[1]),
    };
    let truncated = width.value(words[words.len() - 1]);
    let result = function.call(width, x, y);
    let dropped = thousandths.parse::<f64>().unwrap() / 1000.0;
    // Near the zeros that `ln_gamma` has for negative arguments, the bound is in last places of a number just below 1.
    if function.name == "ln_gamma" && width == Width::Double && x < 0.0 && truncated.abs() < 0.5 && !result.is_nan() {
        let rest = (dropped * (truncated.abs().next_up() - truncated.abs())).copysign(truncated);
        return ((result - truncated - rest).abs() / (0.5 * f64::EPSILON), x, y);
    }
    if result.is_nan() || result.is_sign_negative() != truncated.is_sign_negative() {
        return (f64::INFINITY, x, y);
    }
    let places = (width.rank(result) - width.rank(truncated)) as f64;
    ((places - dropped).abs(), x, y)
}

/// Prints the worst error of each section of the table, and returns how many sections there are.
fn check(table: &str) -> usize {
    let sections: Vec<&str> = table.split('[').skip(1).collect();
    let mut failures = Vec::new();
    for section in &sections {
        let (heading, rows) = section.split_once(']').unwrap();
        let (kind, name) = heading.split_once(' ').unwrap();
        let width = if kind == "f64" { Width::Double } else { Width::Single };
        let function = Function::named(name);
        let errors = rows.trim().lines().map(|row| measure(function, width, row));
        let (error, x, y) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let report = format!("{heading}: {error:.3} ULP at ({x:e}, {y:e})");
        println!("{report}");
        if error >= function.bound {
            failures.push(report);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    sections.len()
}

#[test]
fn every_function_is_within_its_bound() {
    assert_eq!(check(include_str!("references.txt")), 2 * FUNCTIONS.len());
}

#[test]
#[ignore = "needs a table from tools/math/references.py, named by EINKORN_MATH_REFERENCES"]
fn larger_table_is_within_bounds() {
    let path = std::env::var("EINKORN_MATH_REFERENCES").expect("EINKORN_MATH_REFERENCES");
    assert_ne!(check(&std::fs::read_to_string(path).unwrap()), 0);
}
