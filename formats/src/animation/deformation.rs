//! How joints and morphs move a mesh's vertices.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::container::pod_table;

/// A joint's weight on a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Influence {
    /// Index into the skin's joints.
    pub joint: u32,
    /// A vertex's weights add up to 1.
    pub weight: f32,
}

/// The offset that a morph shape adds to one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MorphDelta {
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
    pub offsets: Vec<MorphDelta>,
}

impl MorphShape {
    /// Returns the shape for new vertices. `copies` are sorted pairs of an old and a new vertex.
    fn remapped(&self, copies: &[(u32, u32)]) -> Self {
        let mut offsets = Vec::new();
        for offset in &self.offsets {
            let first = copies.partition_point(|&(old, _)| old < offset.vertex);
            let matches = copies[first..]
                .iter()
                .take_while(|&&(old, _)| old == offset.vertex);
            offsets.extend(matches.map(|&(_, vertex)| MorphDelta { vertex, ..*offset }));
        }
        Self {
            at: self.at,
            offsets,
        }
    }
}

/// A morph target, or blend shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Morph {
    /// The name from the source file, which may be empty.
    pub name: String,
    /// The shapes between which the morph interpolates linearly. At weight 0 the shape is the mesh
    /// itself.
    pub shapes: Vec<MorphShape>,
}

impl Morph {
    /// Returns the weight of each shape when the morph has `weight`. Beyond the outermost shapes it
    /// extrapolates.
    fn shape_weights(&self, weight: f32) -> Vec<f32> {
        let mut shape_weights = vec![0.0; self.shapes.len()];
        // The stop at weight 0 is the mesh itself, and has no shape.
        let mut stops: Vec<(f32, Option<usize>)> = self
            .shapes
            .iter()
            .enumerate()
            .map(|(index, shape)| (shape.at, Some(index)))
            .collect();
        stops.push((0.0, None));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        stops.dedup_by_key(|stop| stop.0);
        let segment = stops
            .array_windows()
            .find(|[_, (end, _)]| weight <= *end)
            .or(stops.last_chunk());
        if let Some(&[(start, start_shape), (end, end_shape)]) = segment {
            let t = (weight - start) / (end - start);
            if let Some(shape) = start_shape {
                shape_weights[shape] = 1.0 - t;
            }
            if let Some(shape) = end_shape {
                shape_weights[shape] = t;
            }
        }
        shape_weights
    }
}

/// A mesh's skin weights and morphs. Morphs apply first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Deformation {
    /// The end of each vertex's range in `influences`. It is empty if there is no skin.
    #[serde(with = "pod_table")]
    pub influence_ends: Vec<u32>,
    /// The influences, vertex after vertex. A vertex may have any number.
    #[serde(with = "pod_table")]
    pub influences: Vec<Influence>,
    /// Each vertex's blend from linear skinning (0) to dual quaternion skinning (1). It is empty if
    /// no vertex uses dual quaternions.
    #[serde(with = "pod_table")]
    pub dual_quaternion: Vec<f32>,
    /// The morphs.
    pub morphs: Vec<Morph>,
}

