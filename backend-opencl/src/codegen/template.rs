//! Fills in the templates of the patterns.
//!
//! A template is OpenCL C, in which a line that starts with `$` is a hole. [`Emitter::fill`] lists the holes. One that
//! ends with a brace holds the lines up to the brace that closes it.

use einkorn_gpu::codegen::Stages;
use einkorn_ir::c::Emit;
use einkorn_ir::{Block, Fold, Scalar, Var};

use super::Emitter;
use super::lockstep::{Group, Touched};

macro_rules! templates {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../patterns/", $name)))),*] };
}

const TEMPLATES: &[(&str, &str)] = templates! {
    "parallel_for.cl" "box.cl" "parallel_reduce.cl" "slabs.cl" "gather.cl" "parallel_scan.cl" "carries.cl" "team.cl" "team_for.cl"
    "team_reduce.cl" "lane_states.cl" "short_reduce.cl" "team_scan.cl" "lane.cl" "items.cl" "items_in_step.cl" "batches.cl"
};

/// The loop whose code fills the holes.
#[derive(Clone, Copy)]
pub(super) struct Running<'r> {
    pub(super) indices: &'r [Var],
    pub(super) body: &'r Block,
    pub(super) fold: Option<&'r Fold>,
    /// The stages of its body, if it runs in batches.
    pub(super) stages: &'r Stages<'r>,
    /// Its indices are `Index`es, of which a signed one has only its low bits.
    pub(super) is_parallel: bool,
    /// The work-items that run each of its items together, if they are several.
    pub(super) sharers: Option<Group>,
    /// The C for the `Point` of the item `number`.
    pub(super) point: &'r str,
}

impl Emitter<'_> {
    pub(super) fn expand(&mut self, name: &str, running: Running<'_>) {
        let (_, template) = TEMPLATES.iter().find(|(known, _)| *known == name).expect("the template is listed");
        let mut lines = template.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
        self.expand_lines(&mut lines, running);
    }

    /// Goes up to the end, or to a brace that the lines did not open.
    fn expand_lines(&mut self, lines: &mut dyn Iterator<Item = &'static str>, running: Running<'_>) {
        while let Some(line) = lines.next().filter(|&line| line != "}") {
            let inside = |this: &mut Self| this.expand_lines(lines, running);
            match (line.strip_prefix('$'), line.strip_suffix('{').map(str::trim_end)) {
                (Some(_), Some(head)) => match head.split_once(' ').unwrap_or((head, "")) {
                    // Code without barriers, for work-items that are not paused.
                    ("$region", condition) => self.region(condition, inside),
                    // Code that may have barriers.
                    ("$only_if", condition) => self.only_if(condition, inside),
                    ("$while", condition) => self.while_any(condition, inside),
                    ("$repeat_while", condition) => self.repeat_while_any(condition, inside),
                    _ => unreachable!("`{line}` is not a hole"),
                },
                (Some(hole), None) => self.fill(hole, running),
                (None, Some(_)) => self.braced(line, inside),
                (None, None) => self.line(line),
            }
        }
    }

    pub(super) fn braced(&mut self, head: &str, write: impl FnOnce(&mut Self)) {
        self.writer.open(head);
        write(self);
        self.writer.close("}");
    }

    fn fill(&mut self, hole: &'static str, running: Running<'_>) {
        let (name, operand) = hole.split_once(' ').unwrap_or((hole, ""));
        let places: Vec<_> = operand.split(" | ").collect();
        match (name, &places[..]) {
            ("include", _) => self.expand(operand, running),
            // A barrier, but for a work-item on its own.
            ("sync", _) => self.sync(),
            // `turns` items from `next`, `STEP` apart, whose points the operand gives. A fold joins them to `state`.
            ("items", _) if running.sharers.is_some() => {
                self.expand("items_in_step.cl", Running { point: operand, ..running })
            }
            ("items", _) => self.region("", |this| this.expand("items.cl", Running { point: operand, ..running })),
            ("batches", _) if running.stages.is_empty() => {}
            ("batches", _) => self.in_batches(running),
            ("stages", _) => self.early_stages(running),
            ("last_stage", _) => self.item(running, |this| this.last_stage(running), Self::join_item),
            // The indices of an item, from its point.
            ("indices", [""]) => self.indices(running.point, running),
            ("indices", _) => self.indices(operand, running),
            // An item, whose state in a fold is joined to `state`, or goes to a place.
            ("item", [""]) => self.item(running, |this| this.item_code(running.body, running), Self::join_item),
            ("item", [to]) => self.item(
                running,
                |this| this.item_code(running.body, running),
                |this, _, item| this.line(&format!("{to} = {item};")),
            ),
            // A scan's second kernel.
            ("emit", [exclusive, inclusive]) => self.emit(exclusive, inclusive, running),
            // The first place gets the join of the other two.
            ("join", &[to, left, right]) => self.join([to, left, right], running.fold.expect("the loop is a fold")),
            ("total", [total]) => self.total(total, running),
            ("epilogue", [total]) => self.epilogue(total, running),
            ("program", _) => self.team_program(running),
            _ => unreachable!("`${hole}` is not a hole"),
        }
    }

    fn indices(&mut self, point: &str, running: Running<'_>) {
        self.line(&format!("const Point point = {point};"));
        for (axis, &index) in running.indices.iter().enumerate() {
            let ty = self.program.variables[index.0].ty;
            let narrowed =
                if ty == Scalar::I64 && running.is_parallel && self.specialization.is_narrow { "(i32)" } else { "" };
            // In a batch the index is an element of an array.
            let target =
                if self.in_stage { self.writer.name(index).to_owned() } else { self.writer.declaration(index) };
            self.line(&format!("{target} = {narrowed}point.index[{axis}];"));
        }
    }

    /// Writes the code of one item, for those who run it.
    pub(super) fn item_code(&mut self, code: &Block, running: Running<'_>) {
        match (running.sharers, self.group) {
            (Some(sharers), outer) => {
                self.group = Some(sharers);
                // An earlier round of a scan may have used the exchange.
                if running.fold.is_some_and(|fold| fold.scan.is_some()) {
                    self.touched = Touched::ByAll;
                }
                self.in_step(code);
                self.group = outer;
            }
            (None, Some(_)) => self.region("leads", |this| this.statements(code.with_ids())),
            (None, None) => self.statements(code.with_ids()),
        }
    }
}
