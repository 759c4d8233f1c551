//! The fused multiply-add of native code, which the math functions are built on.
//!
//! Native code is compiled once, for the build's baseline. On x86-64 that lacks the FMA instruction, and std then calls
//! a function for each operation. Where the processor has the instruction, this uses it in line. The bits are the same.

pub(crate) use target::{detect, mul_add};

#[cfg(all(target_arch = "x86_64", not(target_feature = "fma"), not(miri)))]
mod target {
    use std::arch::asm;
    use std::cell::Cell;

    use einkorn_ir::FusedMulAdd;

    thread_local! {
        /// The optimiser can merge reads of this, as it cannot those of the atomic in which std keeps the answer.
        static HAS_FMA: Cell<bool> = const { Cell::new(false) };
    }

    /// Lets this thread use the instruction, if the processor has it.
    #[inline]
    pub(crate) fn detect() {
        HAS_FMA.set(is_x86_feature_detected!("fma"));
    }

    macro_rules! instruction {
        ($name:literal, $ty:ty, $a:ident, $b:ident, $c:ident) => {{
            let [mut a, b, c]: [$ty; 3] = [bytemuck::cast($a), bytemuck::cast($b), bytemuck::cast($c)];
            // SAFETY: the processor has the instruction. Without `pure`, it cannot be moved above the test of that.
            unsafe {
                asm!(
                    concat!($name, " {}, {}, {}"),
                    inout(xmm_reg) a,
                    in(xmm_reg) b,
                    in(xmm_reg) c,
                    options(nomem, nostack, preserves_flags),
                );
            }
            bytemuck::cast(a)
        }};
    }

    #[inline(always)]
    pub(crate) fn mul_add<T: FusedMulAdd + bytemuck::Pod>(a: T, b: T, c: T) -> T {
        if !HAS_FMA.get() {
            std::hint::cold_path();
            a.fused_mul_add(b, c)
        } else if const { size_of::<T>() == size_of::<f32>() } {
            instruction!("vfmadd213ss", f32, a, b, c)
        } else {
            instruction!("vfmadd213sd", f64, a, b, c)
        }
    }
}

#[cfg(not(all(target_arch = "x86_64", not(target_feature = "fma"), not(miri))))]
mod target {
    #[inline]
    pub(crate) fn detect() {}

    #[inline(always)]
    pub(crate) fn mul_add<T: einkorn_ir::FusedMulAdd>(a: T, b: T, c: T) -> T {
        a.fused_mul_add(b, c)
    }
}
