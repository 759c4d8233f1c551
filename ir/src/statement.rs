//! Statements, and the blocks and parallel loops that hold them.

use std::ops::{Deref, Range};

use crate::expr::Expr;
use crate::id::{FunctionId, Label, StatementId, Var};
use crate::op::AtomicOp;
use crate::scalar::Scalar;

/// Statements that run in order, each with its id. It dereferences to a slice of them.
#[derive(Clone, Debug, Default)]
pub struct Block {
    ids: Vec<StatementId>,
    statements: Vec<Statement>,
}

impl Block {
    /// Adds a statement at the end.
    pub fn push(&mut self, id: StatementId, statement: Statement) {
        self.ids.push(id);
        self.statements.push(statement);
    }

    /// The statements, with their ids.
    pub fn with_ids(&self) -> impl Iterator<Item = (StatementId, &Statement)> {
        self.ids.iter().copied().zip(&self.statements)
    }

    pub(crate) fn with_ids_mut(&mut self) -> impl Iterator<Item = (&mut StatementId, &mut Statement)> {
        self.ids.iter_mut().zip(&mut self.statements)
    }
}

impl Deref for Block {
    type Target = [Statement];

    fn deref(&self) -> &[Statement] {
        &self.statements
    }
}

impl IntoIterator for Block {
    type Item = (StatementId, Statement);
    type IntoIter = std::iter::Zip<std::vec::IntoIter<StatementId>, std::vec::IntoIter<Statement>>;

    fn into_iter(self) -> Self::IntoIter {
        self.ids.into_iter().zip(self.statements)
    }
}

impl Extend<(StatementId, Statement)> for Block {
    fn extend<I: IntoIterator<Item = (StatementId, Statement)>>(&mut self, statements: I) {
        statements.into_iter().for_each(|(id, statement)| self.push(id, statement));
    }
}

/// One step of a program.
#[derive(Clone, Debug)]
pub enum Statement {
    /// Sets a variable, or one element of an array.
    Assign {
        /// The variable.
        var: Var,
        /// The position, if the variable is an array. Earlier statements have shown it to be in bounds.
        index: Option<Expr>,
        /// The new value, of the variable's type.
        value: Expr,
    },
    /// Finds an element of a view, and faults if an index is out of bounds.
    Locate(Locate),
    /// Reads one scalar of a view.
    Load {
        /// Gets the scalar, and gives its type.
        var: Var,
        /// Where the scalar is.
        location: Location,
    },
    /// Writes one scalar of a view.
    Store {
        /// Where the scalar is.
        location: Location,
        /// The new value.
        value: Expr,
    },
    /// Reads and updates one scalar of a view, indivisibly.
    Atomic {
        /// Gets the value from before the update, if that is wanted.
        old: Option<Var>,
        /// The type of the scalar and of the operands.
        ty: Scalar,
        /// Where the scalar is.
        location: Location,
        /// The update.
        op: AtomicOp,
        /// As many as `op` takes.
        operands: Vec<Expr>,
    },
    /// Runs one of two blocks.
    If {
        /// A `bool`.
        condition: Expr,
        /// Runs if the condition holds.
        then: Block,
        /// Runs if it does not.
        otherwise: Block,
    },
    /// Runs a block that a `Break` can leave early.
    Block {
        /// What such a `Break` names.
        label: Label,
        /// The block.
        body: Block,
    },
    /// Leaves the enclosing `Block` with this label. It cannot leave a parallel loop or a function.
    Break(Label),
    /// Repeats a block until a `Break` or a fault leaves it.
    Loop(Block),
    /// Runs a block for each integer of a range, in rising order.
    For {
        /// Holds the current integer.
        index: Var,
        /// The first integer.
        start: Expr,
        /// The integer after the last. The body does not change its value.
        end: Expr,
        /// The block.
        body: Block,
    },
    /// A parallel loop inside a team.
    Nested {
        /// Who shares out its items.
        level: Level,
        /// The range of each index. Earlier statements have shown that there are fewer than 2^64 items.
        bounds: Vec<Range<Expr>>,
        /// The indices and the code.
        parallel: Box<Loop>,
    },
    /// Runs a function.
    Call {
        /// The function.
        function: FunctionId,
        /// A value for each of its parameters.
        arguments: Vec<Expr>,
        /// A variable for each of its results, which is set when it returns.
        results: Vec<Var>,
    },
    /// Ends the launch with an error.
    Fault {
        /// A position in [`Program::reports`](crate::Program::reports).
        report: usize,
        /// The words that the error's text is made from.
        operands: Operands,
    },
    /// Prints a text on the host.
    Print {
        /// A position in [`Program::messages`](crate::Program::messages).
        message: usize,
        /// The words that the text is made from: an array, or an empty list.
        operands: Operands,
    },
}

