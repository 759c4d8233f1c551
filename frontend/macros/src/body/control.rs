//! Branches, loops and jumps.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Arm, BinOp, Block, Expr, ExprBlock, ExprBreak, ExprContinue, ExprForLoop, ExprIf, ExprLoop, ExprMatch, ExprReturn,
    ExprTry, ExprWhile, Label, Lifetime, Pat,
};

use super::pattern::{self, Bound, Scrutinee};
use super::scope::{Target, TargetKind};
use super::{Pair, Translator, never_run, optional};
use crate::names;

impl Translator {
    /// The body of a function or a closure. `return` becomes a `break` out of it.
    pub(super) fn returning(&mut self, body: &Expr) -> Pair {
        self.scope.open(TargetKind::Body, None);
        let Pair { native, tree } = self.expr(body);
        self.close_block(&Pair::new(quote_spanned!(names::generated(body.span())=> { #native }), tree))
    }

    pub(super) fn labelled_block(&mut self, block: &ExprBlock) -> Pair {
        let Some(label) = &block.label else {
            return self.block(&block.block);
        };
        self.scope.open(TargetKind::Block, Some(&label.name));
        let body = self.block(&block.block);
        self.close_block(&body)
    }

    fn close_block(&mut self, Pair { native, tree }: &Pair) -> Pair {
        let target = self.scope.close();
        let (label, number) = (target.native(), target.number);
        if target.used {
            Pair::new(quote_spanned!(names::origin()=> (#label: #native)), quote!(E::Labelled(#number, &#tree)))
        } else {
            Pair::new(native.clone(), tree.clone())
        }
    }

    /// A condition, which may hold `let`, and the probes that must follow it. What it binds stays in scope.
    fn condition(&mut self, condition: &Expr) -> (Pair, TokenStream) {
        match condition {
            Expr::Let(test) => {
                let (Pair { native, tree }, scrutinee) = self.scrutinee(&test.expr, &[&test.pat], true);
                let Bound { native: pattern, tree: pattern_tree, probes } = self.refutable(&test.pat, &scrutinee);
                let keyword = test.let_token;
                let native = quote_spanned!(names::generated(keyword.span)=> #keyword #pattern = #native);
                (Pair::new(native, quote!(E::Let(&#pattern_tree, &#tree))), never_run(probes))
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let (Pair { native: left, tree: left_tree }, between) = self.condition(&both.left);
                let (Pair { native: right, tree: right_tree }, probes) = self.condition(&both.right);
                let and = both.op;
                let between = (!between.is_empty()).then(|| quote_spanned!(names::origin()=> { #between true } #and));
                (Pair::new(quote!(#left #and #between #right), quote!(E::And(&#left_tree, &#right_tree))), probes)
            }
            other => {
                let Pair { native, tree } = self.expr(other);
                (Pair::new(quote_spanned!(names::generated(other.span())=> (#native)), tree), TokenStream::new())
            }
        }
    }

    pub(super) fn branch(&mut self, branch: &ExprIf) -> Pair {
        let depth = self.scope.depth();
        let (Pair { native: condition, tree: condition_tree }, probes) = self.condition(&branch.cond);
        let Pair { native: then, tree: then_tree } = self.block(&branch.then_branch);
        let then = opened_by(&probes, then);
        self.scope.leave(depth);
        let span = names::generated(branch.if_token.span);
        let (otherwise, otherwise_tree): (Option<TokenStream>, Option<TokenStream>) = branch
            .else_branch
            .as_ref()
            .map(|(_, otherwise)| self.expr(otherwise))
            .map(|Pair { native, tree }| (quote_spanned!(span=> else { #native }), tree))
            .unzip();
        let otherwise_tree = optional(otherwise_tree);
        Pair::new(
            quote_spanned!(span=> (if #condition #then #otherwise)),
            quote!(E::If(&#condition_tree, &#then_tree, #otherwise_tree)),
        )
    }

    pub(super) fn choice(&mut self, choice: &ExprMatch) -> Pair {
        let patterns: Vec<&Pat> = choice.arms.iter().map(|arm| &arm.pat).collect();
        let (Pair { native, tree }, scrutinee) = self.scrutinee(&choice.expr, &patterns, true);
        let (arms, arm_trees) = Pair::unzip(choice.arms.iter().map(|arm| self.arm(arm, &scrutinee)));
        Pair::new(
            quote_spanned!(names::generated(choice.match_token.span)=> (match #native { #(#arms)* })),
            quote!(E::Match(&#tree, &[#(#arm_trees),*])),
        )
    }

    fn arm(&mut self, arm: &Arm, scrutinee: &Scrutinee) -> Pair {
        if arm.guard.is_some() && pattern::binds_under_inner_alternatives(&arm.pat) {
            return self.refuse(&arm.pat, "in a kernel, an arm with a guard cannot bind variables under a nested `|`; write each alternative in full, joined by `|`");
        }
        let depth = self.scope.depth();
        let Bound { native: pattern, tree: pattern_tree, probes } = self.refutable(&arm.pat, scrutinee);
        let (span, mut probes) = (names::generated(arm.fat_arrow_token.span()), never_run(probes));
        let (guard, guard_tree): (Option<TokenStream>, Option<TokenStream>) = arm
            .guard
            .as_ref()
            .map(|(_, guard)| {
                let (Pair { native, tree }, later) = self.condition(guard);
                let earlier = std::mem::replace(&mut probes, later);
                let earlier = (!earlier.is_empty()).then(|| quote_spanned!(span=> { #earlier true } &&));
                (quote_spanned!(span=> if #earlier #native), tree)
            })
            .unzip();
        let (Pair { native, tree }, guard_tree) = (self.expr(&arm.body), optional(guard_tree));
        self.scope.leave(depth);
        let native = opened_by(&probes, native);
        Pair::new(quote_spanned!(span=> #pattern #guard => #native,), quote!(Arm(#pattern_tree, #guard_tree, #tree)))
    }

    /// A loop's body, its label in native code, and its number.
    fn loop_body(&mut self, body: &Block) -> (Pair, Lifetime, u32) {
        let body = self.block(body);
        let target = self.scope.close();
        (body, target.native(), target.number)
    }

    fn open_loop(&mut self, label: Option<&Label>) {
        self.scope.open(TargetKind::Loop, label.map(|label| &label.name));
    }

    pub(super) fn endless_loop(&mut self, repeat: &ExprLoop) -> Pair {
        self.open_loop(repeat.label.as_ref());
        let (Pair { native, tree }, label, number) = self.loop_body(&repeat.body);
        let span = names::generated(repeat.loop_token.span);
        Pair::new(quote_spanned!(span=> (#label: loop #native)), quote!(E::Loop(#number, &#tree)))
    }

    pub(super) fn while_loop(&mut self, repeat: &ExprWhile) -> Pair {
        let depth = self.scope.depth();
        self.open_loop(repeat.label.as_ref());
        let (Pair { native: condition, tree: condition_tree }, probes) = self.condition(&repeat.cond);
        let (Pair { native, tree }, label, number) = self.loop_body(&repeat.body);
        let native = opened_by(&probes, native);
        self.scope.leave(depth);
        Pair::new(
            quote_spanned!(names::generated(repeat.while_token.span)=> (#label: while #condition #native)),
            quote!(E::Loop(#number, &E::If(&#condition_tree, &#tree, Some(&E::Break(#number, None))))),
        )
    }

    pub(super) fn for_loop(&mut self, repeat: &ExprForLoop) -> Pair {
        let items = self.expr(&repeat.expr);
        let depth = self.scope.depth();
        let Bound { native: pattern, tree: pattern_tree, probes } = self.parameter(&repeat.pat);
        self.open_loop(repeat.label.as_ref());
        let (Pair { native, tree }, label, number) = self.loop_body(&repeat.body);
        self.scope.leave(depth);
        let (Pair { native: items, tree: items_tree }, native) = (items, opened_by(&probes, native));
        Pair::new(
            quote_spanned!(names::generated(repeat.expr.span())=> (#label: for #pattern in __ek::iterate(#items) #native)),
            quote!(E::For(#number, &#pattern_tree, &#items_tree, &#tree)),
        )
    }

    fn leave(&mut self, whole: &impl Spanned, target: Option<Target>, value: Option<&Expr>) -> Pair {
        let Some(target) = target else {
            self.errors.push(syn::Error::new(whole.span(), NO_TARGET));
            return Pair::default();
        };
        let span = names::generated(whole.span());
        let (value, tree): (Option<TokenStream>, Option<TokenStream>) = value
            .map(|value| self.expr(value))
            .map(|Pair { native, tree }| (quote_spanned!(span=> (#native)), tree))
            .unzip();
        let (label, number, tree) = (target.native(), target.number, optional(tree));
        Pair::new(quote_spanned!(span=> (break #label #value)), quote!(E::Break(#number, #tree)))
    }

    pub(super) fn break_out(&mut self, jump: &ExprBreak) -> Pair {
        let target = self.scope.jump(TargetKind::Loop, jump.label.as_ref());
        self.leave(&jump.break_token, target, jump.expr.as_deref())
    }

    pub(super) fn return_early(&mut self, jump: &ExprReturn) -> Pair {
        let target = self.scope.jump(TargetKind::Body, None);
        self.leave(&jump.return_token, target, jump.expr.as_deref())
    }

    pub(super) fn continue_loop(&mut self, jump: &ExprContinue) -> Pair {
        let Some(target) = self.scope.jump(TargetKind::Loop, jump.label.as_ref()) else {
            return self.refuse(jump, NO_TARGET);
        };
        let (label, number) = (target.native(), target.number);
        let span = names::generated(jump.continue_token.span);
        Pair::new(quote_spanned!(span=> (continue #label)), quote!(E::Continue(#number)))
    }

    pub(super) fn attempt(&mut self, attempt: &ExprTry) -> Pair {
        let span = names::generated(attempt.question_token.span);
        self.unless_failed(
            &attempt.expr,
            &quote_spanned!(span=> return <_ as __ek::FromFailure<_, _>>::pass_on(__outcome)),
            span,
        )
    }

    /// What an `Option` or a `Result` holds. If it has failed, `otherwise` runs, and has it as `__outcome`.
    pub(super) fn unless_failed(&mut self, outcome: &Expr, otherwise: &TokenStream, span: Span) -> Pair {
        self.desugared(quote_spanned! {span=>
            match (#outcome,) {
                (__outcome,) => {
                    if <_ as __ek::Outcome>::has_failed(&__outcome) { #otherwise }
                    <_ as __ek::Outcome>::output(__outcome)
                }
            }
        })
    }
}

/// `body`, after `statements`. It stays a block if it was one.
fn opened_by(statements: &TokenStream, body: TokenStream) -> TokenStream {
    if statements.is_empty() { body } else { quote_spanned!(names::origin()=> { #statements #body }) }
}

const NO_TARGET: &str =
    "there is no such loop in this kernel or closure; write `return` to end one iteration of a parallel loop";
