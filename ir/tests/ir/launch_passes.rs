//! The passes that fit a program to a launch or to a recording.

use einkorn_ir::BinaryOp::{Add, Lt, Mul, Rem};
use einkorn_ir::passes::{Sharing, Split};
use einkorn_ir::*;
use expect_test::expect;

use crate::programs::*;

/// `out[i] = out[i + ahead] * factor + x[i]`, where `factor` is its one word.
fn update(ahead: i128) -> Program {
    let mut builder = Builder::default();
    builder.location = "main.rs:1";
    let (x, out) = (view(&mut builder, "x"), view(&mut builder, "out"));
    range(builder, |builder, i| {
        let scaled = load(builder, out, i.clone().with(Add, ahead)).binary(Mul, argument(0));
        let sum = scaled.binary(Add, load(builder, x, i.clone()));
        store(builder, out, i, sum);
    })
}

fn same_views() -> Sharing {
    Sharing { views: vec![0, 1], first_word: 1, equal_words: Vec::new() }
}

#[test]
fn a_fused_program_loads_and_stores_each_element_once() {
    let fused = passes::fuse(&update(0), &update(0), &same_views()).unwrap();
    verify(&fused).unwrap();
    expect![[r#"
        view0 "x": rank 1, elements of 8 bytes
        view1 "out": rank 1, elements of 8 bytes, written
        report0 at "main.rs:1": index outside view1
        report1 at "main.rs:1": index outside view0
        report2 at "main.rs:1": index outside view1
        report3 at "main.rs:1": index outside view1
        report4 at "main.rs:1": index outside view0
        report5 at "main.rs:1": index outside view1
        parallel (i_0: u64) {
            at_1: u64 = locate view1[i_0] or report0
            v_2: u64 = load view1[at_1] + 0u64
            at_3: u64 = locate view0[i_0] or report1
            v_4: u64 = load view0[at_3] + 0u64
            v_12: u64 = add(mul(v_2, argument.u64[0u64]), v_4)
            v_13: u64 = add(mul(v_12, argument.u64[1u64]), v_4)
            store view1[at_1] + 0u64 = v_13
        }
    "#]]
    .assert_eq(&fused.to_string());
}

#[test]
fn programs_do_not_fuse_if_an_item_reads_what_another_writes() {
    for (first, second) in [(0, 1), (1, 0)] {
        assert!(passes::fuse(&update(first), &update(second), &same_views()).is_none());
    }
    let apart = Sharing { views: vec![0, 2], ..same_views() };
    assert_eq!(passes::fuse(&update(0), &update(1), &apart).unwrap().views.len(), 3);
}

#[test]
fn a_chain_of_divisions_is_cut_across_fused_programs() {
    let mut builder = Builder::default();
    let out = view(&mut builder, "out");
    let step = range(builder, |builder, i| {
        let next = load(builder, out, i.clone()).with(Mul, 3).with(Rem, 1009);
        store(builder, out, i, next);
    });
    let sharing = Sharing { views: vec![0], first_word: 0, equal_words: Vec::new() };
    let fused = (1..20).fold(step.clone(), |fused, _| passes::fuse(&fused, &step, &sharing).unwrap());
    assert_eq!(fused.to_string().matches("opaque").count(), 2);
}

#[test]
fn a_counter_is_hidden_from_a_bound_that_an_earlier_program_relates_it_to() {
    let views = |builder: &mut Builder| [view(builder, "out"), view(builder, "out")];
    let (mut first, mut second) = (Builder::default(), Builder::default());
    let ([start, bound], _) = (views(&mut first), views(&mut second));
    let first = range(first, |builder, i| {
        store(builder, start, i.clone(), argument(0).with(Add, 1));
        store(builder, bound, i, argument(0));
    });
    let second = range(second, |builder, i| {
        let (from, limit) = (load(builder, start, i.clone()), load(builder, bound, i.clone()));
        count(builder, Expr::index(0), argument(0), |builder, k| {
            when(builder, from.binary(Add, k).binary(Lt, limit), |builder| store(builder, start, i, Expr::index(0)));
        });
    });
    let fused = passes::fuse(&first, &second, &same_views()).unwrap();
    assert_eq!(fused.to_string().matches("opaque").count(), 1);
}

#[test]
fn narrow_changes_only_the_chosen_statements() {
    let mut builder = Builder::default();
    builder.location = "main.rs:1";
    let out = view(&mut builder, "out");
    let mut program = range(builder, |builder, i| {
        count(builder, argument(0), argument(1), |builder, k| store(builder, out, i.clone(), k.with(Rem, 7)));
        store(builder, out, i.clone(), i.with(Rem, 5));
    });
    let mut chosen = Vec::new();
    list_ids(&program.outer.body, &mut chosen);
    passes::narrow(&mut program, &chosen[..3]);
    verify(&program).unwrap();
    expect![[r#"
        view0 "out": rank 1, elements of 8 bytes, written
        report0 at "main.rs:1": index outside view0
        report1 at "main.rs:1": index outside view0
        parallel (i_0: u64) {
            for k_1: u64 in cast.u64(cast.u32(argument.u64[0u64]))..cast.u64(cast.u32(argument.u64[1u64])) {
                at_2: u64 = locate view0[i_0] or report0
                store view0[at_2] + 0u64 = cast.u64(rem(cast.u32(k_1), 7u32))
            }
            at_3: u64 = locate view0[i_0] or report1
            store view0[at_3] + 0u64 = rem(i_0, 5u64)
        }
    "#]]
    .assert_eq(&program.to_string());
}

fn list_ids(block: &Block, ids: &mut Vec<StatementId>) {
    for (id, statement) in block.with_ids() {
        ids.push(id);
        statement.children().into_iter().for_each(|inner| list_ids(inner, ids));
    }
}

#[test]
fn a_split_element_has_its_parts_a_pitch_apart() {
    let mut builder = Builder::default();
    builder.location = "main.rs:1";
    let out = builder.view(ViewParameter { written: true, ..ViewParameter::new("out", 1, 24) });
    let mut program = range(builder, |builder, i| {
        let location = Location { byte: Expr::index(20), ..builder.locate(out, vec![i]) };
        builder.emit(Statement::Store { location, value: argument(0).cast(Scalar::U32) });
    });
    passes::split_elements(&mut program, Split { view: out, part_bytes: 8, pitch_word: 1 });
    expect![[r#"
        view0 "out": rank 1, elements of 8 bytes, split, written
        report0 at "main.rs:1": index outside view0
        parallel (i_0: u64) {
            at_1: u64 = locate view0[i_0] or report0
            store view0[at_1] + add(mul(2u64, argument.u64[1u64]), 4u64) = cast.u32(argument.u64[0u64])
        }
    "#]]
    .assert_eq(&program.to_string());
}
