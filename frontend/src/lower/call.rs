//! Calls of functions, methods, kernels and closures.

use super::value::{Cell, Home, Val};
use super::{Flow, Frame, Lowering, refuse, unexpected};
use crate::syntax::Mutability::{self, Immutable};
use crate::syntax::{Expr as Tree, Function, Location, Pattern};
use crate::{Description, Fact, Intrinsic, Site};

/// A generic function may be inside itself at other types, but not this often.
const DEEPEST_SELF_CALL: usize = 16;

impl Lowering {
    pub(super) fn call(&mut self, callee: Description, arguments: Vec<Val>, site: Site) -> Flow<Val> {
        let Some(name) = self.checked_name(&callee, &arguments) else {
            return self.call_with_captures(callee, None, arguments, site);
        };
        let result = self.unchecked(|this| this.call_with_captures(callee, None, arguments.clone(), site))?;
        self.check_finite(name, &arguments, &result, site)?;
        Ok(result)
    }

    /// The receiver is borrowed or dereferenced to suit the method, as rustc did for the shim.
    pub(super) fn call_method(
        &mut self,
        frame: &mut Frame,
        callee: Description,
        receiver: &'static Tree,
        arguments: &'static [Tree],
        location: Location,
    ) -> Flow<Val> {
        let borrow = match &callee {
            Description::Tree(function, facts) => borrow_of_receiver(function, facts),
            Description::Intrinsic(intrinsic) => intrinsic.borrow_of_receiver(),
        };
        let place = self.place(frame, receiver, borrow.unwrap_or(Immutable))?.innermost()?;
        let receiver = if borrow.is_some() { place.reference() } else { self.read(&place)? };
        let arguments: Vec<Val> = std::iter::once(receiver).chain(self.values(frame, arguments)?).collect();
        self.call(callee, arguments, frame.site(location))
    }

    pub(super) fn call_kernel(&mut self, kernel: &Val, argument: &Val) -> Flow<Val> {
        self.resolve(&kernel.innermost()?, &mut |this, kernel| {
            let Val::Kernel(captures, body) = kernel else {
                return unexpected("a call of something that is not a kernel");
            };
            let body = body();
            let takes_one = matches!(body, Description::Tree(function, _) if function.parameters.len() == 1);
            let arguments = if takes_one { vec![argument.clone()] } else { argument.parts()? };
            this.call_with_captures(body, Some(captures), arguments, Site::NOWHERE)
        })
    }

    fn call_with_captures(
        &mut self,
        callee: Description,
        captures: Option<&Val>,
        arguments: Vec<Val>,
        site: Site,
    ) -> Flow<Val> {
        self.builder.location = site.location;
        let (function, facts) = match callee {
            Description::Tree(function, facts) => (function, facts),
            Description::Intrinsic(Intrinsic::NestedFor(_) | Intrinsic::NestedReduce(..))
                if self.helpers.in_function =>
            {
                return refuse("it has a nested parallel loop");
            }
            Description::Intrinsic(intrinsic) => return self.intrinsic(&intrinsic, &arguments, site),
        };
        self.check_recursion(function)?;
        self.check_size()?;
        for fact in &facts {
            if let Fact::Type { bytes, .. } | Fact::Callee { bytes, .. } = fact {
                self.stack.add(*bytes);
            }
        }
        self.stack.bytes().or_else(refuse)?;
        let mut frame = Frame {
            function,
            facts: facts.into(),
            variables: vec![None; function.variables.len()],
            caller: function.tracks_caller.then_some(site),
        };
        for (variable, capture) in
            captures.map_or(Ok(Vec::new()), |all| all.unnest(function.captures))?.into_iter().enumerate()
        {
            frame.variables[variable] = Some(self.named_capture(capture, function.variables[variable])?);
        }
        let depth = self.tracing.position.calls.len();
        self.tracing.position.calls.extend(function.is_traced.then_some((function.name, site.location)));
        let result = match captures {
            Some(_) => self.inline(&mut frame, &arguments),
            None => self.inline_or_call(&mut frame, &arguments),
        };
        self.tracing.position.calls.truncate(depth);
        self.builder.location = site.location;
        result
    }

    /// Lowers the body of the function that `frame` is for, in the current block.
    pub(super) fn inline(&mut self, frame: &mut Frame, arguments: &[Val]) -> Flow<Val> {
        let function = frame.function;
        self.calls.push(function);
        let result = self.run(frame, function.parameters, arguments, &function.body);
        self.calls.pop();
        result
    }

    fn check_recursion(&self, function: &'static Function) -> Flow<()> {
        if self.calls.iter().filter(|&&caller| std::ptr::eq(caller, function)).count() < DEEPEST_SELF_CALL {
            return Ok(());
        }
        refuse(format!("`{}` is recursive, and a GPU thread has no stack for recursion; write a loop", function.name))
    }

    /// Only for the reader of generated code.
    fn named_capture(&mut self, capture: Val, name: &'static str) -> Flow<Val> {
        if let Val::View(view) = capture.innermost()? {
            self.builder.views[view].name = name;
        }
        if let Val::Cell(Cell { home: Home::Arguments, .. }) = capture {
            let value = self.read(&capture)?;
            return self.named(&value, name);
        }
        Ok(capture)
    }

    pub(super) fn invoke(&mut self, closure: &Val, arguments: &[Val]) -> Flow<Val> {
        self.resolve(&closure.innermost()?, &mut |this, closure| {
            // A function that was passed by its name. The native code does not know where that is called.
            if let Val::Kernel(_, function) = closure {
                return this.call(function(), arguments.to_vec(), Site::NOWHERE);
            }
            let Val::Closure(closure) = closure else {
                return unexpected("a call of something that is not a closure");
            };
            this.run(&mut closure.frame.clone(), closure.parameters, arguments, closure.body)
        })
    }

    fn run(
        &mut self,
        frame: &mut Frame,
        parameters: &'static [Pattern],
        arguments: &[Val],
        body: &'static Tree,
    ) -> Flow<Val> {
        for (pattern, argument) in parameters.iter().zip(arguments) {
            self.bind_value(frame, pattern, argument)?;
        }
        self.value(frame, body)
    }
}

fn borrow_of_receiver(function: &Function, facts: &[Fact]) -> Option<Mutability> {
    if let Fact::Borrow(mutability) = facts[function.receiver? as usize] { mutability } else { None }
}
