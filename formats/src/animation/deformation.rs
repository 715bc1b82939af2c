//! How joints and morphs move a mesh's vertices.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::container::pod_table;

/// A joint's pull on a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Index into the skin's joints.
    pub joint: u32,
    /// A vertex's weights add up to 1.
    pub weight: f32,
}

/// What a morph shape adds to one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Offset {
    /// The vertex.
    pub vertex: u32,
    /// Added to its position.
    pub position: Vec3,
    /// Added to its normal.
    pub normal: Vec3,
}

/// The shape that a morph takes at one weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MorphShape {
    /// The weight: 1, except for an in-between.
    pub at: f32,
    /// The vertices that move.
    #[serde(with = "pod_table")]
    pub offsets: Vec<Offset>,
}

/// A morph target, or blend shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Morph {
    /// From the source; it may be empty.
    pub name: String,
    /// The morph runs in straight lines through these and, at weight 0, the mesh itself.
    pub shapes: Vec<MorphShape>,
}

impl Morph {
    /// The share of each shape in the morph at `weight`. The outermost lines extend.
    fn shares(&self, weight: f32) -> Vec<f32> {
        let mut shares = vec![0.0; self.shapes.len()];
        let stops = self
            .shapes
            .iter()
            .enumerate()
            .map(|(index, shape)| (shape.at, Some(index)));
        let mut stops: Vec<_> = stops.chain([(0.0, None)]).collect();
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        stops.dedup_by_key(|stop| stop.0);
        let lines = || stops.array_windows();
        let Some([from, to]) = lines()
            .find(|[_, to]| weight <= to.0)
            .or(lines().next_back())
        else {
            return shares;
        };
        let t = (weight - from.0) / (to.0 - from.0);
        for (shape, share) in [(from.1, 1.0 - t), (to.1, t)] {
            if let Some(shape) = shape {
                shares[shape] = share;
            }
        }
        shares
    }
}

/// A mesh's skin weights and morphs. Morphs apply first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Deformation {
    /// For each vertex, where its influences end; empty without a skin.
    #[serde(with = "pod_table")]
    pub influence_ends: Vec<u32>,
    /// The influences, vertex after vertex. A vertex may have any number.
    #[serde(with = "pod_table")]
    pub influences: Vec<Influence>,
    /// For each vertex, how far it follows dual quaternions instead of blended matrices; empty if none does.
    #[serde(with = "pod_table")]
    pub dual_quaternion: Vec<f32>,
    /// The morphs.
    pub morphs: Vec<Morph>,
}

impl Deformation {
    /// Gives the next vertex its influences, scaled to add up to 1. With none, it follows `otherwise`.
    pub fn push_vertex(&mut self, influences: impl Iterator<Item = Influence>, otherwise: u32) {
        let start = self.influences.len();
        self.influences.extend(
            influences.filter(|influence| influence.weight > 0.0 && influence.weight.is_finite()),
        );
        if self.influences.len() == start {
            self.influences.push(Influence {
                joint: otherwise,
                weight: 1.0,
            });
        }
        let own = &mut self.influences[start..];
        let total: f64 = own
            .iter()
            .map(|influence| f64::from(influence.weight))
            .sum();
        for influence in own.iter_mut() {
            influence.weight = (f64::from(influence.weight) / total) as f32;
        }
        self.influence_ends.push(self.influences.len() as u32);
    }

    /// A vertex's influences; none without a skin.
    pub fn influences_of(&self, vertex: usize) -> &[Influence] {
        let Some(&end) = self.influence_ends.get(vertex) else {
            return &[];
        };
        let start = vertex
            .checked_sub(1)
            .map_or(0, |before| self.influence_ends[before]);
        &self.influences[start as usize..end as usize]
    }

    /// The joints that a skin must have to drive the mesh.
    pub fn joints(&self) -> usize {
        self.influences
            .iter()
            .map(|influence| influence.joint as usize + 1)
            .max()
            .unwrap_or(0)
    }

