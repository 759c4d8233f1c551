//! Runs one case on every space.

use einkorn::{Result, Space};

/// Turns each case into three tests: `cpu`, `emulator` and `gpu`.
///
/// A case checks its results against an answer of its own, and returns them. They must then be the
/// same on each space as on one CPU thread. They are compared as `Debug` prints them, which tells any
/// two floats apart unless both are NaN.
///
/// A `gpu` test is skipped unless it is asked for with `--include-ignored`, and then fails without a GPU.
macro_rules! on_every_space {
    ($($(#[$attribute:meta])* fn $name:ident($space:ident) $body:block)*) => {$(
        $(#[$attribute])*
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            fn case($space: &einkorn::Space) -> einkorn::Result<String> {
                let results = $body;
                Ok(format!("{results:?}"))
            }

            #[test]
            fn cpu() {
                let pools = [2, 7].map(einkorn::cpu_with_threads);
                $crate::support::agree(case, pools);
            }

            #[test]
            #[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
            fn emulator() {
                $crate::support::agree(case, [einkorn::space("cuda-emulator")]);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                $crate::support::agree(case, [einkorn::cuda(0)]);
            }
        }
    )*};
}

pub fn agree(case: fn(&Space) -> Result<String>, spaces: impl IntoIterator<Item = Result<Space>>) {
    let expected = case(&einkorn::cpu_with_threads(1).unwrap()).unwrap();
    for space in spaces {
        let space = space.unwrap();
        let found = case(&space).unwrap();
        space.fence().unwrap();
        let same = expected.bytes().zip(found.bytes()).take_while(|(a, b)| a == b).count();
        let around = |text: &str| {
            String::from_utf8_lossy(&text.as_bytes()[same.saturating_sub(80)..text.len().min(same + 80)]).into_owned()
        };
        assert!(
            expected == found,
            "`{}` differs from one CPU thread at byte {same}:\n{}\n{}",
            space.name(),
            around(&found),
            around(&expected)
        );
    }
}
