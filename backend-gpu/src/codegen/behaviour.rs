//! The effects of statements, which decide where a team needs barriers.

use einkorn_ir::{self as ir, Kind, Program, Query, Statement};

/// What some statements may do, themselves or in the functions that they call.
#[derive(Clone, Copy, Default)]
pub struct Behaviour {
    /// They check an index, or raise a fault.
    pub faults: bool,
    /// They print, or touch memory that the launch writes. Scratch counts even if the kernel only reads it, since the
    /// team clears it.
    pub touches_written: bool,
    /// They have a loop whose length is not a constant.
    pub loops: bool,
    /// They use scratch or the league rank.
    pub needs_team: bool,
}

impl Behaviour {
    /// Whether it could show that a team ran them after a fault in one of its threads: they may never end, or they may print.
    pub fn must_not_follow_fault(self, program: &Program) -> bool {
        self.loops || (self.touches_written && !program.messages.is_empty())
    }

    /// That of each function of a program.
    pub fn of_functions(program: &Program) -> Vec<Self> {
        let mut functions = Vec::new();
        program.functions.iter().for_each(|function| functions.push(Self::of(program, &functions, &function.body)));
        functions
    }

    /// That of some statements, given that of each function.
    pub fn of(program: &Program, functions: &[Self], statements: &[Statement]) -> Self {
        let mut all = Self { loops: ir::has_variable_loop(statements), ..Self::default() };
        ir::walk(statements, &mut |statement| {
            let own = Self::of_one(program, functions, statement);
            all.faults |= own.faults;
            all.touches_written |= own.touches_written;
            all.loops |= own.loops;
            all.needs_team |= own.needs_team;
            for expr in statement.exprs() {
                expr.walk(&mut |node| all.needs_team |= matches!(*node.kind, Kind::Query(Query::LeagueRank)));
            }
        });
        all
    }

    /// Leaves out the expressions and the blocks inside `statement`.
    pub fn of_one(program: &Program, functions: &[Self], statement: &Statement) -> Self {
        let nothing = Self::default();
        match statement {
            Statement::Call { function, .. } => functions[function.0],
            Statement::Fault { .. } => Self { faults: true, ..nothing },
            Statement::Locate(locate) => {
                Self { faults: true, needs_team: program.views[locate.view].scratch, ..nothing }
            }
            Statement::Load { location, .. } => {
                let view = &program.views[location.view];
                Self { touches_written: view.written || view.scratch, ..nothing }
            }
            Statement::Store { .. } | Statement::Atomic { .. } | Statement::Print { .. } => {
                Self { touches_written: true, ..nothing }
            }
            _ => nothing,
        }
    }
}
