//! A tuple of reducers reduces a tuple of values, each part by its own.

use super::Reducer;
use crate::function;

macro_rules! tuples {
    ($(($($field:tt $reducer:ident $item:ident)*))*) => {$(
        #[function]
        impl<$($item, $reducer: Reducer<$item>),*> Reducer<($($item,)*)> for ($($reducer,)*) {
            type Output = ($($reducer::Output,)*);
            type State = ($($reducer::State,)*);
            const IS_EXACT: bool = true $(&& $reducer::IS_EXACT)*;

            fn identity(&self) -> Self::State {
                ($(self.$field.identity(),)*)
            }

            fn lift(&self, item: ($($item,)*)) -> Self::State {
                ($(self.$field.lift(item.$field),)*)
            }

            fn join(&self, left: Self::State, right: Self::State) -> Self::State {
                ($(self.$field.join(left.$field, right.$field),)*)
            }

            fn finish(&self, state: Self::State) -> Self::Output {
                ($(self.$field.finish(state.$field),)*)
            }
        }
    )*};
}

tuples! {
    (0 R0 T0)
    (0 R0 T0 1 R1 T1)
    (0 R0 T0 1 R1 T1 2 R2 T2)
    (0 R0 T0 1 R1 T1 2 R2 T2 3 R3 T3)
    (0 R0 T0 1 R1 T1 2 R2 T2 3 R3 T3 4 R4 T4)
    (0 R0 T0 1 R1 T1 2 R2 T2 3 R3 T3 4 R4 T4 5 R5 T5)
    (0 R0 T0 1 R1 T1 2 R2 T2 3 R3 T3 4 R4 T4 5 R5 T5 6 R6 T6)
    (0 R0 T0 1 R1 T1 2 R2 T2 3 R3 T3 4 R4 T4 5 R5 T5 6 R6 T6 7 R7 T7)
}
