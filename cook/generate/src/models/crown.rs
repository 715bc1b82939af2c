//! A mass of leaf cards, shaded as one body.

use glam::{Vec2, Vec3};

use crate::mesh::{Material, Mesh, Part, Vertex};
use crate::random::Random;

/// A twig with its leaves: a rhombus folded along its stem. The stem is the image's diagonal, from the top left.
pub(super) struct Spray {
    pub(super) base: Vec3,
    /// From the base to the tip.
    pub(super) stem: Vec3,
    /// Roughly where its upper side faces.
    pub(super) facing: Vec3,
    /// As a share of its length.
    pub(super) width: f32,
    pub(super) tint: Vec3,
}

/// What is left of the colour at the most crowded place.
const DEEPEST_SHADE: f32 = 0.45;

/// How far a card's sides fold back, as a share of its length.
const FOLD: f32 = 0.16;

/// A tint between cool and warm, for one plant or one of its boughs.
pub(super) fn tint(random: &mut Random) -> Vec3 {
    random.blend([Vec3::new(0.84, 0.93, 0.97), Vec3::new(1.0, 1.0, 0.8)])
        * random.between(0.88, 1.0)
}

/// The `sprays`, wearing `image`. They are darker among many others, and their normals lean away from those, so
/// that light models the boughs and not each card.
pub(super) fn part(sprays: &[Spray], image: Vec<u8>) -> Part {
    let middles: Vec<Vec3> = sprays
        .iter()
        .map(|spray| spray.base + spray.stem * 0.5)
        .collect();
    let softening = sprays
        .iter()
        .map(|spray| spray.stem.length_squared())
        .sum::<f32>()
        / sprays.len() as f32
        * 0.5;
    let crowding = |point: Vec3| {
        middles
            .iter()
            .step_by(3)
            .fold((0.0, Vec3::ZERO), |(crowd, away), &other| {
                let offset = point - other;
                let nearness = 1.0 / (point.distance_squared(other) + softening);
                let solid_angle = offset * nearness * nearness.sqrt();
                (crowd + nearness - 0.7 * solid_angle.y, away + solid_angle)
            })
    };
    let mut mesh = Mesh::default();
    let mut crowds = Vec::new();
    for (spray, &middle) in sprays.iter().zip(&middles) {
        let (axis, length) = spray.stem.normalize_and_length();
        let outward = (crowding(middle).1.normalize_or_zero() + Vec3::Y * 0.45).normalize();
        let facing = spray
            .facing
            .reject_from_normalized(axis)
            .normalize_or(axis.any_orthonormal_vector());
        // The player turns a back face's normal round, so the front has to be the side that is seen from outside.
        let facing = facing * facing.dot(outward).signum();
        let wing = axis.cross(facing) * length * spray.width * 0.5;
        let fold = middle - facing * length * FOLD;
        let corners = [
            (spray.base, Vec2::ZERO),
            (fold + wing, Vec2::X),
            (fold - wing, Vec2::Y),
            (spray.base + spray.stem, Vec2::ONE),
        ];
        crowds.extend(corners.map(|(position, _)| crowding(position).0));
        let vertex = |(position, uv): (Vec3, Vec2)| {
            let normal = (outward + facing * 0.6 + (position - middle) / length * 0.4).normalize();
            Vertex {
                position,
                normal,
                uv,
                color: spray.tint,
            }
        };
        mesh.sheet(2, corners.map(vertex));
    }
    let mut ranked = crowds.clone();
    ranked.sort_by(f32::total_cmp);
    let [open, deep] = [15, 97].map(|percent| ranked[ranked.len() * percent / 100]);
    for (vertex, crowd) in mesh.vertices.iter_mut().zip(crowds) {
        vertex.color *=
            1.0 - (1.0 - DEEPEST_SHADE) * ((crowd - open) / (deep - open)).clamp(0.0, 1.0);
    }
    Part {
        name: "leaves",
        mesh,
        material: Material::Foliage {
            color: image,
            transmission: 0.3,
        },
    }
}
