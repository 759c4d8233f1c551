//! The printed IR before and after each pass.

use einkorn_ir::BinaryOp::{Add, Eq, Lt, Rem};
use einkorn_ir::*;
use expect_test::{Expect, expect};

use crate::programs::*;

/// Runs a pass on a copy of `program`, whose views are `x` and `out`. The copy must be well formed, and do the same.
fn apply(program: &Program, pass: impl FnOnce(&mut Program)) -> Program {
    let mut changed = program.clone();
    pass(&mut changed);
    verify(&changed).unwrap();
    let [before, after] = [program, &changed].map(|each| run(each, 3, &[1, 1], &[&[5, 500, u64::MAX - 1], &[1; 3]]));
    assert_eq!(before, after);
    changed
}

fn check(program: Program, pass: impl FnOnce(&mut Program), before: Expect, after: Expect) {
    let changed = apply(&program, pass);
    before.assert_eq(&program.to_string());
    after.assert_eq(&changed.to_string());
}

#[test]
fn inline_copies_the_chosen_function_for_each_call() {
    check(
        with_calls(),
        |program| passes::inline(program, |function| function.name == "at"),
        expect![[r#"
            view0 "x": rank 1, elements of 8 bytes
            view1 "out": rank 1, elements of 8 bytes, written
            report0 at "main.rs:3": "too large"
            report1 at "main.rs:7": index outside view0
            report2 at "main.rs:7": index outside view1
            function0 "clamp"(n_0: u64) -> (result_1: u64) {
                if gt(n_0, 1000u64) {
                    fault report0()
                }
                result_1: u64 = min(n_0, 100u64)
            }
            function1 "at"(n_2: u64) -> (result_3: u64) {
                '1: {
                    at_4: u64 = locate view0[n_2] or report1
                    v_5: u64 = load view0[at_4] + 0u64
                    v_6: u64 = call function0(v_5)
                    result_3: u64 = v_6
                    break '1
                }
            }
            parallel (i_7: u64) {
                v_8: u64 = call function1(i_7)
                v_9: u64 = call function1(0u64)
                at_10: u64 = locate view1[i_7] or report2
                store view1[at_10] + 0u64 = add(v_8, v_9)
            }
        "#]],
        expect![[r#"
            view0 "x": rank 1, elements of 8 bytes
            view1 "out": rank 1, elements of 8 bytes, written
            report0 at "main.rs:3": "too large"
            report1 at "main.rs:7": index outside view0
            report2 at "main.rs:7": index outside view1
            function0 "clamp"(n_0: u64) -> (result_1: u64) {
                if gt(n_0, 1000u64) {
                    fault report0()
                }
                result_1: u64 = min(n_0, 100u64)
            }
            function1 "at"(n_2: u64) -> (result_3: u64) {
                '1: {
                    at_4: u64 = locate view0[n_2] or report1
                    v_5: u64 = load view0[at_4] + 0u64
                    v_6: u64 = call function0(v_5)
                    result_3: u64 = v_6
                    break '1
                }
            }
            parallel (i_7: u64) {
                n_11: u64 = i_7
                '2: {
                    at_13: u64 = locate view0[n_11] or report1
                    v_14: u64 = load view0[at_13] + 0u64
                    v_15: u64 = call function0(v_14)
                    result_12: u64 = v_15
                    break '2
                }
                v_8: u64 = result_12
                n_16: u64 = 0u64
                '3: {
                    at_18: u64 = locate view0[n_16] or report1
                    v_19: u64 = load view0[at_18] + 0u64
                    v_20: u64 = call function0(v_19)
                    result_17: u64 = v_20
                    break '3
                }
                v_9: u64 = result_17
                at_10: u64 = locate view1[i_7] or report2
                store view1[at_10] + 0u64 = add(v_8, v_9)
            }
        "#]],
    );
}

#[test]
fn inlining_everything_leaves_no_function_in_use() {
    let inlined = apply(&with_calls(), |program| passes::inline(program, |_| true));
    assert!(apply(&inlined, passes::remove_unused).functions.is_empty());
}