    /// The same deformation for new vertices, each a copy of the one that `sources` names.
    pub fn for_vertices(&self, sources: &[u32]) -> Self {
        let mut new = Self::default();
        for &source in sources.iter().filter(|_| !self.influence_ends.is_empty()) {
            new.influences.extend(self.influences_of(source as usize));
            new.influence_ends.push(new.influences.len() as u32);
            new.dual_quaternion
                .extend(self.dual_quaternion.get(source as usize));
        }
        let mut copies: Vec<(u32, u32)> = sources.iter().copied().zip(0..).collect();
        copies.sort_unstable();
        let copy = |offset: &Offset| {
            let (offset, first) = (
                *offset,
                copies.partition_point(|copy| copy.0 < offset.vertex),
            );
            let own = copies[first..]
                .iter()
                .take_while(move |copy| copy.0 == offset.vertex);
            own.map(move |copy| Offset {
                vertex: copy.1,
                ..offset
            })
        };
        let shape = |old: &MorphShape| MorphShape {
            at: old.at,
            offsets: old.offsets.iter().flat_map(copy).collect(),
        };
        let morph = |old: &Morph| Morph {
            name: old.name.clone(),
            shapes: old.shapes.iter().map(shape).collect(),
        };
        Self {
            morphs: self.morphs.iter().map(morph).collect(),
            ..new
        }
    }

    /// Whether it suits a mesh of `vertices` vertices.
    pub fn fits(&self, vertices: usize) -> bool {
        let mut offsets = self
            .morphs
            .iter()
            .flat_map(|morph| &morph.shapes)
            .flat_map(|shape| &shape.offsets);
        [self.influence_ends.len(), self.dual_quaternion.len()]
            .iter()
            .all(|count| [0, vertices].contains(count))
            && self.influence_ends.is_sorted()
            && self.influence_ends.last().map_or(0, |&end| end as usize) == self.influences.len()
            && offsets.all(|offset| (offset.vertex as usize) < vertices)
    }

    /// How much of each shape, morph after morph, these weights ask for. A morph without one has none.
    pub fn shares(&self, weights: &[f32]) -> Vec<f32> {
        let weights = weights.iter().copied().chain(std::iter::repeat(0.0));
        self.morphs
            .iter()
            .zip(weights)
            .flat_map(|(morph, weight)| morph.shares(weight))
            .collect()
    }

    /// Adds the morphs. `normals` may be empty, and a zero normal stays so.
    pub(super) fn morph(&self, weights: &[f32], positions: &mut [Vec3], normals: &mut [Vec3]) {
        let shapes = self
            .morphs
            .iter()
            .flat_map(|morph| &morph.shapes)
            .zip(self.shares(weights));
        for (shape, share) in shapes.filter(|&(_, share)| share != 0.0) {
            for offset in &shape.offsets {
                positions[offset.vertex as usize] += offset.position * share;
                if let Some(normal) = normals
                    .get_mut(offset.vertex as usize)
                    .filter(|normal| **normal != Vec3::ZERO)
                {
                    *normal += offset.normal * share;
                }
            }
        }
    }

    /// Where the joints carry a vertex.
    pub(super) fn skin_matrix(&self, vertex: usize, joints: &[DAffine3]) -> DAffine3 {
        let influences = self.influences_of(vertex).iter();
        let pulls = influences.map(|influence| {
            (
                joints[influence.joint as usize],
                f64::from(influence.weight),
            )
        });
        let share = f64::from(self.dual_quaternion.get(vertex).copied().unwrap_or(0.0));
        let dual = (share > 0.0)
            .then(|| blend_dual_quaternions(pulls.clone()))
            .filter(DAffine3::is_finite);
        let linear = blend_matrices(pulls);
        dual.map_or(linear, |dual| {
            blend_matrices([(linear, 1.0 - share), (dual, share)].into_iter())
        })
    }
}

fn blend_matrices(pulls: impl Iterator<Item = (DAffine3, f64)>) -> DAffine3 {
    pulls.fold(DAffine3::from_mat3(DMat3::ZERO), |sum, (matrix, weight)| {
        DAffine3 {
            matrix3: sum.matrix3 + matrix.matrix3 * weight,
            translation: sum.translation + matrix.translation * weight,
        }
    })
}

/// Kavan and others, "Geometric Skinning with Approximate Dual Quaternion Blending" (2008). Scale is
/// blended on its own, and applies first.
fn blend_dual_quaternions(pulls: impl Iterator<Item = (DAffine3, f64)>) -> DAffine3 {
    let zero = DQuat::from_array([0.0; 4]);
    let mut real = zero;
    let mut dual = zero;
    let mut scale = DVec3::ZERO;
    let mut first = None;
    for (matrix, weight) in pulls {
        let (own_scale, rotation, translation) = matrix.to_scale_rotation_translation();
        let rotation = rotation * weight.copysign(first.get_or_insert(rotation).dot(rotation));
        real += rotation;
        dual += DQuat::from_vec4((translation / 2.0).extend(0.0)) * rotation;
        scale += own_scale * weight;
    }
    let translation = (dual * real.conjugate()).xyz() * 2.0 / real.length_squared();
    DAffine3::from_scale_rotation_translation(scale, real.normalize(), translation)
}
