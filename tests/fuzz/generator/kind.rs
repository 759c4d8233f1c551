//! The constructs that a front end could misread, each of which the default seeds must hold.

macro_rules! kinds {
    ($($kind:ident)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Kind { $($kind),* }

        const ALL: &[Kind] = &[$(Kind::$kind),*];
    };
}

kinds! {
    CrossedInExpression CrossedInPattern RenamedInExpression RenamedInPattern GlobInExpression GlobInPattern
    TypeAliasInExpression TypeAliasInPattern ConstantInExpression ConstantInPattern
    HidingConstant HidingFunction HarmlessImport Discriminant EmptyVariant
    NamesakeFunction NamesakeMethod InherentBesideTrait
    MacroReceiver AliasReceiver BlanketReceiver
    AnnotatedCoercion BranchCoercion ArrayCoercion ArgumentCoercion PatternCoercion
    Lint ConditionalLint Static OwnEquality
    ComputedBase IndexWithEffect OverloadedAssignment OpenRange LiteralUnderCast ConstFunction
    Hygiene Fragment SlicePattern GuardUnderAlternatives OptionBehindReference BorrowedTemporary
    Adaptors Slice Subview EncodedElement OwnIndex Result FunctionByName
    ForwardPolicy ReversedPolicy ArrayPolicy NestedPolicy Atomic ExactAdd OffsetView ViewList ReversedPart
}

impl Kind {
    /// Puts a comment before `code`. Counting comments leaves out code that was written and then dropped.
    pub fn tag(self, code: impl std::fmt::Display) -> String {
        format!("/*{self:?}*/ {code}")
    }
}

/// The name of each kind, and how often `source` has it.
pub fn census(source: &str) -> Vec<(String, usize)> {
    ALL.iter().map(|kind| (format!("{kind:?}"), source.matches(&kind.tag("")).count())).collect()
}
