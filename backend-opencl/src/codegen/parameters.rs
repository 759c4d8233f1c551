//! The parameter of a module's kernels, the buffers that its addresses name, and the `Context` that is made from both.

use super::Emitter;

/// The struct that einkorn-gpu fills, with its fields in the same order.
#[derive(Default)]
pub(super) struct Parameters {
    fields: String,
    words: usize,
    /// The words that are addresses, and the argument that gets the buffer of each.
    pub(super) addresses: Vec<usize>,
    pub(super) buffers: Vec<String>,
    /// The fields of the `Context`, and the value of each.
    pub(super) context: Vec<(String, String)>,
}

impl Parameters {
    /// Starts with the words for reporting faults. Each buffer slows a launch, so there are only those that `are_used`.
    fn new(are_used: [bool; 4]) -> Self {
        let (mut all, mut buffers) = (Self::default(), String::new());
        all.field("ReportWords reports", 7);
        for ((word, name), is_used) in (1..).zip(["faulted", "records", "printed", "flags"]).zip(are_used) {
            if is_used {
                all.buffer(word, &format!("global u8* {name}"));
            }
            buffers += &format!(", {}", if is_used { name } else { "0" });
        }
        all.derive("Reports reports", &format!("reports_of(in->reports{buffers})"));
        all
    }

    /// Adds a field, and gives its first word.
    pub(super) fn field(&mut self, declaration: &str, words: usize) -> usize {
        self.fields += &format!("    {declaration};\n");
        self.words += words;
        self.words - words
    }

    pub(super) fn buffer(&mut self, word: usize, declaration: &str) {
        self.addresses.push(word);
        self.buffers.push(declaration.to_owned());
    }

    fn derive(&mut self, declaration: &str, value: &str) {
        self.context.push((declaration.to_owned(), value.to_owned()));
    }

    /// The definitions of `Parameters` and `Context`.
    pub(super) fn types(&self, words: usize) -> String {
        let context: String = self.context.iter().map(|(declaration, _)| format!("    {declaration};\n")).collect();
        format!(
            "typedef struct {{\n{}}} Parameters;\nASSERT_SIZE(Parameters, 8 * {words});\n\ntypedef struct {{\n{context}}} Context;\n",
            self.fields
        )
    }
}

impl Emitter<'_> {
    /// `work` is the type of the pattern's own words, and their number.
    pub(super) fn parameters(&self, (work, words): (&str, usize), captured: usize) -> Parameters {
        let (records, prints) = (self.can_record(), !self.program.messages.is_empty());
        let mut all = Parameters::new([records || self.info.loops, records, prints, records || self.info.loops]);
        let first = all.field(&format!("{work} work"), words);
        if self.program.is_team || self.program.outer.fold.is_some() {
            all.buffer(first, "global u8* workspace");
            all.buffer(first + 1, "global u8* result");
            all.derive("global u8* workspace", "at(workspace, in->work.step.workspace)");
            all.derive("global u64* result", "(global u64*)at(result, in->work.step.result)");
        }
        for view in self.specialization.copied_views() {
            all.field(&format!("Copy {}_copy", self.view_name(view)), 2);
        }
        for (view, parameter) in self.program.views.iter().enumerate() {
            let (name, rank) = (self.view_name(view), parameter.rank);
            let axes = if rank == 0 { String::new() } else { format!(", shape[{rank}], stride[{rank}]") };
            let word = all.field(&format!("struct {{ u64 data{axes}; }} {name}"), 1 + 2 * rank);
            if !parameter.scratch {
                // The borrow checker has seen to it that nothing writes a view that is only read.
                let ty = if parameter.written { "global u8*" } else { "const global u8* restrict" };
                all.buffer(word, &format!("{ty} {name}_buffer"));
                all.derive(&format!("global u8* {name}"), &format!("at({name}_buffer, in->{name}.data)"));
            }
        }
        all.field(&format!("u64 words[{captured}]"), captured);
        if !self.specialization.sums(self.analysis).is_empty() {
            let word = all.field("PoolWords pool", 4);
            all.buffer(word, "global u8* sums");
            all.derive("Pool pool", "pool_of(in->pool, sums)");
        }
        for (name, _) in self.addressing().summed_views(self.analysis) {
            all.field(&format!("SumWords {name}_sum"), 4);
            all.derive(&format!("Sum {name}_sum"), &format!("sum_of(in->{name}_sum, sums)"));
        }
        all.derive("const PARAMETERS Parameters* in", "in");
        all.derive("const global u64* tables", "tables");
        all.derive("local u8* shared", "(local u8*)shared");
        for unset in ["global u8* spill", "u64 league_rank", "u32 thread", "bool has_faulted"] {
            all.derive(unset, "0");
        }
        all
    }
}
