//! A random launch: a policy of any kind, whose iterations reach shared views in ways that no order of theirs can change.
//!
//! Its bounds and shapes are numbers that it is given, so one kernel is tried with many.

use crate::kind::Kind;
use crate::random::Random;

/// The text of `launch_<seed>`. Each copy of the programs defines the macros that it calls.
pub fn generate(seed: u64) -> String {
    let mut launch = Launch { random: Random(seed ^ 0x1a0c), salt: seed };
    let ty = launch.random.pick(&["i32", "u32", "i64", "u64", "isize", "usize"]);
    let (policy, indices) = launch.policy(ty);
    let key = format!("let key = {indices}.into_iter().fold({seed}, |key, index| mixed(key, index as u64));");
    let statements = (0..4).map(|_| launch.statement()).collect::<String>();
    let body = format!("{{ {key} let mut trace = key; {statements} trace >> 16 }}");
    let call = match launch.random.below(5) {
        0 | 1 => format!("map!(space, {policy}, |at| {body})"),
        2 => format!("reduce!(space, {policy}, |at| {body})"),
        nested => {
            let level = launch.random.pick(&["TeamThreadRange", "TeamVectorRange", "ThreadVectorRange"]);
            let call = if nested == 3 || indices == "at" {
                format!("team.parallel_reduce({level}({policy}), Sum, |at| {body})")
            } else {
                // The first kernel of a scan writes nothing, and each prefix shows the order of the indices.
                let emit = format!(
                    "{{ let trace = {body}; totals.atomic_add([0, 0], mixed(trace, prefix.exclusive) as i64); }}"
                );
                format!("team.parallel_scan({level}({policy}), Sum, |at| {{ {key} key >> 16 }}, |at, prefix| {emit})")
            };
            Kind::NestedPolicy.tag(format!("teams!(space, |team| {call})"))
        }
    };
    let source =
        launch.random.pick(&["..", "(0..LEN).rev()", "(1..LEN).rev().step_by(step)", "(0..LEN).step_by(step).rev()"]);
    format!(
        "pub fn launch_{seed}(space: &Space, bounds: Bounds, shared: &mut Shared) -> einkorn::Result<Vec<u64>> {{
    let Shared {{ totals, sums, line, shifted, marks, list, lines }} = shared;
    let Bounds {{ low, len, step, .. }} = bounds;
    let (low, line) = ((low as {ty}).min({ty}::MAX - len as {ty}), line.slice({source})?);
    let high = low + len as {ty};
    {call}
}}
"
    )
}

struct Launch {
    random: Random,
    salt: u64,
}

impl Launch {
    /// A policy, and an array of the indices in its argument `at`.
    fn policy(&mut self, ty: &str) -> (String, &'static str) {
        let limits = self.random.pick(&["..", "..="]);
        let steps = [".rev()", ".step_by(step)", ".rev().step_by(step)"];
        // std cannot reverse the steps of an inclusive range, nor of one of 64-bit integers.
        let last = if limits == ".." && !ty.ends_with("64") { ".step_by(step).rev()" } else { "" };
        let adaptors = self.random.pick(&[steps[0], steps[1], steps[2], last, ""]);
        let kind = if adaptors.contains("rev") { Kind::ReversedPolicy } else { Kind::ForwardPolicy };
        let range = kind.tag(format!("(low{limits}high){adaptors}"));
        if self.random.one_in(3) {
            (Kind::ArrayPolicy.tag(format!("[(2{limits}7 as {ty}){adaptors}, {range}]")), "at")
        } else {
            (range, "[at]")
        }
    }

    /// A number below `end` that depends on the iteration.
    fn below(&mut self, end: &str) -> String {
        self.salt += 1;
        format!("(mixed(key, {}) >> 20) as usize % {end}", self.salt)
    }

    fn statement(&mut self) -> String {
        match self.random.below(6) {
            0 | 1 => self.atomic(),
            2 => self.exact_add(),
            3 => self.offset_view(),
            4 => self.view_list(),
            _ => self.reversed_part(),
        }
    }

    /// Each row of `totals` has operations that commute with each other.
    fn atomic(&mut self) -> String {
        let (row, method, operands) = self.random.pick(&[
            (0, "add", "trace as i64"),
            (0, "sub", "trace as i64"),
            (1, "min", "trace as i64"),
            (2, "max", "trace as i64"),
            (3, "xor", "trace as i64"),
            (4, "or", "1 << trace % 63"),
            (5, "and", "!(1 << trace % 63)"),
            (6, "update", "|old| old.wrapping_mul(key as i64 | 1)"),
            (7, "compare_exchange", "START, -1"),
            (7, "swap", "-1"),
        ]);
        Kind::Atomic.tag(format!("totals.atomic_{method}([{row}, {}], {operands});", self.below("COLUMNS")))
    }

    fn exact_add(&mut self) -> String {
        let (method, cell, shift) = (self.random.pick(&["add", "sub"]), self.below("COLUMNS"), self.below("60"));
        Kind::ExactAdd.tag(format!("sums.atomic_{method}({cell}, trace as i32 as f64 * (1u64 << {shift}) as f64);"))
    }

    fn offset_view(&mut self) -> String {
        let view = self.random.pick(&["shifted", "marks"]);
        let [i, j] = [0, 1].map(|dimension| {
            let range = format!("{view}.range({dimension})");
            match self.random.below(2) {
                0 => format!("{range}.start + ({}) as isize", self.below("COLUMNS")),
                _ => format!("{range}.end - 1 - ({}) as isize", self.below("2")),
            }
        });
        let action = match view {
            "shifted" => "trace = mixed(trace, shifted[place] as u64);",
            _ => "marks.atomic_add(place, trace as i64);",
        };
        Kind::OffsetView.tag(format!("{{ let place = [{i}, {j}]; {action} }}"))
    }

    fn view_list(&mut self) -> String {
        let (list, action) = self.random.pick(&[
            ("list", "trace = mixed(trace, list[k][j] as u64);"),
            ("list", "for j in 0..list[k].len() { trace = mixed(trace, list[k][j] as u64); }"),
            ("list", "trace = mixed(trace, list[k].slice((0..=j).rev()).unwrap()[j / 2] as u64);"),
            // Iterations that store to one element store the same number.
            ("lines", "lines[k][j] = (100 * k + j) as i64;"),
        ]);
        let (k, j) = (self.below(&format!("{list}.len()")), self.below(&format!("{list}[k].len()")));
        Kind::ViewList.tag(format!("{{ let k = {k}; if !{list}[k].is_empty() {{ let j = {j}; {action} }} }}"))
    }

    /// The range can be past the end.
    fn reversed_part(&mut self) -> String {
        let range = self.random.pick(&["(n / 2..n).rev()", "(0..=n).rev().step_by(step)", "(1..n).step_by(2).rev()"]);
        let n = self.below("(line.len() + 2)");
        let fold = "for j in 0..part.len() { trace = mixed(trace, part[j] as u64); }";
        Kind::ReversedPart.tag(format!("{{ let n = {n}; if let Ok(part) = line.slice({range}) {{ {fold} }} }}"))
    }
}
