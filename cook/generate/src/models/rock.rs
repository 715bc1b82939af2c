//! A boulder: a convex solid that is split into blocks, which are chipped and then roughened.

use std::collections::HashMap;

use glam::{Vec2, Vec3, vec3};

use super::polytope::{Face, Polytope};
use crate::math::{GOLDEN_ANGLE, heading, raised, smoothstep};
use crate::mesh::{Material, Mesh, Part, Vertex};
use crate::noise::Noise;
use crate::random::Random;
use crate::{ground, png};

/// Its longest level side, and the share of its height that is below the ground.
const LENGTH: f32 = 1.5;
const BURIED: f32 = 0.2;

/// A longer edge, in metres, is halved.
const LONGEST_EDGE: f32 = 0.21;

/// The cosine of the angle up to which triangles that meet are shaded as one surface.
const CREASE: f32 = 0.92;

/// The side of the stone that the images show.
const TEXTURE_METRES: f32 = 2.6;

/// A triangle's corners, and the normal of the face that it came from.
type Triangle = ([Vec3; 3], Vec3);

pub(super) fn parts(random: &mut Random) -> Vec<Part> {
    let noise = Noise::new(random);
    let mut mesh = Mesh::default();
    for block in blocks(random) {
        let mut triangles = Vec::new();
        for face in block.faces.iter() {
            triangulate(face, &mut triangles);
        }
        for corner in triangles.iter_mut().flat_map(|(corners, _)| corners) {
            *corner += noise.solid(*corner * 2.2) * 0.05 + noise.solid(*corner * 6.0 + 9.0) * 0.016;
        }
        shade(&mut mesh, &triangles, random.place());
    }
    settle(&mut mesh, noise);
    let stone = ground::rock::paint(&mut Random::new("boulder", 0), 512);
    let color = png::color(&stone, |_| 1.0);
    let normal = Some(png::normals(&stone, ground::rock::METRES * 1.5));
    vec![Part {
        name: "stone",
        mesh,
        material: Material::Solid { color, normal },
    }]
}

fn blocks(random: &mut Random) -> Vec<Polytope> {
    let half = vec3(0.8, random.between(0.4, 0.75), random.between(0.48, 0.72));
    let mut core = Polytope::cuboid(half * 1.15);
    for i in 0..11 {
        let level = heading(i as f32 * GOLDEN_ANGLE + random.signed(0.5));
        let normal = raised(level, libm::asinf(0.97 - i as f32 * 0.135));
        core.cut(normal, (normal * half).length() * random.between(0.72, 1.1));
    }
    core.cut(Vec3::NEG_Y, half.y * 0.75);

    // Joints run nearly alike through one rock. What they part has shrunk and slipped, which leaves steps.
    let joint = raised(heading(random.signed(0.8)), random.between(0.0, 1.1));
    let mut blocks = Vec::new();
    for side in [1.0, -1.0, 1.0].into_iter().take(random.count(2, 3)) {
        let normal = (joint * side + random.direction() * 0.35).normalize();
        let distance = core.reach(normal) * random.between(0.35, 0.6);
        let mut slab = core.clone();
        slab.cut(-normal, 0.07 - distance);
        core.cut(normal, distance);
        for _ in 0..3 {
            let normal = (random.direction() + Vec3::Y * 0.7)
                .reject_from_normalized(normal)
                .normalize();
            let front = slab.reach(normal);
            let back = slab.reach(-normal);
            slab.cut(normal, front - (front + back) * random.between(0.08, 0.22));
        }
        let scale = random.between(0.8, 0.95);
        let foot = normal * distance - Vec3::Y * 0.2;
        for at in slab.faces.iter_mut().flat_map(|face| &mut face.corners) {
            *at = foot.lerp(*at, scale);
        }
        blocks.push(slab);
    }
    blocks.push(core);
    for block in &mut blocks {
        for _ in 0..22 {
            let normal = (random.direction() + Vec3::Y * 0.3).normalize();
            block.cut(normal, block.reach(normal) - random.between(0.015, 0.06));
        }
    }
    blocks
}

