//! Small PNGs of cooked textures and meshes, made without a GPU.
//!
//! A *cut* is one consistent selection of clusters from a mesh's level-of-detail hierarchy.

use anyhow::Result;
use cookhouse_formats::mesh::{Group, Mesh};
use cookhouse_formats::pack::Artefact;
use cookhouse_formats::texture::{Texture, TextureShape};
use glam::{Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::{ImageEncoder, codecs::png::PngEncoder};

/// A thumbnail's side in pixels.
const SIDE: u32 = 96;

/// A mesh is drawn from its finest cut that has at most this many triangles.
const MAX_TRIANGLES: u64 = 20_000;

/// The samples along each side of a pixel.
const SUPERSAMPLING: u32 = 2;
const SAMPLES_PER_SIDE: u32 = SIDE * SUPERSAMPLING;

/// The fraction of the picture's side that a mesh spans.
const FILL_FRACTION: f32 = 0.94;

const VIEW_PITCH_RADIANS: f32 = 0.35;
const VIEW_YAW_RADIANS: f32 = -0.5;
const AMBIENT_LIGHT: f32 = 0.25;
const DIRECT_LIGHT: f32 = 0.7;
const TO_LIGHT: Vec3 = Vec3::new(-0.4, 0.6, 0.7);

/// Samples this far outside a triangle, in barycentric units, still count, so that shared edges leave no cracks.
const EDGE_TOLERANCE: f32 = 1e-4;

#[derive(Clone, Copy)]
struct Sample {
    /// A greater depth is nearer to the viewer.
    depth: f32,
    /// `None` where no triangle covers the sample.
    brightness: Option<f32>,
}

/// Encodes the first mip that fits in a thumbnail.
pub(super) fn of_texture(texture: &Texture, bytes: &Artefact) -> Result<Vec<u8>> {
    let last_level = texture.mips.len() as u32 - 1;
    let longest_side = texture.shape.width.max(texture.shape.height);
    let reduction = longest_side.div_ceil(SIDE).next_power_of_two();
    let level = reduction.ilog2().min(last_level);
    let (width, height) = texture.shape.mip_size(level);
    let shape = TextureShape {
        width,
        height,
        ..texture.shape
    };
    crate::export::encode_png(shape, &[texture.read_mip(bytes, level)?])
}

/// Draws a mesh in plain grey under one light, from the front and a little to the right and above.
pub(super) fn of_mesh(mesh: &Mesh, bytes: &Artefact) -> Result<Vec<u8>> {
    let triangles = view_space_triangles(mesh, bytes)?;
    let pixels = resolve(&rasterize(&triangles));
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(&pixels, SIDE, SIDE, image::ExtendedColorType::La8)?;
    Ok(file)
}

fn view_space_triangles(mesh: &Mesh, bytes: &Artefact) -> Result<Vec<[Vec3; 3]>> {
    let refine_down_to = |error: f32| move |group: &Group| group.is_root() || group.error >= error;
    let affordable_groups = mesh.groups.partition_point(|group| {
        mesh.triangles_in_cut(refine_down_to(group.error)) <= MAX_TRIANGLES
    });
    let error = mesh
        .groups
        .get(affordable_groups.saturating_sub(1))
        .map_or(0.0, |group| group.error);
    let view = Mat3::from_rotation_x(VIEW_PITCH_RADIANS) * Mat3::from_rotation_y(VIEW_YAW_RADIANS);
    let mut triangles = Vec::new();
    for cluster in mesh.cut(bytes, refine_down_to(error))? {
        let to_view = |corner: u8| {
            // `lanes` stores the cluster's quantised vertices, as one row of integers for each.
            let vertex = &cluster.lanes[usize::from(corner) * mesh.format.lanes()..];
            view * (mesh.format.position(vertex) - mesh.bounds[0])
        };
        triangles.extend(cluster.triangles.iter().map(|corners| corners.map(to_view)));
    }
    Ok(triangles)
}

/// Flat, two-sided Lambert shading.
fn shade(triangle: &[Vec3; 3]) -> f32 {
    let [a, b, c] = *triangle;
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let facing_normal = normal * normal.z.signum();
    AMBIENT_LIGHT + DIRECT_LIGHT * facing_normal.dot(TO_LIGHT).max(0.0)
}

/// Draws the triangles with a depth buffer, in an orthographic view that fits them all.
fn rasterize(triangles: &[[Vec3; 3]]) -> Vec<Sample> {
    let corners = || triangles.iter().flatten().map(|corner| corner.xy());
    let min = corners().fold(Vec2::MAX, Vec2::min);
    let max = corners().fold(Vec2::MIN, Vec2::max);
    let side = SAMPLES_PER_SIDE as f32;
    let scale = side * FILL_FRACTION / (max - min).max_element();
    let to_screen =
        |corner: Vec3| (corner.xy() - min.midpoint(max)) * Vec2::new(scale, -scale) + side / 2.0;
    let last_sample = UVec2::splat(SAMPLES_PER_SIDE - 1);

    let empty = Sample {
        depth: f32::MIN,
        brightness: None,
    };
    let mut samples = vec![empty; (SAMPLES_PER_SIDE * SAMPLES_PER_SIDE) as usize];
    for triangle in triangles {
        let brightness = Some(shade(triangle));
        let depths = Vec3::from(triangle.map(|corner| corner.z));
        let [a, b, c] = triangle.map(to_screen);
        let double_area = (b - a).perp_dot(c - a);
        let first = a.min(b).min(c).as_uvec2().min(last_sample);
        let last = a.max(b).max(c).as_uvec2().min(last_sample);
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let center = Vec2::new(x as f32, y as f32) + 0.5;
                let edge = |from: Vec2, to: Vec2| (from - center).perp_dot(to - center);
                let barycentrics = Vec3::new(edge(b, c), edge(c, a), edge(a, b)) / double_area;
                let is_inside = barycentrics.cmpge(Vec3::splat(-EDGE_TOLERANCE)).all();
                let depth = barycentrics.dot(depths);
                let sample = &mut samples[(y * SAMPLES_PER_SIDE + x) as usize];
                if is_inside && depth > sample.depth {
                    *sample = Sample { depth, brightness };
                }
            }
        }
    }
    samples
}

/// Averages each pixel's samples into a byte of grey and a byte of coverage.
fn resolve(samples: &[Sample]) -> Vec<u8> {
    let mut pixels = Vec::new();
    for row in 0..SIDE {
        for column in 0..SIDE {
            let mut total = 0.0;
            let mut covered = 0.0;
            for y in row * SUPERSAMPLING..(row + 1) * SUPERSAMPLING {
                for x in column * SUPERSAMPLING..(column + 1) * SUPERSAMPLING {
                    if let Some(brightness) =
                        samples[(y * SAMPLES_PER_SIDE + x) as usize].brightness
                    {
                        total += brightness;
                        covered += 1.0;
                    }
                }
            }
            // An empty pixel gives NaN, which the cast turns into 0.
            let grey = total / covered;
            let coverage = covered / (SUPERSAMPLING * SUPERSAMPLING) as f32;
            pixels.push((grey * 255.0) as u8);
            pixels.push((coverage * 255.0) as u8);
        }
    }
    pixels
}
