//! Large helpers, which become functions of the IR.
//!
//! Inlined code is faster: its indices can be proved, and the CPU vectorises it. So a helper stays a call only if it is
//! called again when its copies have cost [`MOST_COPIED`] statements, as [`cost`] counts them. Calls count together, and
//! share a function, if they have the same [`Key`]: the same instantiation, views and closures.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use einkorn_ir::{self as ir, Block, FunctionId, Program, Statement, Var};

use super::boundary::{Crossing, Key, Leaf, count, scalars};
use super::trace::Ways;
use super::value::Val;
use super::{Flow, Frame, Lowering, Stop, refuse};
use crate::syntax::Function;

const MOST_COPIED: usize = 4_000;
/// A kernel of this many statements would take minutes to compile.
const MOST_STATEMENTS: usize = 200_000;
/// A call takes time to lower even if it leaves no statement.
const CALLS_IN_A_STATEMENT: usize = 8;
/// The most numbers that a function takes, and the most that it returns.
const MOST_SCALARS: usize = 256;

/// What a copy of a helper counts for, from its statements and those of all that it calls. The largest math function
/// has about 240.
fn cost(statements: usize) -> usize {
    match statements {
        ..300 => 0,
        300..1_000 => statements / 8,
        _ => statements,
    }
}

/// What is known of a kernel's helpers.
#[derive(Default)]
pub(super) struct Helpers {
    /// Those of which some copy had a cost.
    large: HashSet<*const Function>,
    /// Those that have become a function for some key.
    called: HashSet<*const Function>,
    /// Those that were refused as functions of any arguments.
    needs_constants: HashSet<*const Function>,
    states: HashMap<Key, State>,
    inlined_calls: usize,
    kept_calls: usize,
    pub(super) in_function: bool,
    /// Why the last helper that could not stay a call could not.
    obstacle: Option<String>,
}

enum State {
    /// The cost of its copies so far.
    Copied(usize),
    Called(Rc<Outlined>),
    /// It cannot be a function, or is being made one.
    Inlined,
}

/// A function, and how to call it.
struct Outlined {
    function: FunctionId,
    /// The positions of the arguments' leaves that it takes.
    taken: Vec<usize>,
    /// The positions of those that it may change. Their new values are its first results.
    changed: Vec<usize>,
    /// The value that its other results make up, unless it never returns.
    result: Option<Val>,
    /// The positions of the words of a trace that it takes, after its other arguments.
    traced: Vec<usize>,
    ways: Arc<Ways>,
}

impl Helpers {
    /// Whether a call should stay one. Inside a function little is left to gain from inlining, and NVRTC's time grows
    /// faster than a function's size. So there one earlier copy is enough.
    fn is_due(&self, key: &Key) -> bool {
        match self.states.get(key) {
            Some(State::Copied(cost)) => *cost >= MOST_COPIED || self.in_function,
            Some(State::Called(_)) => true,
            Some(State::Inlined) | None => false,
        }
    }

    /// If any helper became a function, what a second lowering needs to call it from the first.
    pub(super) fn hindsight(self) -> Option<Self> {
        let states = self.states.into_iter().filter_map(|(key, state)| match state {
            State::Copied(_) => None,
            State::Called(_) => Some((key, State::Copied(MOST_COPIED))),
            State::Inlined => Some((key, state)),
        });
        (self.kept_calls > 0).then(|| Self {
            large: self.large,
            called: self.called,
            needs_constants: self.needs_constants,
            states: states.collect(),
            ..Self::default()
        })
    }
}

impl Lowering {
    /// Lowers a call of a function or a method, which `frame` is for.
    pub(super) fn inline_or_call(&mut self, frame: &mut Frame, arguments: &[Val]) -> Flow<Val> {
        let function = std::ptr::from_ref(frame.function);
        if self.helpers.large.contains(&function)
            && let Some((key, leaves)) = self.signature(frame, arguments)
        {
            let is_due = self.helpers.is_due(&key);
            let is_choice =
                |argument: &Val| argument.is_reference() && matches!(argument.innermost(), Ok(Val::Choice(..)));
            if (is_due || self.helpers.called.contains(&function))
                && leaves.iter().any(|leaf| leaf.is_conditional)
                && let Some(position) = arguments.iter().position(is_choice)
            {
                return self.call_for_each_option(frame, arguments, position);
            }
            if is_due && let Some(outlined) = self.function_for(key, frame, arguments) {
                return self.emit_call(&outlined, &leaves);
            }
        }
        let before = self.expanded_size();
        self.helpers.inlined_calls += 1;
        let result = self.inline(frame, arguments);
        let cost = cost(self.expanded_size() - before);
        if cost > 0 {
            self.helpers.large.insert(function);
            self.count_copies(frame, arguments, cost);
        }
        result
    }

    fn count_copies(&mut self, frame: &Frame, arguments: &[Val], cost: usize) {
        if let Some((key, _)) = self.signature(frame, arguments)
            && let State::Copied(total) = self.helpers.states.entry(key).or_insert(State::Copied(0))
        {
            *total += cost;
        }
    }

