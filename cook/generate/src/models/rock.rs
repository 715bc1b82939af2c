//! A boulder: a convex solid that is split into blocks, which are chipped and then roughened.

use std::collections::HashMap;

use cookhouse_math::curve::smoothstep;
use glam::{Vec2, Vec3, vec3};

use super::polytope::{Face, Polytope};
use crate::math::{GOLDEN_ANGLE, horizontal, pitched};
use crate::mesh::{Material, Mesh, Primitive, Vertex};
use crate::noise::Noise;
use crate::random::Random;
use crate::{ground, png};

/// The boulder's longest horizontal side, in metres.
const LENGTH: f32 = 1.5;
/// The fraction of its height that is below the ground.
const BURIED: f32 = 0.2;

/// Edges are halved until none is longer than this, in metres.
const MAX_EDGE_LENGTH: f32 = 0.21;

/// The cosine of the angle up to which triangles that meet are shaded as one surface.
const CREASE_COSINE: f32 = 0.92;

/// The width of the stone that the textures cover.
const TEXTURE_METRES: f32 = 2.6;
/// The number of planes that cut the first box to a rough ellipsoid.
const OUTLINE_PLANES: i32 = 11;
/// The number of shallow cuts that take the corners off each block.
const CHIPS_PER_BLOCK: i32 = 22;

struct Triangle {
    corners: [Vec3; 3],
    /// The normal of the polytope's face that the triangle came from.
    face_normal: Vec3,
}

impl Triangle {
    /// The geometric normal, with a length of twice the area.
    fn area_normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }
}

pub(super) fn generate(random: &mut Random) -> Vec<Primitive> {
    let noise = Noise::new(random);
    let mut mesh = Mesh::default();
    for block in fractured_blocks(random) {
        let mut triangles = Vec::new();
        for face in &block.faces {
            triangulate(face, &mut triangles);
        }
        for triangle in &mut triangles {
            for corner in &mut triangle.corners {
                let coarse = noise.value_3d(*corner * 2.2) * 0.05;
                let fine = noise.value_3d(*corner * 6.0 + 9.0) * 0.016;
                *corner += coarse + fine;
            }
        }
        add_block(&mut mesh, &triangles, random.point_in_square());
    }
    scale_and_bury(&mut mesh);
    stain(&mut mesh, noise);
    let stone = ground::rock::draw_texture(&mut Random::new("boulder", 0), 512);
    let color = png::encode_color(&stone, |_| 1.0);
    // Passing 1.5 times the true width makes the slopes two thirds as steep.
    let normal = Some(png::encode_normals(&stone, ground::rock::SIZE_METRES * 1.5));
    vec![Primitive {
        name: "stone",
        mesh,
        material: Material::Solid { color, normal },
    }]
}

/// Splits a rough boulder into a core and two or three slabs, and chips their corners.
fn fractured_blocks(random: &mut Random) -> Vec<Polytope> {
    let mut core = rough_boulder(random);
    // The fractures in one rock are nearly parallel. Slabs come off alternate sides.
    let fracture_normal = pitched(horizontal(random.symmetric(0.8)), random.range(0.0, 1.1));
    let slab_count = random.range_inclusive(2, 3);
    let mut blocks = Vec::new();
    for side in [1.0, -1.0, 1.0].into_iter().take(slab_count) {
        let normal = (fracture_normal * side + random.unit_vector() * 0.35).normalize();
        blocks.push(split_off_slab(&mut core, normal, random));
    }
    blocks.push(core);
    for block in &mut blocks {
        for _ in 0..CHIPS_PER_BLOCK {
            let normal = (random.unit_vector() + Vec3::Y * 0.3).normalize();
            block.clip(normal, block.support(normal) - random.range(0.015, 0.06));
        }
    }
    blocks
}

/// A box that is clipped by planes round an ellipsoid, with a flat bottom.
fn rough_boulder(random: &mut Random) -> Polytope {
    let radii = vec3(0.8, random.range(0.4, 0.75), random.range(0.48, 0.72));
    let mut boulder = Polytope::cuboid(radii * 1.15);
    for i in 0..OUTLINE_PLANES {
        // The normals spiral down the sphere from its top.
        let heading = horizontal(i as f32 * GOLDEN_ANGLE + random.symmetric(0.5));
        let normal = pitched(heading, libm::asinf(0.97 - i as f32 * 0.135));
        boulder.clip(normal, (normal * radii).length() * random.range(0.72, 1.1));
    }
    boulder.clip(Vec3::NEG_Y, radii.y * 0.75);
    boulder
}

/// Cuts a slab off `core`, then trims and shrinks it so that it leaves a step.
fn split_off_slab(core: &mut Polytope, normal: Vec3, random: &mut Random) -> Polytope {
    /// The slab starts this far inside the core, so that no gap shows.
    const OVERLAP: f32 = 0.07;
    let distance = core.support(normal) * random.range(0.35, 0.6);
    let mut slab = core.clone();
    slab.clip(-normal, OVERLAP - distance);
    core.clip(normal, distance);
    for _ in 0..3 {
        let rim_normal = (random.unit_vector() + Vec3::Y * 0.7)
            .reject_from_normalized(normal)
            .normalize();
        let front = slab.support(rim_normal);
        let back = slab.support(-rim_normal);
        slab.clip(
            rim_normal,
            front - (front + back) * random.range(0.08, 0.22),
        );
    }
    let scale = random.range(0.8, 0.95);
    let pivot = normal * distance - Vec3::Y * 0.2;
    for face in &mut slab.faces {
        for corner in &mut face.corners {
            *corner = pivot.lerp(*corner, scale);
        }
    }
    slab
}

