//! What a kernel takes from the code around it. As in Rust 2021, captures go by field.
//!
//! A body is walked twice: the first walk finds the captured paths, and the second uses them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Member, UnOp};

use super::expression::{is_none, member_name};
use super::scope::Meaning;
use super::{Pair, Translator, by_name, unwrapped};
use crate::{hygiene, names};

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
    /// It is passed by value or dereferenced. If it is written too, it must be a `&mut`.
    as_reference: bool,
    /// It is a bare name that is only ever an argument, so it may be a function's.
    is_argument: bool,
}

impl Path {
    fn covers(&self, other: &Self) -> bool {
        other.steps.starts_with(&self.steps) && self.root.unraw() == other.root.unraw()
    }

    /// Whether the two may share memory, as `*a` and `a.b` do, since a field dereferences unasked.
    fn overlaps(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|path| path.steps.iter().filter(|step| **step != Step::Deref));
        ours.zip(theirs).all(|(a, b)| a == b) && self.root.unraw() == other.root.unraw()
    }

    /// The holder of a `&mut` holds its target, so the body must borrow that anew.
    fn is_reborrowed(&self) -> bool {
        self.written && self.as_reference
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
        std::iter::once(hygiene::spelling(&self.root)).chain(fields).collect::<Vec<String>>().join("_")
    }
}

/// rustc prints this name when a method needs `&mut` of a capture that is borrowed shared.
fn holder(number: usize) -> Ident {
    names::hidden("write_ampersand_mut_before_this_capture", number)
}

fn follow(base: Pair, steps: &[Step], span: Span) -> Pair {
    steps.iter().fold(base, |Pair { native, tree }, step| match step {
        Step::Field(member) => {
            let name = member_name(member);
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
    /// The fewest paths that hold all of `uses`, and that rustc can borrow together.
    pub(super) fn covering(uses: &[Path]) -> Self {
        let mut paths: Vec<Path> = Vec::new();
        for used in uses {
            let mut path = used.clone();
            for other in uses.iter().filter(|other| (used.written || other.written) && used.overlaps(other)) {
                let common = path.steps.iter().zip(&other.steps).take_while(|(a, b)| a == b).count();
                path.steps.truncate(common);
            }
            if !paths.iter().any(|known| known.covers(&path)) {
                paths.retain(|known| !path.covers(known));
                paths.push(path);
            }
        }
        for path in &mut paths {
            let covered: Vec<&Path> = uses.iter().filter(|used| path.covers(used)).collect();
            path.written = covered.iter().any(|used| used.written);
            path.is_argument = covered.iter().all(|used| used.is_argument);
            path.as_reference = covered.iter().any(|used| match used.steps.get(path.steps.len()) {
                Some(step) => *step == Step::Deref,
                None => used.as_reference,
            });
        }
        Self { paths }
    }

    /// The expression that captures everything, from outside the kernel.
    pub(crate) fn taken(&self, by_move: bool) -> TokenStream {
        if self.paths.is_empty() {
            return TokenStream::new();
        }
        let taken = self.paths.iter().map(|path| {
            let (root, span): (&Ident, Span) = (&path.root, path.span());
            let place = follow(Pair::new(quote!(#root), quote!()), &path.steps, span).native;
            if path.written {
                quote_spanned!(span=> #place.__capture_written())
            } else if path.may_be_item() {
                let named = quote_spanned!(span=> __ek::capture_named(&#place, || &#place));
                if path.steps.is_empty() {
                    return named;
                }
                quote_spanned! {span=>
                    __ek::PartOf(#named, #[allow(unreachable_code)] '__link: { break '__link ::core::marker::PhantomData; __ek::type_of(&#root) }).take()
                }
            } else if path.is_argument {
                let (passed, take) = (by_name::passed(&root.clone().into()), Ident::new(if by_move { "take" } else { "borrowed" }, span));
                quote_spanned!(span=> (#passed).#take())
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
        let holders = (0..self.paths.len()).map(holder);
        names::nest(&holders.map(|holder| quote!(#holder)).collect::<Vec<TokenStream>>())
    }
}

impl Translator {
    /// Gives the captures the first variable numbers, and a statement each that opens its holder.
    pub(super) fn declare_captures(&mut self) -> Vec<TokenStream> {
        let paths: &[Path] = self.captures.as_ref().map_or(&[], |captures| &captures.paths);
        let declare = |(number, path): (usize, &Path)| {
            self.scope.reserve(path.name());
            let holder = holder(number);
            let borrow = path.is_reborrowed().then(|| quote_spanned!(path.span()=> &mut));
            quote_spanned!(path.span()=> let #holder = #borrow #holder.open();)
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
                let root = path.path.get_ident()?;
                let is_free = !is_none(path) && root != "Self" && matches!(self.scope.meaning(root), Meaning::Free);
                return is_free.then(|| Path {
                    root: root.clone(),
                    steps: Vec::new(),
                    written: false,
                    as_reference: false,
                    is_argument: false,
                });
            }
            _ => return None,
        };
        let mut path = self.captured_path(base)?;
        path.steps.push(step);
        Some(path)
    }

    pub(super) fn capture_by_value(&mut self, path: Path) -> Pair {
        self.capture(Path { as_reference: true, ..path }, false)
    }

    pub(super) fn capture_argument(&mut self, path: Path) -> Pair {
        self.capture_by_value(Path { is_argument: true, ..path })
    }

    pub(super) fn capture(&mut self, path: Path, written: bool) -> Pair {
        self.scope.confirm(&path.root);
        let paths: &[Path] = self.captures.as_ref().map_or(&[], |captures| &captures.paths);
        let Some((number, held)) = paths.iter().enumerate().find(|(_, held)| held.covers(&path)) else {
            // This is the first walk, whose code is thrown away.
            self.uses.push(Path { written, ..path });
            return Pair::default();
        };
        let (mut holder, span) = (holder(number), path.span());
        holder.set_span(span);
        let number = number as u32;
        let mut tree = quote!(E::Variable(#number));
        if held.is_reborrowed() {
            tree = quote!(E::Borrow(&#tree, Mutability::Mutable));
        }
        follow(Pair::new(quote_spanned!(span=> (*#holder)), tree), &path.steps[held.steps.len()..], span)
    }
}
