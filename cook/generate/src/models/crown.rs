//! A mass of leaf cards, shaded as one volume.

use glam::{Vec2, Vec3};

use crate::mesh::{Material, Mesh, Primitive, Vertex};
use crate::random::Random;

/// A twig with its leaves: a rhombus folded along its stem. The stem is the image's diagonal, from
/// the top left.
pub(super) struct LeafCard {
    pub(super) base: Vec3,
    /// The vector from the base to the tip.
    pub(super) stem: Vec3,
    /// The approximate normal of the upper side.
    pub(super) facing: Vec3,
    /// The width as a fraction of the length.
    pub(super) width_ratio: f32,
    pub(super) tint: Vec3,
}

/// The brightness of the most occluded vertices.
const MIN_BRIGHTNESS: f32 = 0.45;

/// How far a card's sides fold back, as a fraction of its length.
const FOLD: f32 = 0.16;

/// A tint between cool and warm, for one plant or one of its boughs.
pub(super) fn random_tint(random: &mut Random) -> Vec3 {
    random.color_between([Vec3::new(0.84, 0.93, 0.97), Vec3::new(1.0, 1.0, 0.8)])
        * random.range(0.88, 1.0)
}

/// An inverse-square field round the cards' centres, which is a cheap approximation of ambient
/// occlusion.
struct DensityField {
    centers: Vec<Vec3>,
    /// This is added to squared distances, so that the field stays finite at a centre.
    softening: f32,
}

impl DensityField {
    fn new(cards: &[LeafCard]) -> Self {
        let squared_lengths: f32 = cards.iter().map(|card| card.stem.length_squared()).sum();
        Self {
            // A third of the cards is enough for so smooth a field.
            centers: cards.iter().step_by(3).map(LeafCard::center).collect(),
            softening: squared_lengths / cards.len() as f32 * 0.5,
        }
    }

    /// Returns the occlusion at a point, and a vector that points away from the cards round it.
    fn sample(&self, point: Vec3) -> (f32, Vec3) {
        let mut occlusion = 0.0;
        let mut away = Vec3::ZERO;
        for &center in &self.centers {
            let weight = 1.0 / (point.distance_squared(center) + self.softening);
            let repulsion = (point - center) * weight * weight.sqrt();
            // Cards above the point occlude more than cards below it.
            occlusion = occlusion + weight - 0.7 * repulsion.y;
            away += repulsion;
        }
        (occlusion, away)
    }
}

impl LeafCard {
    fn center(&self) -> Vec3 {
        self.base + self.stem * 0.5
    }

    /// The four corners, with normals that lean towards `outward`.
    fn vertices(&self, outward: Vec3) -> [Vertex; 4] {
        let center = self.center();
        let (axis, length) = self.stem.normalize_and_length();
        let facing = self
            .facing
            .reject_from_normalized(axis)
            .normalize_or(axis.any_orthonormal_vector());
        // The player flips a back face's normal, so the front has to be the side that is seen from
        // outside.
        let facing = facing * facing.dot(outward).signum();
        let half_width = axis.cross(facing) * length * self.width_ratio * 0.5;
        let fold = center - facing * length * FOLD;
        let vertex = |position: Vec3, uv: Vec2| {
            let bulge = (position - center) / length * 0.4;
            Vertex {
                position,
                normal: (outward + facing * 0.6 + bulge).normalize(),
                uv,
                color: self.tint,
            }
        };
        [
            vertex(self.base, Vec2::ZERO),
            vertex(fold + half_width, Vec2::X),
            vertex(fold - half_width, Vec2::Y),
            vertex(self.base + self.stem, Vec2::ONE),
        ]
    }
}

/// Builds the mesh of the cards. Cards in dense foliage are darker, and their normals lean away
/// from it, so that lighting shows the shape of the boughs rather than each card.
pub(super) fn primitive(cards: &[LeafCard], texture: Vec<u8>) -> Primitive {
    let density = DensityField::new(cards);
    let mut mesh = Mesh::default();
    for card in cards {
        let (_, away) = density.sample(card.center());
        let outward = (away.normalize_or_zero() + Vec3::Y * 0.45).normalize();
        mesh.add_grid(2, card.vertices(outward));
    }
    bake_occlusion(&mut mesh, &density);
    Primitive {
        name: "leaves",
        mesh,
        material: Material::Foliage {
            color: texture,
            transmission: 0.3,
        },
    }
}

/// Darkens the vertex colours, from not at all at the 15th percentile of occlusion to fully at the
/// 97th.
fn bake_occlusion(mesh: &mut Mesh, density: &DensityField) {
    let mut occlusions = Vec::new();
    for vertex in &mesh.vertices {
        let (occlusion, _) = density.sample(vertex.position);
        occlusions.push(occlusion);
    }
    let mut sorted = occlusions.clone();
    sorted.sort_by(f32::total_cmp);
    let low = sorted[sorted.len() * 15 / 100];
    let high = sorted[sorted.len() * 97 / 100];
    for (vertex, occlusion) in mesh.vertices.iter_mut().zip(occlusions) {
        let shade = ((occlusion - low) / (high - low)).clamp(0.0, 1.0);
        vertex.color *= 1.0 - (1.0 - MIN_BRIGHTNESS) * shade;
    }
}
