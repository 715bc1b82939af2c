//! Convolves an environment with the GGX lobe, one roughness to a mip.
//!
//! Mip `i` of `n` has the roughness `r` at which `r (2 - r) = i / (n - 1)`, which gives low
//! roughness most of the mips. At roughness 1 the lobe is exactly a cosine, so the last mip is also
//! the irradiance over π that diffuse surfaces need.
//!
//! A second cube map, for sheen, is convolved with the Charlie lobe at roughnesses of 1/3, 2/3 and
//! 1.

use std::f32::consts::PI;

use cookhouse_formats::texture::{Texture, TextureFormat, TextureShape};
use cookhouse_math::color::pack_rgb9e5;
use glam::{Vec2, Vec3, Vec4};

use super::cube::{Cube, texel_point, texel_weight};
use super::ggx;

/// The face size of the last mip, in texels.
const LAST_SIDE: usize = 8;
/// The face size of the sheen map's first mip, in texels.
const SHEEN_SIDE: usize = 32;

/// Mips of this side or less sum over every texel of the environment, downsampled to this side,
/// which is free of noise under a bright sun.
const EXHAUSTIVE_SIDE: usize = 32;

/// The number of samples per texel in the larger mips.
const SAMPLES: u32 = 64;

/// Prefilters a cube map, whose face size must be a power of two and at least 64.
pub(super) fn prefilter(radiance: Cube) -> Vec<u8> {
    let side = radiance.side as u32;
    let pyramid: Vec<Cube> = std::iter::successors(Some(radiance), |cube| {
        (cube.side > 1).then(|| cube.halved())
    })
    .collect();
    let last = (side as usize / LAST_SIDE).ilog2() as usize;
    let coarse_source = &pyramid[(pyramid[0].side / EXHAUSTIVE_SIDE).ilog2() as usize];
    let mip = |level: usize| {
        let roughness = 1.0 - (1.0 - level as f32 / last as f32).sqrt();
        let side = pyramid[level].side;
        let alpha = roughness * roughness;

        match level {
            0 => pack(&pyramid[0]),
            _ if side > EXHAUSTIVE_SIDE => pack(&convolve_by_sampling(&pyramid, side, alpha)),
            _ => pack(&convolve_exhaustively(coarse_source, side, |cos_half| {
                ggx::distribution(cos_half, alpha)
            })),
        }
    };
    let sheen = |level: usize| {
        let power = (3.0 / (level + 1) as f32).powi(2);
        // With the view along the normal, the half vector's sine squared is at most 1/2. It is
        // doubled so that high powers do not underflow; the factor cancels in the weighted mean.
        pack(&convolve_exhaustively(
            &coarse_source.halved(),
            SHEEN_SIDE >> level,
            |cos_half| libm::powf((2.0 - 2.0 * cos_half * cos_half).max(0.0), 0.5 * power),
        ))
    };
    let shape = |side| TextureShape {
        format: TextureFormat::Rgb9e5,
        width: side,
        height: side,
        faces: 6,
    };
    let sheen = Texture::write(shape(SHEEN_SIDE as u32), (0..3).map(sheen).collect());
    Texture::write_with(shape(side), (0..=last).map(mip).collect(), Some(sheen))
}

fn pack(cube: &Cube) -> Vec<u8> {
    cube.texels
        .iter()
        .flat_map(|&texel| pack_rgb9e5(texel).to_le_bytes())
        .collect()
}

fn weighted_mean(terms: impl Iterator<Item = (Vec3, f32)>) -> Vec3 {
    let sum: Vec4 = terms
        .map(|(value, weight)| value.extend(1.0) * weight)
        .sum();
    sum.truncate() / sum.w
}

/// Sums over every texel of `source`. `distribution` takes the half vector's cosine.
fn convolve_exhaustively(
    source: &Cube,
    side: usize,
    distribution: impl Fn(f32) -> f32 + Sync,
) -> Cube {
    let direction_and_solid_angle = |texel| {
        let direction = texel_point(source.side, texel, Vec2::splat(0.5)).normalize();
        (direction, texel_weight(source.side, texel))
    };
    let geometry: Vec<_> = (0..source.texels.len())
        .map(direction_and_solid_angle)
        .collect();
    Cube::sampled(side, 1, |normal| {
        let texels = source.texels.iter().zip(&geometry);
        weighted_mean(texels.filter_map(|(&radiance, &(direction, solid_angle))| {
            let cosine = normal.dot(direction);
            (cosine > 0.0).then(|| {
                let cos_half = (0.5 + 0.5 * cosine).sqrt();
                (radiance, distribution(cos_half) * cosine * solid_angle)
            })
        }))
    })
}

/// Křivánek and Colbert, "Real-time Shading with Filtered Importance Sampling" (2008): each sample
/// reads the level whose texels cover its fraction of the lobe.
fn convolve_by_sampling(pyramid: &[Cube], side: usize, alpha: f32) -> Cube {
    let texel_angle = 4.0 * PI / pyramid[0].texels.len() as f32;
    let sample = |half: Vec3| {
        let sample_angle = 4.0 / (SAMPLES as f32 * ggx::distribution(half.z, alpha));
        // Sampling a level finer than the output mip would alias.
        let finest = (pyramid[0].side / side).ilog2() as f32;
        // The upper limit is just under the last level, as the level after it is read too.
        let level = (0.5 * libm::log2f(sample_angle / texel_angle) + 0.5)
            .clamp(finest, pyramid.len() as f32 - 1.001);
        (half * (2.0 * half.z) - Vec3::Z, level)
    };
    let samples: Vec<_> = ggx::half_vectors(SAMPLES, alpha)
        .map(sample)
        .filter(|(light, _)| light.z > 0.0)
        .collect();
    Cube::sampled(side, 1, |normal| {
        let (x, y) = normal.any_orthonormal_pair();
        weighted_mean(samples.iter().map(|&(light, level)| {
            let direction = x * light.x + y * light.y + normal * light.z;
            let fine = level as usize;
            let sharper = pyramid[fine].sample(direction);
            let blurrier = pyramid[fine + 1].sample(direction);
            (sharper.lerp(blurrier, level - fine as f32), light.z)
        }))
    })
}