/// The words that a text is made from.
#[derive(Clone, Debug)]
pub enum Operands {
    /// Each word is an expression of type `u64`.
    Listed(Vec<Expr>),
    /// The words are in an array of `u64`.
    Array(Var),
}

/// The fields of a [`Statement::Locate`].
#[derive(Clone, Debug)]
pub struct Locate {
    /// A `u64` that gets the element's place, in a form that only a [`Location`] may use.
    pub offset: Var,
    /// A position in [`Program::views`](crate::Program::views).
    pub view: usize,
    /// A `u64` for each axis of the view.
    pub indices: Vec<Expr>,
    /// The report of an index that is out of bounds.
    pub report: usize,
    /// The report's operands after the indices and the extents. Only a fault evaluates them.
    pub notes: Vec<Expr>,
}

/// One scalar in a view.
#[derive(Clone, Debug)]
pub struct Location {
    /// A position in [`Program::views`](crate::Program::views).
    pub view: usize,
    /// The variable that a [`Locate`] in this view has set.
    pub element: Var,
    /// The scalar's offset in the element, as a `u64`. The whole scalar is inside the element, unless the view
    /// [is split](crate::ViewParameter::is_split).
    pub byte: Expr,
}

/// A parallel loop. Its *items* are the points of a box of indices, and may run in any order or at once.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// The variables that hold an item's indices, all of one integer type.
    pub indices: Vec<Var>,
    /// Runs for each item. It sets no variable from outside the loop.
    pub body: Block,
    /// How the items' results are combined, if they are.
    pub fold: Option<Fold>,
}

/// A reduction. Each list of variables holds one *state* of the reducer, so all have the same types.
#[derive(Clone, Debug)]
pub struct Fold {
    /// The state of no items, which is set before the loop.
    pub identity: Vec<Var>,
    /// The state of one item, which the loop's body sets.
    pub item: Vec<Var>,
    /// The first operand of `join`, and its result.
    pub left: Vec<Var>,
    /// The second operand of `join`.
    pub right: Vec<Var>,
    /// Replaces `left` by `left` joined with `right`. It may run any number of times, so it writes and prints nothing.
    pub join: Block,
    /// The state of all the items, which the loop sets.
    pub total: Vec<Var>,
    /// What makes the reduction a scan.
    pub scan: Option<Scan>,
}

/// The second pass of a scan. It runs for each item, with the loop's indices. The loop sets both states.
#[derive(Clone, Debug)]
pub struct Scan {
    /// The state of all earlier items.
    pub exclusive: Vec<Var>,
    /// The state of all earlier items and this one. It need not have the bits of `exclusive` joined with the item.
    pub inclusive: Vec<Var>,
    /// Whether the join is quick, and gives the same bits however the items are grouped. If so, a backend may group
    /// them as it likes.
    pub is_exact: bool,
    /// The code. The loop's own body may run more than once, so a scan writes to views only here.
    pub body: Block,
}

/// Who shares out the items of a nested loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The threads of the team.
    Thread,
    /// The lanes of one thread.
    Vector,
    /// All lanes of all threads.
    TeamVector,
}

