//! Luminance, the sRGB transfer function and the RGB9E5 encoding.

use glam::Vec3;

/// The largest value that [`pack_rgb9e5`] can store.
pub const RGB9E5_MAX: f32 = 65_408.0;

/// The luminance of a linear Rec. 709 colour.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The value of a mantissa's lowest bit under a stored exponent: 2^(exponent - 15 - 9).
fn rgb9e5_unit(exponent: u32) -> f32 {
    f32::from_bits((exponent + 127 - 24) << 23)
}

/// Packs a colour as three 9-bit mantissas and a shared 5-bit exponent. NaN and negative values
/// become 0.
pub fn pack_rgb9e5(color: Vec3) -> u32 {
    let color = color.map(|channel| {
        if channel > 0.0 {
            channel.min(RGB9E5_MAX)
        } else {
            0.0
        }
    });
    // This is floor(log2(largest channel)) + 1 + 15, where 15 is RGB9E5's exponent bias and 127 is
    // that of an `f32`.
    let min_exponent = (color.max_element().to_bits() >> 23).saturating_sub(127 - 16);
    let mantissas = |exponent| (color / rgb9e5_unit(exponent) + 0.5).as_uvec3();
    // Rounding can carry the largest mantissa into a tenth bit.
    let exponent = min_exponent + u32::from(mantissas(min_exponent).max_element() == 512);
    let mantissa = mantissas(exponent);
    mantissa.x | mantissa.y << 9 | mantissa.z << 18 | exponent << 27
}

/// The inverse of [`pack_rgb9e5`].
pub fn unpack_rgb9e5(bits: u32) -> Vec3 {
    Vec3::from([0, 9, 18].map(|shift| (bits >> shift & 511) as f32)) * rgb9e5_unit(bits >> 27)
}

/// Decodes an sRGB value from 0 to 1 to a linear value (IEC 61966-2-1).
#[inline]
pub fn srgb_to_linear(encoded: f64) -> f64 {
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        libm::pow((encoded + 0.055) / 1.055, 2.4)
    }
}

/// Encodes a linear value from 0 to 1 as an sRGB value from 0 to 1.
#[inline]
pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055
    }
}
