//! The operations on a vector, and their portable implementation.

use std::ops::{Add, Div, Mul, Sub};

use glam::Vec4;

/// The number of lanes in the widest SIMD vector.
pub const MAX_LANES: usize = 8;

/// A vector of floats. Every method works on each lane by itself.
pub trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The number of lanes.
    const COUNT: usize;

    /// Puts `value` in every lane.
    fn splat(value: f32) -> Self;
    /// Reads the lanes from `values`, starting at the index `at`.
    fn load(values: &[f32], at: usize) -> Self;
    /// Writes the lanes to `values`, starting at the index `at`.
    fn store(self, values: &mut [f32], at: usize);
    /// `yes` in the lanes that are above `limit`, and `no` in the others.
    fn select_above(self, limit: Self, yes: Self, no: Self) -> Self;
    /// The smaller of two numbers.
    fn min(self, other: Self) -> Self;
    /// The larger of two numbers.
    fn max(self, other: Self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;

    /// Rounds a number below 2²² to the nearest integer, and a half to the even one. Adding so large
    /// a constant leaves no bits for a fraction.
    #[inline(always)]
    fn round(self) -> Self {
        let shifter = Self::splat(12_582_912.0);
        self + shifter - shifter
    }

    /// Limits a number to the range from `low` to `high`.
    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        self.max(Self::splat(low)).min(Self::splat(high))
    }

    /// The lanes, followed by zeros.
    #[inline(always)]
    fn to_array(self) -> [f32; MAX_LANES] {
        let mut values = [0.0; MAX_LANES];
        self.store(&mut values, 0);
        values
    }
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
pub trait Kernel {
    /// Must be `#[inline(always)]`, so that it is compiled with the instructions of its caller.
    fn run<V: Lanes>(self);
}
