//! Functions that stay calls.
//!
//! A function is written for a thread on its own, so it has no barrier. Where threads run in step, the leader makes any
//! call that has an effect or reads written memory, and shares its results.
//!
//! A faulting thread must not exit inside a call: `reports.cu` says why. So a function that can fault returns whether
//! it did, and only the launch's own code exits.

use einkorn_gpu::codegen::{Behaviour, Placement};
use einkorn_ir::c::{Emit, identifier};
use einkorn_ir::{Expr, Var};

use super::Emitter;

impl Emitter<'_> {
    /// No variable has this name, since a variable's ends with an underscore and a number.
    fn function_name(&self, number: usize) -> String {
        format!("{}_fn{number}", identifier(self.program.functions[number].name, "f"))
    }

    /// The type and the name of each thing that a function takes from its caller's surroundings.
    fn context(&self, number: usize) -> Vec<(&'static str, String)> {
        let mut context = vec![("const Parameters&", "p".to_owned())];
        if self.functions[number].needs_team {
            let views = self.specialization.views.iter().enumerate();
            let own = views.filter(|(_, view)| view.placement == Placement::Local);
            let own = own.map(|(view, _)| format!("{}_own", self.view_name(view)));
            context.push(("u64", "league_rank".to_owned()));
            context.extend(
                ["shared", "spill"].map(String::from).into_iter().chain(own).map(|name| ("unsigned char*", name)),
            );
        }
        context
    }

    /// Writes the program's functions, which return their results through pointers.
    pub(super) fn define_functions(&mut self) {
        self.in_function = true;
        for (number, function) in self.program.functions.iter().enumerate() {
            let Behaviour { faults, needs_team, .. } = self.functions[number];
            let mut parameters: Vec<_> = self.context(number).iter().map(|(ty, name)| format!("{ty} {name}")).collect();
            parameters.extend(function.parameters.iter().map(|&parameter| self.writer.declaration(parameter)));
            let results = || function.results.iter().copied().enumerate();
            parameters.extend(results().map(|(k, var)| format!("{}* out{k}", self.program.variables[var.0].ty)));
            let (returned, name) = (if faults { "bool" } else { "void" }, self.function_name(number));
            self.writer.open(&format!("__device__ __noinline__ {returned} {name}({}) {{", parameters.join(", ")));
            if needs_team {
                let size = self.specialization.running_team().threads();
                self.writer.line(&format!("[[maybe_unused]] const ek::Group<{size}, false> team = {{}};"));
            }
            for (_, var) in results().filter(|(k, var)| !function.results[..*k].contains(var)) {
                let declaration = self.writer.declaration(var);
                self.writer.line(&format!("{declaration};"));
            }
            self.statements(function.body.with_ids());
            results().for_each(|(k, var)| self.writer.line(&format!("*out{k} = {};", self.writer.name(var))));
            if faults {
                self.writer.line("return false;");
            }
            self.writer.close("}");
        }
        self.in_function = false;
    }

    pub(super) fn call(&mut self, number: usize, arguments: &[Expr], results: &[Var]) {
        let Behaviour { faults, touches_written, .. } = self.functions[number];
        let context = self.context(number).into_iter().map(|(_, name)| name);
        let arguments = arguments.iter().map(|argument| self.expr(argument));
        let results: Vec<_> = results.iter().map(|&result| self.writer.name(result).to_owned()).collect();
        let all: Vec<_> = context.chain(arguments).chain(results.iter().map(|result| format!("&{result}"))).collect();
        let call = format!("{}({})", self.function_name(number), all.join(", "));
        let call = match (faults, self.in_function) {
            (false, _) => format!("{call};"),
            (true, true) => format!("if ({call}) return true;"),
            (true, false) => format!("if ({call}) ek_exit();"),
        };
        if !touches_written || self.lockstep.group.is_none() {
            return self.writer.line(&call);
        }
        // The function may print, and a line that follows a fault in another thread of the team must not appear.
        self.barrier();
        self.by_leader(&format!("{{ {call} }}"));
        for result in &results {
            let shared = self.agreed(result);
            self.writer.line(&format!("{result} = {shared};"));
        }
        // The other threads learn of the leader's fault only where they wait.
        if faults && results.is_empty() {
            self.barrier();
        }
    }
}
