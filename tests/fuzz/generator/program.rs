//! One random program: its functions, and the variables and places in scope as it is written.
//!
//! A program always ends, and passes the borrow checker. It never looks at what Rust leaves open: the
//! bits of a NaN, or which of two zeros is the lower. It may panic.

use crate::kind::Kind;
use crate::names::Import;
use crate::random::Random;
use crate::types::{Type, USIZE};

/// Plain Rust's copy of a program is the same text without this.
pub const MARK: &str = "#[einkorn::function]";
const PARAMETERS: &str = "input: &Input, row: usize, memory: &mut Memory, trace: &mut u64";

#[derive(Clone)]
pub struct Variable {
    /// An expression for it, which is `(*name)` if it is behind a reference.
    pub place: String,
    pub ty: Type,
    pub mutable: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub loops: Vec<String>,
    /// What `return` takes.
    pub result: Option<Type>,
    /// Something may be borrowed, so nothing is written.
    pub frozen: bool,
    pub imports: Vec<Import>,
    pub under_glob: bool,
}

pub struct Program {
    pub random: Random,
    pub scope: Scope,
    /// How many more expressions may have operands.
    pub fuel: usize,
    /// Whether it has operations that can panic.
    pub risky: bool,
    pub seed: u64,
    names: usize,
    functions: String,
}

/// The functions of the program for `seed`. The last is `program_<seed>`.
pub fn generate(seed: u64) -> String {
    let mut random = Random(seed);
    let risky = random.one_in(3);
    let mut program =
        Program { random, scope: Scope::default(), fuel: 0, risky, seed, names: 0, functions: String::new() };
    let mut lines = vec![program.imports()];
    for step in 0..4 {
        program.fuel = 2 + step;
        lines.push(if step < 2 { program.declaration(2) } else { program.statement(2) });
    }
    lines.push(program.library_statement());
    lines.extend(program.scope.variables.iter().map(|variable| format!("{}.digest(trace);", variable.place)));
    program.add_function(format!("pub fn program_{seed}({PARAMETERS}) {{\n    {}\n}}", lines.join("\n    ")));
    program.functions
}

impl Program {
    fn add_function(&mut self, function: String) {
        let mut function = format!("{MARK}\n{function}");
        if self.random.one_in(4) {
            let name = self.fresh(&format!("spelled_{}_", self.seed));
            function = crate::hygiene::with_one_spelling(&name, &function);
        }
        if function.contains(&Kind::Fragment.tag("")) {
            function = self.with_fragments(&function);
        }
        self.functions += &(function + "\n");
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, ty: &Type, mutable: bool) -> String {
        let name = self.fresh("v");
        self.scope.variables.push(Variable { place: name.clone(), ty: ty.clone(), mutable });
        name
    }

    /// Whatever `write` does to the scope ends with it.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    pub fn frozen(&mut self, ty: &Type, depth: usize) -> String {
        self.scoped(|this| {
            this.scope.frozen = true;
            this.expression(ty, depth)
        })
    }

    pub fn closure(&mut self, parameters: &[&Type], result: &Type, depth: usize) -> String {
        self.scoped(|this| {
            (this.scope.loops, this.scope.result) = (Vec::new(), Some(result.clone()));
            let parameters =
                parameters.iter().map(|ty| format!("{}: {ty}", this.declare(ty, false))).collect::<Vec<_>>();
            format!("|{}| -> {result} {{ {} }}", parameters.join(", "), this.expression(result, depth))
        })
    }

    /// Adds a function with an out-parameter to the program, and calls it.
    pub fn call(&mut self, result: &Type, depth: usize) -> Option<String> {
        let (target, target_type) = self.place(true, |_| true)?;
        let argument_type = Type::any(&mut self.random, 1);
        let argument = self.expression(&argument_type, depth);
        let name = self.fresh(&format!("helper_{}_", self.seed));
        let function = self.scoped(|this| {
            this.scope = Scope { result: Some(result.clone()), ..Scope::default() };
            this.scope.variables.push(Variable { place: "(*out)".to_owned(), ty: target_type.clone(), mutable: true });
            let parameter = this.declare(&argument_type, true);
            this.fuel += 1;
            let body = this.block(result, 1);
            format!(
                "fn {name}(mut {parameter}: {argument_type}, out: &mut {target_type}, {PARAMETERS}) -> {result} {body}"
            )
        });
        self.add_function(function);
        Some(format!("{name}({argument}, &mut {target}, input, row, memory, trace)"))
    }

    /// A variable, or a part of one, whose type passes `test`.
    pub fn place(&mut self, writable: bool, test: impl Fn(&Type) -> bool) -> Option<(String, Type)> {
        let mut found = Vec::new();
        for variable in &self.scope.variables {
            if !writable || (variable.mutable && !self.scope.frozen) {
                parts(variable.place.clone(), &variable.ty, &mut found);
            }
        }
        found.retain(|(_, ty)| test(ty));
        let (template, ty) = (!found.is_empty()).then(|| self.random.pick_cloned(&found))?;
        let pieces = template.split('#').enumerate().map(|(position, piece)| match position % 2 {
            0 => piece.to_owned(),
            _ => self.index(piece.parse().unwrap()),
        });
        Some((pieces.collect(), ty))
    }

    pub fn index(&mut self, len: usize) -> String {
        if self.fuel == 0 || self.random.one_in(3) {
            return self.random.below(len).to_string();
        }
        self.fuel -= 1;
        let end = len + usize::from(self.risky && self.random.one_in(10));
        format!("{} % {end}", self.frozen(&USIZE, 0))
    }
}

/// `#len#` stands for an index.
pub fn parts(place: String, ty: &Type, found: &mut Vec<(String, Type)>) {
    match ty {
        Type::Tuple(a, b) | Type::Pair(a, b) => {
            let fields = if matches!(ty, Type::Tuple(..)) { ["0", "1"] } else { ["first", "second"] };
            parts(format!("{place}.{}", fields[0]), a, found);
            parts(format!("{place}.{}", fields[1]), b, found);
        }
        Type::Array(element, len) => parts(format!("{place}[#{len}#]"), element, found),
        Type::Wrapped => found.push((format!("{place}.0"), crate::types::I64)),
        _ => {}
    }
    found.push((place, ty.clone()));
}