/// Triangulates by ear clipping. Taking the ear with the shortest base first avoids slivers.
fn triangulate(face: &Face, triangles: &mut Vec<Triangle>) {
    let mut corners = face.corners.clone();
    while corners.len() >= 3 {
        let count = corners.len();
        let ear = |i: usize| {
            [
                corners[(i + count - 1) % count],
                corners[i],
                corners[(i + 1) % count],
            ]
        };
        let base_length = |i: usize| {
            let [previous, _, next] = ear(i);
            previous.distance(next)
        };
        let best = (0..count)
            .min_by(|&a, &b| base_length(a).total_cmp(&base_length(b)))
            .expect("there are corners");
        subdivide(ear(best), face.normal, triangles);
        corners.remove(best);
    }
}

/// Halves long edges. That depends on the edge alone, so neighbours agree and the surface stays
/// closed.
fn subdivide(corners: [Vec3; 3], face_normal: Vec3, triangles: &mut Vec<Triangle>) {
    // Rotate the corners so that the longest edge runs from `a` to `b`.
    let [a, b, c] = corners;
    let rotations = [[a, b, c], [b, c, a], [c, a, b]];
    let first_edge = |corners: &[Vec3; 3]| corners[0].distance(corners[1]);
    let [a, b, c] = rotations
        .into_iter()
        .max_by(|x, y| first_edge(x).total_cmp(&first_edge(y)))
        .expect("there are three");
    if a.distance(b) <= MAX_EDGE_LENGTH {
        triangles.push(Triangle {
            corners: [a, b, c],
            face_normal,
        });
        return;
    }
    subdivide([a, a.midpoint(b), c], face_normal, triangles);
    subdivide([a.midpoint(b), b, c], face_normal, triangles);
}

/// Identifies the vertices that can be welded. Vectors are held as bits, so that they can be
/// hashed.
#[derive(PartialEq, Eq, Hash)]
struct VertexKey {
    position: [u32; 3],
    normal: [u32; 3],
    projection_axis: usize,
}

fn to_bits(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}

/// The area-weighted normal of the `neighbours` that no crease separates from a face.
fn smooth_normal(face_normal: Vec3, neighbours: &[&Triangle]) -> Vec3 {
    let sum: Vec3 = neighbours
        .iter()
        .filter(|neighbour| neighbour.face_normal.dot(face_normal) > CREASE_COSINE)
        .map(|neighbour| neighbour.area_normal())
        .sum();
    sum.normalize_or(face_normal)
}

/// Adds one block, with creased normals and with the textures projected along each face's main
/// axis.
fn add_block(mesh: &mut Mesh, triangles: &[Triangle], uv_offset: Vec2) {
    let mut triangles_at: HashMap<_, Vec<&Triangle>> = HashMap::new();
    for triangle in triangles {
        for corner in triangle.corners {
            triangles_at
                .entry(to_bits(corner))
                .or_default()
                .push(triangle);
        }
    }
    let mut indices = HashMap::new();
    for triangle in triangles {
        let projection_axis = triangle.face_normal.abs().max_position();
        let corner_indices = triangle.corners.map(|position| {
            let normal = smooth_normal(triangle.face_normal, &triangles_at[&to_bits(position)]);
            let key = VertexKey {
                position: to_bits(position),
                normal: to_bits(normal),
                projection_axis,
            };
            *indices.entry(key).or_insert_with(|| {
                let Vec3 { x, y, z } = position / TEXTURE_METRES;
                let projections = [Vec2::new(z, -y), Vec2::new(x, z), Vec2::new(x, -y)];
                mesh.vertices.push(Vertex {
                    position,
                    normal,
                    uv: projections[projection_axis] + uv_offset,
                    color: Vec3::ONE,
                });
                mesh.vertices.len() as u32 - 1
            })
        });
        mesh.triangles.push(corner_indices);
    }
}

/// Scales the boulder to [`LENGTH`], centres it, and sinks it into the ground.
fn scale_and_bury(mesh: &mut Mesh) {
    let positions = || mesh.vertices.iter().map(|vertex| vertex.position);
    let min = positions().fold(Vec3::MAX, Vec3::min);
    let max = positions().fold(Vec3::MIN, Vec3::max);
    let size = max - min;
    let origin = min + size * vec3(0.5, BURIED, 0.5);
    for vertex in &mut mesh.vertices {
        vertex.position = (vertex.position - origin) * LENGTH / size.x.max(size.z);
    }
}

/// Colours the vertices with patches of weathering, and with earth near the ground.
fn stain(mesh: &mut Mesh, noise: Noise) {
    for vertex in &mut mesh.vertices {
        let patch = noise.value_3d(vertex.position * 2.8 + 20.0);
        let hue = Vec3::ONE.lerp(vec3(0.88, 0.82, 0.7), smoothstep(-0.2, 0.6, patch.x));
        let brightness = 0.93 + 0.14 * patch.y;
        let earth =
            vec3(0.66, 0.6, 0.52).lerp(Vec3::ONE, smoothstep(-0.05, 0.3, vertex.position.y));
        vertex.color = hue * brightness * earth;
    }
}