    /// The argument at `position` refers to one of several places, of which only the chosen one may be read.
    fn call_for_each_option(&mut self, frame: &Frame, arguments: &[Val], position: usize) -> Flow<Val> {
        self.resolve(&arguments[position].innermost()?, &mut |this, option| {
            let mut arguments = arguments.to_vec();
            arguments[position] = option.clone().reference();
            this.count_copies(frame, &arguments, MOST_COPIED);
            this.inline_or_call(&mut frame.clone(), &arguments)
        })
    }

    fn size(&self) -> usize {
        self.builder.statement_count() + self.helpers.inlined_calls / CALLS_IN_A_STATEMENT
    }

    /// A call that stays counts for so much that its caller is not copied again.
    fn expanded_size(&self) -> usize {
        self.size() + self.helpers.kept_calls * MOST_COPIED
    }

    pub(super) fn check_size(&self) -> Flow<()> {
        if self.size() <= MOST_STATEMENTS {
            return Ok(());
        }
        let obstacle = self.helpers.obstacle.as_ref().map(|obstacle| format!(", and {obstacle}")).unwrap_or_default();
        refuse(format!(
            "it has more than {MOST_STATEMENTS} statements once its functions are inlined{obstacle}; \
             make the repeated calls in a loop"
        ))
    }

    /// Only constants can end a recursion, so a helper that leads to one has a function for each set of them.
    fn keeps_constants(&self, frame: &Frame) -> bool {
        self.helpers.needs_constants.contains(&std::ptr::from_ref(frame.function))
            || self.calls.iter().any(|&caller| std::ptr::eq(caller, frame.function))
    }

    fn signature(&mut self, frame: &Frame, arguments: &[Val]) -> Option<(Key, Vec<Leaf>)> {
        let (nesting, non_finite, keeps_constants) = (self.nesting, self.non_finite, self.keeps_constants(frame));
        let is_in_iteration = self.tracing.position.is_in_iteration();
        let mut crossing = Crossing::reading(self);
        crossing.keeps_constants = keeps_constants;
        (nesting.is_team, nesting.in_thread_item, nesting.in_reducer, non_finite, is_in_iteration)
            .hash(&mut crossing.key);
        crossing.instantiation(frame);
        crossing.values(arguments).ok()?;
        Some((crossing.key, crossing.leaves))
    }

    /// The function to call, which is made now if there is none. A helper that is refused as a function is inlined, where
    /// the constants among its arguments may lead around the refusal.
    fn function_for(&mut self, key: Key, frame: &Frame, arguments: &[Val]) -> Option<Rc<Outlined>> {
        if let Some(State::Called(outlined)) = self.helpers.states.get(&key) {
            return Some(outlined.clone());
        }
        self.helpers.states.insert(key.clone(), State::Inlined);
        let (targets, nesting, location) = (std::mem::take(&mut self.targets), self.nesting, self.builder.location);
        let in_function = std::mem::replace(&mut self.helpers.in_function, true);
        let (outlined, ways) = self.in_helper(|this, trace| this.outline(&mut frame.clone(), arguments, trace));
        (self.targets, self.nesting, self.builder.location) = (targets, nesting, location);
        self.helpers.in_function = in_function;
        match outlined.map(|outlined| Rc::new(Outlined { ways, ..outlined })) {
            Ok(outlined) => {
                self.helpers.called.insert(frame.function);
                self.helpers.states.insert(key, State::Called(outlined.clone()));
                Some(outlined)
            }
            Err(Stop::Refused(reason)) if self.check_size().is_ok() => {
                self.helpers.needs_constants.insert(frame.function);
                self.helpers.obstacle = Some(format!("`{}` must be inlined because {reason}", frame.function.name));
                None
            }
            Err(_) => None,
        }
    }