impl Deformation {
    /// Appends a vertex's influences, normalised to add up to 1. A vertex without any follows
    /// `fallback_joint`.
    pub fn push_vertex(
        &mut self,
        influences: impl Iterator<Item = Influence>,
        fallback_joint: u32,
    ) {
        let start = self.influences.len();
        self.influences.extend(
            influences.filter(|influence| influence.weight > 0.0 && influence.weight.is_finite()),
        );
        if self.influences.len() == start {
            self.influences.push(Influence {
                joint: fallback_joint,
                weight: 1.0,
            });
        }
        let added = &mut self.influences[start..];
        let total: f64 = added
            .iter()
            .map(|influence| f64::from(influence.weight))
            .sum();
        for influence in added {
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

    /// Returns how many joints a skin needs to drive the mesh.
    pub fn joint_count(&self) -> usize {
        self.influences
            .iter()
            .map(|influence| influence.joint as usize + 1)
            .max()
            .unwrap_or(0)
    }

    /// Returns the deformation for a new vertex list, in which vertex `i` is a copy of the old
    /// vertex `sources[i]`.
    pub fn for_vertices(&self, sources: &[u32]) -> Self {
        let mut result = Self::default();
        if !self.influence_ends.is_empty() {
            for &source in sources {
                result
                    .influences
                    .extend(self.influences_of(source as usize));
                result.influence_ends.push(result.influences.len() as u32);
                if let Some(&blend) = self.dual_quaternion.get(source as usize) {
                    result.dual_quaternion.push(blend);
                }
            }
        }
        let mut copies: Vec<(u32, u32)> = sources.iter().copied().zip(0..).collect();
        copies.sort_unstable();
        for morph in &self.morphs {
            result.morphs.push(Morph {
                name: morph.name.clone(),
                shapes: morph
                    .shapes
                    .iter()
                    .map(|shape| shape.remapped(&copies))
                    .collect(),
            });
        }
        result
    }

    /// Whether the deformation is valid for a mesh with this many vertices.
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

    /// Converts the morphs' weights to those of their shapes, morph after morph. A missing weight
    /// counts as 0.
    pub fn shape_weights(&self, weights: &[f32]) -> Vec<f32> {
        let weights = weights.iter().copied().chain(std::iter::repeat(0.0));
        self.morphs
            .iter()
            .zip(weights)
            .flat_map(|(morph, weight)| morph.shape_weights(weight))
            .collect()
    }

    /// Adds the morphs. `normals` may be empty, and a normal that is zero is left unchanged.
    pub(super) fn morph(&self, weights: &[f32], positions: &mut [Vec3], normals: &mut [Vec3]) {
        let shapes = self
            .morphs
            .iter()
            .flat_map(|morph| &morph.shapes)
            .zip(self.shape_weights(weights));
        for (shape, weight) in shapes.filter(|&(_, weight)| weight != 0.0) {
            for offset in &shape.offsets {
                positions[offset.vertex as usize] += offset.position * weight;
                if let Some(normal) = normals
                    .get_mut(offset.vertex as usize)
                    .filter(|normal| **normal != Vec3::ZERO)
                {
                    *normal += offset.normal * weight;
                }
            }
        }
    }

    /// Returns the matrix that skins a vertex.
    pub(super) fn skin_matrix(&self, vertex: usize, joints: &[DAffine3]) -> DAffine3 {
        let influences = self.influences_of(vertex).iter();
        let weighted_joints = influences.map(|influence| {
            (
                joints[influence.joint as usize],
                f64::from(influence.weight),
            )
        });
        let dual_weight = f64::from(self.dual_quaternion.get(vertex).copied().unwrap_or(0.0));
        let linear = blend_matrices(weighted_joints.clone());
        if dual_weight > 0.0 {
            let dual = blend_dual_quaternions(weighted_joints);
            if dual.is_finite() {
                return blend_matrices(
                    [(linear, 1.0 - dual_weight), (dual, dual_weight)].into_iter(),
                );
            }
        }
        linear
    }
}

fn blend_matrices(weighted_joints: impl Iterator<Item = (DAffine3, f64)>) -> DAffine3 {
    weighted_joints.fold(DAffine3::from_mat3(DMat3::ZERO), |sum, (matrix, weight)| {
        DAffine3 {
            matrix3: sum.matrix3 + matrix.matrix3 * weight,
            translation: sum.translation + matrix.translation * weight,
        }
    })
}

/// Kavan and others, "Geometric Skinning with Approximate Dual Quaternion Blending" (2008). Scale
/// is blended on its own, and applies first.
fn blend_dual_quaternions(weighted_joints: impl Iterator<Item = (DAffine3, f64)>) -> DAffine3 {
    let zero = DQuat::from_array([0.0; 4]);
    let mut real = zero;
    let mut dual = zero;
    let mut scale = DVec3::ZERO;
    let mut first = None;
    for (matrix, weight) in weighted_joints {
        let (joint_scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // `q` and `-q` are the same rotation. Each is taken in the first joint's hemisphere, so
        // that the blend follows the shorter arc.
        let rotation = rotation * weight.copysign(first.get_or_insert(rotation).dot(rotation));
        real += rotation;
        dual += DQuat::from_vec4((translation / 2.0).extend(0.0)) * rotation;
        scale += joint_scale * weight;
    }
    let translation = (dual * real.conjugate()).xyz() * 2.0 / real.length_squared();
    DAffine3::from_scale_rotation_translation(scale, real.normalize(), translation)
}
