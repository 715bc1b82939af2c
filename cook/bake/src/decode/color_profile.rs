//! Converts colour to sRGB from an ICC profile of three curves and a matrix, such as Adobe RGB or
//! Display P3, or from a grey profile, which is one curve.
//!
//! `moxcms` reads the profile and evaluates its curves. That crate's transforms round differently
//! on each instruction set, so the matrix is applied here. Colours outside sRGB are clipped.

use glam::{DMat3, DVec3};
use image::{DynamicImage, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, ToneReprCurve};
use rayon::prelude::*;

use super::precision::has_over_8_bits;
use crate::srgb::srgb_code;

/// sRGB profiles differ slightly by rounding. A profile counts as sRGB if its matrix and its curves
/// (in 8-bit steps) are within these tolerances.
const MATRIX_TOLERANCE: f64 = 0.01;
const CURVE_TOLERANCE: u8 = 2;

/// A transfer function from an encoded value between 0 and 1 to a linear value.
type Curve = Box<dyn Fn(f32) -> f32>;

pub(super) struct Conversion {
    curves: [Curve; 3],
    /// Converts linear colour from the profile's primaries to those of sRGB.
    matrix: DMat3,
}

/// Whether an RGB profile has curves and a matrix. If it has not, it has only lookup tables.
pub(super) fn has_matrix(profile: &ColorProfile) -> bool {
    profile.is_matrix_shaper() && profile.pcs == DataColorSpace::Xyz
}

impl Conversion {
    /// Returns `None` if the profile is equivalent to sRGB, corrupt, or of another kind.
    pub(super) fn to_srgb(profile: &ColorProfile) -> Option<Self> {
        if profile.color_space == DataColorSpace::Gray && profile.pcs == DataColorSpace::Xyz {
            return Self::new([&profile.gray_trc; 3], DMat3::IDENTITY);
        }
        if !has_matrix(profile) {
            return None;
        }
        let to_xyz = |profile: &ColorProfile| {
            DMat3::from_cols_array_2d(&profile.colorant_matrix().v).transpose()
        };
        let matrix = to_xyz(&ColorProfile::new_srgb()).inverse() * to_xyz(profile);
        Self::new(
            [&profile.red_trc, &profile.green_trc, &profile.blue_trc],
            matrix,
        )
    }

    fn new(curves: [&Option<ToneReprCurve>; 3], matrix: DMat3) -> Option<Self> {
        let [red, green, blue] = curves.map(|curve| {
            let evaluator = curve.as_ref()?.make_linear_evaluator().ok()?;
            Some(Box::new(move |encoded| evaluator.evaluate_value(encoded)) as Curve)
        });
        let conversion = Self {
            curves: [red?, green?, blue?],
            matrix,
        };
        (!conversion.is_identity()).then_some(conversion)
    }

    fn is_identity(&self) -> bool {
        let is_srgb_curve = |curve: &Curve| {
            (0..=u8::MAX).all(|encoded| {
                srgb_code(curve(f32::from(encoded) / 255.0)).abs_diff(encoded) <= CURVE_TOLERANCE
            })
        };
        self.matrix.abs_diff_eq(DMat3::IDENTITY, MATRIX_TOLERANCE)
            && self.curves.iter().all(is_srgb_curve)
    }

    /// Converts the image to 8-bit sRGB, and leaves its alpha unchanged.
    pub(super) fn apply(&self, image: DynamicImage) -> DynamicImage {
        let mut converted = image.to_rgba8();
        if has_over_8_bits(&image) {
            self.convert(&image.into_rgb16(), u16::MAX, &mut converted);
        } else {
            self.convert(&image.into_rgb8(), u8::MAX, &mut converted);
        }
        converted.into()
    }

    /// `source` has three values for each pixel, from 0 to `highest`.
    fn convert<T: Copy + Into<usize> + Sync>(
        &self,
        source: &[T],
        highest: T,
        converted: &mut RgbaImage,
    ) {
        let highest: usize = highest.into();
        let tables = self.curves.each_ref().map(|curve| {
            Vec::from_iter(
                (0..=highest).map(|encoded| f64::from(curve(encoded as f32 / highest as f32))),
            )
        });
        let matrix = self.matrix;
        let pixels = converted.par_chunks_exact_mut(4);
        pixels
            .zip(source.par_chunks_exact(3))
            .for_each(|(pixel, encoded_rgb)| {
                let linear = DVec3::from(
                    [0, 1, 2].map(|channel| tables[channel][encoded_rgb[channel].into()]),
                );
                let color = (matrix * linear).as_vec3().to_array().map(srgb_code);
                pixel[..3].copy_from_slice(&color);
            });
    }
}