    fn outline(&mut self, frame: &mut Frame, arguments: &[Val], trace: &[Var]) -> Flow<Outlined> {
        let keeps_constants = self.keeps_constants(frame);
        let mut crossing = Crossing::copying(self);
        crossing.keeps_constants = keeps_constants;
        let arguments = crossing.values(arguments)?;
        let Crossing { leaves, copies, elements, .. } = crossing;

        let mut returned = Vec::new();
        let (body, result) = self.apart(|this| {
            let result = this.inline(frame, &arguments)?;
            if !result.is_data() {
                return refuse("it returns a reference, a closure or an iterator");
            }
            let mut crossing = Crossing::reading(this);
            crossing.values(std::slice::from_ref(&result))?;
            let leaves = crossing.leaves;
            returned = this.result_variables(leaves.iter().map(|leaf| &leaf.original))?;
            Ok(result)
        })?;

        let mut usage = Usage::default();
        usage.note(&body);
        let mut findings = Block::default();
        findings
            .extend(elements.into_iter().filter(|(element, _)| usage.has(element)).flat_map(|(_, finding)| finding));
        usage.note(&findings);
        let (mut taken, mut changed) = (Vec::new(), Vec::new());
        for (position, copy) in copies.iter().enumerate() {
            let var = copy.variables()?[0];
            if !usage.has(&var) {
                // An array that nothing uses must not count as local memory.
                self.builder.variables[var.0].len = None;
            } else if leaves[position].is_conditional {
                return refuse("an argument holds a reference that is chosen at run time");
            } else {
                taken.push(position);
                changed.extend((result.is_some() && usage.set.contains(&var)).then_some(position));
            }
        }

        let mut parameters = Vec::new();
        let (mut statements, _) = self.apart(|this| {
            for place in places(taken.iter().map(|&position| &copies[position]))? {
                let Val::Cell(cell) = &place else { return super::unexpected("a copy is not in a variable") };
                let parameter = this.builder.scalar("", cell.ty);
                parameters.push(parameter);
                this.write(&place, &Val::Scalar(this.value_of(parameter)))?;
            }
            Ok(())
        })?;
        let (exit, results) =
            self.apart(|this| this.result_variables(changed.iter().map(|&position| &copies[position])))?;
        statements.extend([findings, body, exit].into_iter().flatten());
        let results = [results.unwrap_or_default(), returned].concat();
        let traced: Vec<usize> = (0..trace.len()).filter(|&position| usage.has(&trace[position])).collect();
        parameters.extend(traced.iter().map(|&position| trace[position]));
        let function = ir::Function { name: frame.function.name, parameters, results, body: statements };
        Ok(Outlined { function: self.builder.function(function), taken, changed, result, traced, ways: Arc::default() })
    }

    /// Copies each scalar of `leaves` to a new variable.
    fn result_variables<'a>(&mut self, leaves: impl Iterator<Item = &'a Val> + Clone) -> Flow<Vec<Var>> {
        let mut variables = Vec::new();
        for place in places(leaves)? {
            let value = self.number(&place)?;
            let var = self.builder.scalar("", value.ty);
            self.emit(Statement::Assign { var, index: None, value });
            variables.push(var);
        }
        Ok(variables)
    }

    /// What is behind a `&mut` is copied in and out. Rust lets nothing else see it in between.
    fn emit_call(&mut self, outlined: &Outlined, leaves: &[Leaf]) -> Flow<Val> {
        let places_at = |positions: &[usize]| places(positions.iter().map(|&position| &leaves[position].original));
        let mut arguments =
            places_at(&outlined.taken)?.iter().map(|place| self.number(place)).collect::<Flow<Vec<_>>>()?;
        let trace = self.tracing.position.call(&outlined.ways);
        arguments.extend(outlined.traced.iter().map(|&position| trace[position].clone()));
        let results = self.builder.call(outlined.function, arguments);
        self.helpers.kept_calls += 1;
        let mut crossing = Crossing::copying(self);
        let result = crossing.values(std::slice::from_ref(outlined.result.as_ref().ok_or(Stop::Diverged)?))?.remove(0);
        let targets = [places_at(&outlined.changed)?, places(crossing.copies.iter())?].concat();
        for (place, value) in targets.iter().zip(results) {
            self.write(place, &Val::Scalar(value))?;
        }
        Ok(result)
    }
}

/// The places of all the scalars of `leaves`.
fn places<'a>(leaves: impl Iterator<Item = &'a Val> + Clone) -> Flow<Vec<Val>> {
    if leaves.clone().map(count).fold(0, usize::saturating_add) > MOST_SCALARS {
        return refuse(format!("it takes or returns more than {MOST_SCALARS} numbers"));
    }
    Ok(leaves.map(scalars).collect::<Flow<Vec<_>>>()?.concat())
}

/// The variables that some statements read and set.
#[derive(Default)]
struct Usage {
    read: HashSet<Var>,
    set: HashSet<Var>,
}

impl Usage {
    fn note(&mut self, statements: &[Statement]) {
        ir::walk(statements, &mut |statement| {
            statement.each_read(&mut |var| _ = self.read.insert(var));
            self.set.extend(statement.targets());
        });
    }

    fn has(&self, var: &Var) -> bool {
        self.read.contains(var) || self.set.contains(var)
    }
}

/// Whether the first kernel of a scan calls a function that writes to a view.
pub(super) fn scan_writes_in_a_call(program: &Program) -> bool {
    let writes = |statements: &[Statement], functions: &[bool]| {
        let mut writes = false;
        ir::walk(statements, &mut |statement| match statement {
            Statement::Store { .. } | Statement::Atomic { .. } => writes = true,
            Statement::Call { function, .. } => writes |= functions[function.0],
            _ => {}
        });
        writes
    };
    let mut functions = Vec::new();
    program.functions.iter().for_each(|function| functions.push(writes(&function.body, &functions)));
    let mut loops = vec![&program.outer];
    program.walk(&mut |statement| {
        if let Statement::Nested { parallel, .. } = statement {
            loops.push(parallel);
        }
    });
    loops.iter().any(|parallel| parallel.scan().is_some() && writes(&parallel.body, &functions))
}
