//! Name resolution: which variable or label a name means.

use proc_macro2::{Ident, Span};
use syn::Lifetime;
use syn::ext::IdentExt;

use crate::names;

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) number: u32,
    spelling: String,
    hygiene: String,
    /// The name in native code, where it is not the user's.
    renamed: Option<Ident>,
    pub(super) mutable: bool,
    /// Its value may come from memory, so no index made from it can be checked ahead.
    pub(super) loaded: bool,
}

impl Variable {
    pub(super) fn native(&self, written: &Ident) -> Ident {
        let mut name: Ident = self.renamed.clone().unwrap_or_else(|| written.clone());
        name.set_span(name.span().located_at(written.span()));
        name
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TargetKind {
    Loop,
    Block,
    /// The whole of a function or closure, which `return` leaves.
    Body,
}

/// Something that `break`, `continue` or `return` can leave.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) number: u32,
    kind: TargetKind,
    name: Option<(String, String)>,
    pub(super) used: bool,
}

impl Target {
    pub(super) fn native(&self) -> Lifetime {
        Lifetime::new(&format!("'__label{}", self.number), Span::mixed_site())
    }
}

#[derive(Default)]
pub(super) struct Scope {
    variables: Vec<Variable>,
    visible: Vec<u32>,
    targets: Vec<Target>,
    target_count: u32,
    /// Variables below this number are declared outside the nested parallel loop being walked.
    pub(super) shared_below: u32,
    /// Variables below this number are declared outside the `move` closure being walked.
    pub(super) moved_below: u32,
}

impl Scope {
    pub(super) fn names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.spelling.clone()).collect()
    }

    pub(super) fn count(&self) -> u32 {
        self.variables.len() as u32
    }

    /// Takes a number for a variable that no name resolves to.
    pub(super) fn reserve(&mut self, spelling: String) {
        let number: u32 = self.count();
        let hygiene: String = String::new();
        self.variables.push(Variable { number, spelling, hygiene, renamed: None, mutable: false, loaded: false });
    }

    pub(super) fn declare(&mut self, name: &Ident, mutable: bool, loaded: bool) -> Variable {
        let (spelling, hygiene): (String, String) = key(name);
        let number: u32 = self.count();
        // With a name of its own, rustc cannot resolve it differently from how this scope does.
        let clashes: bool = self
            .variables
            .iter()
            .any(|other| other.spelling == spelling && !other.hygiene.is_empty() && other.hygiene != hygiene);
        let renamed: Option<Ident> = (clashes || spelling == "self").then(|| names::hidden(&spelling, number as usize));
        let variable: Variable = Variable { number, spelling, hygiene, renamed, mutable, loaded };
        self.variables.push(variable.clone());
        self.visible.push(number);
        variable
    }

    pub(super) fn find(&self, name: &Ident) -> Option<Variable> {
        let (spelling, hygiene): (String, String) = key(name);
        self.visible
            .iter()
            .rev()
            .map(|&number| &self.variables[number as usize])
            .find(|variable| variable.spelling == spelling && variable.hygiene == hygiene)
            .cloned()
    }

    pub(super) fn depth(&self) -> usize {
        self.visible.len()
    }

    pub(super) fn leave(&mut self, depth: usize) {
        self.visible.truncate(depth);
    }

    pub(super) fn open(&mut self, kind: TargetKind, label: Option<&Lifetime>) {
        let name: Option<(String, String)> = label.map(|label| key(&label.ident));
        self.targets.push(Target { number: self.target_count, kind, name, used: false });
        self.target_count += 1;
    }

    pub(super) fn close(&mut self) -> Target {
        self.targets.pop().expect("every close follows an open")
    }

    /// The innermost target with this label, or else of this kind, in the current body.
    pub(super) fn jump(&mut self, kind: TargetKind, label: Option<&Lifetime>) -> Option<Target> {
        let name: Option<(String, String)> = label.map(|label| key(&label.ident));
        for target in self.targets.iter_mut().rev() {
            if if name.is_some() { target.name == name } else { target.kind == kind } {
                target.used = true;
                return Some(target.clone());
            }
            if target.kind == TargetKind::Body {
                break;
            }
        }
        None
    }
}

pub(super) fn key(name: &Ident) -> (String, String) {
    (name.unraw().to_string(), names::hygiene(name.span()))
}