impl Statement {
    /// The blocks directly inside this statement.
    pub fn children(&self) -> Vec<&Block> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Block { body, .. } | Self::Loop(body) | Self::For { body, .. } => vec![body],
            Self::Nested { parallel, .. } => parallel.parts(),
            _ => Vec::new(),
        }
    }

    /// The variables that this statement itself sets.
    pub fn targets(&self) -> &[Var] {
        match self {
            Self::Assign { var, .. } | Self::Load { var, .. } | Self::For { index: var, .. } => {
                std::slice::from_ref(var)
            }
            Self::Locate(locate) => std::slice::from_ref(&locate.offset),
            Self::Atomic { old, .. } => old.as_slice(),
            Self::Nested { .. } => self.fold().map_or(&[], |fold| &fold.total),
            Self::Call { results, .. } => results,
            _ => &[],
        }
    }

    /// The scalar that a load, a store or an atomic accesses.
    pub fn location(&self) -> Option<&Location> {
        match self {
            Self::Load { location, .. } | Self::Store { location, .. } | Self::Atomic { location, .. } => {
                Some(location)
            }
            _ => None,
        }
    }

    /// The reduction of a nested loop.
    pub fn fold(&self) -> Option<&Fold> {
        if let Self::Nested { parallel, .. } = self { parallel.fold.as_ref() } else { None }
    }

    /// Visits the variables that this statement itself reads.
    pub fn each_read(&self, visit: &mut impl FnMut(Var)) {
        self.exprs().into_iter().for_each(|expr| expr.each_variable(visit));
        self.location().into_iter().for_each(|location| visit(location.element));
        self.fold().into_iter().flat_map(|fold| &fold.identity).for_each(|&var| visit(var));
        if let Self::Fault { operands: Operands::Array(var), .. } | Self::Print { operands: Operands::Array(var), .. } =
            self
        {
            visit(*var);
        }
    }

    /// The expressions that this statement itself evaluates.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Assign { index, value, .. } => index.iter().chain([value]).collect(),
            Self::Locate(locate) => locate.indices.iter().chain(&locate.notes).collect(),
            Self::Load { location, .. } => vec![&location.byte],
            Self::Store { location, value } => vec![&location.byte, value],
            Self::Atomic { location, operands, .. } => operands.iter().chain([&location.byte]).collect(),
            Self::If { condition, .. } => vec![condition],
            Self::For { start, end, .. } => vec![start, end],
            Self::Nested { bounds, .. } => bounds.iter().flat_map(|range| [&range.start, &range.end]).collect(),
            Self::Call { arguments, .. } => arguments.iter().collect(),
            Self::Fault { operands, .. } | Self::Print { operands, .. } => match operands {
                Operands::Listed(words) => words.iter().collect(),
                Operands::Array(_) => Vec::new(),
            },
            Self::Block { .. } | Self::Break(_) | Self::Loop(_) => Vec::new(),
        }
    }
}

/// Visits every statement in `statements`, outer ones first. It does not follow calls.
pub fn walk<'a>(statements: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        statement.children().into_iter().for_each(|inner| walk(inner, visit));
    }
}

/// Whether `statements` hold a loop whose length is not a constant. It does not follow calls.
pub fn has_variable_loop(statements: &[Statement]) -> bool {
    let mut is_found = false;
    walk(statements, &mut |statement| {
        is_found |= match statement {
            Statement::For { .. } | Statement::Nested { .. } => {
                statement.exprs().iter().any(|bound| bound.integer().is_none())
            }
            other => matches!(other, Statement::Loop(_)),
        };
    });
    is_found
}

impl Loop {
    /// Its body, and its join and the second pass of its scan if it has them.
    pub fn parts(&self) -> Vec<&Block> {
        let (join, scan) = (self.fold.as_ref().map(|fold| &fold.join), self.scan().map(|scan| &scan.body));
        std::iter::once(&self.body).chain(join).chain(scan).collect()
    }

    /// Its second pass, if it is a scan.
    pub fn scan(&self) -> Option<&Scan> {
        self.fold.as_ref()?.scan.as_ref()
    }
}

impl Fold {
    /// The states that the loop sets for its join and its scan, or as its result.
    pub(crate) fn combined_states(&self) -> impl Iterator<Item = &Vec<Var>> {
        let scanned = self.scan.iter().flat_map(|scan| [&scan.exclusive, &scan.inclusive]);
        [&self.left, &self.right, &self.total].into_iter().chain(scanned)
    }
}
