//! The emitter, through a dialect that is plain C. The text is compiled, and must do what the interpreter does.

use std::ops::Range;
use std::process::Command;

use einkorn_ir::c::{Dialect, Emit, Input, Words, Writer};
use einkorn_ir::{Expr, Level, Loop, Program, Scalar};
use expect_test::expect;

use crate::programs;

struct PlainC<'a>(Writer<'a>);

fn show(words: Words) -> String {
    match words {
        Words::Listed(words) if words.is_empty() => String::new(),
        Words::Listed(words) => format!("show((u64[]){{{}}}, {});", words.join(", "), words.len()),
        Words::Array { name, len } => format!("show({name}, {len});"),
    }
}

impl<'a> Dialect<'a> for PlainC<'a> {
    const CONTEXT: [&'static str; 2] = ["const Launch* p", "p"];

    fn writer(&self) -> &Writer<'a> {
        &self.0
    }

    fn writer_mut(&mut self) -> &mut Writer<'a> {
        &mut self.0
    }

    fn helper(&self, operation: &str, ty: Scalar) -> String {
        format!("{operation}_{ty}")
    }

    fn input(&self, input: Input) -> String {
        match input {
            Input::Argument { index, .. } => format!("p->words[{index}]"),
            Input::Extent { view, .. } => format!("p->len[{view}]"),
            Input::PerThread(_) | Input::Query(_) => unreachable!("these programs have no teams"),
        }
    }

    fn view_data(&self, view: usize) -> String {
        format!("(unsigned char*)p->data[{view}]")
    }

    fn offset(&self, _: usize, indices: &[String]) -> String {
        indices[0].clone()
    }

    fn fault(&self, report: usize, operands: Words) -> String {
        format!("{{ {} exit({}); }}", show(operands), report + 1)
    }

    fn print(&self, _: usize, operands: Words) -> String {
        show(operands)
    }

    fn nested(&mut self, _: Level, _: &[Range<Expr>], _: &Loop) {
        unreachable!("these programs have no teams")
    }
}

fn emit(program: &Program) -> String {
    let mut c = PlainC(Writer::new(program));
    c.functions();
    c.0.open("void launch(const Launch* p, u64 items) {");
    c.prologue();
    let index = program.outer.indices[0];
    let (declaration, name) = (c.0.declaration(index), c.0.name(index));
    c.0.open(&format!("for ({declaration} = 0; {name} < items; ++{name}) {{"));
    c.statements(program.outer.body.with_ids());
    c.0.close("}");
    c.0.close("}");
    c.0.tables("static") + &c.0.finish()
}

/// Runs three items, with `x` as the first view. The process prints the program's words, and then its fault's or
/// those of `out`.
fn assert_runs_as_interpreted(program: &Program, x: &[u64]) {
    let elements = format!("{x:?}").replace(['[', ']'], "");
    let main = format!(
        "int main(void) {{ u64 word = 2, x[] = {{{elements}}}, out[3] = {{0}};
            Launch p = {{&word, {{x, out}}, {{{}, 3}}}}; launch(&p, 3); show(out, 3); }}\n",
        x.len()
    );
    let folder = tempfile::tempdir().unwrap();
    let (source, binary) = (folder.path().join("launch.c"), folder.path().join("launch"));
    std::fs::write(&source, [include_str!("library.c"), &emit(program), &main].concat()).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-std=c99", "-pedantic-errors", "-ffp-contract=off", "-o"]).args([&binary, &source]).arg("-lm");
    let compiled = cc.output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let ran = Command::new(&binary).output().unwrap();
    let printed: Vec<u64> =
        String::from_utf8(ran.stdout).unwrap().split_whitespace().map(|w| w.parse().unwrap()).collect();

    let expected = programs::run(program, 3, &[2], &[x, &[0; 3]]);
    let (status, last) = expected.fault.map_or((0, expected.views[1].clone()), |(report, words)| (report + 1, words));
    assert_eq!((ran.status.code(), printed), (Some(status as i32), [expected.printed, last].concat()));
}

#[test]
fn serial_statements() {
    expect![[r#"
        static const u64 table0[3] = {
            0x2, 0x3, 0x5,
        };
        void launch(const Launch* p, u64 items) {
            f32 scale_0 = (f32)(from_bits_u64(p->words[0ull]));
            for (u64 i_1 = 0; i_1 < items; ++i_1) {
                if (i_1 >= p->len[0]) { show((u64[]){i_1, p->len[0]}, 2); exit(1); }  // main.rs:1
                u64 at_4 = i_1;
                u64 v_5 = *((u64*)((unsigned char*)p->data[0]) + at_4);
                u64 sum_2 = v_5;
                for (u64 k_6 = 0ull; k_6 < 3ull; ++k_6) {
                    sum_2 = (sum_2 * from_bits_u64(table0[k_6]));
                }
                {
                    while (true) {
                        if ((sum_2 < 200ull)) {
                            goto done1;
                        }
                        sum_2 = (sum_2 >> 1ull);
                    }
                } done1:;
                u64 words_3[1];
                words_3[0ull] = (u64)(bits_f32(fmaf((f32)(mul_i8((i8)(sum_2), (i8)(-3))), scale_0, 0.5f)));
                show(words_3, 1);
                if ((i_1 % 2ull) >= p->len[1]) { show((u64[]){(i_1 % 2ull), p->len[1]}, 2); exit(2); }  // main.rs:1
                u64 at_7 = (i_1 % 2ull);
                atomic_add_u64((u64*)((unsigned char*)p->data[1]) + at_7, sum_2);
            }
        }
    "#]]
    .assert_eq(&emit(&programs::assorted()));
}

#[test]
fn functions() {
    expect![[r#"
        static void clamp_fn0(const Launch* p, u64 n_0, u64* out0) {
            u64 result_1;
            if ((n_0 > 1000ull)) {
                {  exit(1); }  // main.rs:3
            }
            result_1 = min_u64(n_0, 100ull);
            *out0 = result_1;
        }
        static void at_fn1(const Launch* p, u64 n_2, u64* out0) {
            u64 result_3;
            {
                if (n_2 >= p->len[0]) { show((u64[]){n_2, p->len[0]}, 2); exit(2); }  // main.rs:7
                u64 at_4 = n_2;
                u64 v_5 = *((u64*)((unsigned char*)p->data[0]) + at_4);
                u64 v_6;
                clamp_fn0(p, v_5, &v_6);
                result_3 = v_6;
                goto done1;
            } done1:;
            *out0 = result_3;
        }
        void launch(const Launch* p, u64 items) {
            for (u64 i_7 = 0; i_7 < items; ++i_7) {
                u64 v_8;
                at_fn1(p, i_7, &v_8);
                u64 v_9;
                at_fn1(p, 0ull, &v_9);
                if (i_7 >= p->len[1]) { show((u64[]){i_7, p->len[1]}, 2); exit(3); }  // main.rs:7
                u64 at_10 = i_7;
                *((u64*)((unsigned char*)p->data[1]) + at_10) = (v_8 + v_9);
            }
        }
    "#]]
    .assert_eq(&emit(&programs::with_calls()));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs `cc`")]
fn the_text_does_what_the_interpreter_does() {
    for program in [programs::assorted(), programs::with_calls()] {
        for x in [&[1, 10, 500][..], &[1, 5000, 3], &[1, 2]] {
            assert_runs_as_interpreted(&program, x);
        }
    }
}
