//! Code that several threads run in step: a team's program, or a thread's item that its lanes share.
//!
//! The leader does each side effect. A barrier goes only where the leader's accesses and a nested
//! loop's, or those of two nested loops, could otherwise overtake each other.

use einkorn_gpu::codegen::Behaviour;
use einkorn_ir::c::Emit;
use einkorn_ir::{self as ir, Block, Statement};

use super::Emitter;

#[derive(Clone, Copy, Default)]
pub(super) struct Lockstep {
    /// The name of the group, or `None` for a thread on its own.
    pub(super) group: Option<&'static str>,
    /// Whether the leader, and whether any thread, may have touched memory that the launch writes since the last
    /// barrier.
    by_leader: bool,
    pub(super) by_all: bool,
}

impl Lockstep {
    pub(super) fn of(group: &'static str) -> Self {
        Self { group: Some(group), ..Self::default() }
    }
}

impl Emitter<'_> {
    pub(super) fn barrier(&mut self) {
        if let Some(group) = self.lockstep.group {
            self.writer.line(&format!("{group}.sync();"));
            self.lockstep = Lockstep::of(group);
        }
    }

    /// Makes the whole group notice a fault at each iteration of a loop. Only a fault may end the loop, or a loop inside it,
    /// and one in a nested loop stops only its own thread.
    pub(super) fn notice_faults(&mut self, owner: &Statement, body: &[Statement]) {
        let mut has_nested = false;
        ir::walk(body, &mut |statement| has_nested |= matches!(statement, Statement::Nested { .. }));
        match (owner, self.lockstep.group.filter(|_| has_nested)) {
            (Statement::Loop(_), Some(group)) => self.writer.line(&format!("if (FAULTS) {group}.sync();")),
            (Statement::For { .. }, Some(_)) => self.follows_nested_check |= self.behaviour(body).faults,
            _ => {}
        }
    }

    /// Makes the whole group notice a fault before a loop, which may end only because a nested loop has checked something.
    pub(super) fn notice_faults_before(&mut self, statement: &Statement) {
        let may_loop = matches!(
            statement,
            Statement::Loop(_) | Statement::For { .. } | Statement::Nested { .. } | Statement::Call { .. }
        );
        if let Some(group) = self.lockstep.group.filter(|_| self.follows_nested_check && may_loop)
            && self.behaviour(std::slice::from_ref(statement)).must_not_follow_fault(self.program)
        {
            self.writer.line(&format!("if (FAULTS) {group}.sync();"));
        }
    }

    /// Writes a side effect, which must happen once.
    pub(super) fn by_leader(&mut self, statement: &str) {
        let Some(group) = self.lockstep.group else { return self.writer.line(statement) };
        if self.lockstep.by_all {
            self.barrier();
        }
        self.writer.line(&format!("if ({group}.leads()) {statement}"));
        self.lockstep.by_leader = true;
    }

    /// An access whose result all threads must agree on, whatever other teams are writing.
    pub(super) fn agreed(&mut self, access: &str) -> String {
        let Some(group) = self.lockstep.group else { return access.to_owned() };
        (self.lockstep.by_leader, self.lockstep.by_all) = (true, false);
        format!("{group}.once([&] {{ return {access}; }})")
    }

    pub(super) fn before_nested(&mut self, parts: &[&Block]) {
        if parts.iter().any(|part| self.behaviour(part).touches_written) {
            if self.lockstep.by_leader || self.lockstep.by_all {
                self.barrier();
            }
            self.lockstep.by_all = true;
        }
    }

    /// Writes statements that may be skipped, or left part way. The caller notes their accesses afterwards.
    pub(super) fn alternative(&mut self, statements: &Block) {
        let before = self.lockstep;
        self.statements(statements.with_ids());
        self.lockstep = before;
    }

    /// Assumes that any of the accesses in `statements` may have been the latest.
    pub(super) fn note_accesses(&mut self, statements: &[Statement]) {
        if self.lockstep.group.is_none() {
            return;
        }
        for statement in statements {
            match statement {
                Statement::Nested { .. } => {
                    self.lockstep.by_all |= self.behaviour(std::slice::from_ref(statement)).touches_written
                }
                _ => {
                    self.lockstep.by_leader |=
                        Behaviour::of_one(self.program, &self.functions, statement).touches_written;
                    statement.children().into_iter().for_each(|inner| self.note_accesses(inner));
                }
            }
        }
    }
}
