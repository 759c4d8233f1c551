//! Values that cross into or out of an IR function.
//!
//! A function shares no variables with its callers. So a value is split into its *leaves*, which are passed as scalars,
//! and all the rest, which the function is made for and which its [`Key`] records.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use einkorn_ir::{Block, Expr, Scalar, Var};

use super::value::{Cell, Closure, Home, Val};
use super::{Flow, Frame, Lowering, refuse};
use crate::syntax::Mutability::{Immutable, Mutable};

/// All that the lowering of a call depends on. It keeps each byte that is hashed into it, so keys never collide.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Key(Vec<u8>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared whole")
    }
}

/// A scalar, or all that one cell stands for in the arrays around it.
pub(super) struct Leaf {
    pub(super) original: Val,
    /// It is in one option of a choice, and holds garbage unless that option is the chosen one.
    pub(super) is_conditional: bool,
}

/// One walk over the values that cross.
pub(super) struct Crossing<'a> {
    lowering: &'a mut Lowering,
    /// Whether to make the values on the far side. If not, what the walk returns is not to be used.
    makes_copies: bool,
    /// Whether integer constants are part of the key, and not leaves.
    pub(super) keeps_constants: bool,
    pub(super) key: Key,
    pub(super) leaves: Vec<Leaf>,
    /// The far side's place for each leaf, which nothing has set yet.
    pub(super) copies: Vec<Val>,
    /// Each element of a view that the far side refers to, and the statement that finds it there.
    pub(super) elements: Vec<(Var, Block)>,
    /// The position and the copy of each element and each closure so far. Each closure's frame holds all the earlier
    /// closures, so a walk that entered them again would take exponential time.
    seen_elements: HashMap<Var, (usize, Var)>,
    seen_closures: HashMap<*const Closure, (usize, Val)>,
    choices: usize,
}

impl<'a> Crossing<'a> {
    /// A walk that finds the key and the leaves.
    pub(super) fn reading(lowering: &'a mut Lowering) -> Self {
        let (key, leaves, copies, elements, seen_elements, seen_closures) = Default::default();
        let (makes_copies, keeps_constants, choices) = (false, false, 0);
        Self {
            lowering,
            makes_copies,
            keeps_constants,
            key,
            leaves,
            copies,
            elements,
            seen_elements,
            seen_closures,
            choices,
        }
    }

    /// A walk that also makes the same values anew, in variables of their own.
    pub(super) fn copying(lowering: &'a mut Lowering) -> Self {
        Self { makes_copies: true, ..Self::reading(lowering) }
    }

    /// Adds an instantiation to the key. Functions with one address do the same, so the facts' addresses tell enough.
    pub(super) fn instantiation(&mut self, frame: &Frame) {
        let caller = frame.caller.map(|site| (site.location, site.checks_overflow));
        (std::ptr::from_ref(frame.function), &frame.facts, caller).hash(&mut self.key);
    }

    pub(super) fn values(&mut self, values: &[Val]) -> Flow<Vec<Val>> {
        values.iter().map(|value| self.value(value, &[])).collect()
    }

    /// `lens` are the arrays around `value`.
    fn value(&mut self, value: &Val, lens: &[usize]) -> Flow<Val> {
        match value {
            // Coercions pile up references that mean nothing, and would make keys differ.
            Val::Ref(target) if matches!(**target, Val::Ref(_)) => return self.value(target, lens),
            Val::Cell(cell) if lens.is_empty() && !self.lowering.can_change(value)? => {
                "scalar".hash(&mut self.key);
                return self.leaf(value.clone(), cell.ty, false);
            }
            Val::Scalar(_) => "scalar".hash(&mut self.key),
            _ => std::mem::discriminant(value).hash(&mut self.key),
        }
        match value {
            Val::Scalar(scalar) => return self.scalar(scalar, self.keeps_constants).map(Val::Scalar),
            Val::Cell(cell) => return self.cell(cell, lens),
            Val::Record(fields) => fields.iter().map(|(name, _)| name).collect::<Vec<_>>().hash(&mut self.key),
            Val::Enum { variants, tag, payloads } => {
                let variant = |(variant, payload): (&crate::Variant, &Option<Val>)| {
                    (variant.name, variant.discriminant, variant.is_matched_by, payload.is_some())
                };
                variants.iter().zip(payloads).map(variant).collect::<Vec<_>>().hash(&mut self.key);
                // The tag says which payload is there, if not all are.
                if let (Val::Scalar(tag), false) = (&**tag, value.is_data()) {
                    let tag = Box::new(Val::Scalar(self.scalar(tag, true)?));
                    let payloads = payloads.iter().map(|each| each.as_ref().map(|each| self.value(each, lens)));
                    let payloads = payloads.map(Option::transpose).collect::<Flow<_>>()?;
                    return Ok(Val::Enum { variants: variants.clone(), tag, payloads });
                }
            }
            Val::Array(len, element) => {
                len.hash(&mut self.key);
                return Ok(Val::Array(*len, Box::new(self.value(element, &[lens, &[*len]].concat())?)));
            }
            Val::List(elements) => elements.len().hash(&mut self.key),
            Val::Ref(target) => return Ok(self.value(target, lens)?.reference()),
            Val::Choice(selector, options) => return self.choice(selector, options),
            Val::View(view) => view.hash(&mut self.key),
            Val::Window(window) => {
                window.hash_structure(&mut self.key);
                return Ok(Val::Window(Rc::new(window.map_numbers(&mut |number| self.scalar(number, false))?)));
            }
            Val::Team => {}
            Val::Kernel(captures, body) => {
                body.hash(&mut self.key);
                return Ok(Val::Kernel(Box::new(self.value(captures, lens)?), *body));
            }
            Val::Closure(closure) => return Ok(self.closure(closure)),
            Val::Items(_) | Val::Uncounted(_) => return refuse("it takes an iterator"),
            Val::Slice(_) => return refuse("it takes a slice whose bounds are not constants"),
        }
        value.map_parts(&mut |part| self.value(part, lens))
    }

