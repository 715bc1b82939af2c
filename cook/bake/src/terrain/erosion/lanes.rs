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
#[cfg(target_arch = "x86_64")]
pub(super) use methods;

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