#[test]
fn the_standard_passes_keep_functions_that_touch_no_view() {
    let names: Vec<_> = apply(&with_calls(), passes::run).functions.iter().map(|function| function.name).collect();
    assert_eq!(names, ["clamp"]);
}

#[test]
fn the_standard_passes_do_not_expand_a_tree_that_writes() {
    let mut builder = Builder::default();
    let out = view(&mut builder, "out");
    let leaf = function(&mut builder, "leaf", |builder, n, result| {
        store(builder, out, n.clone(), n.clone());
        assign(builder, result, n);
    });
    let root = (0..40).fold(leaf, |lower, _| {
        function(&mut builder, "node", |builder, n, result| {
            let once = call(builder, lower, n);
            let twice = call(builder, lower, once);
            assign(builder, result, twice);
        })
    });
    let mut program = range(builder, |builder, i| _ = call(builder, root, i));
    passes::run(&mut program);
    let mut statements = 0;
    program.walk(&mut |_| statements += 1);
    assert!(statements < 1000, "{statements}");
    let analysis = Analysis::of(&program);
    assert!(analysis.covered.is_empty() && !analysis.disjoint);
}

#[test]
fn remove_unused_drops_functions_tables_and_old_values() {
    let mut builder = Builder::default();
    let [_, out] = ["x", "out"].map(|name| view(&mut builder, name));
    let [_, used] = [(&[1, 2], "unused"), (&[3, 4], "used")].map(|(words, name)| {
        let table = builder.table(words);
        function(&mut builder, name, |b, index, result| {
            assign(b, result, Expr::new(index.ty, Kind::Table { table, index }))
        })
    });
    let program = range(builder, |builder, i| {
        let location = builder.locate(out, vec![i]);
        ["read", "unread"].into_iter().fold(call(builder, used, argument(0)), |operand, name| {
            let (old, location, operands) = (builder.scalar(name, Scalar::U64), location.clone(), vec![operand]);
            builder.emit(Statement::Atomic { old: Some(old), ty: Scalar::U64, location, op: AtomicOp::Add, operands });
            builder.value_of(old)
        });
    });
    check(
        program,
        passes::remove_unused,
        expect![[r#"
        view0 "x": rank 1, elements of 8 bytes
        view1 "out": rank 1, elements of 8 bytes, written
        table0: [0x1, 0x2]
        table1: [0x3, 0x4]
        report0 at "": index outside view1
        function0 "unused"(n_0: u64) -> (result_1: u64) {
            result_1: u64 = table0.u64[n_0]
        }
        function1 "used"(n_2: u64) -> (result_3: u64) {
            result_3: u64 = table1.u64[n_2]
        }
        parallel (i_4: u64) {
            at_5: u64 = locate view1[i_4] or report0
            v_6: u64 = call function1(argument.u64[0u64])
            read_7: u64 = atomic add.u64(v_6) at view1[at_5] + 0u64
            unread_8: u64 = atomic add.u64(read_7) at view1[at_5] + 0u64
        }
    "#]],
        expect![[r#"
        view0 "x": rank 1, elements of 8 bytes
        view1 "out": rank 1, elements of 8 bytes, written
        table0: [0x3, 0x4]
        report0 at "": index outside view1
        function0 "used"(n_2: u64) -> (result_3: u64) {
            result_3: u64 = table0.u64[n_2]
        }
        parallel (i_4: u64) {
            at_5: u64 = locate view1[i_4] or report0
            v_6: u64 = call function0(argument.u64[0u64])
            read_7: u64 = atomic add.u64(v_6) at view1[at_5] + 0u64
            atomic add.u64(read_7) at view1[at_5] + 0u64
        }
    "#]],
    );
}

/// `let a = x[i]; for k in 0..9 { if body(a, k) { out[i] = k } }`.
fn counted(body: impl FnOnce(&mut Builder, Expr, Expr) -> Expr) -> Program {
    let mut builder = Builder::default();
    let [x, out] = ["x", "out"].map(|name| view(&mut builder, name));
    range(builder, |builder, i| {
        let a = load(builder, x, i.clone());
        count(builder, Expr::index(0), Expr::index(9), |builder, k| {
            let condition = body(builder, a, k.clone());
            when(builder, condition, |builder| store(builder, out, i, k));
        });
    })
}

#[test]
fn hide_counters_hides_the_start_of_a_sum() {
    let program = counted(|builder, a, k| builder.evaluate("sum", a.clone().binary(Add, k)).binary(Lt, a));
    check(
        program,
        passes::hide_counters,
        expect![[r#"
        view0 "x": rank 1, elements of 8 bytes
        view1 "out": rank 1, elements of 8 bytes, written
        report0 at "": index outside view0
        report1 at "": index outside view1
        parallel (i_0: u64) {
            at_1: u64 = locate view0[i_0] or report0
            v_2: u64 = load view0[at_1] + 0u64
            for k_3: u64 in 0u64..9u64 {
                sum_4: u64 = add(v_2, k_3)
                if lt(sum_4, v_2) {
                    at_5: u64 = locate view1[i_0] or report1
                    store view1[at_5] + 0u64 = k_3
                }
            }
        }
    "#]],
        expect![[r#"
        view0 "x": rank 1, elements of 8 bytes
        view1 "out": rank 1, elements of 8 bytes, written
        report0 at "": index outside view0
        report1 at "": index outside view1
        parallel (i_0: u64) {
            at_1: u64 = locate view0[i_0] or report0
            v_2: u64 = load view0[at_1] + 0u64
            for k_3: u64 in 0u64..9u64 {
                sum_4: u64 = add(v_2, k_3)
                if lt(sum_4, opaque(v_2)) {
                    at_5: u64 = locate view1[i_0] or report1
                    store view1[at_5] + 0u64 = k_3
                }
            }
        }
    "#]],
    );
}

fn hidden(program: Program) -> usize {
    apply(&program, passes::hide_counters).to_string().matches("opaque(").count()
}

#[test]
fn hide_counters_follows_calls_equalities_and_inner_loops() {
    let through_a_call = counted(|builder, a, k| {
        let same = function(builder, "same", |builder, n, result| assign(builder, result, n));
        call(builder, same, a.clone().binary(Add, k)).binary(Lt, a)
    });
    let through_an_equality = counted(|_, a, k| {
        a.clone().binary(Eq, argument(0)).select(a.binary(Add, k).binary(Lt, argument(0)), Expr::truth(false))
    });
    let as_bounds = counted(|builder, _, k| {
        count(builder, argument(0).binary(Add, k), argument(0), |_, _| {});
        Expr::truth(true)
    });
    assert_eq!([through_a_call, through_an_equality, as_bounds].map(hidden), [1; 3]);
}

#[test]
fn hide_counters_leaves_ordinary_comparisons_alone() {
    let unrelated = counted(|_, a, k| a.binary(Add, k).binary(Lt, argument(0)));
    let constant = counted(|_, a, k| a.binary(Add, k).with(Lt, 7));
    let no_counter = counted(|_, a, _| a.clone().with(Add, 1).binary(Lt, a));
    let window = counted(|builder, _, k| {
        let start = argument(0).binary(Add, k);
        count(builder, start.clone(), start.with(Add, 4), |_, _| {});
        Expr::truth(true)
    });
    assert_eq!([unrelated, constant, no_counter, window].map(hidden), [0; 4]);
}

#[test]
fn cut_divisions_hides_every_eighth_dividend_of_a_chain() {
    let cuts = |links: usize| {
        let program = counted(|builder, a, _| {
            (0..links).fold(a, |a, _| builder.evaluate("a", a.with(Add, 1).with(Rem, 1009))).with(Lt, 7)
        });
        apply(&program, passes::cut_divisions).to_string().matches("opaque(").count()
    };
    assert_eq!([1, 8, 9, 16, 17].map(cuts), [0, 0, 1, 1, 2]);
}

#[test]
fn drop_portable_math_keeps_only_what_the_vendor_s_function_needs() {
    let mut builder = Builder::default();
    let out = builder.view(ViewParameter { written: true, ..ViewParameter::new("out", 1, 4) });
    let report = builder.report(Report::new("main.rs:1", Cause::Fixed("too large"), 0));
    let index = builder.scalar("i", Scalar::U64);
    let body = builder.block(|builder| {
        let i = builder.value_of(index);
        let mut set = |name, value: Expr| {
            let var = builder.scalar(name, value.ty);
            builder.emit(Statement::Assign { var, index: None, value });
            builder.value_of(var)
        };
        let x = set("x", i.clone().cast(Scalar::F32));
        let wide = set("wide", x.clone().cast(Scalar::F64));
        let is_large = set("is_large", wide.clone().cast(Scalar::U64).with(BinaryOp::Gt, 99));
        for condition in [is_large, i.clone().with(BinaryOp::Gt, 99)] {
            let then =
                builder.block(|then| then.emit(Statement::Fault { report, operands: Operands::Listed(Vec::new()) }));
            builder.emit(Statement::If { condition, then, otherwise: Block::default() });
        }
        let vendor =
            Kind::Vendor { name: "exp", is_exact: false, portable: wide.cast(Scalar::F32), arguments: vec![x] };
        let location = builder.locate(out, vec![i]);
        builder.emit(Statement::Store { location, value: Expr::new(Scalar::F32, vendor) });
    });
    let mut program = builder.finish(Loop { indices: vec![index], body, fold: None });
    passes::drop_portable_math(&mut program);
    verify(&program).unwrap();
    expect![[r#"
        view0 "out": rank 1, elements of 4 bytes, written
        report0 at "main.rs:1": "too large"
        report1 at "": index outside view0
        parallel (i_0: u64) {
            x_1: f32 = cast.f32(i_0)
            if gt(i_0, 99u64) {
                fault report0()
            }
            at_4: u64 = locate view0[i_0] or report1
            store view0[at_4] + 0u64 = vendor.exp(0.0f32, x_1)
        }
    "#]]
    .assert_eq(&program.to_string());
}

#[test]
fn widen_divisions_keeps_the_bits() {
    let mut builder = Builder::default();
    let x = builder.view(ViewParameter::new("x", 1, 8));
    let out = builder.view(ViewParameter { written: true, ..ViewParameter::new("out", 1, 8) });
    let (index, word) = (builder.scalar("i", Scalar::U64), builder.scalar("word", Scalar::U64));
    let body = builder.block(|builder| {
        let location = builder.locate(x, vec![builder.value_of(index)]);
        builder.emit(Statement::Load { var: word, location });
        let single = builder.value_of(word).cast(Scalar::F32);
        let value = single.clone().unary(UnaryOp::Sqrt).binary(BinaryOp::Div, single).to_word();
        let location = builder.locate(out, vec![builder.value_of(index)]);
        builder.emit(Statement::Store { location, value });
    });
    let widened = apply(&builder.finish(Loop { indices: vec![index], body, fold: None }), passes::widen_divisions);
    expect![[r#"
        view0 "x": rank 1, elements of 8 bytes
        view1 "out": rank 1, elements of 8 bytes, written
        report0 at "": index outside view0
        report1 at "": index outside view1
        parallel (i_0: u64) {
            at_2: u64 = locate view0[i_0] or report0
            word_1: u64 = load view0[at_2] + 0u64
            at_3: u64 = locate view1[i_0] or report1
            store view1[at_3] + 0u64 = bitcast.u64(cast.f32(div(mul(cast.f64(cast.f32(mul(sqrt(mul(cast.f64(cast.f32(word_1)), 4.0f64)), 0.5f64))), 4.0f64), mul(cast.f64(cast.f32(word_1)), 4.0f64))))
        }
    "#]].assert_eq(&widened.to_string());
}
