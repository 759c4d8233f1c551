//! What an expression is to the lowering: a tree with scalars at its leaves.
//!
//! The same type serves for values and for places. A place has [`Cell`]s at its leaves, so taking a
//! field or an element of either is a step down the tree, and a reference is the place itself.
//!
//! The trees show no deref coercion, so a reference may be wrapped in more `Ref`s than its type has `&`s, or in fewer.
//! It has at least one, and nothing else has any. Where a `*` could take off the last, a fact from rustc says so.

use std::rc::Rc;
use std::sync::Arc;

use einkorn_ir::{BinaryOp, Expr, Scalar, Var};

use super::items::Items;
use super::slice::Slice;
use super::uncounted::Uncounted;
use super::window::Window;
use super::{Flow, Frame, Stop, unexpected};
use crate::{Callee, Variant, syntax};

#[derive(Clone)]
pub(super) enum Val {
    Scalar(Expr),
    Cell(Cell),
    /// A struct, a tuple or a range.
    Record(Vec<(&'static str, Val)>),
    /// The variants lie side by side. One that holds references is there only if it was built.
    Enum {
        variants: Arc<[Variant]>,
        tag: Box<Val>,
        payloads: Vec<Option<Val>>,
    },
    /// An array of data. Each cell of the element has one stride more, for this array.
    Array(usize, Box<Val>),
    /// An array by its elements: a literal, or one of things that are not data.
    List(Vec<Val>),
    /// A part of an array, whose bounds are not constants.
    Slice(Rc<Slice>),
    Ref(Box<Val>),
    /// One of several things that are not data, by the value of a selector.
    Choice(Expr, Vec<(usize, Val)>),
    View(usize),
    /// A part of a view that the kernel has taken.
    Window(Rc<Window>),
    Team,
    Kernel(Box<Val>, Callee),
    Closure(Rc<Closure>),
    Items(Rc<Items>),
    Uncounted(Rc<Uncounted>),
}

pub(super) struct Closure {
    pub(super) parameters: &'static [syntax::Pattern],
    pub(super) body: &'static syntax::Expr,
    pub(super) frame: Frame,
}

/// Where one scalar is kept.
#[derive(Clone)]
pub(super) struct Cell {
    pub(super) home: Home,
    pub(super) ty: Scalar,
    /// In elements of the home, or in bytes for memory.
    pub(super) offset: Expr,
    /// One for each array around the cell that is yet to be indexed, outermost first.
    pub(super) strides: Vec<usize>,
    /// For the tag of an enum in a view, the number of variants. The memory may hold any bits.
    pub(super) variants: Option<usize>,
}

impl Cell {
    pub(super) fn new(home: Home, ty: Scalar, offset: usize) -> Self {
        Self { home, ty, offset: Expr::index(offset), strides: Vec::new(), variants: None }
    }

    /// The type that a view has for it.
    pub(super) fn stored_as(&self) -> Scalar {
        if self.ty == Scalar::Bool { Scalar::U8 } else { self.variants.map_or(self.ty, Variant::tag) }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Home {
    Variable(Var),
    Arguments,
    Table(usize),
    /// An array of words for the host.
    Words(Var),
    Memory {
        view: usize,
        element: Var,
    },
}

impl Val {
    pub(super) const UNIT: Self = Self::Record(Vec::new());

    pub(super) fn tuple(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::Record(fields.into_iter().map(|field| ("", field)).collect())
    }

    pub(super) fn reference(self) -> Self {
        Self::Ref(Box::new(self))
    }

    pub(super) fn is_data(&self) -> bool {
        match self {
            Self::Scalar(_) | Self::Cell(_) | Self::Array(..) => true,
            Self::Record(fields) => fields.iter().all(|(_, field)| field.is_data()),
            Self::Enum { payloads, .. } => payloads.iter().all(|payload| payload.as_ref().is_some_and(Self::is_data)),
            Self::List(elements) => elements.iter().all(Self::is_data),
            _ => false,
        }
    }

    /// Replaces each part that is directly inside. References and the like have none.
    pub(super) fn map_parts(&self, change: &mut dyn FnMut(&Self) -> Flow<Self>) -> Flow<Self> {
        Ok(match self {
            Self::Record(fields) => {
                Self::Record(fields.iter().map(|(name, field)| Ok((*name, change(field)?))).collect::<Flow<_>>()?)
            }
            Self::Enum { variants, tag, payloads } => Self::Enum {
                variants: variants.clone(),
                tag: Box::new(change(tag)?),
                payloads: payloads
                    .iter()
                    .map(|payload| payload.as_ref().map(&mut *change).transpose())
                    .collect::<Flow<_>>()?,
            },
            Self::Array(len, element) => Self::Array(*len, Box::new(change(element)?)),
            Self::List(elements) => Self::List(elements.iter().map(change).collect::<Flow<_>>()?),
            other => other.clone(),
        })
    }

    pub(super) fn map_cells(&self, change: &mut dyn FnMut(&Cell) -> Cell) -> Flow<Self> {
        match self {
            Self::Cell(cell) => Ok(Self::Cell(change(cell))),
            other => other.map_parts(&mut |part| part.map_cells(change)),
        }
    }

    /// The variables of a place that was made for one value.
    pub(super) fn variables(&self) -> Flow<Vec<Var>> {
        let mut variables: Vec<Var> = Vec::new();
        self.map_cells(&mut |cell| {
            if let Home::Variable(var) = cell.home {
                variables.push(var);
            }
            cell.clone()
        })?;
        Ok(variables)
    }

    /// An array of `len` copies of this data, which holds no lists.
    pub(super) fn repeated(&self, len: usize) -> Flow<Self> {
        let element =
            self.map_cells(&mut |cell| Cell { strides: [&[0], &cell.strides[..]].concat(), ..cell.clone() })?;
        Ok(Self::Array(len, Box::new(element)))
    }

    /// Takes a step that emits nothing, in each option of a choice. An option for which the step
    /// diverges cannot be the chosen one.
    pub(super) fn project(&self, step: &dyn Fn(&Self) -> Flow<Self>) -> Flow<Self> {
        let Self::Choice(selector, options) = self else {
            return step(self);
        };
        let mut projected: Vec<(usize, Self)> = Vec::new();
        for (number, option) in options {
            match option.project(step) {
                Ok(option) => projected.push((*number, option)),
                Err(Stop::Diverged) => {}
                Err(refusal) => return Err(refusal),
            }
        }
        Self::choice(selector.clone(), projected)
    }

    pub(super) fn choice(selector: Expr, mut options: Vec<(usize, Self)>) -> Flow<Self> {
        match options.len() {
            0 => Err(Stop::Diverged),
            1 => Ok(options.remove(0).1),
            _ => Ok(Self::Choice(selector, options)),
        }
    }

    pub(super) fn is_reference(&self) -> bool {
        match self {
            Self::Choice(_, options) => options.iter().any(|(_, option)| option.is_reference()),
            other => matches!(other, Self::Ref(_)),
        }
    }

    /// `*self`. A view and its `ViewRef` are one thing here, so what is no reference stays as it is.
    pub(super) fn target(&self) -> Flow<Self> {
        self.project(&|option| Ok(if let Self::Ref(target) = option { (**target).clone() } else { option.clone() }))
    }

    /// What is behind all references.
    pub(super) fn innermost(&self) -> Flow<Self> {
        self.project(&|option| if let Self::Ref(target) = option { target.innermost() } else { Ok(option.clone()) })
    }

    /// What is behind all references, or one reference to that.
    pub(super) fn settled(&self, is_reference: bool) -> Flow<Self> {
        Ok(if is_reference { self.innermost()?.reference() } else { self.innermost()? })
    }

    /// The size of data, as Rust would store it without padding.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Scalar(Expr { ty, .. }) | Self::Cell(Cell { ty, .. }) => ty.bytes(),
            Self::Record(fields) => fields.iter().map(|(_, field)| field.bytes()).sum(),
            Self::Enum { payloads, .. } => payloads.iter().flatten().map(Self::bytes).sum(),
            Self::Array(len, element) => len.saturating_mul(element.bytes()),
            Self::List(elements) => elements.iter().map(Self::bytes).sum(),
            _ => 0,
        }
    }

    /// A field, by name or by a position in decimal.
    pub(super) fn field(&self, name: &str) -> Flow<Self> {
        self.innermost()?.project(&|option| {
            let Self::Record(fields) = option else {
                return unexpected("a field of something that is not a struct");
            };
            let position: Option<usize> =
                name.parse().ok().or_else(|| fields.iter().position(|(field, _)| *field == name));
            position
                .and_then(|position| fields.get(position))
                .map_or_else(|| option.coordinate(name), |(_, field)| Ok(field.clone()))
        })
    }

    /// The fields of a struct or the elements of an array.
    pub(super) fn parts(&self) -> Flow<Vec<Self>> {
        (0..self.len()?).map(|position| self.part(position)).collect()
    }

    pub(super) fn part(&self, position: usize) -> Flow<Self> {
        self.project(&|option| match option {
            Self::Record(fields) => Ok(fields[position].1.clone()),
            _ => option.element(&Expr::index(position)),
        })
    }

    pub(super) fn len(&self) -> Flow<usize> {
        match self {
            Self::Record(fields) => Ok(fields.len()),
            Self::Array(len, _) => Ok(*len),
            Self::List(elements) => Ok(elements.len()),
            Self::Choice(_, options) => {
                let lens: Vec<usize> = options.iter().map(|(_, option)| option.len()).collect::<Flow<_>>()?;
                if lens.iter().all(|&len| len == lens[0]) {
                    Ok(lens[0])
                } else {
                    unexpected("a slice of several lengths")
                }
            }
            _ => unexpected("the length of something that is not an array"),
        }
    }

    /// An element of an array, at an index that is known to be in bounds.
    pub(super) fn element(&self, index: &Expr) -> Flow<Self> {
        self.project(&|option| match (option, index.integer()) {
            (Self::Array(_, element), _) => element.map_cells(&mut |cell| Cell {
                offset: cell
                    .offset
                    .clone()
                    .binary(BinaryOp::Add, index.clone().with(BinaryOp::Mul, cell.strides[0] as i128)),
                strides: cell.strides[1..].to_vec(),
                ..cell.clone()
            }),
            (Self::Slice(slice), _) => slice.element(index),
            (Self::List(elements), Some(position)) => elements.get(position as usize).cloned().ok_or(Stop::Diverged),
            (Self::List(elements), None) => Self::choice(index.clone(), elements.iter().cloned().enumerate().collect()),
            _ => unexpected("an element of something that is not an array"),
        })
    }

    /// Undoes the macros' packing of `count` items into nested tuples.
    pub(super) fn unnest(&self, count: usize) -> Flow<Vec<Self>> {
        const WIDTH: usize = 8;
        if count <= WIDTH {
            return self.parts();
        }
        Ok(self.unnest(count.div_ceil(WIDTH))?.iter().map(Self::parts).collect::<Flow<Vec<Vec<Self>>>>()?.concat())
    }
}