/// Cuts off the ear with the shortest base again and again, which avoids slivers.
fn triangulate(face: &Face, triangles: &mut Vec<Triangle>) {
    let mut corners = face.corners.clone();
    while corners.len() >= 3 {
        let ear =
            |i: usize| [corners.len() - 1, 0, 1].map(|step| corners[(i + step) % corners.len()]);
        let base = |i: &usize| ear(*i)[0].distance(ear(*i)[2]);
        let best = (0..corners.len())
            .min_by(|a, b| base(a).total_cmp(&base(b)))
            .expect("there are corners");
        refine(ear(best), face.normal, triangles);
        corners.remove(best);
    }
}

/// Halves long edges. Whether one is halved depends on it alone, so neighbours agree and the surface stays closed.
fn refine([a, b, c]: [Vec3; 3], normal: Vec3, triangles: &mut Vec<Triangle>) {
    let length = |[a, b, _]: &[Vec3; 3]| a.distance(*b);
    let turns = [[a, b, c], [b, c, a], [c, a, b]];
    let [a, b, c] = turns
        .into_iter()
        .max_by(|a, b| length(a).total_cmp(&length(b)))
        .expect("there are three");
    if a.distance(b) <= LONGEST_EDGE {
        return triangles.push(([a, b, c], normal));
    }
    refine([a, a.midpoint(b), c], normal, triangles);
    refine([a.midpoint(b), b, c], normal, triangles);
}

/// Adds one block, with creased normals and with the images projected along each face's main axis.
fn shade(mesh: &mut Mesh, triangles: &[Triangle], shift: Vec2) {
    let bits = |point: Vec3| point.to_array().map(f32::to_bits);
    let mut around: HashMap<_, Vec<(Vec3, Vec3)>> = HashMap::new();
    for &([a, b, c], face) in triangles {
        for at in [a, b, c] {
            around
                .entry(bits(at))
                .or_default()
                .push((face, (b - a).cross(c - a)))
        }
    }
    let mut numbers = HashMap::new();
    for &(corners, face) in triangles {
        let axis = face.abs().max_position();
        mesh.triangles.push(corners.map(|position| {
            let alike = around[&bits(position)]
                .iter()
                .filter(|(other, _)| other.dot(face) > CREASE);
            let normal = alike
                .map(|(_, area)| *area)
                .sum::<Vec3>()
                .normalize_or(face);
            *numbers
                .entry((bits(position), bits(normal), axis))
                .or_insert_with(|| {
                    let Vec3 { x, y, z } = position / TEXTURE_METRES;
                    let uv = [Vec2::new(z, -y), Vec2::new(x, z), Vec2::new(x, -y)][axis] + shift;
                    mesh.vertices.push(Vertex {
                        position,
                        normal,
                        uv,
                        color: Vec3::ONE,
                    });
                    mesh.vertices.len() as u32 - 1
                })
        }));
    }
}

/// Gives it its size, sinks it in the ground, and stains it: in patches, and with earth at its foot.
fn settle(mesh: &mut Mesh, noise: Noise) {
    let positions = || mesh.vertices.iter().map(|vertex| vertex.position);
    let low = positions().fold(Vec3::MAX, Vec3::min);
    let high = positions().fold(Vec3::MIN, Vec3::max);
    let size = high - low;
    let origin = low + (high - low) * vec3(0.5, BURIED, 0.5);
    for Vertex {
        position, color, ..
    } in &mut mesh.vertices
    {
        *position = (*position - origin) * LENGTH / size.x.max(size.z);
        let patch = noise.solid(*position * 2.8 + 20.0);
        let stain = Vec3::ONE.lerp(vec3(0.88, 0.82, 0.7), smoothstep(-0.2, 0.6, patch.x))
            * (0.93 + 0.14 * patch.y);
        *color = stain * vec3(0.66, 0.6, 0.52).lerp(Vec3::ONE, smoothstep(-0.05, 0.3, position.y));
    }
}
