//! Where a program's tables go.
//!
//! One that is read only at the counters of short loops goes in the text, so that the compiler knows each entry once it has
//! unrolled them. The others go in a buffer, since constant memory is small, and slow where neighbours read different words.

use std::collections::HashSet;

use einkorn_gpu::tuning::COMPILED_TABLE_WORDS;
use einkorn_ir::{Expr, Kind, Program, Statement, Var};

pub(super) struct Tables {
    /// The definition of each table's name.
    pub(super) text: String,
    pub(super) buffer: Vec<u64>,
}

impl Tables {
    pub(super) fn of(program: &Program) -> Self {
        let (looked_up, mut compiled, mut buffer, mut text) =
            (looked_up(program), Vec::new(), Vec::new(), String::new());
        for (number, table) in program.tables.iter().enumerate() {
            let is_compiled = !looked_up.contains(&number) && compiled.len() + table.len() <= COMPILED_TABLE_WORDS;
            let (name, words) =
                if is_compiled { ("compiled_tables", &mut compiled) } else { ("p->tables", &mut buffer) };
            text += &format!("#define table{number} ({name} + {})\n", words.len());
            words.extend(table);
        }
        // A device may allow only eight constant variables.
        let words: String = compiled.iter().map(|word| format!("{word:#x}ul, ")).collect();
        text.extend((!program.tables.is_empty()).then(|| format!("constant u64 compiled_tables[] = {{{words}0}};\n")));
        Self { text, buffer }
    }
}

/// A guess at the tables that are read at positions which only the launch knows.
fn looked_up(program: &Program) -> HashSet<usize> {
    let (mut known, mut tables) = (HashSet::new(), HashSet::new());
    program.walk(&mut |statement| {
        for expr in statement.exprs() {
            expr.walk(&mut |node| match &*node.kind {
                Kind::Table { table, index } if !is_known(index, &known) => _ = tables.insert(*table),
                _ => {}
            });
        }
        if let Statement::Assign { var, .. } | Statement::For { index: var, .. } = statement {
            match statement.exprs().into_iter().all(|expr| is_known(expr, &known)) {
                true => known.insert(*var),
                false => known.remove(var),
            };
        }
    });
    tables
}

fn is_known(expr: &Expr, known: &HashSet<Var>) -> bool {
    let is_own_known = match &*expr.kind {
        Kind::Variable(var) | Kind::Element { array: var, .. } => known.contains(var),
        Kind::Argument(_) | Kind::Extent { .. } | Kind::Query(_) => false,
        _ => true,
    };
    is_own_known && expr.kind.operands().into_iter().all(|operand| is_known(operand, known))
}
