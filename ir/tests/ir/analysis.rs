use einkorn_ir::BinaryOp::{Add, Gt, Lt, Rem};
use einkorn_ir::*;

use crate::programs::*;

/// Whether a launch over `0..items`, on views of these lengths, can run with no bounds check at all.
fn needs_no_check(program: &Program, items: u64, lens: &[usize]) -> bool {
    let analysis = Analysis::of(program);
    let mut covers_all = true;
    program.walk(&mut |statement| {
        if let Statement::Locate(locate) = statement {
            covers_all &= analysis.covered.contains(&locate.offset);
        }
    });
    covers_all && with_inputs(items, &[], lens, |inputs| analysis.proves(inputs))
}

fn writing(body: impl FnOnce(&mut Builder, usize, Expr)) -> Program {
    let mut builder = Builder::default();
    let out = view(&mut builder, "out");
    range(builder, |builder, i| body(builder, out, i))
}

#[test]
fn an_index_is_proved_only_if_its_whole_range_fits() {
    let program = writing(|builder, out, i| store(builder, out, i.clone().with(Add, 1), i));
    assert_eq!([10, 11].map(|len| needs_no_check(&program, 10, &[len])), [false, true]);
    assert!(Analysis::of(&program).disjoint);
}

#[test]
fn a_guard_narrows_a_range() {
    let program = writing(|b, out, i| when(b, i.clone().with(Lt, 4), |b| store(b, out, i.clone(), i)));
    assert_eq!([3, 4].map(|len| needs_no_check(&program, 10, &[len])), [false, true]);
}

#[test]
fn iterations_that_can_meet_are_not_disjoint() {
    assert!(!Analysis::of(&writing(|builder, out, i| store(builder, out, i.clone().with(Rem, 2), i))).disjoint);
    let analysis = Analysis::of(&assorted());
    assert!(!analysis.disjoint);
    assert_eq!(analysis.scattered, [None, Some(Scalar::U64)]);
}

#[test]
fn an_access_in_a_function_is_proved_only_once_it_is_inlined() {
    let mut program = writing(|builder, out, i| {
        let set = function(builder, "set", |builder, n, result| {
            store(builder, out, n.clone(), n.clone());
            assign(builder, result, n);
        });
        call(builder, set, i);
    });
    assert!(!needs_no_check(&program, 10, &[10]) && !Analysis::of(&program).disjoint);
    passes::run(&mut program);
    assert!(needs_no_check(&program, 10, &[10]) && Analysis::of(&program).disjoint);
}

#[test]
fn a_variable_that_a_call_sets_on_one_path_is_unknown() {
    let program = writing(|builder, out, i| {
        let function = function(builder, "far", |builder, _, result| assign(builder, result, Expr::index(99)));
        let index = builder.scalar("index", Scalar::U64);
        let call = Statement::Call { function, arguments: vec![i.clone()], results: vec![index] };
        let then = builder.block(|builder| builder.emit(call));
        let otherwise = builder.block(|builder| assign(builder, index, i.clone()));
        builder.emit(Statement::If { condition: i.clone().with(Gt, 4), then, otherwise });
        store(builder, out, builder.value_of(index), i);
    });
    assert!(!needs_no_check(&program, 10, &[10]) && !Analysis::of(&program).disjoint);
}

#[test]
fn the_reach_of_a_nested_loop_follows_its_bounds() {
    let program = team_scan();
    let reach = |len| with_inputs(2, &[], &[len, 0], |inputs| Analysis::of(&program).reach(&program, inputs));
    assert_eq!(reach(70), Reach { fits_32_bits: true, most_items: 70, most_vector_items: 0 });
    assert_eq!(reach(1 << 32), Reach { fits_32_bits: false, most_items: 1 << 32, most_vector_items: 0 });
}
