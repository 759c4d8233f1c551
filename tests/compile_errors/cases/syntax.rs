use einkorn::prelude::*;

macro_rules! twice {
    ($value:expr) => {
        2 * $value
    };
}

fn not_a_closure() {
    kernel!(1 + 1); // error
    kernel!(|i: usize| i +); // error
}

fn expressions() {
    kernel!(|_: usize| "text"); // error
    kernel!(|i: usize| unsafe { i }); // error
    kernel!(|i: usize| async { i }); // error
    kernel!(|i: usize| async || i); // error
    kernel!(|i: usize| &raw const i); // error
    kernel!(|_: usize| continue); // error
}

fn statements() {
    kernel!(|_: usize| {
        struct Local; // error
        #[cfg(unix)] // error
        let _ = 1;
    });
    kernel!(|mut i: usize| (move || i)()); // error
}

fn patterns() {
    kernel!(|i: usize| matches!(i, twice!(1))); // error
    kernel!(|pair: (usize, Option<(u8, u8)>)| matches!(pair.1, Some((a, 0) | (0, a)) if a > 1)); // error
}

fn macros() {
    kernel!(|i: usize| twice!(i)); // error
    kernel!(|i: usize| vec![i]); // error
    kernel!(|i: usize| kernel!(|j: usize| i + j)); // error
    kernel!(|i: usize| println!(concat!("{}"), i)); // error
    kernel!(|i: usize| assert_eq!(i)); // error
    let _ = twice!(1);
}

fn main() {}