    fn scalar(&mut self, scalar: &Expr, keeps_constant: bool) -> Flow<Expr> {
        if let Some(constant) = scalar.integer().filter(|_| keeps_constant) {
            (scalar.ty, Some(constant)).hash(&mut self.key);
            return Ok(scalar.clone());
        }
        match self.leaf(Val::Scalar(scalar.clone()), scalar.ty, false)? {
            Val::Scalar(copy) => Ok(copy),
            _ => super::unexpected("the copy of a scalar is not one"),
        }
    }

    fn leaf(&mut self, original: Val, ty: Scalar, is_mutable: bool) -> Flow<Val> {
        (ty, None::<i128>, is_mutable, self.choices > 0).hash(&mut self.key);
        self.leaves.push(Leaf { original: original.clone(), is_conditional: self.choices > 0 });
        if !self.makes_copies {
            return Ok(original);
        }
        let copy = self.lowering.allocate(&original, "", if is_mutable { Mutable } else { Immutable })?;
        self.copies.push(copy.clone());
        if is_mutable || matches!(copy, Val::Array(..)) { Ok(copy) } else { self.lowering.read(&copy) }
    }

    fn cell(&mut self, cell: &Cell, lens: &[usize]) -> Flow<Val> {
        std::mem::discriminant(&cell.home).hash(&mut self.key);
        let home = match cell.home {
            Home::Variable(var) => {
                let whole = lens.iter().rfold(Val::Cell(cell.clone()), |inner, &len| Val::Array(len, Box::new(inner)));
                let mut copy = self.leaf(whole, cell.ty, self.lowering.builder.variables[var.0].mutable)?;
                while let Val::Array(_, element) = copy {
                    copy = *element;
                }
                return Ok(copy);
            }
            Home::Arguments => cell.home,
            Home::Table(table) => {
                table.hash(&mut self.key);
                cell.home
            }
            Home::Memory { view, element } => Home::Memory { view, element: self.element(view, element)? },
            Home::Words(_) => return super::unexpected("an argument among the words for the host"),
        };
        (cell.ty, &cell.strides, cell.variants).hash(&mut self.key);
        // A view's element has few fields, but a table may have very many rows.
        let offset = self.scalar(&cell.offset, matches!(home, Home::Memory { .. }))?;
        Ok(Val::Cell(Cell { home, offset, ..cell.clone() }))
    }

    /// The far side finds the element again from its indices. To copy it in and out would add accesses, which could
    /// race with those of other iterations.
    fn element(&mut self, view: usize, element: Var) -> Flow<Var> {
        let seen = self.seen_elements.get(&element).copied();
        (view, seen.map(|(position, _)| position)).hash(&mut self.key);
        if let Some((_, copy)) = seen {
            return Ok(copy);
        }
        let indices = self.lowering.located[&element].clone();
        let indices = indices.iter().map(|index| self.scalar(index, false)).collect::<Flow<Vec<_>>>()?;
        let mut copy = element;
        if self.makes_copies {
            let finding = self.lowering.builder.block(|builder| copy = builder.locate(view, indices.clone()).element);
            self.lowering.located.insert(copy, indices);
            self.elements.push((copy, finding));
        }
        self.seen_elements.insert(element, (self.seen_elements.len(), copy));
        Ok(copy)
    }

    fn choice(&mut self, selector: &Expr, options: &[(usize, Val)]) -> Flow<Val> {
        options.iter().map(|(number, _)| number).collect::<Vec<_>>().hash(&mut self.key);
        let selector = self.scalar(selector, false)?;
        self.choices += 1;
        let options: Flow<_> = options.iter().map(|(number, option)| Ok((*number, self.value(option, &[])?))).collect();
        self.choices -= 1;
        Ok(Val::Choice(selector, options?))
    }

    /// A closure's frame holds every variable in scope. One that cannot cross matters only if the closure uses it.
    fn closure(&mut self, closure: &Rc<Closure>) -> Val {
        let seen = self.seen_closures.get(&Rc::as_ptr(closure)).cloned();
        seen.as_ref().map(|(position, _)| position).hash(&mut self.key);
        if let Some((_, copy)) = seen {
            return copy;
        }
        std::ptr::from_ref(closure.body).hash(&mut self.key);
        closure.parameters.as_ptr().hash(&mut self.key);
        self.instantiation(&closure.frame);
        let mut frame = closure.frame.clone();
        for variable in &mut frame.variables {
            variable.is_some().hash(&mut self.key);
            *variable = variable.take().and_then(|value| self.value(&value, &[]).ok());
        }
        let copy = Val::Closure(Rc::new(Closure { frame, ..**closure }));
        self.seen_closures.insert(Rc::as_ptr(closure), (self.seen_closures.len(), copy.clone()));
        copy
    }
}

/// The number of scalars in a leaf or in its copy.
pub(super) fn count(leaf: &Val) -> usize {
    if let Val::Array(len, element) = leaf { len.saturating_mul(count(element)) } else { 1 }
}

/// The places of the scalars in a leaf or in its copy.
pub(super) fn scalars(leaf: &Val) -> Flow<Vec<Val>> {
    match leaf {
        Val::Array(..) => Ok(leaf.parts()?.iter().map(scalars).collect::<Flow<Vec<_>>>()?.concat()),
        scalar => Ok(vec![scalar.clone()]),
    }
}
