//! Refuses a kernel that a device could not run, or not with the CPU's bits.

use einkorn_core::backend::Launch;
use einkorn_gpu::codegen::{KernelInfo, KernelRequest};
use einkorn_gpu::driver::{DriverError, DriverResult};
use einkorn_ir::{BinaryOp, Expr, Kind, Program, Scalar, Statement, UnaryOp};

use crate::limits::{EXACT_DIVISION, F64, Kind as DeviceKind, Limits, SUBNORMALS};

/// A processor's driver keeps what all of a group's work-items hold on the stack of one thread, and dies if that overflows.
const GROUP_STACK_BYTES: usize = 6 << 20;

pub(super) fn check_stack(limits: &Limits, request: &KernelRequest<'_, '_>) -> DriverResult<()> {
    let bytes = KernelInfo::of(request.launch.plan).private_bytes;
    let most = GROUP_STACK_BYTES / request.specialization.threads as usize;
    if limits.kind != DeviceKind::Other || bytes <= most {
        return Ok(());
    }
    Err(DriverError::Unsupported(format!(
        "cannot launch `{}`: its local arrays and reducers take about {bytes} bytes, and {} has room for {most}; keep them \
         in a view or in scratch",
        request.launch.label, limits.model
    )))
}

pub(super) fn check_numbers(limits: &Limits, program: &Program, launch: &Launch<'_>) -> DriverResult<()> {
    let (lacks, mut needs) = (limits.lacks(), Vec::new());
    if lacks.is_empty() {
        return Ok(());
    }
    program.walk(&mut |statement| {
        let is_double = statement.targets().iter().any(|var| program.variables[var.0].ty == Scalar::F64);
        needs.extend(is_double.then_some(F64));
        needs.extend(matches!(statement, Statement::Atomic { ty: Scalar::F32, .. }).then_some(SUBNORMALS));
        statement.exprs().into_iter().for_each(|expr| expr.walk(&mut |node| needs.extend(needs_of(node))));
    });
    needs.extend(launch.sums().next().map(|_| F64));
    let is_missed = |lack: &&str| needs.contains(lack) && (*lack == F64 || !launch.fast_math);
    let Some(lack) = lacks.into_iter().find(is_missed) else { return Ok(()) };
    let advice = match lack {
        F64 if launch.fast_math => "compute in `f32`, or use another space",
        F64 => {
            "compute in `f32`. Its math functions and its `atomic_add` use `f64` for their bits, unless you launch on \
             `with_fast_math()`"
        }
        _ => "launch on `with_fast_math()` if other bits will do",
    };
    let Limits { model, .. } = limits;
    Err(DriverError::Unsupported(format!(
        "cannot launch `{}`: it needs {lack}, which {model} lacks; {advice}",
        launch.label
    )))
}

/// What one operation needs. Moving an `f32` needs nothing.
fn needs_of(node: &Expr) -> impl Iterator<Item = &'static str> {
    let is_single = node.ty == Scalar::F32 || node.kind.operands().iter().any(|operand| operand.ty == Scalar::F32);
    let computes = matches!(*node.kind, Kind::Unary { .. } | Kind::Binary { .. } | Kind::MulAdd(_) | Kind::Cast(_));
    let divides = matches!(*node.kind, Kind::Binary { op: BinaryOp::Div, .. } | Kind::Unary { op: UnaryOp::Sqrt, .. });
    let all =
        [(node.ty == Scalar::F64, F64), (is_single && computes, SUBNORMALS), (is_single && divides, EXACT_DIVISION)];
    all.into_iter().filter_map(|(is_needed, what)| is_needed.then_some(what))
}
