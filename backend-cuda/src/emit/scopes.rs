//! Where each variable is declared: in the innermost list of statements that holds all its uses,
//! before the first statement that has one.

use std::collections::HashMap;
use std::ptr;

use einkorn_core::backend::ir::{Program, Statement, Var};

/// A list of statements, and one statement in it. Only their addresses matter.
type Step = (*const Statement, *const Statement);

struct Survey {
    path: Vec<Step>,
    homes: Vec<Option<Vec<Step>>>,
}

/// The variables to declare before each statement.
pub(super) fn declarations(program: &Program) -> HashMap<*const Statement, Vec<Var>> {
    let mut survey: Survey = Survey { path: Vec::new(), homes: vec![None; program.variables.len()] };
    survey.list(&program.prologue);
    // All the rest is inside one more statement at the prologue's end.
    survey.path.push((program.prologue.as_ptr(), ptr::null()));
    program.outer.fold.iter().flat_map(|fold| &fold.identity).for_each(|&var| survey.mention(var));
    program.outer.parts().into_iter().chain([&program.epilogue[..]]).for_each(|part| survey.list(part));

    let mut declarations: HashMap<*const Statement, Vec<Var>> = HashMap::new();
    for (number, home) in survey.homes.iter().enumerate() {
        if let Some(&(_, statement)) = home.as_ref().and_then(|home| home.last()) {
            declarations.entry(statement).or_default().push(Var(number));
        }
    }
    declarations
}

impl Survey {
    fn list(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.path.push((statements.as_ptr(), statement));
            statement.each_read(&mut |var| self.mention(var));
            statement.targets().iter().for_each(|&var| self.mention(var));
            statement.children().into_iter().for_each(|inner| self.list(inner));
            self.path.pop();
        }
    }

    fn mention(&mut self, var: Var) {
        let home: &mut Vec<Step> = self.homes[var.0].get_or_insert_with(|| self.path.clone());
        let same: usize = home.iter().zip(&self.path).take_while(|(ours, theirs)| ours == theirs).count();
        let same_list: bool = home.get(same).zip(self.path.get(same)).is_some_and(|(ours, theirs)| ours.0 == theirs.0);
        home.truncate(same + usize::from(same_list));
    }
}
