//! Easing curves and splines.

use std::ops::{Add, Mul, Sub};

/// Rises smoothly from 0 at `from` to 1 at `to`. The two edges may be in either order.
#[inline]
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    cubic_ease(((value - from) / (to - from)).clamp(0.0, 1.0))
}

/// The polynomial of [`smoothstep`], 3t² - 2t³, for `t` from 0 to 1.
#[inline]
pub fn cubic_ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// [`cubic_ease`] in double precision.
#[inline]
pub fn cubic_ease_f64(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

/// Perlin's fade curve, 6t⁵ - 15t⁴ + 10t³, whose first two derivatives vanish at 0 and at 1.
#[inline]
pub fn quintic_ease(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

/// A point on a spline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SplinePoint<V> {
    /// The position on the spline.
    pub position: V,
    /// The derivative of the position by the spline's parameter.
    pub tangent: V,
}

/// Evaluates a uniform Catmull-Rom spline at `t` of the way from its second point to its third.
pub fn catmull_rom<V>(points: [V; 4], t: f64) -> SplinePoint<V>
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f64, Output = V>,
{
    let [before, start, end, after] = points;
    let linear = (end - before) * 0.5;
    let quadratic = before - start * 2.5 + end * 2.0 - after * 0.5;
    let cubic = (after - before) * 0.5 + (start - end) * 1.5;
    SplinePoint {
        position: start + (linear + (quadratic + cubic * t) * t) * t,
        tangent: linear + (quadratic * 2.0 + cubic * 3.0 * t) * t,
    }
}
