//! Printed text is byte for byte what Rust prints.

use std::fmt::Write;
use std::process::Command;

use einkorn::prelude::*;

const CHILD: &str = "EINKORN_TEST_PRINTS_ON";
const START: &str = "<the kernel's output>";

/// What `launch` writes to the standard output and error. For that, the case in `module` is run again
/// in a process of its own, and ends here.
fn output_of(space: &Space, module: &str, launch: impl Fn(&Space) -> einkorn::Result<()>) -> (String, String) {
    if let Ok(name) = std::env::var(CHILD) {
        let space = einkorn::space(&name).unwrap();
        println!("{START}");
        launch(&space).and_then(|()| space.fence()).unwrap();
        std::io::Write::flush(&mut std::io::stdout()).unwrap();
        std::process::exit(0);
    }
    let test = format!("{}::cpu", module.split_once("::").unwrap().1);
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args([&test, "--exact", "--nocapture"]).env(CHILD, space.name()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{stderr}");
    (stdout.split_once(&format!("{START}\n")).unwrap().1.to_owned(), stderr)
}

#[derive(Clone, Copy, Debug, Value)]
enum State {
    Idle,
    Moving { speed: f32, to: (u8, Option<bool>) },
}

impl std::fmt::Display for State {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(if matches!(self, Self::Idle) { "idle" } else { "moving" })
    }
}

/// One thread prints every line for every input, so their order is fixed.
macro_rules! print_like_rust {
    ($space:expr, $inputs:expr, |$x:ident| $(($($arguments:tt)*))*) => {{
        let (inputs, mut expected) = ($inputs, String::new());
        for $x in inputs {
            $(writeln!(expected, $($arguments)*).unwrap();)*
        }
        let kernel = kernel!(|_: usize| for $x in inputs { $(println!($($arguments)*);)* });
        let (found, _) = output_of($space, module_path!(), |space| space.parallel_for("print", 0..1, kernel));
        assert_eq!(found, expected);
        found
    }};
}

on_every_space! {
    fn formats(space) {
        let (width, captured) = (9usize, [1u8, 2]);
        print_like_rust!(space, [0.0, -0.0, 0.1, -2.5, 1e21, 5e-324, f64::MAX, f64::NEG_INFINITY, f64::NAN], |x|
            ("{x} {x:?} {x:e} {x:+08.2} {:>width$.1$} {2}", x, 3, x as f32)
            ("{:4}|{:<4}|{:#x}|{:#010b}|{}|{}", x as i8, x as u8, x as i64, x as i16, x as u64, x > 0.0)
            ("{{}} 100% %d \\ \"é\" {} {} {name:.*}", "text", 'c', 2, name = x)
            ("{captured:?} {:?} {:#?}", State::Idle, State::Moving { speed: x as f32, to: (x as u8, Some(true)) })
            ("{:^8}|{:?}", State::Idle, &&(x, [[x as i32; 2]; 3]))
            ("")
        )
    }

    fn streams_and_partial_lines(space) {
        let output = output_of(space, module_path!(), |space| {
            space.parallel_for("print", 7..8, kernel!(|i: usize| {
                print!("a{i}");
                eprint!("b");
                println!();
                eprintln!("c{}", i + 1);
            }))?;
            space.parallel_for("again", 0..1, kernel!(|_| print!("d")))
        });
        assert_eq!((output.0.as_str(), output.1.as_str()), ("a7\nd", "bc8\n"));
        output
    }
}
