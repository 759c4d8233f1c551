//! Text that no user's kernel in the other tests makes: functions that stay calls, and the sort's rarer forms.

use einkorn_gpu::codegen::{Placement, SortConfig, ViewSpecialization};
use einkorn_ir::{
    BinaryOp, Block, Builder, Cause, Function, Loop, Operands, Report, Scalar, TeamShape, ViewParameter, passes,
};

use super::*;
use crate::nvrtc::nvrtc_check;

/// The module for `x[i] = checked(square(i))`, where `checked` can fault.
fn module_with_calls() -> KernelSource {
    let mut builder = Builder::default();
    let x = builder.view(ViewParameter { written: true, ..ViewParameter::new("x", 1, 8) });
    let report = builder.report(Report::new("main.rs:1", Cause::Fixed("too large"), 0));
    let functions = ["square", "checked"].map(|name| {
        let (parameter, result) = (builder.scalar("n", Scalar::U64), builder.scalar("result", Scalar::U64));
        let body = builder.block(|builder| {
            let n = builder.value_of(parameter);
            let value = if name == "square" {
                n.clone().binary(BinaryOp::Mul, n)
            } else {
                let fault = Statement::Fault { report, operands: Operands::Listed(Vec::new()) };
                let (condition, then) = (n.clone().with(BinaryOp::Gt, 99), builder.block(|then| then.emit(fault)));
                builder.emit(Statement::If { condition, then, otherwise: Block::default() });
                n
            };
            builder.emit(Statement::Assign { var: result, index: None, value });
        });
        builder.function(Function { name, parameters: vec![parameter], results: vec![result], body })
    });
    let index = builder.scalar("i", Scalar::U64);
    let body = builder.block(|builder| {
        let i = vec![builder.value_of(index)];
        let value = functions.iter().fold(i.clone(), |values, &function| builder.call(function, values)).remove(0);
        let location = builder.locate(x, i);
        builder.emit(Statement::Store { location, value });
    });
    let mut program = builder.finish(Loop { indices: vec![index], body, fold: None });
    passes::run(&mut program);
    let specialization = Specialization {
        threads: 128,
        resident_blocks: None,
        unroll: 1,
        is_sparse: false,
        is_narrow: true,
        is_checked: false,
        spread: None,
        hot: None,
        team: TeamShape::SERIAL,
        packing: None,
        first_is_fastest: false,
        fast_math: false,
        exchange: Placement::Shared,
        views: [ViewSpecialization { placement: Placement::Device, unit_axis: Some(0), align: 8, per_thread: false }]
            .into_iter()
            .collect(),
        scratch_layouts: &[],
    };
    // Seven words of reports, four of the range, three of the view, and one for the captures.
    let words = 7 + 4 + 3 + 1;
    Emitter::new(&program, &Analysis::of(&program), &KernelInfo::new(&program), &specialization)
        .module("calls", words, 0)
}

#[test]
fn a_function_stays_a_call_and_its_caller_exits_on_a_fault() {
    let KernelSource { source: Source { text, .. }, proved, checked, .. } = module_with_calls();
    assert!(text.contains("__device__ __noinline__ void square_fn0(const Parameters& p, u64 n_0, u64* out0) {"));
    assert!(text.contains("return ek::record_listed(p.reports, 0), true;"), "{text}");
    assert!(text.contains("if (checked_fn1(p, v_5, &v_6)) ek_exit();"), "{text}");
    assert!(
        text.contains("__device__ __noinline__ bool checked_fn1(") && text.contains("square_fn0(p, i_4, &v_5);"),
        "{text}"
    );
    assert!(proved.can_fault && checked.can_fault);
}

#[test]
#[ignore = "needs NVRTC"]
fn functions_compile() {
    assert_eq!(nvrtc_check(&module_with_calls().source.text, 90), Ok(()));
}

#[test]
#[ignore = "needs NVRTC"]
fn the_sort_compiles() {
    for (key, word_bytes, is_small, arch) in [(Scalar::I8, 0, true, 80), (Scalar::F64, 4, false, 90)] {
        nvrtc_check(&builtins::sort(SortConfig { key, word_bytes, is_small }), arch).unwrap();
    }
}
