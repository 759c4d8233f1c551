//! Where the launches of a graph report their faults.
//!
//! Each has a `faulted` word and a record of its own, and so has each part of a fused one. So launches can run side by
//! side, and `replay_end` finds the first of them to have faulted.

use std::collections::HashMap;
use std::sync::Arc;

use einkorn_core::backend::GraphLaunch;

use super::encoder::REPORT_WORDS;
use super::graph::GraphBuilder;
use super::order::TICKET_WORDS;
use super::submission::{RecordedLaunch, Submission};
use crate::driver::{Address, DriverResult};
use crate::modules::record_words;

const WORD: Address = size_of::<u64>() as Address;
/// The flag for the faults from before the replay.
const EARLIER_FLAG: u64 = 1;
/// The flag that all the late launches of a long graph share.
const LAST_FLAG: u64 = 1 << 63;

pub(crate) struct GraphFaults {
    /// The recorded launches that can fault.
    pub(crate) launches: Arc<[RecordedLaunch]>,
    /// The words of `ek::Replay` that follow its reports, but for the last.
    pub(crate) words: [u64; 5],
    /// The words of `ek::Reports` for each launch of the graph.
    reports: Vec<[u64; REPORT_WORDS]>,
}

impl GraphFaults {
    /// Makes the graph's control words: its fault flags, its tickets, and then the words of each launch that can fault.
    pub(crate) fn new(builder: &mut GraphBuilder, launches: &[GraphLaunch<'_>]) -> DriverResult<Self> {
        let (mut recorded, mut records, mut places) = (Vec::new(), Vec::new(), Vec::new());
        // The launches that cannot fault share one `faulted` word.
        let (never, mut stride) = (1 + TICKET_WORDS as u64, 0);
        let (mut end, mut next_flag) = (never + 1, 2);
        // The flags of the launches whose fault would spoil each view. A launch inherits no others, since the flag of one
        // that runs beside it could stop some of its threads and leave the rest waiting.
        let mut spoilers = HashMap::new();
        for GraphLaunch { launch, parts } in launches {
            let can_fault = launch.can_fault() || launch.sums().next().is_some();
            let views = launch.statuses().map(|(status, usage)| (Arc::as_ptr(status), usage));
            let inherited = views.clone().fold(EARLIER_FLAG, |all, (view, _)| all | spoilers.get(&view).unwrap_or(&0));
            let passed_on = if can_fault { inherited | next_flag } else { inherited };
            spoilers.extend(views.filter(|(_, usage)| usage.writes()).map(|(view, _)| (view, passed_on)));
            if !can_fault {
                places.push([never, 0, 0, inherited]);
                continue;
            }
            // A fused launch keeps its first word and its first record for itself.
            let (words, skipped) = (record_words(launch.plan) as u64, u64::from(parts.len() > 1));
            let (faulted, slots) = (end, skipped + parts.len() as u64);
            for (part, (own, &first_report)) in
                (skipped..).zip(parts.iter().zip([0].iter().chain(&launch.plan.later_parts)))
            {
                let views = Submission::new(own.statuses()).views;
                recorded.push(RecordedLaunch { label: own.label.to_owned(), plan: own.plan, views, first_report });
                records.push(faulted + slots + part * words);
            }
            places.push([faulted, faulted + slots, next_flag, inherited]);
            (end, stride, next_flag) =
                (end + slots * (1 + words), stride.max(words), next_flag.saturating_mul(2).min(LAST_FLAG));
        }
        // Whichever record is copied out, as many words are read as the largest has.
        let control = builder.memory.zeros((end + stride) as usize)?;
        let table = if records.is_empty() { 0 } else { builder.memory.copy_of(&records)? };
        builder.tickets = control + WORD;
        let reports = |[faulted, record, flag, inherited]: [u64; 4]| {
            [1, control + faulted * WORD, control + record * WORD, 0, control, flag, inherited]
        };
        Ok(Self {
            words: [control, end, table, recorded.len() as u64, stride],
            launches: recorded.into(),
            reports: places.into_iter().map(reports).collect(),
        })
    }

    pub(crate) fn reports(&self, launch: usize) -> [u64; REPORT_WORDS] {
        self.reports[launch]
    }

    /// Whether a launch has a record, which it needs if it can fault.
    pub(crate) fn has_record(&self, launch: usize) -> bool {
        let [.., own_flag, _] = self.reports[launch];
        own_flag != 0
    }

    /// Whether a launch sets or tests the flag that many share, so that those must run in order.
    pub(crate) fn shares_flag(&self, launch: usize) -> bool {
        let [.., own_flag, inherited] = self.reports[launch];
        (own_flag | inherited) & LAST_FLAG != 0
    }

    /// The size of a replay's own fault record, or zero if it cannot fault.
    pub(crate) fn record_words(&self) -> usize {
        let [.., stride] = self.words;
        if stride == 0 { 0 } else { 1 + stride as usize }
    }
}
