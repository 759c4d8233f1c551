//! What a kernel takes from the code around it. As in Rust 2021, captures go by field.
//!
//! A body is walked twice: the first walk finds the captured paths, and the second uses them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Member, UnOp};

use super::expression::member_name;
use super::{Pair, Translator, scope, unwrapped};
use crate::names;

#[derive(Clone)]
enum Step {
    Field(Member),
    Deref,
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Field(a), Self::Field(b)) => member_name(a) == member_name(b),
            (Self::Deref, Self::Deref) => true,
            _ => false,
        }
    }
}

/// A name from outside the kernel, and the fields and dereferences that follow it.
#[derive(Clone)]
pub(super) struct Path {
    root: Ident,
    steps: Vec<Step>,
    written: bool,
}

impl Path {
    fn covers(&self, other: &Self) -> bool {
        other.steps.starts_with(&self.steps) && scope::key(&self.root) == scope::key(&other.root)
    }

    /// A capitalised name is likely a constant, but only rustc can tell.
    fn may_be_item(&self) -> bool {
        !self.written && names::is_capitalised(&self.root)
    }

    fn span(&self) -> Span {
        names::generated(self.root.span())
    }

    fn name(&self) -> String {
        let fields = self.steps.iter().filter_map(|step| match step {
            Step::Field(member) => Some(member_name(member)),
            Step::Deref => None,
        });
        std::iter::once(self.root.to_string()).chain(fields).collect::<Vec<String>>().join("_")
    }
}

fn follow(base: Pair, steps: &[Step], span: Span) -> Pair {
    steps.iter().fold(base, |Pair { native, tree }, step| match step {
        Step::Field(member) => {
            let name: String = member_name(member);
            Pair::new(quote_spanned!(span=> #native.#member), quote!(E::Field(&#tree, #name)))
        }
        Step::Deref => Pair::new(quote_spanned!(span=> (*#native)), quote!(E::Deref(&#tree))),
    })
}

/// Paths of which none covers another.
#[derive(Clone, Default)]
pub(crate) struct Captures {
    paths: Vec<Path>,
}

impl Captures {
    fn add(&mut self, path: &Path) -> usize {
        if let Some(number) = self.paths.iter().position(|known| known.covers(path)) {
            self.paths[number].written |= path.written;
            return number;
        }
        let mut path: Path = path.clone();
        path.written |= self.paths.iter().any(|known| known.written && path.covers(known));
        self.paths.retain(|known| !path.covers(known));
        self.paths.push(path);
        self.paths.len() - 1
    }

    /// The expression that captures everything, from outside the kernel.
    pub(crate) fn taken(&self, by_move: bool) -> TokenStream {
        let taken = self.paths.iter().map(|path| {
            let (root, span): (&Ident, Span) = (&path.root, path.span());
            let place: TokenStream = follow(Pair::new(quote!(#root), quote!()), &path.steps, span).native;
            if path.written {
                quote_spanned!(span=> #place.__capture_written())
            } else if path.may_be_item() {
                quote_spanned!(span=> __ek::capture_named(&#place, || &#place))
            } else if by_move {
                quote_spanned!(span=> __ek::capture_moved(&#place).take())
            } else {
                quote_spanned!(span=> __ek::capture(&#place))
            }
        });
        names::nest(&taken.collect::<Vec<TokenStream>>())
    }

    /// The pattern that names each capture, inside the kernel.
    pub(crate) fn pattern(&self) -> TokenStream {
        let holders = (0..self.paths.len()).map(|number| names::hidden("capture", number));
        names::nest(&holders.map(|holder| quote!(#holder)).collect::<Vec<TokenStream>>())
    }
}

impl Translator {
    /// Gives the captures the first variable numbers, and a statement each that opens its holder.
    pub(super) fn declare_captures(&mut self) -> Vec<TokenStream> {
        let paths: &[Path] = self.captures.as_ref().map_or(&[], |captures| &captures.paths);
        let declare = |(number, path): (usize, &Path)| {
            self.scope.reserve(path.name());
            let holder: Ident = names::hidden("capture", number);
            quote_spanned!(path.span()=> let #holder = #holder.open();)
        };
        paths.iter().enumerate().map(declare).collect()
    }

    /// The path that `expr` is, if it starts outside the kernel.
    pub(super) fn captured_path(&self, expr: &Expr) -> Option<Path> {
        self.captures.as_ref()?;
        let (base, step): (&Expr, Step) = match unwrapped(expr) {
            Expr::Field(field) => (&field.base, Step::Field(field.member.clone())),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => (&unary.expr, Step::Deref),
            Expr::Path(path) if path.qself.is_none() => {
                let root: &Ident = path.path.get_ident()?;
                let is_item: bool = root == "None"
                    || root == "Self"
                    || self.items.iter().any(|item| root == item || (item == "*" && names::is_capitalised(root)));
                let is_free: bool = !is_item && self.scope.find(root).is_none();
                return is_free.then(|| Path { root: root.clone(), steps: Vec::new(), written: false });
            }
            _ => return None,
        };
        let mut path: Path = self.captured_path(base)?;
        path.steps.push(step);
        Some(path)
    }

    pub(super) fn capture(&mut self, mut path: Path, written: bool) -> Pair {
        path.written = written;
        let captures: &mut Captures = self.captures.get_or_insert_default();
        let number: usize = captures.add(&path);
        let held: &Path = &captures.paths[number];
        let (mut holder, span): (Ident, Span) = (names::hidden("capture", number), path.span());
        holder.set_span(span);
        let native: TokenStream = quote_spanned!(span=> (*#holder));
        let number: u32 = number as u32;
        follow(Pair::new(native, quote!(E::Variable(#number))), &path.steps[held.steps.len()..], span)
    }
}
