//! The code before a kernel's own: the helpers for the types that it uses.

use std::collections::BTreeSet;

use einkorn_core::backend::ir::{Expr, Kind, Program, Scalar, Statement};

use super::Vectors;
use super::gang::Width;

fn each_node<'a>(program: &'a Program, visit: &mut impl FnMut(&'a Expr)) {
    program.walk(&mut |statement| statement.exprs().into_iter().for_each(|expr| expr.walk(visit)));
}

/// einkorn's math functions round some products on purpose, so a compiler that fused them would spoil the results.
pub(super) fn has_math_function(program: &Program) -> bool {
    let mut is_found = false;
    each_node(program, &mut |node| is_found |= matches!(*node.kind, Kind::Vendor { is_exact: false, .. }));
    is_found
}

pub(super) fn text(program: &Program, width: Option<Width>, vectors: Vectors, has_sums: bool) -> String {
    let mut types = BTreeSet::from([Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64]);
    types.extend(has_sums.then_some(Scalar::F64));
    types.extend(program.variables.iter().map(|variable| variable.ty));
    each_node(program, &mut |node| _ = types.insert(node.ty));
    types.remove(&Scalar::Bool);
    let mut updated = BTreeSet::new();
    program.walk(&mut |statement| {
        if let Statement::Atomic { ty, .. } = statement {
            updated.insert(*ty);
        }
    });

    let family = |ty: Scalar| if ty.is_float() { "FLOAT" } else { "INTEGER" };
    let mut text = [include_str!("../c/numbers.c"), "ORDERED(bool, u8)\n"].concat();
    text.extend(types.iter().map(|&ty| format!("{}({ty}, u{})\n", family(ty), ty.bits())));
    if !updated.is_empty() {
        text += include_str!("../c/atomics.c");
        text.extend(updated.iter().map(|&ty| format!("{}_ATOMICS({ty}, u{})\n", family(ty), ty.bits())));
    }
    text.extend(has_sums.then_some(include_str!("../c/sums.c")));
    text.extend(width.map(|width| lanes(width, vectors, &types)));
    text + include_str!("../c/call.c")
}

/// The suffix of x86's instructions on integers of this size.
fn size_letter(ty: Scalar) -> char {
    ['b', 'w', 'd', 'q'][ty.bytes().ilog2() as usize]
}

fn lanes(width: Width, vectors: Vectors, types: &BTreeSet<Scalar>) -> String {
    let Width { lanes, mask } = width;
    let each: Vec<_> = (0..lanes).map(|lane| format!("f({lane})")).collect();
    let avx = if vectors == Vectors::Baseline { 0 } else { 8 * vectors.bytes() };
    let letter = size_letter(mask);
    let mut text = format!("#define W {lanes}\n#define EACH_LANE(f) {}\n#define AVX {avx}\n", each.join(", "));
    text += &format!("#define MASK {mask}\n#define MASK_BITS {}\n#define MASK_LETTER \"{letter}\"\n", mask.bits());
    for ty in BTreeSet::from([Scalar::Bool, Scalar::I8, Scalar::I16]).union(types) {
        let lane = width.lane_type(*ty);
        text += &format!("typedef {lane} v{ty} __attribute__((vector_size({})));\n", lanes * lane.bytes());
    }
    text += include_str!("../c/lanes.c");
    for &ty in types {
        let kind = if vectors.has_masks(ty, lanes) { "NATIVE" } else { "PORTABLE" };
        let (letter, suffix) = if ty.bits() == 64 { ("d", "") } else { ("s", "f") };
        let lane = width.lane_type(ty);
        let load = match (lane == ty, avx) {
            (true, _) => "AS_IT_IS(T)".to_owned(),
            (false, 0) => "BY_LANES(T)".to_owned(),
            _ => format!(
                "EXTENDED(\"vpmov{}x{}{}\", T)",
                if ty.is_signed() { 's' } else { 'z' },
                size_letter(ty),
                size_letter(lane)
            ),
        };
        text += &format!("#define LOAD_{ty}(T) {load}\n");
        let arguments = format!("{ty}, i{}, {kind}, {}, \"{letter}\"", lane.bits(), ty.bits());
        text += &if ty.is_float() {
            format!("FLOAT_LANES({arguments}, {suffix})\n")
        } else {
            format!("INTEGER_LANES({arguments})\n")
        };
    }
    text
}
