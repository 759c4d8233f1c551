//! The pieces of the report.

use crate::method::{RUNS, WARM_UPS};
use crate::suite::row::Scale;

/// What a cell holds when there is nothing to put in it.
const BLANK: &str = "-";

/// Prints a title, the method, and the head of a table.
pub fn begin(title: &str, scale: Scale, columns: &[&str]) {
    println!("## {title}\n");
    println!("The median of {RUNS} runs after {WARM_UPS} warm-ups. Every answer was checked.\n");
    if scale == Scale::Small {
        println!("**These are the small sizes, whose times mean nothing.**\n");
    }
    println!("| {} |", columns.join(" | "));
    println!("|---|{}", "--:|".repeat(columns.len() - 1));
}

pub fn line(cells: &[Option<String>]) {
    let cells: Vec<&str> = (cells.iter()).map(|cell| cell.as_deref().unwrap_or(BLANK)).collect();
    println!("| {} |", cells.join(" | "));
}

pub fn time(seconds: f64) -> String {
    if seconds < 1e-4 { format!("{:.2} µs", seconds * 1e6) } else { format!("{:.3} ms", seconds * 1e3) }
}

pub fn ratio(ratio: f64) -> String {
    format!("{ratio:.3}")
}

/// A ratio, and whether it is within `bar`.
pub fn verdict(value: f64, bar: f64) -> String {
    let word: &str = if value <= bar { "met" } else { "**missed**" };
    format!("{} (bar {bar}: {word})", ratio(value))
}
