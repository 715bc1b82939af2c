//! Small PNGs of cooked textures and meshes, made without a GPU.

use anyhow::Result;
use cookhouse_formats::mesh::{Group, Mesh};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::texture::{Texture, TextureShape};
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use image::{ImageEncoder, codecs::png::PngEncoder};

const SIDE: u32 = 96;

/// A mesh is drawn from the finest cut within this many triangles, at this many samples a pixel's side.
const TRIANGLES: u64 = 20_000;
const SAMPLES: u32 = 2;

/// The first mip that is small enough.
pub(super) fn of_texture((texture, bytes): &(Texture, Artefact)) -> Result<Vec<u8>> {
    let last = texture.mips.len() as u32 - 1;
    let level = (texture
        .shape
        .width
        .max(texture.shape.height)
        .div_ceil(SIDE)
        .next_power_of_two()
        .ilog2())
    .min(last);
    let (width, height) = texture.shape.mip_size(level);
    crate::export::png(
        TextureShape {
            width,
            height,
            ..texture.shape
        },
        &[texture.read_mip(bytes, level)?],
    )
}

/// Clay under one light, from the front and a little to the right and above.
pub(super) fn of_mesh((mesh, bytes): &(Mesh, Artefact)) -> Result<Vec<u8>> {
    let above = |error: f32| move |group: &Group| group.is_root() || group.error >= error;
    let refined = mesh
        .groups
        .partition_point(|group| mesh.triangles_in_cut(above(group.error)) <= TRIANGLES);
    let error = mesh
        .groups
        .get(refined.saturating_sub(1))
        .map_or(0.0, |group| group.error);
    let turn = Mat3::from_rotation_x(0.35) * Mat3::from_rotation_y(-0.5);
    let mut triangles: Vec<[Vec3; 3]> = Vec::new();
    for cluster in mesh.cut(bytes, above(error))? {
        let place = |corner: u8| {
            turn * (mesh
                .format
                .position(&cluster.lanes[usize::from(corner) * mesh.format.lanes()..])
                - mesh.bounds[0])
        };
        triangles.extend(cluster.triangles.iter().map(|corners| corners.map(place)));
    }
    let corners = || triangles.iter().flatten().map(|corner| corner.xy());
    let least = corners().fold(Vec2::MAX, Vec2::min);
    let most = corners().fold(Vec2::MIN, Vec2::max);
    let side = SIDE * SAMPLES;
    let scale = side as f32 * 0.94 / (most - least).max_element();

    let mut samples = vec![(f32::MIN, None); (side * side) as usize];
    for &[a, b, c] in &triangles {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let light = 0.25
            + 0.7
                * (normal * normal.z.signum())
                    .dot(Vec3::new(-0.4, 0.6, 0.7))
                    .max(0.0);
        let [p, q, r] = [a, b, c].map(|corner| {
            (corner.xy() - least.midpoint(most)) * Vec2::new(scale, -scale) + side as f32 / 2.0
        });
        let [first, last] = [p.min(q).min(r), p.max(q).max(r)]
            .map(|corner| corner.as_uvec2().min(glam::UVec2::splat(side - 1)));
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let weights = Vec3::from(
                [(q, r), (r, p), (p, q)].map(|(from, to)| (from - at).perp_dot(to - at)),
            ) / (q - p).perp_dot(r - p);
            let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
            let sample = &mut samples[(y * side + x) as usize];
            if weights.cmpge(Vec3::splat(-1e-4)).all() && depth > sample.0 {
                *sample = (depth, Some(light));
            }
        }
    }
    let pixel = |at: u32| {
        let first = (at / SIDE * side + at % SIDE) * SAMPLES;
        let lights: Vec<f32> = (0..SAMPLES * SAMPLES)
            .filter_map(|own| samples[(first + own / SAMPLES * side + own % SAMPLES) as usize].1)
            .collect();
        [
            lights.iter().sum::<f32>() / lights.len() as f32,
            lights.len() as f32 / (SAMPLES * SAMPLES) as f32,
        ]
        .map(|value| (value * 255.0) as u8)
    };
    let pixels = (0..SIDE * SIDE).flat_map(pixel).collect::<Vec<_>>();
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(&pixels, SIDE, SIDE, image::ExtendedColorType::La8)?;
    Ok(file)
}
