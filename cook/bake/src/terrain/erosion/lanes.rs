//! Vectors of floats. Each operation rounds as the scalar one does, so every width gives the same
//! bits.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec4;

/// The number of lanes in the widest SIMD vector.
pub(super) const MAX_LANES: usize = 8;

pub(super) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const COUNT: usize;

    fn splat(value: f32) -> Self;
    fn load(values: &[f32], at: usize) -> Self;
    fn store(self, values: &mut [f32], at: usize);
    /// `yes` in the lanes that are above `limit`, and `no` in the others.
    fn select_above(self, limit: Self, yes: Self, no: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
}

/// Implements the trait's methods, each of which is one expression.
macro_rules! methods {
    ($(fn $name:ident($($argument:tt)*) $(-> $result:ty)? $body:block)*) => {
        $(#[inline(always)] fn $name($($argument)*) $(-> $result)? $body)*
    };
}

/// `Vec4` uses SSE2 or NEON, which need no feature detection at run time.
impl Lanes for Vec4 {
    const COUNT: usize = 4;

    methods! {
        fn splat(value: f32) -> Self { Vec4::splat(value) }
        fn load(values: &[f32], at: usize) -> Self { Vec4::from_slice(&values[at..at + 4]) }
        fn store(self, values: &mut [f32], at: usize) { self.write_to_slice(&mut values[at..at + 4]) }
        fn select_above(self, limit: Self, yes: Self, no: Self) -> Self { Vec4::select(self.cmpgt(limit), yes, no) }
        fn min(self, other: Self) -> Self { Vec4::min(self, other) }
        fn max(self, other: Self) -> Self { Vec4::max(self, other) }
        fn abs(self) -> Self { Vec4::abs(self) }
        fn sqrt(self) -> Self { self.map(f32::sqrt) }
    }
}

/// A computation that is generic over the SIMD width.
pub(super) trait Kernel {
    /// Must be `#[inline(always)]`, so that it is compiled with the instructions of its caller.
    fn run<V: Lanes>(self);
}

/// Runs a kernel on the widest vectors that this processor has.
pub(super) fn run_widest(kernel: impl Kernel) {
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

    use super::{Add, Div, Kernel, Lanes, Mul, Sub};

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
