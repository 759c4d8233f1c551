//! Fills in the templates of the patterns.
//!
//! A template is C, in which a line that starts with `$` is a hole. [`Emitter::fill`] lists the holes. Their operands
//! are [places of states](super::states::Place), except for those of `$indices` and `$prefetch`.

use super::Emitter;
use super::loops::Running;
use super::states::Place;

macro_rules! templates {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../c/", $name)))),*] };
}

const TEMPLATES: &[(&str, &str)] = templates! {
    "parallel_for.c" "parallel_reduce.c" "band.c" "parallel_scan.c" "team_for.c" "team_reduce.c" "team_scan.c"
    "team_reduce_few.c" "items.c" "run.c" "fold.c" "join_lanes.c" "join_span.c" "carries.c" "spread_for.c" "spread_reduce.c"
};

impl Emitter<'_> {
    pub(super) fn expand(&mut self, name: &str, running: &Running<'_>) {
        let (_, template) = TEMPLATES.iter().find(|(known, _)| *known == name).expect("the template is listed");
        for line in template.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")) {
            match line.strip_prefix('$') {
                Some(hole) => self.fill(hole, running),
                None if line.ends_with('{') => self.writer.open(line),
                None if line.starts_with('}') => self.writer.close(line),
                None => self.line(line),
            }
        }
    }

    fn fill(&mut self, hole: &'static str, running: &Running<'_>) {
        let (name, operand) = hole.split_once(' ').unwrap_or((hole, ""));
        let places: Vec<_> = operand.split(", ").map(|text| Place::parse(text, running)).collect();
        match (name, &places[..]) {
            ("include", _) => self.expand(operand, running),
            // An exported function, which starts with the program's prologue.
            ("entry", _) => self.begin_entry(operand, running),
            ("end", _) => self.end_entry(),
            // The whole of item `k` of a run, or of the gang that starts there. In a fold it is joined to `lane`.
            ("item", _) => self.item(running),
            ("gang", _) => self.gang(running),
            // The parts of a scan's item: its indices, from its number; its own state; and its second kernel.
            ("indices", _) => self.indices_of(operand, running),
            ("state", [to]) => self.state(*to, running),
            ("emit", [exclusive, inclusive]) => self.emit(*exclusive, *inclusive, running),
            ("prefetch", _) => self.prefetch_item(operand),
            ("epilogue", [total]) => self.epilogue(*total, running),
            // Room for `lanes`, on the stack or at an address.
            ("declare_lanes", _) => self.declare_lanes(running),
            ("lanes_in", _) => self.lanes_in(operand, running),
            // The first operand gets a copy of the second, or the join of the other two.
            ("set", [to, from]) => self.set(*to, *from, running),
            ("join", [to, left, right]) => self.join([*to, *left, *right], running),
            // The same for one vector of lanes, if the loop has gangs.
            ("set_lanes", [to, from]) => self.set_lanes(*to, *from, running),
            ("join_lanes", [to, left, right]) => self.join_lanes([*to, *left, *right], running),
            _ => unreachable!("`${hole}` is not a hole"),
        }
    }
}
