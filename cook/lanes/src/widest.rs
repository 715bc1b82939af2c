//! Runs a kernel on the widest vectors that the processor has.

use glam::Vec4;

use super::lanes::Kernel;

/// Runs a kernel on the widest vectors that this processor has.
pub fn run_widest(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx") {
        // SAFETY: this processor has AVX.
        return unsafe { avx::run(kernel) };
    }
    kernel.run::<Vec4>();
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;
    use std::ops::{Add, Div, Mul, Sub};

    use crate::lanes::{Kernel, Lanes, methods};

    /// This type is private, so that it can be used only through [`run`].
    #[derive(Clone, Copy)]
    struct Avx(__m256);

    #[target_feature(enable = "avx")]
    pub(super) fn run(kernel: impl Kernel) {
        kernel.run::<Avx>();
    }

    macro_rules! avx {
        ($call:expr) => {
            // SAFETY: only `run` uses this type, and it needs AVX. Pointers come from slices of
            // eight floats.
            unsafe { $call }
        };
    }

    macro_rules! operators {
        ($($name:ident $method:ident $intrinsic:ident),*) => {$(
            impl $name for Avx {
                type Output = Self;

                methods! { fn $method(self, other: Self) -> Self { Self(avx!($intrinsic(self.0, other.0))) } }
            }
        )*};
    }

    operators!(Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);

    impl Lanes for Avx {
        const COUNT: usize = 8;

        methods! {
            fn splat(value: f32) -> Self { Self(avx!(_mm256_set1_ps(value))) }
            fn load(values: &[f32], at: usize) -> Self { Self(avx!(_mm256_loadu_ps(values[at..at + 8].as_ptr()))) }
            fn store(self, values: &mut [f32], at: usize) {
                avx!(_mm256_storeu_ps(values[at..at + 8].as_mut_ptr(), self.0))
            }
            fn select_above(self, limit: Self, yes: Self, no: Self) -> Self {
                Self(avx!(_mm256_blendv_ps(no.0, yes.0, _mm256_cmp_ps::<_CMP_GT_OQ>(self.0, limit.0))))
            }
            fn min(self, other: Self) -> Self { Self(avx!(_mm256_min_ps(self.0, other.0))) }
            fn max(self, other: Self) -> Self { Self(avx!(_mm256_max_ps(self.0, other.0))) }
            fn abs(self) -> Self { Self(avx!(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0))) }
            fn sqrt(self) -> Self { Self(avx!(_mm256_sqrt_ps(self.0))) }
        }
    }
}
